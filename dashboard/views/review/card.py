"""The item under review, with its votes and a key for each class."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import param
from panel.custom import JSComponent

from crowdcore import Question
from crowdcore.analysis import ClassAnalysis
from crowdcore.budget import Question as Asked
from crowdcore.wording import count
from dashboard.components.assets import script, stylesheets

_KEYS = tuple("1234567890")
_LETTER_KEYS = tuple("abcdefghij")
_MOST_VOTERS = 12
_MOST_CHARACTERS = 20_000
_REASONS = {
    "camps": "Two camps of annotators disagree on this item. A few rulings like this one show which camp is right.",
    "doubt": "The consensus is in doubt here, so your answer teaches it most.",
    "audit": "Random audit. The consensus is hidden, so that it cannot sway you.",
    "again": "You came back to this item. A new ruling replaces any earlier one.",
}


class RulingCard(JSComponent):
    card = param.Dict({"turn": 0, "item": "", "reason": "", "choices": [], "classes": [], "can_undo": False})

    _esm = script(__file__, "card")
    _stylesheets = stylesheets(__file__, "card")

    def __init__(self, on_action: Callable[[str, int | None], None]) -> None:
        """`on_action` is given "rule" and a class code, "skip" or "undo"."""
        super().__init__(sizing_mode="stretch_width", margin=(6, 10))
        self._on_action = on_action
        self._showing: object = None

    def ask(self, question: Question, analysis: ClassAnalysis, asked: Asked, *, images: bool, can_undo: bool) -> None:
        data = question.data
        self._show(
            (question, asked.item),
            can_undo,
            item=str(data.item_ids[asked.item]),
            reason=_REASONS[asked.reason],
            choices=_choices(analysis, asked),
            classes=list(map(str, data.classes)) if data.n_classes > len(_KEYS) else [],
            **_subject(question, asked.item, images),
        )

    def rest(self, message: str, *, can_undo: bool = False) -> None:
        """Show a message in place of an item."""
        self._show(None, can_undo, item=message, reason="", choices=[], classes=[])

    def _show(self, subject: object, can_undo: bool, **card: Any) -> None:
        turn = self.card["turn"] + (subject != self._showing)
        self._showing = subject
        self.card = {**card, "turn": turn, "can_undo": can_undo}

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if message["action"] == "undo" or message["turn"] == self.card["turn"]:
            self._on_action(message["action"], message["code"])


def _choices(analysis: ClassAnalysis, asked: Asked) -> list[dict[str, Any]]:
    """Each class keeps its key from item to item. Of more classes than keys, those with the most votes get one."""
    data = analysis.data
    rows = np.flatnonzero(data.item == asked.item)
    votes = np.bincount(data.label[rows], minlength=data.n_classes)
    codes = np.arange(data.n_classes)
    if data.n_classes > len(_KEYS):
        codes = np.argsort(-votes, kind="stable")[: min(len(_KEYS), np.count_nonzero(votes))]
    names = [str(data.classes[code]) for code in codes]
    chances = analysis.consensus.posterior[asked.item]
    # Just after an undo the fit still holds the ruling, and its certainty is not the crowd's.
    hidden = asked.reason == "audit" or (analysis.gold is not None and analysis.gold[asked.item] >= 0)
    return [
        {
            "code": code,
            "name": name,
            "key": key,
            "votes": count(int(votes[code]), "vote"),
            "share": float(votes[code] / max(len(rows), 1)),
            "chance": "" if hidden else f"{chances[code]:.0%} likely",
            "voters": _voters(analysis, data.annotator[rows[data.label[rows] == code]].tolist()),
        }
        for code, name, key in zip(codes.tolist(), names, _keys_for(names), strict=False)
    ]


def _keys_for(names: list[str]) -> Sequence[str]:
    """Nobody expects the key 1 to choose a class that is called "0", so numbered classes never get other numbers."""
    if all(name in _KEYS for name in names):
        return names
    return _LETTER_KEYS if any(name in _KEYS for name in names) else _KEYS


def _voters(analysis: ClassAnalysis, annotators: list[int]) -> str:
    def describe(annotator: int) -> str:
        name = analysis.data.annotator_ids[annotator]
        verdict = "blocked" if name in analysis.settings.blocked else analysis.assessment.verdict[annotator]
        return str(name) if verdict in ("ordinary", "undecided") else f"{name} ({verdict})"

    rest = len(annotators) - _MOST_VOTERS
    return ", ".join(map(describe, annotators[:_MOST_VOTERS])) + (f" and {rest:,} more" if rest > 0 else "")


def _subject(question: Question, item: int, images: bool) -> dict[str, str]:
    text = question.item_text[item] if question.item_text else ""
    address = question.item_image[item] if question.item_image else ""
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}… ({len(text) - _MOST_CHARACTERS:,} more characters)"
    if not address:
        note = "" if text else "The file has no text or image for this item. Look it up by its id."
    elif not address.lower().startswith(("http://", "https://", "data:image/")):
        note = f"Its image is not at an address that a browser can load: {address[:300]}"
    elif images:
        return {"text": text, "image": address}
    else:
        note = "Its image is not loaded until you switch on “Load outside images”."
        note += "" if address == question.data.item_ids[item] else f" The address is {address[:300]}"
    return {"text": text, "note": note}
