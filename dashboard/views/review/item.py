"""The item under review and its votes, as HTML in which every text is escaped."""

from html import escape

import numpy as np

from crowdcore import UNKNOWN, Analysis, Question
from crowdcore.arrays import IntArray
from crowdcore.wording import count

MOST_VOTED = 10
_MOST_VOTERS = 12
_MOST_CHARACTERS = 20_000


def item_html(question: Question, item: int, *, images: bool) -> str:
    """The item alone. Nothing here depends on its labels, so the audit can show it."""
    name = str(question.data.item_ids[item])
    text = question.item_text[item] if question.item_text else ""
    address = question.item_image[item] if question.item_image else ""
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}… ({len(text) - _MOST_CHARACTERS:,} more characters)"
    if pairs := question.pairs:
        text = (
            f"{text}\n\nLeft: {pairs.thing_ids[pairs.left[item]]}\nRight: {pairs.thing_ids[pairs.right[item]]}".strip()
        )
    image = note = ""
    if not address:
        note = "" if text else "The file has no text or image for this item. Look it up by its id."
    elif not address.lower().startswith(("http://", "https://", "data:image/")):
        note = f"Its image is not at an address that a browser can load: {address[:300]}"
    elif images:
        image = f'<img referrerpolicy="no-referrer" alt="The item\'s image" src="{escape(address)}">'
    else:
        note = "Its image is not loaded until you switch on “Load outside images”."
        note += "" if address == name else f" The address is {address[:300]}"
    body = f'<p class="text" tabindex="0">{escape(text)}</p>' * bool(text) + _hint(note)
    return section("Item under review", name, image + body)


def voted_classes(question: Question, item: int) -> IntArray:
    """The codes of the classes that the item was given, the commonest first."""
    codes, votes = np.unique(question.data.label[question.data.item == item], return_counts=True)
    return codes[np.argsort(-votes, kind="stable")]


def votes_html(analysis: Analysis, item: int, ruling: str | None) -> str:
    data, codes = analysis.data, voted_classes(analysis.question, item)
    rows = np.flatnonzero(data.item == item)
    bars = []
    for code in codes[:MOST_VOTED].tolist():
        voters = data.annotator[rows[data.label[rows] == code]].tolist()
        names = "" if analysis.question.anonymous else escape(_names(analysis, voters))
        name, votes = escape(str(data.classes[code])), count(len(voters), "vote")
        bars.append(
            f'<div class="vote" style="--share: {len(voters) / len(rows):.0%}">'
            f'<b>{name}</b>: {votes}<small title="{names}">{names}</small></div>'
        )
    rest = f"And {count(len(codes) - MOST_VOTED, 'other answer')}." * (len(codes) > MOST_VOTED)
    return section(
        "Votes", "What the annotators said", "".join(bars) + _hint(rest) + _hint(_standing(analysis, item, ruling))
    )


def section(role: str, heading: str, body: str = "") -> str:
    return f'<section aria-label="{role}"><h3>{escape(heading)}</h3>{body}</section>'


def _standing(analysis: Analysis, item: int, ruling: str | None) -> str:
    classes, known = analysis.data.classes, analysis.question.gold
    if ruling is not None:
        return f"Your answer so far is “{ruling}”."
    if known is not None and known[item] != UNKNOWN:
        return f"Its known answer is “{classes[known[item]]}”. A ruling would override it."
    if analysis.gold is not None and analysis.gold[item] != UNKNOWN:
        return ""  # Just after an undo the fit still holds the ruling, and its certainty is not the crowd's.
    return f"The result is nearest to “{classes[analysis.answer[item]]}”, with a doubt of {analysis.doubt[item]:.0%}."


def _names(analysis: Analysis, annotators: list[int]) -> str:
    def describe(annotator: int) -> str:
        name = analysis.data.annotator_ids[annotator]
        verdict = "blocked" if name in analysis.settings.blocked else analysis.verdict[annotator]
        return str(name) if verdict in ("ordinary", "undecided") else f"{name} ({verdict})"

    rest = len(annotators) - _MOST_VOTERS
    return ", ".join(map(describe, annotators[:_MOST_VOTERS])) + (f" and {rest:,} more" if rest > 0 else "")


def _hint(text: str) -> str:
    return f'<p class="hint">{escape(text)}</p>' if text else ""
