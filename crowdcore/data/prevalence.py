"""The share of the items in each class, as users state it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crowdcore.arrays import FloatArray
from crowdcore.errors import InputError

Prevalence = float | Sequence[float] | Mapping[Any, float] | FloatArray
"""The share of the second of two classes, one share per class in order, or a mapping from class to share."""


def class_shares(prevalence: Prevalence, classes: tuple[Any, ...]) -> FloatArray:
    """One share per class. Classes that a mapping leaves out divide the rest evenly."""
    if isinstance(prevalence, Mapping):
        if strays := [name for name in prevalence if name not in classes]:
            raise InputError(f"The prevalence names {strays[0]!r}, which is not among the classes {list(classes)!r}.")
        rest = (1 - sum(prevalence.values())) / max(len(classes) - len(prevalence), 1)
        prevalence = [prevalence.get(name, rest) for name in classes]
    shares = np.asarray(prevalence)
    if shares.dtype.kind not in "iuf":
        raise InputError(f"The prevalence must be given in numbers, such as 0.2, and it is {prevalence!r}.")
    if shares.ndim == 0 and len(classes) == 2:
        shares = np.array([1 - shares, shares])
    if shares.shape != (len(classes),):
        raise InputError(f"The prevalence needs one share for each of the {len(classes)} classes {list(classes)!r}.")
    if not (shares.min() >= -1e-9 and abs(shares.sum() - 1) < 0.02):
        raise InputError(
            f"The prevalence must be shares from 0 to 1 that sum to 1, and it gives {shares.round(3).tolist()}."
        )
    shares = np.maximum(shares, 0)
    return shares / shares.sum()
