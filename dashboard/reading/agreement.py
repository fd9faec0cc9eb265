"""A quick measure of how far a grouping explains labels. It weighs readings, and is reported nowhere."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import FloatArray, IntArray


class Agreement(NamedTuple):
    """0 is chance and 1 is perfect. `error` is about one and a half standard errors."""

    value: float
    error: float

    @property
    def low(self) -> float:
        return self.value - self.error

    @property
    def high(self) -> float:
        return self.value + self.error


UNKNOWABLE = Agreement(0.0, 1.0)


def pooled(found: Sequence[Agreement]) -> Agreement:
    """The mean over several questions."""
    return Agreement(fmean(one.value for one in found), fmean(one.error for one in found) / len(found) ** 0.5)


def agreement(group: IntArray, label: IntArray, numbers: FloatArray | None = None) -> Agreement:
    """Krippendorff's nominal α within the groups or, where the labels are numbers and it is higher, his interval α."""
    group = np.unique(group, return_inverse=True)[1]
    paired = np.bincount(group)[group] > 1
    group, label = np.unique(group[paired], return_inverse=True)[1], np.unique(label[paired], return_inverse=True)[1]
    size, n = np.bincount(group), len(group)
    if len(size) < 2 or not label.any():
        return UNKNOWABLE
    cell, same = np.unique(group * (label.max() + 1) + label, return_counts=True)
    observed = (same * (same - 1) / (size[cell // (label.max() + 1)] - 1)).sum() / n
    totals = np.bincount(label).astype(float)
    chance = (totals * (totals - 1)).sum() / (n * (n - 1))
    value = (observed - chance) / (1 - chance)
    if numbers is not None and not np.isnan(numbers).any() and (spread := (x := numbers[paired]).var(ddof=1)) > 0:
        within = np.bincount(group, (x - (np.bincount(group, x) / size)[group]) ** 2) * size / (size - 1)
        value = max(value, 1 - within.sum() / n / spread)
    return Agreement(float(value), 1.5 / float(np.sqrt(n * n / (2 * (size / (size - 1)).sum()))))
