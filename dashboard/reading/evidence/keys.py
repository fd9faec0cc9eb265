"""The columns that tell a table's rows apart, and which of them names the question."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import IntArray
from dashboard.reading import names
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.options import ROW_NUMBER
from dashboard.reading.raters import overlap

_FEW_REPEATS = 0.03
_MOST_QUESTIONS = 40
_FEW_QUESTIONS = 8
_MOST_PARTS = 12


class Key(NamedTuple):
    ids: tuple[str, ...]
    question: str

    def columns(self, form: Form) -> list[str]:
        """All that say what a row is about."""
        return [*self.ids, *[self.question] * (self.question in form.table)]


def could_name_item(name: str) -> bool:
    is_id = hints.item_rank(name) < 3 and not (names.is_count(name) and names.words(name)[-1] == "no")
    is_free = names.is_index(name) or is_id or not names.cannot_vote(name)
    return is_free and not names.is_known(name) and hints.item_column(name) > -4


def completed(form: Form, ids: Sequence[str], beside: Sequence[str], spare: Sequence[str], label: str = "") -> Key:
    """The ids, with the columns that must join them before they and those `beside` tell the rows apart.

    A summary is its article and its system. A round or a trial is no part of an item: it makes a repeat.
    """
    rows = form.sample(ids[0])
    parts = [name for name in spare[:100] if name not in ids and _could_be_part(form, name)][:_MOST_PARTS]
    question = form.given_question
    if form.may_guess_question:
        asked = (name for name in parts if hints.names_question(name) and _is_few(form, name, ids[0]))
        question = next((name for name in asked if form.varies(name, ids, rows)), "")
    known = [*ids, *beside, *[question] * (question in form.table)]
    added: list[str] = []
    parts = [name for name in parts if name != question]
    while (
        parts
        and len(added) < 3
        and form.repeated([*known, *added], rows) > 3 * _FEW_REPEATS * (not added) + _FEW_REPEATS * bool(added)
    ):
        added.append(
            min(parts, key=lambda name: (round(form.repeated([*known, *added, name], rows), 2), form[name].n_distinct))
        )
        parts.remove(added[-1])
    # Enough scores tell any rows apart. A session that does so with far fewer values is the reason for them.
    n_values = math.prod(form[name].n_distinct for name in added if form.is_numeric(name))
    occasions = [
        name for name in spare[:100] if names.says(name, names.OCCASION) and 4 * form[name].n_distinct < n_values
    ]
    is_repeat = len(added) > 1 and any(form.repeated([*known, name], rows) <= _FEW_REPEATS for name in occasions)
    if is_repeat or form.repeated([*known, *added], rows) > _FEW_REPEATS:
        added = []
    if form.may_guess_question and not question:
        question = next(
            (name for name in added if _is_few(form, name, ids[0]) and _lists_questions(form, name, label, rows)), ""
        )
    return Key((*ids, *(name for name in added if name != question and not form.given.item)), question)


def with_shown(form: Form, key: Key, spare: Sequence[str]) -> tuple[str, ...]:
    """The ids, and what tells apart the texts that were shown under one of them, as an article's summaries are.

    Such a text recurs within its id only, and as often as the others. The option that people chose does not.
    """
    rows, known = form.sample(key.ids[0]), key.columns(form)
    parts = [name for name in spare[:100] if name not in known and _could_be_part(form, name)]
    for text in filter(form.is_prose, parts):
        sizes = np.bincount(form.key([*known, text], rows))
        n_shown, is_even = len(sizes), sizes.std() < 0.25 * sizes.mean()
        if is_even and 1.5 * form.n_keys(known, rows) < n_shown <= min(len(rows) / 2, 1.1 * form.n_keys([text], rows)):
            alike = [name for name in parts if form.n_keys([*known, name], rows) >= n_shown]
            alike = [name for name in alike if form.n_keys([*known, name, text], rows) <= 1.1 * n_shown]
            return *key.ids, min(alike, key=lambda name: form[name].n_distinct)
    return key.ids


def item_of_each_row(form: Form, spare: Sequence[str], label: str = "") -> Key:
    """Where a row is an item: the id that tells the rows apart, or else a text, several columns, or its number."""
    if form.given.item:
        return completed(form, form.given.item, (), spare, label)
    usable = [name for name in spare[:100] if could_name_item(name) and not names.says_only(name, names.LABEL)]
    repeated = {
        name: form.repeated([name], form.sample(name))
        for name in usable
        if form.is_full(name) or hints.item_rank(name) < 2
    }
    ranked = sorted(repeated, key=lambda name: (id_rank(form, name), repeated[name]))
    keys = [completed(form, [name], (), spare, label) for name in ranked[:3] if repeated[name] > 3 * _FEW_REPEATS]
    keys = [key for key in keys if not form.repeated(key.columns(form), form.sample(key.ids[0])) > _FEW_REPEATS]
    if asking := [key for key in keys if key.question]:
        return asking[0]
    unique = [name for name in ranked if not repeated[name] and _could_be_id(form, name)]
    nearly = [name for name in ranked if repeated[name] < 0.1 and hints.item_rank(name) < 2]
    named = [name for name in ranked if hints.item_rank(name) == 0 or names.words(name) == ("id",)]
    joined = [key.ids for key in keys if hints.item_rank(key.ids[0]) < 2]
    best = min([*unique, *nearly], key=lambda name: id_rank(form, name), default="")
    if joined and (not best or hints.item_rank(joined[0][0]) == 0):
        return Key(joined[0], form.given_question)
    return Key((best or next(iter(named), ROW_NUMBER),), form.given_question)


def id_rank(form: Form, name: str) -> float:
    """Lower is better. An id of any name comes before a text, which people edit, and a row's index comes last."""
    rank, n_distinct, cells = hints.item_rank(name), form[name].n_distinct, form.values(name)
    if hints.names_question(name) and n_distinct <= _FEW_QUESTIONS < len(form) / 2:
        return 3
    if rank > 2 and not any(" " in cell for cell in cells) and not names.says(name, names.LABEL | names.ABOUT_ITEM):
        if form.is_numeric(name):
            return 1.75 if rank < 5 and n_distinct > 12 and all(map(str.isdigit, cells)) else rank
        return 1.5 if n_distinct > 8 or (name == form.first and 2 * n_distinct > len(form.tables[0])) else rank
    return max(rank, 2) if form.is_prose(name) else rank


def _could_be_id(form: Form, name: str) -> bool:
    """A measurement tells the rows apart as well, and by accident."""
    return (
        hints.item_rank(name) < 3
        or not (form.is_numeric(name) and any("." in cell for cell in form.values(name)))
        or name == form.first
    )


def _could_be_part(form: Form, name: str) -> bool:
    is_other = names.cannot_vote(name) or names.says(name, names.OCCASION) or names.says_only(name, names.LABEL)
    return (
        not is_other
        and hints.annotator_column(name) < 3
        and form.is_full(name)
        and 1 < form[name].n_distinct < form[name].n_filled
    )


def _is_few(form: Form, name: str, item: str) -> bool:
    return form[name].n_distinct <= min(_MOST_QUESTIONS, max(form[item].n_distinct, 12))


def _lists_questions(form: Form, name: str, label: str, rows: IntArray) -> bool:
    """Whether its values are named as qualities, or each has labels of its own."""
    if hints.share(hints.criterion, form.values(name)) >= 0.5:
        return True
    if not label:
        return False
    cells = form.cells([label], rows)
    codes = form[name].codes[cells.row]
    own = [frozenset(map(str, cells.label[codes == code])) for code in set(codes.tolist())]
    is_words = all(1 < len(words) <= len(cells.row) / len(own) / 3 for words in own)
    return len(own) > 1 and is_words and overlap(own[0], own[1]) == 0
