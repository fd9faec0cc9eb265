"""Counting a group of annotators as one. `merged` gives per annotator a group's number, or −1."""

from dataclasses import replace

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.cells import Cells

ALONE = -1


def group_items(data: Annotations, merged: IntArray) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """The groups' rows; each row's (group, item) pair as a number; and the group and item of each such pair."""
    rows = np.flatnonzero((merged != ALONE)[data.annotator])
    pair: IntArray
    if merged.max() == 0:  # One group may hold most of the labels, and needs no sort.
        item = data.item[rows]
        is_met = np.bincount(item, minlength=data.n_items) > 0
        keys, pair = np.flatnonzero(is_met), (np.cumsum(is_met, dtype=np.int32) - 1)[item]
    else:
        key = merged[data.annotator[rows]].astype(np.int64) * data.n_items + data.item[rows]
        keys, pair = np.unique(key, return_inverse=True)
    return rows, pair, *np.divmod(keys, data.n_items)


def representatives(data: Annotations, merged: IntArray) -> IntArray:
    """Per row, the row that votes for it: itself, or one that holds its group's commonest label for the item."""
    rows, pair, group, _ = group_items(data, merged)
    options = Cells(pair, data.label[rows], len(group), data.n_classes)
    holder = np.zeros(len(options), dtype=np.int32)
    holder[options.of_row] = rows
    representative = np.arange(data.n_labels, dtype=np.int32)
    representative[rows] = holder[options.leader(options.count())][pair]
    return representative


def under_first_members(data: Annotations, merged: IntArray) -> IntArray:
    """Per row, its annotator, with every member of a group replaced by the group's first."""
    numbers, first, group = np.unique(merged, return_index=True, return_inverse=True)
    name = np.where(numbers[group] == ALONE, np.arange(data.n_annotators), first[group])
    return name.astype(np.int32)[data.annotator]


def counted_once(data: Annotations, merged: IntArray) -> Annotations:
    if (merged == ALONE).all():
        return data
    votes = representatives(data, merged) == np.arange(data.n_labels)
    return replace(data, annotator=under_first_members(data, merged)).where(votes)


def merged_weights(data: Annotations, merged: IntArray) -> FloatArray:
    """Per annotator, 1 over the number of labels that their group gives to an item, on average."""
    rows, _, group, _ = group_items(data, merged)
    n_groups = int(merged.max(initial=ALONE)) + 1
    n_labels = np.bincount(merged[data.annotator[rows]], minlength=n_groups)
    return np.append(np.bincount(group, minlength=n_groups) / np.maximum(n_labels, 1), 1.0)[merged]
