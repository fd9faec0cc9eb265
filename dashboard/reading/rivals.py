"""Describing the readings between which the user must choose."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from crowdcore import InputError
from crowdcore.wording import listed
from dashboard.reading.account import Roles
from dashboard.reading.cells import readable
from dashboard.reading.column import Column
from dashboard.reading.doubt import Rival
from dashboard.reading.merging import answers_by_question
from dashboard.reading.options import (
    ANONYMOUS,
    COLUMN_NAME,
    FILE_NAME,
    NAME_END,
    NAME_START,
    NO_COLUMN,
    ROW_NUMBER,
    ReadOptions,
)
from dashboard.reading.responses import describe_layout
from dashboard.reading.table import Mapped

_FIRST_ROWS = 6
_IN_WORDS = {
    ROW_NUMBER: "the rows",
    FILE_NAME: "the files",
    COLUMN_NAME: "the columns' names",
    NAME_START: "the start of each column's name",
    NAME_END: "the end of each column's name",
    **dict.fromkeys(ANONYMOUS, "not named"),
}


def describe_rival(roles: Roles, options: ReadOptions, read: Callable[[ReadOptions], Sequence[Mapped]]) -> Rival | None:
    """What the files give when read with the fewest flags that choose these roles; None if that is an error."""
    named = replace(
        options,
        item=roles.item,
        annotator=roles.annotator,
        left=roles.left,
        right=roles.right,
        question_column=roles.question,
    )
    in_full = replace(named, label=roles.label)
    for chosen in (named, in_full, replace(in_full, question_column=roles.question or NO_COLUMN)):
        try:
            mapped = read(chosen)
            if any((one.roles.label, one.roles.question) == (roles.label, roles.question) for one in mapped):
                return _counted(roles, mapped, chosen, _flags(chosen, options))
        except InputError:
            continue
    return None


def _counted(roles: Roles, mapped: Sequence[Mapped], options: ReadOptions, flags: str) -> Rival:
    answers = answers_by_question(mapped, options)[0]
    given = {name: rows.take(rows.label.tidy.filled & ~rows.status.filled) for name, rows in answers.items()}
    is_anonymous = roles.annotator[0] in ANONYMOUS
    keys = [
        rows.item.codes.astype(np.int64) * len(rows.annotator.values) + rows.annotator.codes for rows in given.values()
    ]
    classes = sum((Counter(rows.label.counts(1000)) for rows in given.values()), Counter[str]())
    head = slice(max(2, _FIRST_ROWS // len(given)))
    first = [
        (item, who, name, readable(label))
        for name, rows in list(given.items())[:_FIRST_ROWS]
        for item, who, label in zip(
            *(part.cells(head) for part in (rows.item, rows.annotator, rows.label)), strict=True
        )
    ]
    said = {
        "Items": roles.item,
        "Annotators": roles.annotator,
        "Questions": (roles.question,) * bool(roles.question),
        "Labels": roles.label,
    }
    return Rival(
        title=describe_layout(roles).capitalize(),
        detail=" ".join(
            f"{role}: {_IN_WORDS.get(columns[0]) or listed(columns, 4)}." for role, columns in said.items() if columns
        ),
        n_items=Column.stack([rows.item for rows in given.values()]).n_distinct,
        n_annotators=Column.stack([rows.annotator for rows in given.values()]).n_distinct * (not is_anonymous),
        n_labels=sum(len(key if is_anonymous else np.unique(key)) for key in keys),
        questions=tuple(given),
        classes=tuple(readable(name) for name, _ in classes.most_common(8)),
        rows=tuple(first[:_FIRST_ROWS]),
        options=options,
        flags=flags,
    )


def _flags(chosen: ReadOptions, given: ReadOptions) -> str:
    words = []
    for option in ("item", "annotator", "label", "question_column", "left", "right", "sheet"):
        if (value := getattr(chosen, option)) != getattr(given, option):
            values = [value] if isinstance(value, str) else value
            values = [",".join(values)] if not any("," in name for name in values) else values
            flag = f"--{option.replace('_', '-')}"
            words += [f"{flag}{'=' if name.startswith('-') else ' '}{shlex.quote(name)}" for name in values if name]
    return " ".join(words)
