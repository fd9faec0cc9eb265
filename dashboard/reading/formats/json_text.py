"""JSON and JSON Lines, read one record at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from crowdcore import InputError
from dashboard.reading import limits, names
from dashboard.reading.source import Source
from dashboard.reading.table import Records

# Numbers stay as they were written, since ids are text.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_GAP = re.compile(r"[\s\ufeff\x00\x1a]*")
_START = re.compile(r'[\s\ufeff]*(\{\s*["}\']|\[\s*([\[{\]]|$))')


def looks_like_json(name: str, text: str) -> bool:
    return bool(_START.match(text) or (re.search(r"\.(nd)?jsonl?$", name, re.IGNORECASE) and text.strip()))


def read_json(source: Source, text: str) -> Records:
    return Records(source, "JSON", lambda: _records(source.name, text))


def parse_cell(cell: str) -> Any:
    """The JSON in a cell, or None if it holds something else."""
    try:
        return _DECODER.decode(cell)
    except (ValueError, RecursionError):
        return None


def too_deep(name: str) -> InputError:
    return InputError(f"{name} is nested more than {limits.MAX_JSON_DEPTH} levels deep. Export it as a flat table.")


def _records(name: str, text: str) -> Iterator[dict[str, Any]]:
    values = _values(name, text)
    header: list[Any] | None = None
    for number, (value, is_whole_file) in enumerate(values, start=1):
        if isinstance(value, dict):
            yield from _unwrapped(value) if is_whole_file else [value]
        elif isinstance(value, list) and header is None and any(names.is_role(str(cell)) for cell in value):
            header = value
        elif isinstance(value, list):
            yield dict(zip(map(str, header or (f"column {n + 1}" for n in range(len(value)))), value, strict=False))
        elif value is not None:
            raise InputError(f"{name}, record {number:,} is a lone value. Each record must be an object, in {{ }}.")


def _values(name: str, text: str) -> Iterator[tuple[Any, bool]]:
    """The top-level values, with arrays opened, each with whether it is all that the file holds."""

    def after_gap(position: int) -> int:
        return _GAP.match(text, position).end()  # type: ignore[union-attr]

    start = position = after_gap(0)
    in_array = False
    try:
        while position < len(text):
            if text[position] == ("]" if in_array else "["):
                in_array, position = not in_array, after_gap(position + 1)
                continue
            value, end = _DECODER.raw_decode(text, position)
            first, position = position, after_gap(end)
            yield value, first == start and position == len(text)
            position = after_gap(position + 1) if text.startswith(",", position) else position
        if in_array:
            raise json.JSONDecodeError("Expecting ']'", text, position)
    except RecursionError:
        raise too_deep(name) from None
    except json.JSONDecodeError as error:
        is_cut = error.msg.startswith("Unterminated") or re.fullmatch(r"\w*\s*", text[error.pos :])
        remedy = "It looks cut off: export or copy it again" if is_cut else "Correct it, or export it again"
        problem = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise InputError(
            f"{name}, line {error.lineno:,}, column {error.colno:,} is not valid JSON ({problem}). {remedy}."
        ) from None


def _unwrapped(whole: dict[str, Any]) -> list[dict[str, Any]]:
    """The records of a file that is one object: a list under some key, columns, or a mapping from item to labels."""
    values = list(whole.values())
    if isinstance(columns := whole.get("columns"), list) and isinstance(rows := whole.get("data"), list):
        return [dict(zip(map(str, columns), row, strict=False)) for row in rows if isinstance(row, list)]
    has_roles = sum(map(names.is_role, whole)) >= 2
    if has_roles and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    if has_roles and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        return [{column: cells[row] for column, cells in whole.items()} for row in values[0]]
    lists = [key for key, value in whole.items() if value and isinstance(value, list) and isinstance(value[0], dict)]
    if len(lists) == 1 and lists[0] not in ("annotations", "answers", "responses", "options", "spans"):
        return [record for record in whole[lists[0]] if isinstance(record, dict)]
    if len(whole) > 1 and not any(map(names.is_role, whole)):
        if all(isinstance(value, dict) for value in values):
            return [{"item": key, **value} for key, value in whole.items()]
        return [{"item": key, "label": value} for key, value in whole.items()]
    return [whole]
