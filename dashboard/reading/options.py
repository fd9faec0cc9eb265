"""What the user has said about how their files are to be read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from crowdcore import InputError
from crowdcore.data.question import KINDS

FILE_NAME = "(file name)"
ROW_NUMBER = "(row number)"
COLUMN_NAME = "(column name)"
"""These three stand where a column is asked for, when the item or the annotator is not in a cell."""

NOBODY = "(nobody)"
COUNTS = "(counts)"
CROSS_TABLE = "(cross table)"
ANONYMOUS = (NOBODY, COUNTS, CROSS_TABLE)
"""These stand for the annotator where the cells hold votes, how many chose each class, or two raters' cross table."""

NAME_START = "(start of column name)"
NAME_END = "(end of column name)"
"""These stand for the question column, where a column is named as "fluency_ann" or as "ann_fluency"."""

STAND_INS = {
    "item": (ROW_NUMBER, COLUMN_NAME, FILE_NAME),
    "annotator": (FILE_NAME, COLUMN_NAME, ROW_NUMBER, *ANONYMOUS),
    "question_column": (NAME_START, NAME_END, FILE_NAME),
}
"""By option, what it takes besides the name of a column."""

CLASS_OPTIONS = ("kind", "keep", "missing", "rename", "classes", "order", "ordered", "positive")
"""The options that one question can have to itself."""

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
    left: str = ""
    right: str = ""
    """The columns of the two things that a row compares."""
    batch: str = ""
    """The column that says which batch a row belongs to, or NO_COLUMN. Without one, each file is a batch."""
    same_questions: tuple[tuple[str, str], ...] = ()
    """Pairs of a question's name in some file and the question that it is. A name paired with itself stays apart."""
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
    classes: tuple[str, ...] = ()
    """Classes that exist even if nobody chose them."""
    kind: str = ""
    """One of `crowdcore.data.question.KINDS`."""
    per_question: tuple[tuple[str, ReadOptions], ...] = ()
    """By question, the CLASS_OPTIONS that hold for it alone. See `with_question`."""

    def __post_init__(self) -> None:
        if self.repeats not in REPEAT_RULES:
            raise InputError(f"Repeats are settled by one of {', '.join(REPEAT_RULES)}, not by {self.repeats!r}.")
        if self.known_as not in ("", *KNOWN_USES):
            raise InputError(f"Known answers are one of {', '.join(KNOWN_USES)}, not {self.known_as!r}.")
        if self.kind not in ("", *KINDS):
            raise InputError(f"There is no kind of question {self.kind!r}. Choose one of: {', '.join(KINDS)}.")
        if self.header_row is not None and self.header_row < 0:
            raise InputError("The header row is counted from 1, and 0 means that there is none.")

    def for_question(self, name: str) -> ReadOptions:
        """The options as they hold for one question: where it has its own, they replace the study's."""
        own = dict(self.per_question).get(name)
        return replace(self, **{option: getattr(own, option) for option in own.to_json()}) if own else self

    def with_question(self, name: str, **changes: Any) -> ReadOptions:
        """With some of the CLASS_OPTIONS set for one question, and for no other.

        Example:
            >>> options = ReadOptions().with_question("tone", order=("cold", "warm"))
            >>> options.for_question("tone").order, options.for_question("topic").order
            (('cold', 'warm'), ())
        """
        if strays := changes.keys() - set(CLASS_OPTIONS):
            raise InputError(f"The option {min(strays)!r} holds for all questions, and cannot be set for one.")
        own = dict(self.per_question)
        own[name] = replace(own.get(name, ReadOptions()), **changes)
        return replace(self, per_question=tuple(pair for pair in own.items() if pair[1].to_json()))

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
        given = {name: _as_tuples(value) for name, value in stored.items()}
        own = tuple((name, cls.from_json(options)) for name, options in given.pop("per_question", ()))
        return cls(**given, per_question=own)


def _as_lists(value: Any) -> Any:
    if isinstance(value, ReadOptions):
        return value.to_json()
    return [_as_lists(part) for part in value] if isinstance(value, tuple) else value


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(part, str) for part in value)


def _are_pairs(value: Any) -> bool:
    return isinstance(value, list) and all(_are_texts(pair) and len(pair) == 2 for pair in value)


def _are_own_options(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(pair, list) and [*map(type, pair)] == [str, dict] and pair[1].keys() <= set(CLASS_OPTIONS)
        for pair in value
    )


_IS_VALID = {
    "tuple[tuple[str, ReadOptions], ...]": _are_own_options,
    "str": lambda value: isinstance(value, str),
    "bool": lambda value: isinstance(value, bool),
    "bool | None": lambda value: value is None or isinstance(value, bool),
    "int | None": lambda value: value is None or type(value) is int,
    "tuple[str, ...]": _are_texts,
    "tuple[tuple[str, str], ...]": _are_pairs,
}
