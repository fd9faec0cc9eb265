"""Taking values from stored JSON, where any of them may be missing or of the wrong kind."""

import json
from typing import Any


class Damaged(Exception):
    """What is wrong with a stored project, as the end of a sentence."""


def parse_object(content: bytes, name: str) -> dict[str, Any]:
    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        parsed = json.loads(content.decode(), parse_constant=refuse)
    except (ValueError, RecursionError):
        raise Damaged(f"{name} is not valid JSON") from None
    if not isinstance(parsed, dict):
        raise Damaged(f"{name} is not a JSON object")
    return parsed


def take(stored: Any, key: str, kind: type) -> Any:
    if not isinstance(stored, dict) or type(stored.get(key)) is not kind:
        raise Damaged(f"{key!r} is missing or of the wrong kind")
    return _checked_texts([stored[key]], key)[0] if kind is str else stored[key]


def take_texts(stored: Any, key: str) -> tuple[str, ...]:
    return _checked_texts(take(stored, key, list), key)


def take_pairs(stored: Any, key: str) -> dict[str, str]:
    pairs = take(stored, key, list)
    if not all(type(pair) is list and len(pair) == 2 for pair in pairs):
        raise Damaged(f"{key!r} is not a list of pairs")
    return dict(zip(*(_checked_texts([pair[side] for pair in pairs], key) for side in (0, 1)), strict=True))


def _checked_texts(values: list[Any], key: str) -> tuple[str, ...]:
    try:
        "".join(values).encode()
    except (TypeError, UnicodeEncodeError):
        raise Damaged(f"{key!r} holds something that is not text") from None
    return tuple(values)
