"""The short name of each file, which is an annotator's or a question's, and the files that are copies of another."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from dashboard.reading import names
from dashboard.reading.evidence import hints
from dashboard.reading.headings import split_names
from dashboard.reading.table import Table

_PARTS = names.OCCASION | {"part", "set", "chunk", "day", "train", "dev", "test", "pilot", "main", "task"}
_COPY = re.compile(
    r"(?i)^copy of |(?: ?\(\d+\)|[ _-]+\(?(?:copy(?: \d+)?|final|updated?|revised|corrected|fixed|new|v\d+)\)?)+$"
)


def file_names(tables: Sequence[Table]) -> list[str]:
    """For each table its sheet's name, or its file's without the ending, or its folder if need be.

    "ann (1).csv" and a second "ann.csv" get the name of "ann.csv". But files that would all get one name, as
    "labels.csv" and "labels (1).csv" would, are different people's downloads of one form.
    """
    paths = [_path(table) for table in tables]
    for shorten in (lambda path: PurePosixPath(path).name, lambda path: PurePosixPath(path).parent.name, str):
        short = [shorten(path) for path in paths]
        if len(set(short)) == len(set(paths)) and all(short):
            break
    first: dict[str, str] = {}
    for name in sorted(short, key=len):
        first.setdefault(_COPY.sub("", name).casefold(), name)
    if len(first) > 1:
        original = [first[_COPY.sub("", name).casefold()] for name in short]
        # "rater (1)" and "rater (2)", with no plain "rater", are two people.
        return [name if re.search(r"\(\d+\)$", own) else own for name, own in zip(short, original, strict=True)]
    return [f"{name} ({number})" if name in short[: number - 1] else name for number, name in enumerate(short, 1)]


def annotators_and_questions(files: Sequence[str]) -> dict[str, tuple[str, str]]:
    """For files that are named as "ann_batch2" or "ann_fluency", each one's annotator, and its question or ""."""
    parts = split_names(list(dict.fromkeys(files)))
    for side in (0, 1) if parts.keys() == set(files) else ():
        others = list(dict.fromkeys(pair[1 - side] for pair in parts.values()))
        if hints.share(lambda name: names.says(name, _PARTS), others) == 1:
            return {name: (pair[side], "") for name, pair in parts.items()}
        if hints.criteria(others) >= 0.5:
            return {name: (pair[side], pair[1 - side]) for name, pair in parts.items()}
    return {}


def newest_last(tables: Sequence[Table]) -> list[int]:
    """The tables' positions as given, but for a copy just before its original, where a sorted listing puts it."""
    order, short = list(range(len(tables))), file_names(tables)
    for at in range(len(tables) - 1, 0, -1):
        earlier, later = (_path(tables[position]) for position in order[at - 1 : at + 1])
        if short[order[at - 1]] == short[order[at]] and not _COPY.search(later) and _COPY.search(earlier):
            order[at - 1 : at + 1] = order[at], order[at - 1]
    return order


def _path(table: Table) -> str:
    if sheet := table.name.removeprefix(table.source.name).strip(" []"):
        return sheet
    path = PurePosixPath(table.name)
    return str(path.with_suffix("")) if path.name and path.suffix[1:].isalnum() else table.name
