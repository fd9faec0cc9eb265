"""Cells that list several people's labels, as JSON or as joined text."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from crowdcore import InputError
from crowdcore.arrays import IntArray
from dashboard.reading import limits, names, spelling
from dashboard.reading.column import Column
from dashboard.reading.formats.flatten import as_text
from dashboard.reading.formats.json_text import parse_cell
from dashboard.reading.table import Table

_SEPARATORS = ";|,\n "
_SEEN = 300
"""So many of a column's distinct cells decide whether it holds lists."""
_MOST_COLUMNS = 300


def separator_of(column: Column) -> str:
    """What parts the entries of a column of lists: "[" for JSON, or "" if it holds no lists."""
    cells = column.counts(_SEEN)
    if cells and all(cell[0] == "[" and isinstance(_parsed(cell), list) for cell in list(cells)[:5]):
        return "["
    cells = {cell: n for cell, n in cells.items() if len(cell) < 2000}
    for separator in _SEPARATORS:
        lists = [cell for cell in cells if separator in cell]
        if 2 * sum(map(cells.__getitem__, lists)) > sum(cells.values()):
            parts = [part.strip() for cell in lists for part in cell.split(separator)]
            n_parts = sum(cells[cell] * (cell.count(separator) + 1) for cell in lists)
            is_decimal = separator == "," and all(map(spelling.is_number, lists)) and len(set(parts)) > 4
            if not is_decimal and max(map(len, parts)) <= 60 and 2 * len(set(parts)) <= n_parts:
                return separator
    return ""


def listed_in(column: Column) -> list[list[str]]:
    """The entries of the column's first distinct cells, or [] if it holds no lists."""
    separator = separator_of(column)
    return [_split(cell, separator) for cell in column.counts(_SEEN)] if separator else []


def lists_votes(column: Column) -> bool:
    """Whether its cells say one thing twice, as several people do and one person's ticks never do."""
    lists = listed_in(column)
    words = set(chain.from_iterable(lists))
    n_twice = sum(len(set(cell)) < len(cell) for cell in lists)
    return n_twice > 0.2 * len(lists) and len(words) <= (101 if all(map(spelling.is_number, words)) else 20)


def entries(column: Column) -> tuple[IntArray, Column]:
    """Every entry of the column's lists, after its row. An empty cell gives one empty entry."""
    separator = separator_of(column)
    if not separator or (separator != "[" and not lists_votes(column)):
        return np.arange(len(column)), column
    return _entries(column, separator)


def spread_lists(table: Table) -> Table:
    """With a row for each label, where a row lists its annotators and, in the same order, their labels."""
    if len(table.columns) > _MOST_COLUMNS or not table.has_header:
        return table
    table = _with_objects_apart(table)
    for people in (name for name in table.columns if names.says(name, names.ANNOTATOR | names.PEOPLE)):
        lists = listed_in(table[people])
        if (
            not lists
            or any(len(set(cell)) < len(cell) for cell in lists)
            or names.says(people, names.LABEL | names.PLURALS)
        ):
            continue
        # "Lee, Ann" is one person.
        if (
            (separator := separator_of(table[people])) != "["
            and not people.endswith("s")
            and (separator == " " or max(map(len, lists)) < 3)
        ):
            continue
        row, who = _entries(table[people], separator)
        spread = {people: who}
        for name in (name for name in table.columns if name != people):
            if (separator := separator_of(table[name])) and (found := _alongside(table, people, row, name, separator)):
                spread[name] = found
        if len(spread) > 1:
            longer = table.take(row)
            return replace(longer, columns={**longer.columns, **spread})
    return table


def _alongside(table: Table, people: str, row: IntArray, name: str, separator: str) -> Column | None:
    """The column's entries, if each row has one for each of its annotators."""
    own_row, found = _entries(table[name], separator)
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


def _with_objects_apart(table: Table) -> Table:
    """A column that lists objects, such as [{"tone": 1}, {"tone": 2}], as one column of lists for each key."""
    columns = {}
    for name, column in table.columns.items():
        first = _parsed(next(iter(column.tidy.counts(1)), ""))
        is_objects = isinstance(first, list) and len(first) > 1 and all(isinstance(one, dict) for one in first)
        if not is_objects or not 0 < len(first[0]) <= 30 or not {"start", "x"}.isdisjoint(first[0]):
            columns[name] = column
            continue
        cells = [_parsed(cell) for cell in column.values.to_pylist()]
        lists = [[one for one in cell if isinstance(one, dict)] if isinstance(cell, list) else [] for cell in cells]
        for key in first[0]:
            own = (as_text([one.get(key) for one in cell]) if cell else "" for cell in lists)
            columns[f"{name}.{key}"] = Column.of(own).take(column.codes)
    return table if columns.keys() == table.columns.keys() else replace(table, columns=columns)


def _entries(column: Column, separator: str) -> tuple[IntArray, Column]:
    lists = [_split(cell, separator) or [""] for cell in column.values.to_pylist()]
    sizes = np.array([*map(len, lists)])
    per_row = sizes[column.codes]
    limits.check_count("The input", int(per_row.sum()), limits.MAX_LABELS, "labels")
    row = np.repeat(np.arange(len(column)), per_row)
    within = np.arange(len(row)) - (np.cumsum(per_row) - per_row)[row]
    return row, Column.of(chain.from_iterable(lists)).take((np.cumsum(sizes) - sizes)[column.codes][row] + within)


def _split(cell: str, separator: str) -> list[str]:
    parts: Sequence[Any] = cell.split(None if separator == " " else separator)
    if separator == "[":
        parts = value if isinstance(value := _parsed(cell), list) else [cell]
    return [as_text(part).strip().encode(errors="replace").decode() for part in parts]


def _parsed(cell: str) -> Any:
    """A list as JSON writes it, or as pandas does: with Python's quotes, or with numpy's spaces."""
    if not cell.startswith("[") or (value := parse_cell(cell)) is not None:
        return value if cell.startswith("[") else None
    try:
        return ast.literal_eval(cell if "," in cell else ", ".join(cell[1:-1].split()).join("[]"))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
