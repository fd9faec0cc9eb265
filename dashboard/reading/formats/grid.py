"""Finding the table in a grid of cells, among the titles, blank rows and repeated headers around it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, islice
from typing import Any

import numpy as np

from crowdcore import InputError
from crowdcore.arrays import BoolArray, IntArray
from dashboard.reading.column import Column
from dashboard.reading.formats.headers import MAX_TITLE_ROWS, Header, bare, find_header, header_at
from dashboard.reading.source import Source
from dashboard.reading.table import Table

HEAD_ROWS = 200
_TOTALS = (
    r"^((grand |sub)?(totals?|sum|average|mean|count)|median|sd|std\.?( dev\.?)?"
    r"|(% |percent |raw )?agreement( ?\(?%\)?)?"
    r"|((cohen|fleiss|weighted)(['’]s?)? )?(kappa|κ)|(krippendorff|cronbach)(['’]s)? (alpha|α)|icc)\s*[:=]?$"
)


class Empty(InputError):
    """A file with no rows of data. Among others, it is passed over."""


def find_table(
    source: Source, name: str, format: str, grid: Sequence[Column], header_row: int | None, **about: Any
) -> Table:
    """`grid` has the file's columns from its first row on. `about` gives further fields of the table."""
    n_rows = len(grid[0]) if grid else 0
    n_filled, is_used = np.zeros(n_rows, dtype=np.int16), []
    for column in grid:
        n_filled += (filled := column.tidy.filled)
        is_used.append(filled.any())
    if not any(is_used):
        raise Empty(f"{name} is empty. Check that the export finished, and that it is the right file.")
    if header_row is not None and header_row > n_rows:
        raise InputError(f"{name} has {n_rows:,} rows, so row {header_row:,} cannot be its header.")
    rows, header = _header(grid, n_filled, header_row)
    header_row = int(rows[header.row]) + 1 if header else 0
    keys = distinct_names(header.names if header else [""] * len(grid))
    columns = {key: column for key, column, used in zip(keys, grid, is_used, strict=True) if used or not header}
    numbers = np.arange(1, n_rows + 1, dtype=np.int32)
    table = Table(
        name=name,
        source=source,
        format=format,
        columns=columns,
        row_numbers=numbers,
        header_row=header_row,
        wordings=dict(zip(keys, header.wordings, strict=False)) if header else {},
        **about,
    )
    reasons = {"blank row": n_filled == 0}
    if header:
        repeated = _repeats_of_header(table, header_row, list(compress(header.cells, is_used)))
        reasons["header"] = np.zeros(n_rows, dtype=bool)
        reasons["header"][rows[list(header.more_rows)]] = True
        reasons["title"] = _titles(table, header_row, repeated) & (n_filled > 0) & ~reasons["header"]
        reasons["repeated header"] = repeated
        reasons["footer"] = _footer(table, n_filled, header_row) & ~reasons["title"] & ~repeated
    else:
        reasons["title"] = _titles_of_bare_grid(table, n_filled)
    is_data = ~np.any(list(reasons.values()), axis=0) & (numbers != header_row)
    if not is_data.any():
        raise Empty(f"{name} has a header and no rows below it. Check that the export finished.")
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


def _header(grid: Sequence[Column], n_filled: IntArray, header_row: int | None) -> tuple[IntArray, Header | None]:
    """The rows that were searched, and the header among them."""
    rows = np.flatnonzero(n_filled)
    if header_row:
        rows = np.r_[rows[rows < header_row - 1][-1:], header_row - 1, rows[rows >= header_row][:HEAD_ROWS]]
    rows = rows[:HEAD_ROWS].copy()
    head = list(zip(*(column.tidy.cells(rows) for column in grid), strict=True))
    if header_row is None:
        return rows, find_header(head)
    return rows, header_at(head, rows.tolist().index(header_row - 1)) if header_row else None


def _repeats_of_header(table: Table, header_row: int, header: Sequence[str]) -> BoolArray:
    """The rows below the header that say the same, as where two files were pasted together."""
    wanted = sorted({form for cell in header if cell for form in (cell, f'"{cell}"', cell.lower(), cell.title())})
    alike = table.row_numbers > header_row
    for name, cell in zip(table.columns, header, strict=True):
        if cell and alike.any():
            alike &= table[name].equals(*wanted)
    repeated = np.zeros(len(table), dtype=bool)
    for row in np.flatnonzero(alike)[:10_000]:
        cells = [bare(table[name].cells(slice(row, row + 1))[0]) for name in table.columns]
        if cells == [*map(bare, header)]:
            repeated[row] = True
        elif sorted(cells) == sorted(map(bare, header)):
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
    for row, cell in enumerate(first.cells(slice(MAX_TITLE_ROWS)) if len(table.columns) > 1 else ()):
        if n_filled[row] > 1 or (n_filled[row] and (" " not in cell or first.equals(cell).sum() > 1)):
            break
        titles[row] = n_filled[row] == 1
    return titles


def _footer(table: Table, n_filled: np.ndarray, header_row: int) -> BoolArray:
    """Rows of totals at the end, and lone remarks below the last blank row."""
    footer = np.zeros(len(table), dtype=bool)
    tail = np.flatnonzero(n_filled[header_row:])[-10:] + header_row
    named = [table[name] for name in islice(table.columns, 2)]
    leading = zip(*(column.cells(tail) for column in named), strict=True)
    first = [cells[0] or cells[-1] for cells in leading]
    for row, cell in zip(tail[:0:-1], first[:0:-1], strict=True):
        set_apart = (n_filled[tail[0] : row] == 0).any() and n_filled[row] == 1 and " " in cell
        # A word that the rows above hold too, such as the label "average", starts no row of totals.
        is_total = (
            re.match(_TOTALS, cell, re.IGNORECASE) and sum(one.equals(cell)[: tail[0] + 1].sum() for one in named) < 2
        )
        if not (set_apart or is_total or (n_filled[row] == 1 and cell[:2] == "# ")):
            break
        footer[row] = True
    return footer
