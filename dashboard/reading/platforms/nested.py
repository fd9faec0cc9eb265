"""What the readers of nested exports share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dashboard.reading.account import Roles
from dashboard.reading.guess import text_and_image
from dashboard.reading.table import Mapped, Table

ANSWER, INPUT, STATUS = "answer.", "input.", "left out as"
"""In a flattened row: the prefixes of an answer and of what the annotator was shown, and the reason for no vote."""


def as_object(value: Any) -> dict[str, Any]:
    """The value if it is an object. Exports write null, or nothing, for an empty one."""
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def prefixed(prefix: str, cells: Mapping[str, Any]) -> dict[str, Any]:
    return {prefix + key: value for key, value in cells.items()}


def shown(fields: Any) -> dict[str, Any]:
    """The plain fields of what an annotator was shown, as cells."""
    return prefixed(INPUT, {key: value for key, value in as_object(fields).items() if isinstance(value, str)})


def map_columns(table: Table, roles: Roles, answers: str = ANSWER, inputs: str = INPUT) -> Mapped:
    """Each column that starts with `answers` is a question, and those that start with `inputs` describe the item."""
    text, image = text_and_image(table, table.starting(inputs))
    roles = replace(
        roles,
        annotator=tuple(name for name in roles.annotator if name.startswith("(") or table.first_filled(name)),
        label=tuple(table.starting(answers)),
        text=text,
        image=image,
        seconds=table.first_filled(roles.seconds),
        time=table.first_filled(roles.time),
    )
    return Mapped(table, roles, status=table.get(STATUS), prefix=answers)
