"""Tables as CSV, Parquet and Excel, in which a user's text is never taken for a formula."""

import csv
import io
import json
import math
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import count
from typing import Any

import pandas as pd
import xlsxwriter

from crowdcore import InputError
from crowdcore.progress import Progress, silent

# Some spreadsheets trim a cell before they look at it, and some accept the full-width signs.
_FORMULA_START = r"[\t\r]|\s*[-+=@－＋＝＠]"
_HARMLESS = r"[-+](?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)?"

SHEET_ROWS = 1_048_575
"""The rows that fit under the header of one Excel sheet."""
_CELL_CHARACTERS = 32_767
_COLUMN_WIDTHS = (10, 70)


def csv_bytes(table: pd.DataFrame, *, exact: bool = False) -> bytes:
    """UTF-8 CSV. A cell or header that would be a formula gets an apostrophe in front, unless `exact`."""
    header = pd.Series([str(name) for name in table.columns], dtype="string")
    columns = [_csv_column(column, exact) for _, column in table.items()]
    texts = [header, *(column for column in columns if isinstance(column.dtype, pd.StringDtype))]
    # Before Python 3.13 a bare carriage return is left unquoted, and would start a new row with any text.
    has_return = any(text.str.contains("\r", regex=False).any() for text in texts)
    file = io.BytesIO()
    pd.DataFrame(dict(enumerate(columns))).to_csv(
        file,
        index=False,
        header=list(header if exact else escape_formulas(header)),
        lineterminator="\n",
        quoting=csv.QUOTE_NONNUMERIC if has_return else csv.QUOTE_MINIMAL,
    )
    return file.getvalue()


def escape_formulas(texts: pd.Series) -> pd.Series:
    """Put an apostrophe before each text that a spreadsheet would run. Signed numbers and lone signs stay."""
    risky = texts.str.match(f"(?:{_FORMULA_START})", na=False) & ~texts.str.fullmatch(_HARMLESS, na=False)
    return texts.mask(risky, "'" + texts[risky]) if risky.any() else texts


def _csv_column(column: pd.Series, exact: bool) -> pd.Series:
    if pd.api.types.is_bool_dtype(column):
        return column.map({True: "true", False: "false"})
    if pd.api.types.is_numeric_dtype(column):
        return column
    texts = column.astype("string")
    return texts if exact else escape_formulas(texts)


def json_bytes(content: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(content, ensure_ascii=False, indent=2, allow_nan=False)}\n".encode()


def parquet_bytes(table: pd.DataFrame) -> bytes:
    """Parquet, with every value exactly as it is."""
    return table.to_parquet(index=False)


def workbook_bytes(sheets: Mapping[str, pd.DataFrame], progress: Progress = silent) -> bytes:
    """One Excel workbook, all text in text cells. A table too long for a sheet goes on in "Name 2", "Name 3"…"""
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
