"""Where a fit begins."""

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.kernels import LabelPasses
from crowdcore.engine.loop import pin_gold
from crowdcore.errors import InputError


def first_posterior(data: Annotations, gold: IntArray | None, start: FloatArray | None = None) -> FloatArray:
    """The vote shares, or for a warm start a copy of an earlier posterior, with the gold answers made certain."""
    if start is None:
        return pin_gold(LabelPasses(data).vote_shares(), gold)
    fits = isinstance(start, np.ndarray) and start.shape == (data.n_items, data.n_classes) and start.dtype.kind in "fiu"
    if not (fits and (start >= 0).all() and np.allclose(start.sum(axis=1), 1)):
        raise InputError(
            f"start must be the posterior of an earlier fit: an array of {data.n_items:,} rows of "
            f"{data.n_classes:,} probabilities that sum to 1."
        )
    return pin_gold(np.array(start, dtype=float, order="F"), gold)


def item_kinds(data: Annotations, rng: np.random.Generator) -> IntArray:
    """A number for each item that depends on who said what, and not on any name or on the order of the rows.

    Random draws looked up by this number make a random start the same for any spelling of the same data. It is
    found by colour refinement: items and cells repeatedly take a colour from the sum of their neighbours'.
    """

    def ranks(sums: FloatArray) -> IntArray:
        return np.unique(sums[:, 0], return_inverse=True)[1]

    def colours(sums: FloatArray) -> FloatArray:
        # Sums of whole numbers this small are exact in any order.
        return rng.integers(2**24, size=len(sums)).astype(float)[ranks(sums), None]

    passes = LabelPasses(data)
    of_items: FloatArray = np.ones((data.n_items, 1))
    for _ in range(3):
        of_cells = colours(passes.sum_by_cell(of_items))
        of_cells = colours(of_cells + passes.at_cells(passes.annotator_totals(of_cells)))
        of_items = colours(passes.sum_of_cells(of_cells))
    return ranks(of_items)
