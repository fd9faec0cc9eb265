"""Rows that compare two things, as a pair question."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crowdcore import UNKNOWN, Question
from crowdcore.arrays import IntArray
from crowdcore.data.comparisons import LEFT, RIGHT, pair_question, side_of
from crowdcore.data.question import PAIR_CLASSES, Pairs
from dashboard.reading import spelling
from dashboard.reading.classes import find_class
from dashboard.reading.column import Column
from dashboard.reading.options import COLUMN_NAME, FILE_NAME, ROW_NUMBER, ReadOptions
from dashboard.reading.responses import Responses
from dashboard.reading.table import Mapped
from dashboard.reading.votes import MISSING

NO_THING = "no thing on one side"


def compares(responses: Responses, mapped: Sequence[Mapped]) -> bool:
    """Whether the answers say which of two things won. Other questions may be asked of the same rows."""
    own = [mapped[at] for at, _ in responses.by_table()]
    given = responses.take(~responses.status.filled)
    if not len(given) or not any(one.roles.left for one in own):
        return False
    if all(len(one.roles.label) == 1 or COLUMN_NAME in one.roles.annotator for one in own):
        return True
    is_winner = given.label.where(lambda label: side_of(label) != UNKNOWN)
    for side in (given.beside(mapped, lambda one: one.roles.left), given.beside(mapped, lambda one: one.roles.right)):
        is_winner |= side is not None and given.label.tidy.positions_in(side) == side.codes
    return bool(is_winner.mean() > 0.5)


def read_pairs(
    name: str, responses: Responses, mapped: Sequence[Mapped], options: ReadOptions
) -> tuple[Question, Responses]:
    """The question; and the responses, each with its comparison as its item, or a status if it is no vote."""
    nothing = Column.repeat("", len(responses))
    left = responses.beside(mapped, lambda one: one.roles.left) or nothing
    right = responses.beside(mapped, lambda one: one.roles.right) or nothing
    renamed, missing = dict(options.rename), {spelling.key(word) for word in options.missing}
    winner = responses.label.tidy.map(lambda label: renamed.get(find_class(label, [*renamed]), label))
    responses = responses.left_out(~left.filled | ~right.filled, NO_THING)
    responses = responses.left_out(winner.where(lambda label: spelling.key(label) in missing), MISSING)
    rows = np.flatnonzero(~responses.status.filled)
    roles = mapped[responses.table[0]].roles
    first, second = (np.array(side.cells(rows), dtype=object) for side in (left, right))
    if roles.label == (roles.left,):
        # Winner and loser do not say which was shown first, and must not look like a liking for the left.
        first, second = np.minimum(first, second), np.maximum(first, second)
    has_ids = roles.item != (ROW_NUMBER,) or roles.annotator in ((COLUMN_NAME,), (FILE_NAME,))
    prompts = None if has_ids else responses.beside(mapped, lambda one: one.roles.text)
    found = pair_question(
        first,
        second,
        responses.annotator.cells(rows),
        winner.cells(rows),
        prompts=None if prompts is None else [prompt or "(none)" for prompt in prompts.cells(rows)],
        items=responses.item.cells(rows) if has_ids else None,
        sides=(roles.left, roles.right),
        name=name,
    )
    for reason, lost in found.left_out.items():
        responses = responses.left_out(np.isin(np.arange(len(responses)), rows[lost]), reason)
    data = found.question.data
    code = np.full(len(responses), data.n_items)
    code[rows[found.rows]] = data.item
    return found.question, replace(responses, item=Column.of([*data.item_ids, ""]).take(code))


def sides_of(answers: Column, pairs: Pairs, item: IntArray) -> Column:
    """Known winners, given by their id or by their side, as the classes of a pair question."""
    thing = answers.positions_in(Column.of(pairs.thing_ids))
    by_word = np.array([*map(side_of, answers.values.to_pylist())], dtype=int)[answers.codes]
    side = np.select([thing == pairs.left[item], thing == pairs.right[item]], [LEFT, RIGHT], by_word)
    return answers.replaced(side != UNKNOWN, Column.of(PAIR_CLASSES).take(side))
