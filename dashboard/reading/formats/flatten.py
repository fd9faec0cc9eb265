"""Making a table of nested records."""

import json
from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from crowdcore import InputError
from dashboard.reading import limits, names
from dashboard.reading.column import Column
from dashboard.reading.formats.grid import distinct_names
from dashboard.reading.table import Records, Table

Row = tuple[int, Mapping[str, Any]]
"""The number of a record or row in its file, and the cells that it gives."""


def as_table(document: Table | Records) -> Table:
    """For records of no known platform: a column per key, and a row per annotation where records list several."""
    if isinstance(document, Table):
        return document
    rows = ((number, row) for number, record in document.numbered() for row in _rows(record))
    return build_table(document, rows)


def build_table(document: Table | Records, rows: Iterable[Row]) -> Table:
    """Rows need not have the same keys. Cells are coded as they come, so that a long file stays small."""
    numbers = array("i")
    coded: dict[str, tuple[dict[str, int], array[int], array[int]]] = {}
    for position, (number, cells) in enumerate(rows):
        numbers.append(number)
        for key, value in cells.items():
            if key not in coded:
                coded[key] = {"": 0}, array("i"), array("i")
                limits.check_shape(document.name, len(numbers), len(coded))
            code_of, positions, codes = coded[key]
            positions.append(position)
            codes.append(code_of.setdefault(value if type(value) is str else as_text(value), len(code_of)))
    if not numbers or not coded:
        raise InputError(f"{document.name} holds no records. Check that the export finished.")
    limits.check_shape(document.name, len(numbers), len(coded))
    columns = {}
    for name, (code_of, positions, codes) in zip(
        distinct_names([*map(_encodable, coded)]), coded.values(), strict=True
    ):
        every_row = np.zeros(len(numbers), dtype=np.int32)
        every_row[np.asarray(positions)] = codes
        columns[name] = Column.of(map(_encodable, code_of)).take(every_row)
    skipped = document.skipped if isinstance(document, Table) else {}
    return Table(
        name=document.name,
        source=document.source,
        format=document.format,
        columns=columns,
        row_numbers=np.asarray(numbers),
        skipped=skipped,
    )


def as_text(value: Any) -> str:
    if value is None or isinstance(value, bytes) or value != value:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _encodable(text: str) -> str:
    # JSON can hold half of an emoji, where a text was cut short, and UTF-8 cannot.
    return text if text.isascii() else text.encode(errors="replace").decode()


def _rows(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    cells = _dotted(record)
    lists = {key: value for key, value in cells.items() if value and isinstance(value, list)}
    rest = {key: value for key, value in cells.items() if key not in lists and value != []}
    is_one_persons = bool(lists) and any(map(_names_annotator, rest)) and not any(map(names.is_shown, rest))
    for key, entries in lists.items():
        if _lists_annotations(entries, is_one_persons):
            for inner in (row for entry in entries for row in _rows(entry)):
                yield rest | {f"{key}.{name}" if name in rest else name: value for name, value in inner.items()}
            return
        if _names_annotator(key):
            if parts := next((values for values in lists.values() if _list_votes(values, len(entries))), None):
                yield from (row for part in parts for row in _rows({**rest, **part, key: entries}))
                return
            parallel = {name: values for name, values in lists.items() if len(values) == len(entries)}
            for values in zip(*parallel.values(), strict=True):
                yield rest | dict(zip(parallel, values, strict=True))
            return
    yield rest | lists


def _lists_annotations(entries: Any, is_one_persons: bool = False) -> bool:
    """Whether it lists objects that name their annotators or list such objects, or else one person's items."""
    if not (entries and isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        return False
    first = entries[0].items()
    return any(_names_annotator(k) or _lists_annotations(v) or (is_one_persons and names.is_shown(k)) for k, v in first)


def _list_votes(parts: list[Any], n_annotators: int) -> bool:
    """Whether they are objects that each hold a list with an entry for each annotator."""
    return all(
        isinstance(part, dict) and any(isinstance(one, list) and len(one) == n_annotators for one in part.values())
        for part in parts
    )


def _names_annotator(key: str) -> bool:
    return names.says_only(key, names.ANNOTATOR | names.PERSON - {"name"})


def _dotted(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _dotted(value, f"{prefix}{key}.")
        else:
            cells[prefix + key] = value
    return cells
