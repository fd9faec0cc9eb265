"""Cells that list several people's labels, as JSON or as joined text."""

import ast
import warnings
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from crowdcore.arrays import IntArray
from dashboard.reading import limits, spelling
from dashboard.reading.column import Column
from dashboard.reading.formats.flatten import as_text
from dashboard.reading.formats.json_text import parse_cell

_SEPARATORS = ";|,\n "
_LONGEST_CELL = 1_000_000
_SEEN = 300
"""So many of a column's distinct cells decide whether it holds lists."""


def separator_of(column: Column) -> str:
    """What parts the entries of a column of lists: "[" for JSON, or "" if it holds no lists."""
    cells = column.counts(_SEEN)
    if cells and all(cell[0] == "[" and isinstance(parsed(cell), list) for cell in list(cells)[:5]):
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
    return split_column(column, separator)


def split_column(column: Column, separator: str) -> tuple[IntArray, Column]:
    """Every entry after its row, where the separator is known."""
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
        parts = value if isinstance(value := parsed(cell), list) else [cell]
    return [as_text(part).strip().encode(errors="replace").decode() for part in parts]


def parsed(cell: str) -> Any:
    """A list or an object as JSON writes it, or as pandas does: with Python's quotes, or numpy's spaces. Or None."""
    if not cell.startswith(("[", "{")) or len(cell) > _LONGEST_CELL:
        return None
    if (value := parse_cell(cell)) is not None:
        return value
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell if "," in cell or cell[0] == "{" else ", ".join(cell[1:-1].split()).join("[]"))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
