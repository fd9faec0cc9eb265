"""The item under review, with a button and a key for each answer."""

import asyncio
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
import param
from panel.custom import JSComponent
from panel.util import edit_readonly

from crowdcore import Analysis, Question
from crowdcore.budget import Prompt
from crowdcore.wording import clipped
from dashboard.components.assets import script, stylesheets
from dashboard.components.text import Text
from dashboard.views.review.item import MOST_VOTED, item_html, section, voted_classes, votes_html

_DIGITS = tuple("1234567890")
_LETTERS = tuple("abcdefghijklmnopqr")
_LONGEST_LABEL = 80
# Panel passes Enter on at once, but holds the typed text back for 50 ms.
_TYPING_ARRIVES_SECONDS = 0.15
_REASONS = {
    "camps": "Two camps of annotators disagree on this item. A few rulings like this one show which camp is right.",
    "doubt": "The result is in doubt here, so your answer teaches it most.",
    "audit": "Blind audit: this item was drawn at random. Its votes are hidden, so that they cannot sway you.",
    "again": "You chose this item. An answer replaces any earlier ruling, and a skip leaves it as it is.",
}


class Keys(JSComponent):
    """Sends key presses, and lets one answer through in each turn.

    Panel 1.9 and panel-material-ui 0.16 have no part that hears keys outside a field. Their button sends a double
    click as two clicks with no count, so the second rules on the next item, unseen.
    """

    keys = param.List(doc="The keys that answer or skip.")
    turn = param.Integer(doc="Rises whenever the card is shown anew.")

    _esm = script(__file__, "keys")

    def __init__(self, on_key: Callable[[str], None]) -> None:
        super().__init__(width=0, height=0, margin=0)
        self._handle_msg = on_key


class RulingCard(pn.viewable.Viewer):
    def __init__(self, on_answer: Callable[[int | None], None], on_undo: Callable[[], None]) -> None:
        """`on_answer` is given a class code, or None for a skip."""
        super().__init__()
        self._on_answer, self._on_undo = on_answer, on_undo
        self._question: Question
        self._asked: object = None
        self.choices: dict[str, int] = {}
        """The class code behind each key."""
        self._labels: list[str] = []
        self._keys, self._reason = Keys(self.press), Text(style="hint")
        self._item, self._votes = (
            pn.pane.HTML(stylesheets=stylesheets(__file__, "card"), disable_math=True, sizing_mode="stretch_width")
            for _ in range(2)
        )
        self._buttons = pn.Column(sizing_mode="stretch_width")
        self._class = pmui.AutocompleteInput(
            label="Any class", min_characters=0, case_sensitive=False, search_strategy="includes", size="small"
        )
        self._number = pmui.TextInput(label="Any number", size="small", width=120)
        self._number.param.watch(self._entered, "enter_pressed")
        self._give = _button("Give this answer", self.answer_as_typed, css_classes=["answer"])
        self._other = pn.FlexBox(align_items="center")
        self._skip = _button("S · Skip", partial(self.press, "s"), css_classes=["answer"])
        self._undo = _button("U · Undo", partial(self.press, "u"))
        answers = pn.Column(self._buttons, self._other, pn.Row(self._skip, self._undo), sizing_mode="stretch_width")
        self._layout = pn.Column(
            self._reason,
            pn.Row(self._item, answers, self._votes, sizing_mode="stretch_width"),
            self._keys,
            sizing_mode="stretch_width",
            margin=(6, 10),
            styles={"border": "1px solid var(--mui-palette-divider)", "border-radius": "6px", "padding": "6px 0 10px"},
        )

    def prepare(self, question: Question) -> None:
        """Lay out the answers that stay the same from item to item."""
        self._question = question
        is_many, takes_numbers = question.data.n_classes > len(_LETTERS), self._takes_numbers(question)
        self._class.options = list(map(str, question.data.classes)) if is_many and not takes_numbers else []
        self._other.objects = [self._number if takes_numbers else self._class, self._give] * is_many
        self._offer([] if is_many else list(range(question.data.n_classes)))

    def ask(self, analysis: Analysis, prompt: Prompt, ruling: str | None, *, images: bool, can_undo: bool) -> None:
        question, blind = analysis.question, prompt.reason == "audit"
        with pn.io.hold():
            if self._other.objects:
                # A short list of the classes that were voted for would give the votes away.
                self._offer([] if blind else voted_classes(question, prompt.item)[:MOST_VOTED].tolist())
            self._reason.show(_REASONS[prompt.reason])
            self._item.object = item_html(question, prompt.item, images=images)
            self._votes.object = "" if blind else votes_html(analysis, prompt.item, ruling)
            self._enable(prompt, can_undo)

    def rest(self, message: str, *, can_undo: bool = False) -> None:
        """Show a message in place of an item."""
        with pn.io.hold():
            self._reason.show("")
            self._item.object, self._votes.object = section("Item under review", message), ""
            self._enable(None, can_undo)

    def press(self, key: str) -> None:
        if key == "u":
            self._on_undo()
        elif key == "s" or key in self.choices:
            self._on_answer(self.choices.get(key))
        self._keys.turn += 1

    async def _entered(self, _event: Any) -> None:
        await asyncio.sleep(_TYPING_ARRIVES_SECONDS)
        self.answer_as_typed()

    def answer_as_typed(self) -> None:
        """A ruling is one of the question's classes, so a number becomes the nearest that anyone has given."""
        question, code = self._question, None
        if question.scale is not None and self._takes_numbers(question):
            number = _as_number(self._number.value_input)
            code = None if number is None else int(np.abs(question.scale - number).argmin())
            self._number.helper_text = "Type a number first." * (code is None)
        elif self._class.value in self._class.options:
            code = self._class.options.index(self._class.value)
        if code is not None:
            self._on_answer(code)
        self._keys.turn += 1

    @staticmethod
    def _takes_numbers(question: Question) -> bool:
        return question.scale is not None and _as_number(str(question.data.classes[0])) is not None

    def _offer(self, codes: list[int]) -> None:
        names = {code: str(self._question.data.classes[code]) for code in codes}
        self.choices = dict(zip(_keys_for(list(names.values())), names, strict=False))
        # The zero-width space keeps a button from drawing ":material/home:" in a class's name as an icon.
        labels = [
            f"{key.upper()} · {clipped(names[code], _LONGEST_LABEL)}".replace(":material/", ":\u200bmaterial/")
            for key, code in self.choices.items()
        ]
        if labels != self._labels:
            self._labels = labels
            style = {"css_classes": ["answer"], "sizing_mode": "stretch_width", "sx": {"justifyContent": "left"}}
            self._buttons.objects = [
                _button(label, partial(self.press, key), **style)
                for key, label in zip(self.choices, labels, strict=True)
            ]

    def _enable(self, prompt: Prompt | None, can_undo: bool) -> None:
        if prompt != self._asked:
            self._asked = prompt
            self._class.value = None
            with edit_readonly(self._number):
                self._number.param.update(value="", value_input="")
        for button in (*self._buttons, self._give, self._skip):
            button.disabled = prompt is None
        self._undo.disabled = not can_undo
        self._keys.keys = [*self.choices, "s"] if prompt else []

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _keys_for(names: list[str]) -> Sequence[str]:
    """Nobody expects the key 1 to choose a class that is called "0", so numbered classes never get other numbers."""
    if all(name in _DIGITS for name in names):
        return names
    return _LETTERS if len(names) > len(_DIGITS) or any(name in _DIGITS for name in names) else _DIGITS


def _as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _button(label: str, press: Callable[[], None], **more: Any) -> pmui.Button:
    return pmui.Button(label=label, variant="outlined", margin=(3, 10), on_click=lambda _event: press(), **more)
