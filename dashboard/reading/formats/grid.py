"""Finding the table in a grid of cells, among the titles, blank rows and repeated headers around it."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from crowdcore import InputError
from crowdcore.arrays import BoolArray
from dashboard.reading import names
from dashboard.reading.column import Column
from dashboard.reading.source import Source
from dashboard.reading.table import Table

HEAD_ROWS = 200
_MAX_TITLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_TOTALS = r"^(grand |sub)?(totals?|sum|average|mean|count)\s*:?$"


def find_table(
    source: Source, name: str, format: str, grid: Sequence[Column], header_row: int | None, **about: Any
) -> Table:
    """`grid` has the file's columns from its first row on. `about` gives further fields of the table."""
    n_rows = len(grid[0]) if grid else 0
    n_filled = np.zeros(n_rows, dtype=np.int16)
    for column in grid:
        n_filled += column.tidy.filled
    if not n_filled.any():
        raise InputError(f"{name} is empty. Check that the export finished, and that it is the right file.")
    if header_row is not None and header_row > n_rows:
        raise InputError(f"{name} has {n_rows:,} rows, so row {header_row:,} cannot be its header.")
    if header_row is None:
        filled_rows = np.flatnonzero(n_filled)[:HEAD_ROWS]
        found = _find_header(list(zip(*(column.tidy.cells(filled_rows) for column in grid), strict=True)))
        header_row = 0 if found is None else int(filled_rows[found]) + 1

    header = [column.tidy.cells(slice(header_row - 1, header_row))[0] if header_row else "" for column in grid]
    columns = dict(zip(distinct_names(header), grid, strict=True))
    if header_row:
        columns = {key: columns[key] for key, cell in zip(columns, header, strict=True) if cell or _used(columns[key])}
    numbers = np.arange(1, n_rows + 1, dtype=np.int32)
    table = Table(
        name=name,
        source=source,
        format=format,
        columns=columns,
        row_numbers=numbers,
        header_row=header_row,
        **about,
    )
    reasons = {"blank row": n_filled == 0}
    if header_row:
        repeated = _repeats_of_header(table, header_row)
        reasons["title"] = _titles(table, header_row, repeated) & (n_filled > 0)
        reasons["repeated header"] = repeated
        reasons["footer"] = _footer(table, n_filled, header_row) & ~reasons["title"] & ~repeated
    else:
        reasons["title"] = _titles_of_bare_grid(table, n_filled)
    is_data = ~np.any(list(reasons.values()), axis=0) & (numbers != header_row)
    if not is_data.any():
        raise InputError(f"{name} has a header and no rows below it. Check that the export finished.")
    skipped = {reason: numbers[rows] for reason, rows in reasons.items() if rows.any()}
    only_header_goes = is_data[header_row:].all()
    return replace(table.take(slice(header_row, None) if only_header_goes else is_data), skipped=skipped)


def distinct_names(header: Sequence[str]) -> list[str]:
    """The names on one line each. A nameless column gets its position, and a second of one name a number."""
    given: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, cell in enumerate(header, start=1):
        name = wanted = " ".join(cell.split()) or f"column {position}"
        while name in given:
            copies[wanted] += 1
            name = f"{wanted} ({copies[wanted] + 1})"
        given[name] = None
    return list(given)


def _used(column: Column) -> bool:
    return column.tidy.n_filled > 0


def _find_header(head: list[tuple[str, ...]]) -> int | None:
    """The fullest row that does not read like data, from the top down to the first full row that does."""
    widths = [sum(map(bool, row)) for row in head]
    usual = sorted(widths)[len(widths) // 2]
    best, best_merit = None, (0.0, 0)
    for position, row in enumerate(head[:_MAX_TITLE_ROWS]):
        if _reads_like_data(row, head[position + 1 :]):
            if widths[position] >= usual:
                break
            continue
        n_roles = sum(map(names.is_role, row))
        # Headers often leave a cell empty, above the ids or above a column of remarks.
        merit = widths[position] + (n_roles > 0 or not row[0]), n_roles
        if merit > best_merit and widths[position] > min(1, usual - 1):
            best, best_merit = position, merit
            if n_roles >= 2 and widths[position] >= usual - 1:
                break
    return best


def _reads_like_data(row: tuple[str, ...], below: list[tuple[str, ...]]) -> bool:
    cells, itself = [cell for cell in row if cell], sorted(map(_bare, row))
    others = [other for other in below if not any(map(names.is_role, cells)) or sorted(map(_bare, other)) != itself]
    seen = {cell for other in others for cell in other}
    if any(names.is_role(cell) and cell not in seen for cell in cells):
        return False
    if len(row) > 2 and "".join(row[1:]) == string.ascii_uppercase[: len(row) - 1] and row[0] not in seen:
        return False
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    if len(numbers) >= 3 and numbers in ([str(n + first) for n in range(len(numbers))] for first in (0, 1)):
        is_above_ids = not row[0] and len({other[0] for other in others} - {""}) == len(others)
        if is_above_ids or not seen.issuperset(numbers):
            return False
    if len(row) == 1 or len(numbers) == len(cells):
        # Numbers are the annotators' names if the labels below them are words.
        return len(row) == 1 or not others or any(_NUMBER.fullmatch(cell) for other in others for cell in other[1:])
    others = [other for other in others if [*map(_bare, other)] != [*map(_bare, row)] or len(set(cells)) < len(cells)]
    seen = {cell for other in others for cell in other}
    return 2 * sum(cell in seen or cell in numbers for cell in cells) >= len(cells) or 2 * len(set(cells)) <= len(cells)


def _bare(cell: str) -> str:
    # A byte-order mark from a pasted file keeps the quotes after it from being read as quotes.
    return " ".join(cell.strip('"').split()).casefold()


def _repeats_of_header(table: Table, header_row: int) -> BoolArray:
    """The rows below the header that say the same, as where two files were pasted together."""
    rows = np.arange(header_row, len(table))
    header = [table[name].cells(slice(header_row - 1, header_row))[0] for name in table.columns]
    wanted = sorted({form for cell in header if cell for form in (cell, f'"{cell}"', cell.lower(), cell.title())})
    for name, cell in zip(table.columns, header, strict=True):
        if cell and len(rows):
            rows = rows[table[name].equals(*wanted)[rows]]
    repeated = np.zeros(len(table), dtype=bool)
    for row in rows[:10_000]:
        cells = [_bare(table[name].cells(slice(row, row + 1))[0]) for name in table.columns]
        if cells == [*map(_bare, header)]:
            repeated[row] = True
        elif sorted(cells) == sorted(map(_bare, header)):
            raise InputError(
                f"{table.name}, row {row + 1:,}: the header comes again with its columns in another order, as if "
                "two files were pasted together. Give them as two files."
            )
    return repeated


def _titles(table: Table, header_row: int, repeated_header: BoolArray) -> BoolArray:
    """The rows above the header, and the like of them above each repeat of it."""
    titles = table.row_numbers < header_row
    if header_row > 1:
        shape = np.array([table[name].filled for name in table.columns])
        for start in np.flatnonzero(repeated_header) - (header_row - 1):
            if (shape[:, start : start + header_row - 1] == shape[:, : header_row - 1]).all():
                titles[start : start + header_row - 1] = True
    return titles


def _titles_of_bare_grid(table: Table, n_filled: np.ndarray) -> BoolArray:
    """Leading rows with one cell, which is a text found nowhere else."""
    titles = np.zeros(len(table), dtype=bool)
    first = table[next(iter(table.columns))]
    for row, cell in enumerate(first.cells(slice(_MAX_TITLE_ROWS)) if len(table.columns) > 1 else ()):
        if n_filled[row] > 1 or (n_filled[row] and (" " not in cell or first.equals(cell).sum() > 1)):
            break
        titles[row] = n_filled[row] == 1
    return titles


def _footer(table: Table, n_filled: np.ndarray, header_row: int) -> BoolArray:
    """Rows of totals at the end, and lone remarks below the last blank row."""
    footer = np.zeros(len(table), dtype=bool)
    tail = np.flatnonzero(n_filled[header_row:])[-10:] + header_row
    first = table[next(iter(table.columns))].cells(tail)
    for row, cell in zip(tail[:0:-1], first[:0:-1], strict=True):
        set_apart = (n_filled[tail[0] : row] == 0).any() and n_filled[row] == 1 and " " in cell
        if not (set_apart or re.match(_TOTALS, cell, re.IGNORECASE) or (n_filled[row] == 1 and cell[:2] == "# ")):
            break
        footer[row] = True
    return footer
