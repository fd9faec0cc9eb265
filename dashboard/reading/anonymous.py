"""Votes that come as counts, and so without their annotators."""

import math
import re
from collections.abc import Sequence

import numpy as np

from crowdcore import InputError
from crowdcore.arrays import IntArray
from crowdcore.wording import listed
from dashboard.reading import limits, names, spelling
from dashboard.reading.column import Column
from dashboard.reading.headings import shared_start
from dashboard.reading.table import Table


def counted_votes(table: Table, columns: Sequence[str]) -> tuple[IntArray, Column]:
    """Each vote's row and class, where a column counts the votes for a class. A row of zeros gives one blank."""
    counts = _counts(table, columns)
    counts = np.column_stack([counts, counts.sum(axis=1) == 0])
    row, code = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), counts.shape[1])
    return row, Column.of([*_class_names(table, columns), ""]).take(code)


def crossed_votes(table: Table, columns: Sequence[str]) -> tuple[IntArray, Column, Column]:
    """Each vote's row, item and class. A cell counts the items that got its row's class and its column's."""
    if not (side := side_column(table, columns)):
        raise InputError(f"{table.name} is no cross table: that has one rater's classes in its first column.")
    counts = _counts(table, columns) * ~table[side].where(names.is_total)[:, None]
    row, code = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), counts.shape[1])
    item = np.repeat(np.arange(len(row)), 2)
    both = Column.stack([table[side].take(row), Column.of(columns).take(code)])
    return row[item], Column.of_numbers(item + 1), both.take(item + len(row) * (np.arange(len(item)) % 2))


def side_column(table: Table, columns: Sequence[str]) -> str:
    """Of a cross table's other columns, the one that most repeats the classes which head these."""
    classes = set(map(spelling.key, columns))
    others = [name for name in table.columns if name not in columns]
    return max(others, key=lambda name: len(classes.intersection(map(spelling.key, table[name].counts()))), default="")


def turns(codes: IntArray) -> IntArray:
    """Per row, how many earlier rows have its code."""
    sizes = np.bincount(codes)
    turn = np.empty(len(codes), dtype=np.int32)
    turn[np.argsort(codes, kind="stable")] = np.arange(len(codes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return turn


def _counts(table: Table, columns: Sequence[str]) -> IntArray:
    """Rows × columns. An empty cell is 0."""
    counts = np.nan_to_num(np.column_stack([table[name].numbers for name in columns]))
    words = [cell for name in columns for cell in table[name].counts() if math.isnan(spelling.as_number(cell))]
    if words := [cell for cell in words if not spelling.is_usually_missing(cell)]:
        raise InputError(f"{table.name} was to hold counts per class, and it holds {listed(words, 3)}.")
    if (counts % 1).any() or counts.min() < 0:
        raise InputError(
            f"{table.name} looks like shares, not counts per class ({listed(columns)}), and does not say how many "
            "votes each stands for, nor who gave them. Export the single labels or the counts. If these columns "
            "are annotators after all, name each (--label)."
        )
    limits.check_count(table.name, int(counts.sum()), limits.MAX_LABELS, "votes")
    return counts.astype(np.int64)


def _class_names(table: Table, columns: Sequence[str]) -> list[str]:
    """The columns' names without what they share, as "n_" in "n_yes" and "n_no"."""
    if not table.has_header:
        return [name.removeprefix("column ") for name in columns]
    start, end = shared_start(columns), shared_start([name[::-1] for name in columns])[::-1]
    short = [name.removeprefix(start).removesuffix(end) for name in columns]
    short = [re.sub(r"(?i)^(n|num|count|votes)[_ .]", "", name) for name in short]
    return short if all(short) and len(set(short)) == len(short) else list(columns)
