"""The two passes over the labels from which confusion-matrix models are built."""

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray


class LabelPasses:
    """Index arrays prepared once per fit. Annotator tables are annotators × true class × given class."""

    def __init__(self, data: Annotations) -> None:
        self._data = data
        self._item = data.item.astype(np.intp)
        self._cell = data.annotator.astype(np.intp) * data.n_classes + data.label

    def tally(self, posterior: FloatArray) -> FloatArray:
        """Each annotator's expected confusion counts under an items × classes posterior."""
        n_annotators, n_classes = self._data.n_annotators, self._data.n_classes
        counts = np.empty((n_annotators, n_classes, n_classes))
        for true, belief in enumerate(np.ascontiguousarray(posterior.T)):
            cells = np.bincount(self._cell, belief[self._item], n_annotators * n_classes)
            counts[:, true] = cells.reshape(n_annotators, n_classes)
        return counts

    def evidence(self, table: FloatArray) -> FloatArray:
        """Items × classes: the sum of `table[annotator, class, label]` over each item's labels."""
        sums = [
            np.bincount(self._item, table[:, true].ravel()[self._cell], self._data.n_items)
            for true in range(self._data.n_classes)
        ]
        return np.array(sums, dtype=float).T
