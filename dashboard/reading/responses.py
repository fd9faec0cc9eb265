"""One row per answer, whatever the layout that it came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from crowdcore import InputError
from crowdcore.arrays import BoolArray, IntArray
from crowdcore.data.question import SOLE_QUESTION
from crowdcore.wording import listed
from dashboard.reading import limits, names, spelling
from dashboard.reading.account import Roles
from dashboard.reading.anonymous import counted_votes, crossed_votes
from dashboard.reading.cells import find_separator, unpacked
from dashboard.reading.column import Column
from dashboard.reading.headings import split_names
from dashboard.reading.lists import entries
from dashboard.reading.options import (
    COLUMN_NAME,
    COUNTS,
    CROSS_TABLE,
    FILE_NAME,
    NAME_END,
    NAME_START,
    NOBODY,
    ROW_NUMBER,
)
from dashboard.reading.table import Mapped, Table


@dataclass(frozen=True, eq=False, kw_only=True)
class Responses:
    """The answers to one question. Labels are spelt as they came, and rows that will be left out are still here."""

    item: Column
    annotator: Column
    label: Column
    status: Column
    """Why the row is no vote, or ""."""
    table: IntArray
    position: IntArray
    """The table that each answer is in, which never falls from one to the next, and its row there, from 0."""
    known: Column | None = None

    def __len__(self) -> int:
        return len(self.position)

    def take(self, rows: IntArray | BoolArray | slice) -> Responses:
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        taken: dict[str, Any] = {
            name: part.take(rows) if isinstance(part, Column) else part[rows]
            for name, part in parts.items()
            if part is not None
        }
        return Responses(**taken)

    @classmethod
    def stack(cls, parts: Sequence[Responses]) -> Responses:
        if len(parts) == 1:
            return parts[0]
        stacked: dict[str, Any] = {}
        for field in fields(cls):
            pieces = [getattr(part, field.name) for part in parts]
            if isinstance(pieces[0], np.ndarray):
                stacked[field.name] = np.concatenate(pieces)
            elif any(piece is not None for piece in pieces):
                whole = zip(pieces, parts, strict=True)
                stacked[field.name] = Column.stack(
                    [Column.repeat("", len(part)) if piece is None else piece for piece, part in whole]
                )
        return cls(**stacked)

    def left_out(self, rows: BoolArray, reason: str) -> Responses:
        """With the reason given to those of the rows that have none yet."""
        return replace(self, status=self.status.replaced(rows & ~self.status.filled, reason)) if rows.any() else self

    def by_table(self) -> list[tuple[int, IntArray]]:
        """Each table that has answers here, with their positions in it."""
        if not len(self) or self.table[0] == self.table[-1]:
            return [(int(self.table[0]) if len(self) else 0, self.position)]
        starts = np.flatnonzero(np.diff(self.table)) + 1
        return list(zip(self.table[np.r_[0, starts]].tolist(), np.split(self.position, starts), strict=True))

    def row_numbers(self, tables: Sequence[Table]) -> IntArray:
        return np.concatenate([tables[at].row_numbers[rows] for at, rows in self.by_table()])

    def beside(self, mapped: Sequence[Mapped], name_in: Callable[[Mapped], str]) -> Column | None:
        """Per answer, what its row holds in the column that `name_in` gives for its table. None if no table has it."""
        parts = [(mapped[at].table, name_in(mapped[at]), rows) for at, rows in self.by_table()]
        if not any(name in table for table, name, _ in parts):
            return None
        return Column.stack([table.get(name).take(rows) for table, name, rows in parts])


def describe_layout(roles: Roles) -> str:
    by_annotator = {
        COLUMN_NAME: "one column per annotator",
        FILE_NAME: "one file per annotator",
        NOBODY: "anonymous votes",
        COUNTS: "counts per class",
        CROSS_TABLE: "two raters' cross table of counts",
    }
    layout = "pairs of label and annotator columns" if len(roles.annotator) > 1 else "one row per label"
    layout = by_annotator.get(next(iter(roles.annotator), ""), layout)
    if roles.item == (COLUMN_NAME,):
        layout = "one row per annotator and one column per item"
    if roles.question in (NAME_START, NAME_END):
        return f"{layout} and question"
    return layout + ", one file per question" * (roles.question == FILE_NAME) + ", comparing two" * bool(roles.left)


def responses_by_question(mapped: Mapped, position: int, file_name: str) -> dict[str, Responses]:
    """The table's answers. `position` is its place among the tables, and `file_name` what FILE_NAME stands for."""
    table, roles = mapped.table, mapped.roles
    questions = _by_column(mapped, _per_row(mapped, position, file_name))
    if not roles.left:
        questions = {name: _with_cells_unpacked(rows, mapped) for name, rows in questions.items()}
    if roles.question == FILE_NAME:
        return {file_name + f": {name}" * (len(questions) > 1): rows for name, rows in questions.items()}
    if roles.question not in table:
        return questions
    asked = table[roles.question]
    limits.check_count(table.name, asked.n_distinct, limits.MAX_COLUMNS, "questions")
    if not mapped.platform:
        spelt = {spelling.key(name): name for name, _ in sorted(asked.counts().items(), key=lambda pair: pair[1])}
        asked = asked.map(lambda name: spelt.get(spelling.key(name), name))
    # A row that names no question, such as a cancelled one, belongs to them all.
    return {
        question if len(questions) == 1 else f"{question}: {name}": rows.take(asked.equals(*parts, "")[rows.position])
        for question, parts in ({**mapped.combined} | {value: (value,) for value in asked.counts()}).items()
        for name, rows in questions.items()
    }


def _by_column(mapped: Mapped, rows: Responses) -> dict[str, Responses]:
    table, roles = mapped.table, mapped.roles
    known = [table[name] if name else None for name in roles.known] or [None]
    if roles.annotator == (COUNTS,):
        at, label = counted_votes(table, roles.label)
        return {SOLE_QUESTION: replace(replace(rows, known=known[0]).take(at), label=label)}
    if roles.annotator == (CROSS_TABLE,):
        at, item, label = crossed_votes(table, roles.label)
        return {SOLE_QUESTION: replace(rows.take(at), item=item, label=label)}
    if roles.question in (NAME_START, NAME_END):
        twins = [name for name in roles.known if name]
        return {
            question: _one_per_cell(table, roles, headings, replace(rows, known=_twin(table, twins, question)))
            for question, headings in _headings_by_question(table, roles).items()
        }
    if COLUMN_NAME in (*roles.item, *roles.annotator) or len(roles.annotator) > 1:
        headings = {name: name if table.has_header else name.removeprefix("column ") for name in roles.label}
        return {SOLE_QUESTION: _one_per_cell(table, roles, headings, replace(rows, known=known[0]))}
    known = known if len(known) == len(roles.label) else known[:1] * len(roles.label)
    questions = {
        name.removeprefix(mapped.prefix): replace(rows, label=table.columns[name], known=answers)
        for name, answers in zip(roles.label, known, strict=True)
    }
    if roles.annotator == (NOBODY,):
        for name, answers in questions.items():
            at, label = entries(answers.label.tidy)
            questions[name] = replace(answers.take(at), label=label)
    return questions


def _twin(table: Table, known: Sequence[str], question: str) -> Column | None:
    return next((table[name] for name in known if set(names.words(question)) < set(names.words(name))), None)


def _headings_by_question(table: Table, roles: Roles) -> dict[str, dict[str, str]]:
    """By question, its columns, each with the annotator or the item that the rest of its name gives."""
    parts = split_names(roles.label)
    if strays := [name for name in roles.label if name not in parts]:
        raise InputError(
            f"{table.name}: the names of {listed(strays)} do not part into a question and something else, as "
            "'ann_fluency', 'bob_fluency', 'ann_tone' and 'bob_tone' do. Leave them out, or rename them."
        )
    headings: dict[str, dict[str, str]] = defaultdict(dict)
    for name, pair in parts.items():
        question, heading = pair if roles.question == NAME_START else pair[::-1]
        headings[question][name] = heading
    return headings


def _with_cells_unpacked(responses: Responses, mapped: Mapped) -> Responses:
    separator = "" if mapped.platform else find_separator(responses.label)
    known = None if responses.known is None else unpacked(responses.known, separator)
    return replace(responses, label=unpacked(responses.label, separator), known=known)


def ids_in(table: Table, columns: Sequence[str], file_name: str = "") -> Column:
    """Per row, the id that the columns, or what stands in for them, give together."""

    def column(name: str) -> Column:
        if name == ROW_NUMBER:
            return Column.of_numbers(_numbers_of_items(table))
        return Column.repeat(file_name, len(table)) if name == FILE_NAME else table.get(name)

    return Column.join([column(name) for name in columns])


def _per_row(mapped: Mapped, position: int, file_name: str) -> Responses:
    table, roles = mapped.table, mapped.roles
    nothing = Column.repeat("", len(table))
    return Responses(
        item=ids_in(table, roles.item, file_name) if mapped.items is None else mapped.items,
        annotator=ids_in(table, roles.annotator[:1], file_name),
        label=nothing,
        status=nothing if mapped.status is None else mapped.status,
        table=np.broadcast_to(np.int32(position), len(table)),
        position=np.arange(len(table), dtype=np.int32),
    )


def _numbers_of_items(table: Table) -> IntArray:
    """Rows counted from 1. A blank line keeps its number only where there is no header, as MACE has it."""
    if table.has_header:
        return np.arange(1, len(table) + 1)
    return table.row_numbers - (table.row_numbers[0] - 1 if "title" in table.skipped else 0)


def _one_per_cell(table: Table, roles: Roles, headings: dict[str, str], rows: Responses) -> Responses:
    """A response for each cell that holds a label, in reading order, and an empty one for a row that has none."""
    limits.check_count(table.name, sum(table[name].n_filled for name in headings), limits.MAX_LABELS, "labels")
    filled = [np.flatnonzero(table[name].filled).astype(np.int32) for name in headings]
    row = np.concatenate(filled)
    empty = np.flatnonzero(np.bincount(row, minlength=len(table)) == 0).astype(np.int32)
    row = np.concatenate([row, empty])
    order = np.argsort(row, kind="stable")

    def gathered(columns: Sequence[Column]) -> Column:
        parts = [column.take(at) for column, at in zip(columns, filled, strict=True)]
        return Column.stack([*parts, Column.repeat("", len(empty))]).take(order)

    cells = replace(rows.take(row[order]), label=gathered([table.columns[name] for name in headings]))
    if len(roles.annotator) > 1:
        return replace(cells, annotator=gathered([table[name] for name in roles.annotator]))
    of_column = np.repeat(np.arange(len(headings) + 1, dtype=np.int32), [*map(len, filled), len(empty)])
    heading = Column.of([*headings.values(), ""]).take(of_column[order])
    return replace(cells, item=heading) if roles.item == (COLUMN_NAME,) else replace(cells, annotator=heading)
