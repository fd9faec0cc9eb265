"""The account of how a dataset's files were read: what the Data page shows, and what can be overruled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from crowdcore.arrays import IntArray
from dashboard.reading.source import Source


@dataclass(frozen=True, kw_only=True)
class Roles:
    """What each column of a table is for. The layout follows from the first three."""

    item: tuple[str, ...] = ()
    annotator: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    question: str = ""
    """The column that says which question a row answers, where the questions are not columns."""
    known: tuple[str, ...] = ()
    """The column of known answers, or one for each label column, with "" where it has none."""
    text: str = ""
    image: str = ""
    seconds: str = ""
    time: str = ""
    left: str = ""
    right: str = ""
    """The two things that a row compares."""
    batch: str = ""


@dataclass(frozen=True, kw_only=True)
class TablePreview:
    """The start of one table, with the role that each column was given."""

    name: str
    source: Source
    format: str
    platform: str
    layout: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    row_numbers: tuple[int, ...]
    n_rows: int
    header_row: int
    roles: Roles
    sheets: tuple[str, ...] = ()
    uses: Mapping[str, str] = field(default_factory=dict)
    """For every column, in a few words, what became of it."""


@dataclass(frozen=True)
class LeftOut:
    """The rows that gave no vote for one reason."""

    reason: str
    count: int
    rows: Callable[[int], list[tuple[str, int, str, str, str]]]
    """Lists so many of them, each as its file, row number, item, annotator and label."""
    can_keep: bool = False
    """Whether naming the reason in `ReadOptions.keep` makes votes of them."""


@dataclass(frozen=True)
class Origins:
    """Per kept label, the position of its table in `Reading.tables`, and its row number there."""

    table: IntArray
    row: IntArray


@dataclass(frozen=True, kw_only=True)
class QuestionReading:
    """How one question's labels were found."""

    left_out: tuple[LeftOut, ...]
    origins: Origins
    class_of: Mapping[str, str]
    """Each label, before renaming, and the class that it became; "" if it was taken to mean "no label"."""
    label_counts: Mapping[str, int]
    doubtful_words: tuple[str, ...]
    """Labels such as NA, which can be a class or mean "no label"."""
    known_as: str
    """What the known answers inside the label files were used for, or "" if there are none."""
    unmatched: tuple[tuple[str, str, str, str], ...] = ()
    """Every known answer that matches no item, as its role, file, id and answer."""
    conflicts: tuple[tuple[str, str, str, str], ...] = ()
    """Where files of one role disagree on an item, each answer as its role, item, file and answer."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    tables: tuple[TablePreview, ...]
    questions: Mapping[str, QuestionReading]
    """By name, each question that was read."""
    available: tuple[str, ...]
    """All that `ReadOptions.questions` can choose from."""
