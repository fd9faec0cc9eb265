"""Tables as CSV, Parquet and Excel, in which a user's text is never taken for a formula."""

import io
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import count
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdcore import InputError
from crowdcore.data.ids import is_missing
from crowdcore.progress import Progress, silent

# Some spreadsheets trim a cell before they look at it, and some accept the full-width signs.
_FORMULA_START = r"^(?:[\t\r]|[\s\v\pZ]*[-+=@－＋＝＠])"
_HARMLESS = r"^[-+](?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)?$"
_NEEDS_QUOTES = r'[,"\r\n]'
_CELLS_AT_ONCE = 2_000_000

SHEET_ROWS = 1_048_575
"""The rows that fit under the header of one Excel sheet."""
_CELL_CHARACTERS = 32_767
_COLUMN_WIDTHS = (10, 70)


def csv_bytes(table: Any, *, exact: bool = False) -> bytes:
    """A whole file, as `csv_pieces` makes it."""
    return b"".join(csv_pieces(table, exact=exact))


def csv_pieces(
    table: Any, *, exact: bool = False, decimals: int | None = None, progress: Progress = silent
) -> Iterator[bytes]:
    """UTF-8 CSV of a pandas frame or a dict of columns, some rows at a time, so that no table is held as text.

    A cell or header that would be a formula gets an apostrophe in front, unless `exact`.
    """
    names, columns = zip(*table.items(), strict=True)
    yield _lines([_cells([str(name)], exact, None) for name in names])
    columns, n_rows = tuple(getattr(column, "array", column) for column in columns), len(columns[0])
    step = max(1, _CELLS_AT_ONCE // len(columns))
    for start in range(0, n_rows, step):
        progress(start / n_rows, "Writing the rows")
        yield _lines([_cells(column[start : start + step], exact, decimals) for column in columns])


def _cells(values: Any, exact: bool, decimals: int | None) -> pa.Array:
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Ids may be of any type, and of several.
        array = pa.array([None if is_missing(value) else str(value) for value in values])
    if pa.types.is_floating(array.type) and decimals is not None:
        array = pa.array(array.to_numpy(zero_copy_only=False).astype(float).round(decimals) + 0.0, from_pandas=True)
    texts = array.cast(pa.string())
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    if (
        pa.types.is_primitive(array.type)
        or not pc.any(pc.match_substring_regex(texts, f"{_FORMULA_START}|{_NEEDS_QUOTES}")).as_py()
    ):
        return texts
    texts = texts if exact else _escaped(texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, _NEEDS_QUOTES), quoted, texts)


def _escaped(texts: pa.Array) -> pa.Array:
    risky = pc.and_not(pc.match_substring_regex(texts, _FORMULA_START), pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)


def escape_formulas(texts: Iterable[str]) -> list[str]:
    """Put an apostrophe before each text that a spreadsheet would run. Signed numbers and lone signs stay."""
    return _escaped(pa.array(list(texts), pa.string())).to_pylist()


def _lines(columns: list[pa.Array]) -> bytes:
    rows = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")[0].as_buffer().to_pybytes() + b"\n"


def json_bytes(content: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(content, ensure_ascii=False, indent=2, allow_nan=False)}\n".encode()


def parquet_bytes(table: pd.DataFrame) -> bytes:
    """Parquet, with every value exactly as it is."""
    return table.to_parquet(index=False)


def workbook_bytes(sheets: Mapping[str, pd.DataFrame], progress: Progress = silent) -> bytes:
    """One Excel workbook, all text in text cells. A table too long for a sheet goes on in "Name 2", "Name 3"…"""
    import xlsxwriter  # Few runs need it.

    file, n_rows, written = io.BytesIO(), sum(map(len, sheets.values())), count()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # the same tables give the same bytes
        # The text format keeps a cell from turning into a formula when someone edits it.
        text = workbook.add_format({"num_format": "@"})
        heading = workbook.add_format({"num_format": "@", "bold": True, "bottom": 1})
        for name, table in _in_sheets(sheets):
            sheet = workbook.add_worksheet(name)
            _lay_out(sheet, table)
            _write_row(sheet, 0, tuple(map(str, table.columns)), heading)
            for row, values in enumerate(table.itertuples(index=False, name=None), start=1):
                progress(next(written) / n_rows, "Writing the workbook")
                _write_row(sheet, row, values, text)
    return file.getvalue()


def _in_sheets(tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, table in tables.items():
        for part, start in enumerate(range(0, max(len(table), 1), SHEET_ROWS), start=1):
            yield name if part == 1 else f"{name} {part}", table.iloc[start : start + SHEET_ROWS]


def _lay_out(sheet: Any, table: pd.DataFrame) -> None:
    narrowest, widest = _COLUMN_WIDTHS
    for position, (name, column) in enumerate(table.head(100).items()):
        longest = max(len(value) for value in (str(name), *column) if isinstance(value, str))
        sheet.set_column(position, position, min(max(longest + 4, narrowest), widest))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)


def _write_row(sheet: Any, row: int, values: tuple[Any, ...], text_format: Any) -> None:
    for column, value in enumerate(values):
        if isinstance(value, str):
            _write_text(sheet, row, column, value, text_format)
        elif pd.api.types.is_bool(value):
            sheet.write_boolean(row, column, value)
        elif pd.api.types.is_number(value) and math.isfinite(value):
            sheet.write_number(row, column, value)
        elif not pd.isna(value):
            _write_text(sheet, row, column, str(value), text_format)


def _write_text(sheet: Any, row: int, column: int, text: str, text_format: Any) -> None:
    if len(text) > _CELL_CHARACTERS:
        raise InputError(
            f"Row {row:,} of the sheet {sheet.name!r} holds a text of {len(text):,} characters, and an Excel cell "
            f"takes {_CELL_CHARACTERS:,}. Export as CSV or Parquet instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a text into the sheet as markup. In pieces it is escaped like any other.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], text_format)
    else:
        sheet.write_string(row, column, text, text_format)
