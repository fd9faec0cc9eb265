"""What the two models share: the vote anchor, and the rule for when to stop."""

from collections.abc import Callable

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.kernels import LabelPasses
from crowdcore.engine.loop import FitOptions, pin_gold
from crowdcore.engine.stop import Stop

# The default `tol` then stops a fit once an average item's probabilities move by 0.0002 an iteration.
_TOLERANCE_SCALE = 20
# Iterations without the gold, after which a gold item's own answer has left its annotators' records.
_FORGETTING = 4

Advance = Callable[[FloatArray, IntArray | None], FloatArray]
"""One iteration: from an items × classes posterior and the gold to the next posterior."""


def anchor(data: Annotations, merit: FloatArray, power: float) -> FloatArray:
    """Items × classes: the log of the votes, weighted by each annotator's `merit` and raised to `power`.

    No model of real annotators is exact, and EM spends the misfit on bending the classes into whatever clusters
    the labels best, such as "easy" and "hard". The anchor keeps a class what good annotators call by its name.
    """
    weight = merit / (merit @ data.labels_per_annotator / data.n_labels + 1e-12)
    votes = LabelPasses(data).weighted_votes(weight[:, None])
    votes += 0.5
    np.log(votes, out=votes)
    votes *= power
    return votes


def settle(advance: Advance, start: FloatArray, options: FitOptions, doing: str) -> tuple[FloatArray, Stop]:
    """Iterate until the average item stands still. Waiting for the last one takes longer the more items there are.

    The gold guides the fit, but the gold items' own rows end up holding what their labels say, so that they can be
    compared with their answers. `start` is overwritten.
    """
    posterior, stop = pin_gold(start, options.gold), Stop("max_iter", options.max_iter)
    for iteration in range(1, options.max_iter + 1):
        options.progress((iteration - 1) / options.max_iter, doing)
        change, posterior = posterior, advance(posterior, options.gold)
        change -= posterior
        moved = np.abs(change, out=change).sum() / (2 * len(change))
        if iteration > 1 and moved < _TOLERANCE_SCALE * options.tol:
            stop = Stop("converged", iteration)
            break
    if options.gold is not None and (known := options.gold != UNKNOWN).any():
        unaided = posterior
        for _ in range(_FORGETTING):
            unaided = advance(unaided, None)
        posterior[known] = unaided[known]
    return posterior, stop
