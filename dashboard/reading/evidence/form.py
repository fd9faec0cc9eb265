"""The tables that have the same columns, as one, and measurements on samples of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from dashboard.reading import names, spelling
from dashboard.reading.account import Roles
from dashboard.reading.agreement import UNKNOWABLE, Agreement, agreement
from dashboard.reading.classes import are_numbers
from dashboard.reading.column import Column
from dashboard.reading.evidence import hints
from dashboard.reading.options import NO_COLUMN, ROW_NUMBER
from dashboard.reading.raters import vocabulary
from dashboard.reading.responses import ids_in
from dashboard.reading.table import Table

_SAMPLE_ROWS = 5_000
_SAMPLE_COLUMNS = 200
_SAMPLE_CELLS = 100_000


@dataclass(frozen=True)
class Cells:
    """A sample of the labels in some columns, each with its row and the position of its column."""

    row: IntArray
    column: IntArray
    label: IntArray
    numbers: FloatArray

    def agreement(self, group: IntArray) -> Agreement:
        return agreement(group, self.label, self.numbers) if len(group) else UNKNOWABLE

    def never_alike(self) -> bool:
        """Whether no row has a label twice, where chance would have repeated many."""
        size, shares = np.bincount(self.row), np.bincount(self.label) / max(1, len(self.label))
        n_by_chance = (size * (size - 1) / 2).sum() * (shares**2).sum()
        return n_by_chance > 10 and len(np.unique(self.label * len(size) + self.row)) == len(self.row)

    def without_constant_columns(self) -> Cells:
        """As they are, unless a few columns each have one label in many rows."""
        pairs = np.unique(self.column * (self.label.max(initial=0) + 1) + self.label) // (self.label.max(initial=0) + 1)
        is_constant = (np.bincount(pairs) == 1) & (np.bincount(self.column) > 12)
        return self.take(~is_constant[self.column]) if 2 * is_constant.sum() < len(is_constant) else self

    def take(self, chosen: np.ndarray) -> Cells:
        return Cells(self.row[chosen], self.column[chosen], self.label[chosen], self.numbers[chosen])


@dataclass(eq=False)
class Form:
    tables: Sequence[Table]
    files: Sequence[str]
    """What FILE_NAME stands for in each table."""
    given: Roles
    """What the user has said. Its question is NO_COLUMN where they have said that there is none."""
    among_others: bool = False
    """Whether files with other columns came too."""
    ignored: frozenset[str] = frozenset()
    _words: dict[str, frozenset[str]] = field(default_factory=dict)
    _samples: dict[str, IntArray] = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        first = self.tables[0]
        if len(self.tables) == 1:
            return first
        columns = {name: Column.stack([table.columns[name] for table in self.tables]) for name in first.columns}
        return replace(first, columns=columns, row_numbers=np.concatenate([one.row_numbers for one in self.tables]))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, name: str) -> Column:
        if (column := self.table.columns.get(name)) is not None:
            return column.tidy
        return self._row if name == ROW_NUMBER else self._file

    @cached_property
    def _file(self) -> Column:
        return Column.stack([Column.repeat(name, len(one)) for name, one in zip(self.files, self.tables, strict=True)])

    @cached_property
    def _row(self) -> Column:
        return Column.stack([ids_in(table, [ROW_NUMBER]) for table in self.tables])

    @cached_property
    def copy(self) -> IntArray:
        """Per row, the position of its table."""
        return np.repeat(np.arange(len(self.tables), dtype=np.int16), [*map(len, self.tables)])

    @cached_property
    def every_free(self) -> list[str]:
        """The columns that hold anything, and that the user has given no role."""
        roles = vars(self.given).values()
        taken = {name for role in roles for name in ((role,) if isinstance(role, str) else role)} | self.ignored
        taken -= {self.given.text, self.given.image} - {*self.given.item, *self.given.label}
        return [name for name in self.table.columns if name not in taken and self[name].n_filled]

    @cached_property
    def free(self) -> list[str]:
        """Those of them that the readings are weighed on: in a very wide table, the first and the last."""
        every = self.every_free
        return every if len(every) <= 3 * _SAMPLE_COLUMNS else every[: 2 * _SAMPLE_COLUMNS] + every[-_SAMPLE_COLUMNS:]

    @cached_property
    def first(self) -> str:
        """The first of the free columns, but for a row index before it. Ids usually stand there."""
        return next((name for name in self.free if not names.is_index(name)), "")

    @cached_property
    def named_annotators(self) -> list[str]:
        """The columns whose names say that they hold the annotators."""
        return [name for name in self.free[:_SAMPLE_COLUMNS] if hints.annotator_column(name) >= 3]

    @property
    def may_guess_question(self) -> bool:
        return not self.given.question

    @property
    def given_question(self) -> str:
        return "" if self.given.question == NO_COLUMN else self.given.question

    def words(self, name: str) -> frozenset[str]:
        if name not in self._words:
            self._words[name] = vocabulary(self[name])
        return self._words[name]

    def values(self, name: str) -> list[str]:
        return list(self[name].counts(40))

    def is_numeric(self, name: str) -> bool:
        """But for a slip or two."""
        return are_numbers(self[name].counts(40))

    def is_prose(self, name: str) -> bool:
        return hints.share(lambda cell: cell.count(" "), self.values(name)) >= 2

    def is_full(self, name: str) -> bool:
        return self[name].n_filled >= 0.9 * len(self)

    def wording(self, name: str) -> str:
        return self.table.wordings.get(name) or name

    def sample(self, by: str) -> IntArray:
        """Some thousand rows: all those of some of the column's values, so that an item keeps its labels."""
        if len(self) <= _SAMPLE_ROWS:
            return np.arange(len(self))
        if by not in self._samples:
            column = self[by]
            chosen = np.random.default_rng(0).random(len(column.values)) < _SAMPLE_ROWS / len(self)
            chosen[np.flatnonzero(column.rows_per_value)[:3]] = True
            self._samples[by] = np.flatnonzero(chosen[column.codes])[: 3 * _SAMPLE_ROWS]
        return self._samples[by]

    def key(self, columns: Sequence[str], rows: IntArray, per_copy: bool = False) -> IntArray:
        """For each of the rows, a code from 0 that those share which have the same in all the columns."""
        key = self.copy[rows].astype(np.int64) if per_copy and len(self.tables) > 1 else np.zeros(len(rows), np.int64)
        for name in columns:
            key = np.unique(key * len(self[name].values) + self[name].codes[rows], return_inverse=True)[1]
        return key

    def n_keys(self, columns: Sequence[str], rows: IntArray, per_copy: bool = False) -> int:
        return int(self.key(columns, rows, per_copy).max(initial=-1)) + 1

    def repeated(self, columns: Sequence[str], rows: IntArray) -> float:
        """The share of the rows that the columns do not tell from an earlier one of their table."""
        return 1 - self.n_keys(columns, rows, per_copy=True) / max(1, len(rows))

    def varies(self, name: str, within: Sequence[str], rows: IntArray) -> bool:
        return self.n_keys([*within, name], rows) > self.n_keys(within, rows)

    def filled_counts(self, columns: Sequence[str]) -> tuple[IntArray, IntArray]:
        """How many of the columns each of the first rows fills, and how many rows each column."""
        per_row = np.sum([self[name].take(slice(_SAMPLE_ROWS)).filled for name in columns], axis=0)
        return per_row, np.array([self[name].n_filled for name in columns])

    def cells(self, columns: Sequence[str], rows: IntArray | None = None) -> Cells:
        """The labels in the rows, or in a sample of them, whatever their spelling."""
        at = np.unique(np.linspace(0, len(columns) - 1, _SAMPLE_COLUMNS).round().astype(int))
        rows = np.arange(0, len(self), 1 + len(self) * max(len(at), 12) // _SAMPLE_CELLS) if rows is None else rows
        typed = Column.stack([self[columns[position]].take(rows).compact() for position in at])
        label = typed.map(
            lambda cell: "" if spelling.is_usually_missing(cell) else names.plain_answer(spelling.key(cell))
        )
        cells = Cells(np.tile(rows, len(at)), np.repeat(at, len(rows)), label.codes, label.numbers)
        return cells.take(label.filled)
