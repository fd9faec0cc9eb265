"""A recorded crowd that sells its labels again, so that a way of buying can be tried on it."""

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import Annotations


class RecordedCrowd:
    """Holds back every label until it is bought. An item's labels come in a random order, and can run out."""

    def __init__(self, data: Annotations, rng: np.random.Generator) -> None:
        self._data = data
        self._shuffled = rng.permutation(data.n_labels)
        self._sold = np.zeros(data.n_labels, dtype=bool)
        self.bought = data.where(self._sold)
        """The labels bought so far: all that a buyer may see."""

    def buy(self, n_more: IntArray | int, rank: IntArray | FloatArray | None = None) -> Annotations:
        """Buy up to `n_more` labels of each item, from the annotators of lowest `rank` if that is given."""
        data = self._data
        rows = self._shuffled[~self._sold[self._shuffled]]
        if rank is not None:
            rows = rows[np.argsort(rank[data.annotator[rows]], kind="stable")]
        rows = rows[np.argsort(data.item[rows], kind="stable")]
        item = data.item[rows]
        turn = np.arange(len(rows)) - np.searchsorted(item, item)
        self._sold[rows[turn < np.broadcast_to(n_more, data.n_items)[item]]] = True
        self.bought = data.where(self._sold)
        return self.bought
