"""The passes over the labels from which the models are built."""

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray


class LabelPasses:
    """Index arrays prepared once per fit. Annotator tables are annotators × true class × given class."""

    def __init__(self, data: Annotations) -> None:
        self._data = data
        self._item = data.item.astype(np.intp)
        self._annotator = data.annotator.astype(np.intp)
        self._cell = self._annotator * data.n_classes + data.label
        self._vote = self._item * data.n_classes + data.label

    def tally(self, posterior: FloatArray) -> FloatArray:
        """Each annotator's expected confusion counts under an items × classes posterior."""
        n_annotators, n_classes = self._data.n_annotators, self._data.n_classes
        counts = np.empty((n_annotators, posterior.shape[1], n_classes))
        for true, belief in enumerate(np.ascontiguousarray(posterior.T)):
            cells = np.bincount(self._cell, belief[self._item], n_annotators * n_classes)
            counts[:, true] = cells.reshape(n_annotators, n_classes)
        return counts

    def evidence(self, table: FloatArray) -> FloatArray:
        """Items × classes: the sum of `table[annotator, class, label]` over each item's labels."""
        sums = [
            np.bincount(self._item, table[:, true].ravel()[self._cell], self._data.n_items)
            for true in range(table.shape[1])
        ]
        return np.array(sums, dtype=float).T

    def hits(self, posterior: FloatArray) -> FloatArray:
        """Annotators × given class: the expected number of right labels, which is the diagonal of `tally`."""
        shape = self._data.n_annotators, self._data.n_classes
        return np.bincount(self._cell, posterior.ravel()[self._vote], shape[0] * shape[1]).reshape(shape)

    def weighted_votes(self, weight: FloatArray) -> FloatArray:
        """Items × classes: the sum of `weight[annotator, label]` over the labels that name each class."""
        shape = self._data.n_items, self._data.n_classes
        weight = np.broadcast_to(weight, (self._data.n_annotators, shape[1]))
        return np.bincount(self._vote, weight.ravel()[self._cell], shape[0] * shape[1]).reshape(shape)

    def sum_by_annotator(self, of_items: FloatArray) -> FloatArray:
        """Annotators × columns: the sum of the rows of the items that each annotator labelled."""
        n = self._data.n_annotators
        return np.array([np.bincount(self._annotator, column[self._item], n) for column in of_items.T]).T

    def sum_by_item(self, of_annotators: FloatArray) -> FloatArray:
        """Items × columns: the sum of the rows of the annotators who labelled each item."""
        n = self._data.n_items
        return np.array([np.bincount(self._item, column[self._annotator], n) for column in of_annotators.T]).T
