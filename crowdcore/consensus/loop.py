"""The fitting loop that the iterative methods share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import UNKNOWN
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.consensus.result import Stop
from crowdcore.errors import InputError
from crowdcore.progress import Progress, silent


@dataclass(frozen=True, eq=False, kw_only=True)
class FitOptions:
    """What every method is told, beside the labels. A method's own options are its keyword arguments."""

    gold: IntArray | None = None
    """Per item, the class code that the fit may take as known, or `UNKNOWN`."""
    max_iter: int = 100
    tol: float = 1e-5
    """Stop once no class probability moves by this much in an iteration. 0 runs all `max_iter`."""
    seed: int = 0
    progress: Progress = silent

    def __post_init__(self) -> None:
        if self.max_iter < 1:
            raise InputError(f"max_iter must be at least 1, and it is {self.max_iter}.")
        if not self.tol >= 0:
            raise InputError(f"tol must be 0 or more, and it is {self.tol}.")


def pin_gold(posterior: FloatArray, gold: IntArray | None) -> FloatArray:
    """Make an items × classes posterior certain of the gold answers, in place."""
    if gold is not None:
        known = np.flatnonzero(gold != UNKNOWN)
        posterior[known] = 0
        posterior[known, gold[known]] = 1
    return posterior


def iterate(
    update: Callable[[FloatArray], FloatArray], start: FloatArray, options: FitOptions, doing: str
) -> tuple[FloatArray, Stop]:
    """Apply `update` to the posterior, with gold held fixed, until it settles or the iterations run out."""
    posterior = pin_gold(start.copy(), options.gold)
    for iteration in range(options.max_iter):
        options.progress(iteration / options.max_iter, doing)
        previous, posterior = posterior, pin_gold(update(posterior), options.gold)
        if options.tol and np.abs(posterior - previous).max() < options.tol:
            return posterior, Stop("converged", iteration + 1)
    return posterior, Stop("max_iter", options.max_iter)
