"""What every format is turned into, and what every platform makes of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from crowdcore.arrays import BoolArray, IntArray
from dashboard.reading.account import Roles
from dashboard.reading.column import Column
from dashboard.reading.source import Source


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """Named columns of text. `table[name]` is a column without its padding; `columns` has them as they came."""

    name: str
    source: Source
    format: str
    columns: Mapping[str, Column]
    row_numbers: IntArray
    """Each row's place in its file, counted from 1 as a spreadsheet would; in JSON, the number of its record."""
    header_row: int = 1
    """The number of the row with the columns' names, or 0 if the file does not name them."""
    skipped: Mapping[str, IntArray] = field(default_factory=dict)
    """The numbers of the rows that hold no data, such as titles, by reason."""
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    """In a workbook, this table's sheet and all of them."""
    wordings: Mapping[str, str] = field(default_factory=dict)
    """By column, what was asked, where a second header row says so."""

    @property
    def has_header(self) -> bool:
        return self.header_row > 0

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> Column:
        return self.columns[name].tidy

    def get(self, name: str) -> Column:
        """The column, or an empty one if the table has none of that name."""
        return self[name] if name in self else Column.repeat("", len(self))

    def first_filled(self, *names: str) -> str:
        """The first of these columns that is there and holds anything, or ""."""
        return next((name for name in names if name in self and self[name].n_filled), "")

    def starting(self, prefix: str) -> list[str]:
        return [name for name in self.columns if name.startswith(prefix)]

    def take(self, rows: IntArray | BoolArray | slice) -> Table:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows])

    def with_columns(self, columns: Mapping[str, Column]) -> Table:
        """With these columns first, in place of any of the same name."""
        return replace(self, columns={**columns, **{k: v for k, v in self.columns.items() if k not in columns}})

    def respelt(self, *names: str) -> Table:
        """With these names, and those that end in "." or ":" as prefixes, put back into the platform's own spelling."""

        def letters(name: str) -> str:
            return name[:1].casefold() + name[1:].casefold().replace("_", "").replace(" ", "")

        exact = {letters(name): name for name in names}
        prefixes = [name for name in names if name.endswith((".", ":"))]

        starts = tuple(prefix.casefold() for prefix in prefixes)

        def respell(name: str) -> str:
            if not name.casefold().startswith(starts):
                return exact.get(letters(name), name)
            prefix = next((prefix for prefix in prefixes if name.casefold().startswith(prefix.casefold())), "")
            return exact.get(letters(name), prefix + name[len(prefix) :])

        columns = {name if (new := respell(name)) in self else new: column for name, column in self.columns.items()}
        return replace(self, columns=columns)


@dataclass(frozen=True, eq=False)
class Records:
    """The objects of a JSON file, for the platforms whose exports are nested."""

    source: Source
    format: str
    read: Callable[[], Iterator[dict[str, Any]]]
    """Goes through the records from the start, so that they are never all in memory."""

    @property
    def name(self) -> str:
        return self.source.name

    @cached_property
    def head(self) -> list[dict[str, Any]]:
        """Enough records to tell the platform by."""
        return list(islice(self.read(), 500))

    def numbered(self) -> Iterator[tuple[int, dict[str, Any]]]:
        return enumerate(self.read(), start=1)


@dataclass(frozen=True, eq=False)
class Mapped:
    """A table, and what its columns and rows mean."""

    table: Table
    roles: Roles
    platform: str = ""
    status: Column | None = None
    """Per row, the platform's reason for leaving it out, or "" for a vote."""
    items: Column | None = None
    """Per row, its item as the other files name it, where this table's own item column names it differently."""
    set_aside: Mapping[str, str] = field(default_factory=dict)
    """The questions that have no classes, each with what it holds instead."""
    scales: frozenset[str] = frozenset()
    """The questions that the platform calls ratings."""
    closed: frozenset[str] = frozenset()
    """The questions that the platform says were answered from a list, and so are not free text."""
    main: frozenset[str] = frozenset()
    """The questions to choose from when the user names none, if not all."""
    combined: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Questions that are several values of the question column taken together."""
    wordings: Mapping[str, str] = field(default_factory=dict)
    """What annotators were asked, for questions that the platform names by a key."""
    prefix: str = ""
    """What the label columns' names have before the question's name."""
    remedy: str = ""
    """How to get an export that names the annotators, for when this one does not."""
    notes: tuple[str, ...] = ()
