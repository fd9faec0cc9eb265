"""Which columns hold answers, where a row is one annotator's."""

from collections.abc import Sequence

import numpy as np

from crowdcore.arrays import IntArray
from dashboard.reading import names
from dashboard.reading.agreement import Agreement
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.keys import Key
from dashboard.reading.evidence.weights import WEIGHTS
from dashboard.reading.options import NOBODY
from dashboard.reading.raters import overlap

FEW_CLASSES = 20
_SOME_AGREEMENT = WEIGHTS.full_agreement / 2
_ENOUGH_PAIRS = 20
"""People who agree on every one of so many items have been handed the answer."""


def answer_columns(form: Form, who: str, key: Key, spare: Sequence[str]) -> tuple[str, ...]:
    """The columns that describe neither the item nor the annotator, and so must be about both."""
    rows = form.sample(key.ids[0])
    item, person = form.key(key.columns(form), rows), form.key([who] if who != NOBODY else [], rows)

    def varies(name: str, group: IntArray) -> bool:
        codes = form[name].codes[rows]
        one = np.zeros(group.max() + 1, dtype=codes.dtype)
        one[group] = codes
        return bool((one[group] != codes).any())

    def on_items(name: str) -> Agreement:
        cells = form.cells([name], rows)
        return cells.agreement(form.key(key.columns(form), cells.row))

    def is_agreed_on(name: str) -> bool:
        """As a "target_group" is, which a word of its name would make bookkeeping."""
        is_plain = names.says_only(name, names.BOOKKEEPING) or names.says(name, names.OCCASION)
        return not is_plain and form[name].n_distinct <= FEW_CLASSES and on_items(name).low > _SOME_AGREEMENT

    def is_answer(name: str) -> bool:
        if names.says(name, names.LABEL):
            return varies(name, item)
        if _is_bookkeeping(form, name) and not is_agreed_on(name):
            return False
        is_quality = hints.criterion(name) and not hints.asks_about_respondent(name)
        return varies(name, item) and (bool(is_quality) or varies(name, person))

    usable = [name for name in spare if _could_be_label(name)]
    found = [name for name in usable if is_answer(name)]
    if any(names.says(name, names.LABEL | names.OUTCOME) or hints.criterion(name) for name in found):
        found = [name for name in found if not _is_measurement(form, name) or on_items(name).value > _SOME_AGREEMENT]
    # "label" is an answer even where all agree, unless it came with the items and another column has their answers.
    plain = [name for name in usable if names.words(name) == ("label",) and name not in found]
    is_tested = len(rows) - item.max() > _ENOUGH_PAIRS
    if plain and not (is_tested and any(overlap(form.words(name), form.words(plain[0])) > 0.7 for name in found)):
        found = [name for name in usable if name in (*found, *plain)]
    found = found or [name for name in usable if names.says(name, names.LABEL)]
    # A question may be called "correct" or "count", as columns about the labels are. Those follow from a label.
    about_labels = names.KNOWN | names.DERIVED | {"is"}
    found = found or [name for name in spare if names.says_only(name, about_labels) and is_answer(name)]
    classes = [name for name in found if form[name].n_distinct <= FEW_CLASSES]
    asked = [name for name in spare if names.cannot_answer(name) and not names.cannot_answer(name, names.MAY_ANSWER)]
    asked = [name for name in asked if is_answer(name) and (not found or on_items(name).low > _SOME_AGREEMENT)]
    asked = [name for name in asked if all(form.varies(name, [*key.columns(form), one], rows) for one in classes)]
    found = [name for name in spare if name in (*found, *asked)]
    other = names.TEXT | names.IMAGE | names.BOOKKEEPING
    return tuple(found or [name for name in usable if not names.says(name, other) and not form.is_prose(name)])


def own_answers(form: Form, spare: Sequence[str]) -> tuple[str, ...]:
    """With nobody's answers to compare, the columns that are named as answers, or else have few values."""
    about_item = names.TEXT | names.IMAGE | names.BOOKKEEPING | names.ABOUT_ITEM
    few = [name for name in spare if _could_be_label(name) or (hints.person(name) and not names.cannot_vote(name))]
    few = [name for name in few if name not in form.named_annotators]
    few = [name for name in few if names.says(name, names.LABEL) or not names.says(name, about_item)]
    few = [name for name in few if not form.is_prose(name) or 2 * form[name].n_distinct <= len(form)]
    named = [name for name in few if names.says(name, names.LABEL) or hints.criterion(name) or hints.person(name) > 1]
    is_family = len(named) > 1 and 2 * len(named) >= len(few)
    return tuple(few if is_family or any(map(hints.person, few)) else named or few)


def _could_be_label(name: str) -> bool:
    if names.is_sentence(name) or names.cannot_answer(name):
        return names.is_sentence(name)
    other = names.ID - {"name", "no"} | (frozenset() if names.says(name, names.LABEL) else names.ANNOTATOR)
    return not names.says(name, other) or "label" in name.lower()


def _is_measurement(form: Form, name: str) -> bool:
    """Such as the length of a comment, or what a model's answer cost."""
    is_named = names.says(name, names.LABEL) or hints.criterion(name) or names.is_sentence(name)
    return not is_named and form[name].n_distinct > FEW_CLASSES and form.is_numeric(name)


def _is_bookkeeping(form: Form, name: str) -> bool:
    numbers_rows = form[name].n_distinct == len(form) and all(map(str.isdigit, form.values(name)))
    is_answered = names.is_sentence(name) or all(word in names.YES_NO for word in form.words(name))
    return numbers_rows or (names.says(name, names.BOOKKEEPING | names.OCCASION) and not is_answered)
