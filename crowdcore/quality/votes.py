"""Plain counts of how the others voted on each annotator's items. No model has a part in them."""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.cells import blocks, item_cells


@dataclass(frozen=True, eq=False, kw_only=True)
class OthersVotes:
    """Arrays per annotator, over their items that someone else labelled too."""

    n_items: FloatArray
    n_votes: FloatArray
    """The labels that others gave to those items."""
    n_matching: FloatArray
    """How many of these are the same as the annotator's."""
    favourite: IntArray
    """The class that the annotator gives most."""
    n_favourite: FloatArray
    """On how many of the items they gave it."""
    n_favourite_votes: FloatArray
    """How many of the others' labels are of that class."""


def count_others_votes(data: Annotations) -> OthersVotes:
    favourite, votes = data.class_counts.argmax(axis=1), _VoteCounts(data)
    sums = np.zeros((5, data.n_annotators))
    for rows in blocks(data.n_labels):
        item, annotator, label = data.item[rows], data.annotator[rows].astype(np.intp), data.label[rows]
        others, liked = data.labels_per_item[item] - 1.0, favourite[annotator]
        shared, gave = (others > 0).astype(float), (label == liked).astype(float)
        counts = shared, others, votes(item, label) - 1, shared * gave, votes(item, liked) - gave
        for total, values in zip(sums, counts, strict=True):
            np.add.at(total, annotator, values)
    n_items, n_votes, n_matching, n_favourite, n_favourite_votes = sums
    return OthersVotes(
        n_items=n_items,
        n_votes=n_votes,
        n_matching=n_matching,
        favourite=favourite,
        n_favourite=n_favourite,
        n_favourite_votes=n_favourite_votes,
    )


def votes_for(data: Annotations, item: IntArray, label: IntArray) -> FloatArray:
    """How many annotators gave each of these items the class beside it."""
    return _VoteCounts(data)(item, label)


class _VoteCounts:
    """Looks votes up in the full items × classes table, or where that is mostly empty in its cells."""

    def __init__(self, data: Annotations) -> None:
        self._n_classes, self._keys = data.n_classes, None
        if data.n_items * data.n_classes <= 4 * data.n_labels:
            self._sizes: FloatArray | IntArray = data.votes.ravel()
        else:
            cells = item_cells(data)
            self._keys, self._sizes = cells.owner * data.n_classes + cells.label, cells.size

    def __call__(self, item: IntArray, label: IntArray) -> FloatArray:
        key = item.astype(np.intp) * self._n_classes + label
        if self._keys is None:
            return self._sizes.take(key, mode="clip").astype(float)
        position = np.minimum(self._keys.searchsorted(key), len(self._keys) - 1)
        return np.where(self._keys[position] == key, self._sizes[position], 0.0)
