"""One row per answer, whatever the layout that it came from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from crowdcore.arrays import BoolArray, IntArray
from dashboard.reading import limits
from dashboard.reading.account import Roles
from dashboard.reading.cells import find_separator, unpacked
from dashboard.reading.column import Column
from dashboard.reading.options import COLUMN_NAME, FILE_NAME, ROW_NUMBER
from dashboard.reading.table import Mapped, Table

SOLE_QUESTION = "label"
"""The question's name where the file has one question and does not name it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Responses:
    """The answers to one question. Labels are spelt as they came, and rows that will be left out are still here."""

    item: Column
    annotator: Column
    label: Column
    status: Column
    """Why the row is no vote, or ""."""
    table: IntArray
    row: IntArray
    known: Column | None = None
    text: Column | None = None
    image: Column | None = None
    seconds: Column | None = None
    time: Column | None = None

    def __len__(self) -> int:
        return len(self.row)

    def take(self, rows: IntArray | BoolArray) -> Responses:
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


def describe_layout(roles: Roles) -> str:
    if roles.item == (COLUMN_NAME,):
        return "one row per annotator and one column per item"
    if roles.annotator == (COLUMN_NAME,):
        return "one column per annotator"
    if roles.annotator == (FILE_NAME,):
        return "one file per annotator"
    return "pairs of label and annotator columns" if len(roles.annotator) > 1 else "one row per label"


def responses_by_question(mapped: Mapped, position: int, file_name: str) -> dict[str, Responses]:
    """The table's answers. `position` is its place among the tables, and `file_name` what FILE_NAME stands for."""
    table, roles = mapped.table, mapped.roles
    rows = _per_row(mapped, position, file_name)
    known = [table[name] if name else None for name in roles.known] or [None]
    if COLUMN_NAME in (*roles.item, *roles.annotator) or len(roles.annotator) > 1:
        questions = {SOLE_QUESTION: _one_per_cell(table, roles, replace(rows, known=known[0]))}
    else:
        known = known if len(known) == len(roles.label) else known[:1] * len(roles.label)
        questions = {
            name.removeprefix(mapped.prefix): replace(rows, label=table.columns[name], known=answers)
            for name, answers in zip(roles.label, known, strict=True)
        }
    questions = {name: _with_cells_unpacked(rows, mapped) for name, rows in questions.items()}
    if not roles.question:
        return questions
    asked = table[roles.question]
    limits.check_count(table.name, asked.n_distinct, limits.MAX_COLUMNS, "questions")
    # A row that names no question, such as a cancelled one, belongs to them all.
    return {
        question if len(questions) == 1 else f"{question}: {name}": responses.take(asked.equals(*parts, ""))
        for question, parts in ({**mapped.combined} | {value: (value,) for value in asked.counts()}).items()
        for name, responses in questions.items()
    }


def _with_cells_unpacked(responses: Responses, mapped: Mapped) -> Responses:
    separator = "" if mapped.platform else find_separator(responses.label)
    known = None if responses.known is None else unpacked(responses.known, separator)
    return replace(responses, label=unpacked(responses.label, separator), known=known)


def file_names(tables: Sequence[Table]) -> list[str]:
    """For each table a short name that no other has: its file's without the ending, and its folder if need be."""

    def without_ending(name: str) -> str:
        path = PurePosixPath(name)
        return str(path.with_suffix("")) if path.name and path.suffix[1:].isalnum() else name

    paths = [t.name.removeprefix(t.source.name).strip(" []") or without_ending(t.name) for t in tables]
    for shorten in (lambda path: PurePosixPath(path).name, lambda path: PurePosixPath(path).parent.name, str):
        short = [shorten(path) for path in paths]
        if len(set(short)) == len(short) and all(short):
            return short
    return [f"{path} ({number})" if path in paths[: number - 1] else path for number, path in enumerate(paths, 1)]


def _per_row(mapped: Mapped, position: int, file_name: str) -> Responses:
    table, roles = mapped.table, mapped.roles
    nothing = Column.repeat("", len(table))

    def column(name: str) -> Column:
        if name == ROW_NUMBER:
            return Column.of_numbers(_numbers_of_items(table))
        return Column.repeat(file_name, len(table)) if name == FILE_NAME else table.get(name)

    extras = {role: table[name] for role in ("text", "image", "seconds", "time") if (name := getattr(roles, role))}
    return Responses(
        item=Column.join([column(name) for name in roles.item]),
        annotator=column(roles.annotator[0]),
        label=nothing,
        status=nothing if mapped.status is None else mapped.status,
        table=np.broadcast_to(np.int32(position), len(table)),
        row=table.row_numbers,
        **extras,
    )


def _numbers_of_items(table: Table) -> IntArray:
    """Rows counted from 1. A blank line keeps its number only where there is no header, as MACE has it."""
    if table.has_header:
        return np.arange(1, len(table) + 1)
    return table.row_numbers - (table.row_numbers[0] - 1 if "title" in table.skipped else 0)


def _one_per_cell(table: Table, roles: Roles, rows: Responses) -> Responses:
    """A response for each cell that holds a label, in reading order, and an empty one for a row that has none."""
    limits.check_count(table.name, sum(table[name].n_filled for name in roles.label), limits.MAX_LABELS, "labels")
    filled = [np.flatnonzero(table[name].filled).astype(np.int32) for name in roles.label]
    row = np.concatenate(filled)
    empty = np.flatnonzero(np.bincount(row, minlength=len(table)) == 0).astype(np.int32)
    row = np.concatenate([row, empty])
    order = np.argsort(row, kind="stable")

    def gathered(columns: Sequence[Column]) -> Column:
        parts = [column.take(at) for column, at in zip(columns, filled, strict=True)]
        return Column.stack([*parts, Column.repeat("", len(empty))]).take(order)

    cells = replace(rows.take(row[order]), label=gathered([table.columns[name] for name in roles.label]))
    if len(roles.annotator) > 1:
        return replace(cells, annotator=gathered([table[name] for name in roles.annotator]))
    headings = [name if table.has_header else name.removeprefix("column ") for name in roles.label]
    heading = gathered([Column.repeat(name, len(table)) for name in headings])
    return replace(cells, item=heading) if roles.item == (COLUMN_NAME,) else replace(cells, annotator=heading)
