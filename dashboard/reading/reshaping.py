"""Opening up cells that hold several labels, and rows that stand for several, before any reading is weighed."""

from dataclasses import replace
from typing import Any

import numpy as np

from crowdcore import InputError
from crowdcore.arrays import IntArray
from dashboard.reading import limits, names
from dashboard.reading.account import Roles
from dashboard.reading.agreement import agreement
from dashboard.reading.column import Column, n_combinations
from dashboard.reading.evidence.hints import annotator_column
from dashboard.reading.formats.flatten import as_text
from dashboard.reading.lists import listed_in, parsed, separator_of, split_column
from dashboard.reading.table import Mapped, Table

_MOST_COLUMNS = 300
_MOST_KEYS = 2000
_FREQUENCY = frozenset({"count", "counts", "freq", "frequency", "n", "votes", "weight"})


def reshaped(table: Table) -> Mapped:
    """The table, as yet without roles."""
    if len(table.columns) > _MOST_COLUMNS or not table.has_header:
        return Mapped(table, Roles())
    # A row that names its annotator holds that person's answer, however nested that is.
    if not any(annotator_column(name) >= 3 and not separator_of(table[name]) for name in table.columns):
        columns = {new: part for name in table.columns for new, part in _apart(table, name).items()}
        limits.check_shape(table.name, len(table), len(columns))
        table = table if columns.keys() == table.columns.keys() else replace(table, columns=columns)
        if found := _by_frequency(table):
            return found
    return Mapped(_with_row_per_label(table), Roles())


def _apart(table: Table, name: str) -> dict[str, Column]:
    """The columns that one column's nested cells give, or the column itself."""
    column = table[name]
    first = parsed(next(iter(column.counts(1)), ""))
    if not isinstance(first, list | dict) or not first:
        return {name: table.columns[name]}
    cells = [parsed(cell) for cell in column.values.to_pylist()]
    found: dict[str, list[Any]] = {}
    if isinstance(first, dict):
        found = _objects_apart(cells) if not any(isinstance(one, list | dict | bool) for one in first.values()) else {}
    elif all(isinstance(one, dict) for one in first) and len(first[0]) <= 30 and {"start", "x"}.isdisjoint(first[0]):
        found = {
            key: _each(cells, dict, key)
            for key in first[0]
            if any(cell and cell[1:] for cell in cells if isinstance(cell, list))
        }
    elif all(isinstance(one, list) and len(one) == 2 for one in first) and names.says(name, names.PLURALS):
        found = {"annotators": _each(cells, list, 0), "label": _each(cells, list, 1)}
    elif _is_one_annotators(column):
        return {str(at + 1): part for at, part in enumerate(_by_position(column))}
    parts = {f"{name}.{key}": Column.of(map(as_text, values)).take(column.codes) for key, values in found.items()}
    return parts or {name: table.columns[name]}


def _objects_apart(cells: list[Any]) -> dict[str, list[Any]]:
    objects = [cell if isinstance(cell, dict) else {} for cell in cells]
    keys = dict.fromkeys(key for one in objects for key in one)
    return {key: [one.get(key) for one in objects] for key in keys} if 1 < len(keys) <= _MOST_KEYS else {}


def _each(cells: list[Any], kind: type, key: Any) -> list[Any]:
    """Per cell, what each entry of its list holds under the key."""

    def part(entry: Any) -> Any:
        return (entry if isinstance(entry, dict) else dict(enumerate(entry))).get(key)

    return [
        [part(one) for one in cell if isinstance(one, kind)] or None if isinstance(cell, list) else None
        for cell in cells
    ]


def _is_one_annotators(column: Column) -> bool:
    """Whether each list is one person's labels for the same items in order: they agree by position, not by row."""
    lists = listed_in(column)
    if (
        len(column) > 300
        or column.n_filled < len(column)
        or len({*map(len, lists)}) != 1
        or len(lists[0]) <= max(len(column), 5)
    ):
        return False
    row, label = split_column(column, "[")
    position = np.arange(len(row)) % len(lists[0])
    return agreement(position, label.codes).low > max(0.0, agreement(row, label.codes).value)


def _by_position(column: Column) -> list[Column]:
    label = split_column(column, "[")[1]
    width = len(label) // len(column)
    limits.check_count("A list", width, limits.MAX_COLUMNS, "entries")
    return [label.take(slice(at, None, width)) for at in range(width)]


def _by_frequency(table: Table) -> Mapped | None:
    """Two columns and how often each pair of values occurred, as R's and SPSS's tables are saved: a row each time."""
    counts = [name for name in table.columns if len(names.words(name)) == 1 and names.says(name, _FREQUENCY)]
    others = [name for name in table.columns if name not in counts and not names.is_index(name) and name != "column 1"]
    if len(counts) != 1 or len(others) != 2 or not table[counts[0]].matches(r"^\d{1,7}$").all():
        return None
    if n_combinations(*(table[name] for name in others)) < len(table) or any(
        table[name].n_distinct == len(table) for name in others
    ):
        return None
    times = table[counts[0]].numbers.astype(np.int64)
    if times.max() < 2:
        return None
    limits.check_count(table.name, int(times.sum()), limits.MAX_LABELS, "rows once its counts are written out")
    longer = replace(table, columns={name: table.columns[name] for name in others}).take(
        np.repeat(np.arange(len(table)), times)
    )
    note = f"{table.name}: '{counts[0]}' was taken as the count of each row, which was read that many times."
    return Mapped(longer, Roles(), notes=(note,))


def _with_row_per_label(table: Table) -> Table:
    """Where a row lists its annotators and, in the same order, their labels."""
    for people in (name for name in table.columns if _lists_people(table, name)):
        row, who = split_column(table[people], separator_of(table[people]))
        spread = {people: who}
        for name in (name for name in table.columns if name != people):
            if (separator := separator_of(table[name])) and (found := _alongside(table, people, row, name, separator)):
                spread[name] = found
        if len(spread) > 1:
            longer = table.take(row)
            return replace(longer, columns={**longer.columns, **spread})
    return table


def _lists_people(table: Table, name: str) -> bool:
    own = name.rpartition(".")[2]
    if not names.says(own, names.ANNOTATOR | names.PEOPLE) or names.says(own, names.LABEL | names.PLURALS):
        return False
    lists, separator = listed_in(table[name]), separator_of(table[name])
    if not lists or 10 * sum(len(set(cell)) < len(cell) for cell in lists) > len(lists):
        return False
    # "Lee, Ann" is one person.
    return separator == "[" or own.endswith("s") or (separator != " " and max(map(len, lists)) > 2)


def _alongside(table: Table, people: str, row: IntArray, name: str, separator: str) -> Column | None:
    """The column's entries, if each row has one for each of its annotators."""
    own_row, found = split_column(table[name], separator)
    wanted, there = np.bincount(row), np.bincount(own_row)
    if (wanted == there).all():
        return found
    if (wanted == there).mean() > 0.9 and names.says(name, names.LABEL | names.PLURALS):
        at = int(np.argmax(wanted != there))
        raise InputError(
            f"{table.name}, row {table.row_numbers[at]:,}: '{people}' lists {wanted[at]} and '{name}' lists "
            f"{there[at]}, so they cannot be matched by position. Give each annotator one entry."
        )
    return None
