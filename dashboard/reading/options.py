"""What the user has said about how their files are to be read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from crowdcore import InputError

FILE_NAME = "(file name)"
ROW_NUMBER = "(row number)"
COLUMN_NAME = "(column name)"
"""These three stand where a column is asked for, when the item or the annotator is not in a cell."""

ALL_SHEETS = "(all sheets)"
NO_COLUMN = "(none)"
REPEAT_RULES = ("last", "first", "majority", "drop")
KNOWN_USES = ("gold", "truth", "unused")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Whatever is left empty is guessed."""

    item: tuple[str, ...] = ()
    """The column that names the item, or the columns that do so together."""
    annotator: tuple[str, ...] = ()
    """The column that names the annotator, or one such column for each label column."""
    label: tuple[str, ...] = ()
    """The label columns: questions beside one annotator column, and annotators where there is none."""
    known: str = ""
    text: str = ""
    image: str = ""
    seconds: str = ""
    time: str = ""
    """The columns of known answers, of the item's text and image, and of time spent and time given; or NO_COLUMN."""
    question_column: str = ""
    """The column that says which question a row answers, or NO_COLUMN."""
    questions: tuple[str, ...] = ()
    """The questions to read. Left empty, all are read."""
    sheet: str = ""
    encoding: str = ""
    """Needed only for text that is neither Unicode nor Windows-1252."""
    header_row: int | None = None
    """The row that holds the column names, or 0 if none does."""
    known_as: str = ""
    """What the known answers inside the label files are for: one of KNOWN_USES."""
    repeats: str = "last"
    keep: tuple[str, ...] = ()
    """Reasons for leaving a row out that are overruled, and words such as NA that are real classes."""
    missing: tuple[str, ...] = ()
    """Labels that mean "no label"."""
    rename: tuple[tuple[str, str], ...] = ()
    """Pairs of a label and its new name. Labels that get one name become one class."""
    merge_spellings: bool = True
    order: tuple[str, ...] = ()
    ordered: bool | None = None
    """Whether the classes form a scale. Giving an order says that they do, unless this is False."""
    positive: str = ""

    def __post_init__(self) -> None:
        if self.repeats not in REPEAT_RULES:
            raise InputError(f"Repeats are settled by one of {', '.join(REPEAT_RULES)}, not by {self.repeats!r}.")
        if self.known_as not in ("", *KNOWN_USES):
            raise InputError(f"Known answers are one of {', '.join(KNOWN_USES)}, not {self.known_as!r}.")
        if self.header_row is not None and self.header_row < 0:
            raise InputError("The header row is counted from 1, and 0 means that there is none.")

    def to_json(self) -> dict[str, Any]:
        """The options that differ from their defaults, as plain JSON values."""
        given = (field.name for field in fields(self) if getattr(self, field.name) != field.default)
        return {name: _as_lists(getattr(self, name)) for name in given}

    @classmethod
    def from_json(cls, stored: Any) -> ReadOptions:
        if not isinstance(stored, Mapping):
            raise InputError("The stored options for reading the files are damaged.")
        kinds = {field.name: str(field.type) for field in fields(cls)}
        for name, value in stored.items():
            if name not in kinds or not _IS_VALID[kinds[name]](value):
                raise InputError(f"The stored option {name!r} for reading the files is unknown or damaged.")
        return cls(**{name: _as_tuples(value) for name, value in stored.items()})


def _as_lists(value: Any) -> Any:
    return [_as_lists(part) for part in value] if isinstance(value, tuple) else value


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(part, str) for part in value)


def _are_pairs(value: Any) -> bool:
    return isinstance(value, list) and all(_are_texts(pair) and len(pair) == 2 for pair in value)


_IS_VALID = {
    "str": lambda value: isinstance(value, str),
    "bool": lambda value: isinstance(value, bool),
    "bool | None": lambda value: value is None or isinstance(value, bool),
    "int | None": lambda value: value is None or type(value) is int,
    "tuple[str, ...]": _are_texts,
    "tuple[tuple[str, str], ...]": _are_pairs,
}
