"""What the other columns say of a question's items, annotators and labels."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.question import Repeats
from dashboard.reading.clocks import as_seconds, as_timestamps
from dashboard.reading.column import Column
from dashboard.reading.columns_left import grouping_columns
from dashboard.reading.options import COLUMN_NAME, FILE_NAME, NO_COLUMN, ReadOptions
from dashboard.reading.responses import Responses
from dashboard.reading.table import Mapped
from dashboard.reading.votes import REPEATED

_MOST_ATTRIBUTES = 40


def particulars(votes: Responses, item: Column, mapped: Sequence[Mapped], options: ReadOptions) -> dict[str, Any]:
    """The fields of a `Question` that hold its items' text and images, and its labels' times and batches."""

    def beside(role: str) -> Column | None:
        return votes.beside(mapped, lambda one: getattr(one.roles, role))

    found = {
        "item_text": _per_item(beside("text"), item),
        "item_image": _per_item(beside("image"), item),
        "seconds": _as_numbers(beside("seconds"), as_seconds),
        "timestamps": _as_numbers(beside("time"), as_timestamps),
    }
    if wordings := {k: v for one in mapped if COLUMN_NAME in one.roles.item for k, v in one.table.wordings.items()}:
        found["item_text"] = tuple(wordings.get(name, "") for name in item.values.to_pylist())
    return found if options.batch == NO_COLUMN else found | _batches(votes, beside("batch"), mapped)


def attributes(
    votes: Responses, item: Column, annotator: Column, mapped: Sequence[Mapped]
) -> tuple[dict[str, tuple[str, ...]], dict[str, dict[str, str]]]:
    """The columns that sort the items into groups, and those that sort the annotators."""
    of_items, of_annotators = {}, {}
    spare = dict.fromkeys(name for at, _ in votes.by_table() for name in grouping_columns(mapped[at]))
    for name in list(spare)[:_MOST_ATTRIBUTES]:
        column = votes.beside(mapped, lambda _, name=name: name)  # type: ignore[misc]
        if column is None or column.n_distinct < 2:
            continue
        by_item, by_annotator = _constant_within(column, item), _constant_within(column, annotator)
        # Where each item has one label, whatever describes its annotator is constant for the item too.
        if by_annotator is not None and column.n_distinct < len(annotator.values) < len(votes):
            pairs = zip(annotator.values.to_pylist(), by_annotator, strict=True)
            of_annotators[name] = dict(pair for pair in pairs if pair[1])
        elif by_item is not None and column.n_distinct < len(item.values):
            of_items[name] = by_item
    return of_items, of_annotators


def find_repeats(
    responses: Responses, votes: Responses, classes: Sequence[str], mapped: Sequence[Mapped]
) -> Repeats | None:
    """The answers that were given a second time. The same answer exported twice is none."""
    if votes is responses or not len(again := responses.take(responses.status.equals(REPEATED))):
        return None

    def key(rows: Responses) -> IntArray:
        return rows.item.codes.astype(np.int64) * len(rows.annotator.values) + rows.annotator.codes

    order = np.argsort(keys := key(votes))
    row = order[np.minimum(np.searchsorted(keys, key(again), sorter=order), len(votes) - 1)]
    is_new = votes.table[row] == again.table
    times = [rows.beside(mapped, lambda one: one.roles.time) for rows in (votes, again)]
    if times[0] is not None and times[1] is not None:
        is_new = np.where(times[1].filled, times[1].positions_in(times[0]) != times[0].codes[row], is_new)
    label = again.label.positions_in(Column.of(classes))
    kept = is_new & (keys[row] == key(again)) & (label >= 0)
    return Repeats(row[kept].astype(np.int32), label[kept]) if kept.any() else None


def _batches(votes: Responses, column: Column | None, mapped: Sequence[Mapped]) -> dict[str, Any]:
    if column is not None and column.n_distinct > 1:
        column = column.replaced(~column.filled, "(no batch)").compact()
        named = list(column.counts())
        # Numbered batches go by their numbers, and others such as "May" and "June" by their first row.
        order = tuple(sorted(named, key=lambda name: [*map(int, re.findall("[0-9]{1,18}", name))]))
        return {"batch": column.positions_in(Column.of(order)), "batch_names": order}
    used = [at for at, _ in votes.by_table()]
    if len(used) < 2 or any(FILE_NAME in mapped[at].roles.annotator for at in used):
        return {}
    batch = np.searchsorted(used, votes.table).astype(np.int32)
    return {"batch": batch, "batch_names": tuple(mapped[at].table.name for at in used)}


def _one_row_each(column: Column, owner: Column) -> IntArray:
    """For each of the owner's values, a row in which the column is filled, or -1."""
    filled = np.flatnonzero(column.filled)
    row = np.full(len(owner.values), -1)
    row[owner.codes[filled]] = filled
    return row


def _per_item(column: Column | None, item: Column) -> tuple[str, ...] | None:
    if column is None or not column.n_filled:
        return None
    row = _one_row_each(column, item)
    return tuple(column.take(row).only(row >= 0).cells())


def _constant_within(column: Column, owner: Column) -> tuple[str, ...] | None:
    """The column's value for each of the owner's, if none of those has two."""
    differs = column.codes[_one_row_each(column, owner)][owner.codes] != column.codes
    return None if (differs & column.filled).any() else _per_item(column, owner)


def _as_numbers(column: Column | None, read: Callable[[Column], FloatArray]) -> FloatArray | None:
    numbers = None if column is None else read(column)
    return None if numbers is None or np.isnan(numbers).all() else numbers
