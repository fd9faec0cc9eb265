"""How far raters agree on a scale: Krippendorff's α, weighted κ and Gwet's AC2, with any gaps and any overlap.

Each is 1 − observed / chance disagreement. They are worked out from sums and sorted values, never from a table of
value against value, so a scale may have any number of them. Intervals treat the items as a sample and the raters as
fixed: each item's effect on the coefficient is found, and the spread of these effects gives the error.
"""

from functools import cached_property

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.distributions import t_quantile
from crowdcore.engine.linear import sum_by
from crowdcore.estimate import Z_95, Estimate
from crowdcore.quality.agreement import (
    Coefficient,
    alpha_in_words,
    chance_corrected_interval,
    kappa_in_words,
    mean_and_effects,
)

FEWEST_SHARED_ITEMS = 3


class ScaleAgreement:
    """The chance-corrected coefficients of some ratings. Each is worked out when it is first asked for.

    Args:
        data: The ratings.
        scale: Per class, its number.

    Example:
        >>> data = Annotations.from_columns("aabbccdd", ["ann", "bob"] * 4, [1, 2, 2, 2, 4, 3, 5, 5])
        >>> round(ScaleAgreement(data, np.array([1.0, 2, 3, 4, 5])).interval_alpha.estimate.value, 3)
        0.891
    """

    def __init__(self, data: Annotations, scale: FloatArray) -> None:
        self.data, self._n = data, data.labels_per_item.astype(float)
        given = np.bincount(data.label, minlength=len(scale)) > 0
        values, position = np.unique(scale[given], return_inverse=True)
        self._values = (values - values[0]) / (np.ptp(values) or 1)
        self._code = position[(np.cumsum(given) - 1)[data.label]]
        self._x, self._shared = self._values[self._code], self._n > 1
        self.n_items = int(self._shared.sum())
        """The items with two or more ratings."""
        self._paired = np.bincount(self._code, self._shared[data.item], len(values))

    @cached_property
    def why_undefined(self) -> str:
        """Empty if the coefficients are defined."""
        if self.n_items < FEWEST_SHARED_ITEMS:
            some = f"only {self.n_items} of the items {'has' if self.n_items == 1 else 'have'}"
            return f"{some if self.n_items else 'no item has'} two ratings, and agreement needs {FEWEST_SHARED_ITEMS}"
        if np.count_nonzero(self._paired) == 1:
            return "all the compared ratings are the same, so chance alone would agree every time"
        return ""

    def _coefficient(self, name: str, estimate: Estimate | None) -> Coefficient:
        if estimate is None:
            return Coefficient(name, None, f"undefined: {self.why_undefined}")
        return Coefficient(name, estimate, (alpha_in_words if "α" in name else kappa_in_words)(estimate))

    @cached_property
    def interval_alpha(self) -> Coefficient:
        return self._coefficient("Krippendorff's α, interval", None if self.why_undefined else self._alpha(self._x))

    @cached_property
    def ordinal_alpha(self) -> Coefficient:
        """Krippendorff's ordinal distance is the squared difference between mid-ranks."""
        rank = (np.cumsum(self._paired) - self._paired / 2) / max(self._paired.sum(), 1)
        estimate = None if self.why_undefined else self._alpha(rank[self._code], ranked=True)
        return self._coefficient("Krippendorff's α, ordinal", estimate)

    @cached_property
    def quadratic_kappa(self) -> Coefficient:
        """Conger's form, which is Cohen's for two raters."""
        return self._coefficient("Weighted κ, quadratic", None if self.why_undefined else self._kappa(2))

    @cached_property
    def linear_kappa(self) -> Coefficient:
        return self._coefficient("Weighted κ, linear", None if self.why_undefined else self._kappa(1))

    @cached_property
    def gwet_ac2(self) -> Coefficient:
        """With quadratic weights, over the values that were given."""
        return self._coefficient("Gwet's AC2, quadratic", None if self.why_undefined else self._ac2())

    def _per_item(self, values: FloatArray) -> FloatArray:
        return sum_by(self.data.item, values, self.data.n_items)

    def _within_items(self, x: FloatArray, power: int) -> FloatArray:
        """Per item, the mean distance between two of its ratings."""
        distance = _mean_distance(self.data.item, x, np.ones(len(x)), power)
        return self._per_item(distance) / np.maximum(self._n - 1, 1)

    def _alpha(self, x: FloatArray, *, ranked: bool = False) -> Estimate:
        weight = self._n * self._shared
        shared, total = self._shared[self.data.item], weight.sum()
        from_any = _mean_distance(np.zeros_like(self._code), x, shared.astype(float), 2)
        observed, effect = mean_and_effects(self._within_items(x, 2), weight)
        chance, chance_effect = mean_and_effects(self._per_item(from_any) / np.maximum(self._n, 1), weight)
        if ranked:
            # Ranks move with the sample. Their variance is (1 − the sum of the values' cubed shares) / 12.
            ties = self._per_item(((self._paired / total) ** 2)[self._code]) / np.maximum(self._n, 1)
            effect, chance_effect = effect + self._through_ranks(x, weight), -mean_and_effects(ties, weight)[1] / 4
        return self._estimate(observed, effect, chance * total / (total - 1), 2 * chance_effect)

    def _through_ranks(self, rank: FloatArray, weight: FloatArray) -> FloatArray:
        """Each item's effect on the observed disagreement by way of the ranks of all ratings."""
        item, n = self.data.item, np.maximum(self._n, 1)
        slope = 4 * (rank - (self._per_item(rank) / n)[item]) * (weight / np.maximum(n - 1, 1))[item] / weight.sum()
        per_value = sum_by(self._code, slope, len(self._values))
        above = np.cumsum(per_value[::-1])[::-1] - per_value / 2
        return mean_and_effects(self._per_item(above[self._code]) / n, weight)[1]

    def _kappa(self, power: int) -> Estimate:
        """Chance is the mean distance between a rating of one rater and a rating of another, over all their items."""
        rater, n_own = self.data.annotator, self.data.labels_per_annotator
        r, share = np.count_nonzero(n_own), 1 / n_own[rater]
        from_any, from_own = (_mean_distance(group, self._x, share, power) for group in (rater * 0, rater))
        from_others = (r * from_any - from_own) / (r - 1)
        rater_mean = sum_by(rater, from_others * share, len(n_own))
        chance_effect = 2 * self._per_item((from_others - rater_mean[rater]) * share) / r
        return self._estimate(
            *mean_and_effects(self._within_items(self._x, power), self._shared), rater_mean.sum() / r, chance_effect
        )

    def _ac2(self) -> Estimate:
        rated, n, q = self._n > 0, np.maximum(self._n, 1), len(self._values)
        shares = sum_by(self._code, (1 / n)[self.data.item], q) / rated.sum()
        same, effect = mean_and_effects(self._per_item(shares[self._code]) / n, rated)
        factor = (1 - 2 * self._values.var()) * q / (q - 1)
        observed = mean_and_effects(self._within_items(self._x, 2), self._shared)
        return self._estimate(*observed, 1 - factor * (1 - same), 2 * factor * effect)

    def _estimate(self, observed: float, effect: FloatArray, chance: float, chance_effect: FloatArray) -> Estimate:
        effects = (effect - observed / chance * chance_effect) / chance
        error = np.sqrt(effects @ effects * self.n_items / (self.n_items - 1))
        error *= t_quantile(0.975, self.n_items - 1) / Z_95
        low, high = chance_corrected_interval(observed, chance, error, self.n_items)
        return Estimate(1 - observed / chance, float(low), float(high))


def _mean_distance(group: IntArray, x: FloatArray, weight: FloatArray, power: int) -> FloatArray:
    """Per row, the weighted mean of |x − y| to the power 1 or 2, over the values y of its group. `x` is from 0 to 1."""
    total = sum_by(group, weight, 0) + 1e-300
    mean = sum_by(group, weight * x, 0) / total
    centred = x - mean[group]
    if power == 2:
        return centred**2 + (sum_by(group, weight * centred**2, 0) / total)[group]
    order = np.argsort(2.0 * group + x)
    start = (np.cumsum(np.bincount(group)) - np.bincount(group))[group[order]]
    running = [np.append(0, np.cumsum(values[order])) for values in (weight, weight * centred)]
    weight_below, sum_below = (sums[1:] - sums[start] for sums in running)
    distance = np.empty(len(x))
    distance[order] = 2 * (centred[order] * weight_below - sum_below)
    return np.maximum(distance / total[group] - centred, 0)
