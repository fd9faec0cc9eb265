"""Which columns hold answers, where a row is one annotator's."""

from collections.abc import Sequence

import numpy as np

from crowdcore.arrays import IntArray
from dashboard.reading import names
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.keys import Key
from dashboard.reading.options import NOBODY
from dashboard.reading.raters import overlap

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

    def is_answer(name: str) -> bool:
        if names.says(name, names.LABEL):
            return varies(name, item)
        if _is_bookkeeping(form, name):
            return False
        is_quality = hints.criterion(name) and not hints.asks_about_respondent(name)
        return varies(name, item) and (bool(is_quality) or varies(name, person))

    usable = [name for name in spare if _could_be_label(name)]
    found = [name for name in usable if is_answer(name)]
    # "label" is an answer even where all agree, unless it came with the items and another column has their answers.
    plain = [name for name in usable if names.words(name) == ("label",) and name not in found]
    is_tested = len(rows) - item.max() > _ENOUGH_PAIRS
    if plain and not (is_tested and any(overlap(form.words(name), form.words(plain[0])) > 0.7 for name in found)):
        found = [name for name in usable if name in (*found, *plain)]
    found = found or [name for name in usable if names.says(name, names.LABEL)]
    # A question may be called "correct" or "match", as columns about the labels are.
    about_labels = names.KNOWN | names.DERIVED | {"is"}
    found = found or [name for name in spare if names.says_only(name, about_labels) and is_answer(name)]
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
    # Beside an annotator's column, "overall" and "votes" are their own and sum up nobody's.
    own = " ".join(word for word in names.words(name) if word not in names.CRITERIA | names.PLURALS)
    if names.is_sentence(name) or names.cannot_vote(own):
        return names.is_sentence(name)
    other = names.ID - {"name", "no"} | (frozenset() if names.says(name, names.LABEL) else names.ANNOTATOR)
    return not names.says(name, other) or "label" in name.lower()


def _is_bookkeeping(form: Form, name: str) -> bool:
    numbers_rows = form[name].n_distinct == len(form) and all(map(str.isdigit, form.values(name)))
    return numbers_rows or (names.says(name, names.BOOKKEEPING | names.OCCASION) and not names.is_sentence(name))
