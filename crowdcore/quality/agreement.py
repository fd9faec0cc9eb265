"""How much the annotators agree: raw agreement, Krippendorff's α, Fleiss' κ and Gwet's AC1.

Each coefficient is 1 − observed / chance disagreement, and they differ in what they take chance to be. Items may have
any number of labels. Fleiss' κ and AC1 follow Gwet's forms for missing labels, in which an item with one label counts
toward the class shares. Intervals treat the items as a sample and the annotators as fixed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from crowdcore.arrays import BoolArray, FloatArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.cells import item_cells, sum_into
from crowdcore.estimate import Estimate, wilson_interval

# Up to this many, a pass for each class is about as quick as a table of the votes, and needs far less memory.
_FEW_CLASSES = 8
_NO_OVERLAP = "no item has labels from two annotators, so there is nothing to compare"
_ONE_CLASS = "all the compared labels are of one class, so chance alone would agree every time"
# Each band is the least value that earns its words.
_KRIPPENDORFF_BANDS = (
    (0.8, "reliable"),
    (0.667, "enough for tentative conclusions"),
    (0.1, "too low to rely on one label"),
)
_LANDIS_KOCH_BANDS = ((0.8, "almost perfect"), (0.6, "substantial"), (0.4, "moderate"), (0.2, "fair"), (0.05, "slight"))


class _Skew(NamedTuple):
    """When high agreement beside a low α needs explaining."""

    least_raw: float = 0.7  # raw agreement that reads as high
    most_alpha: float = 0.4  # an α that reads as low
    least_share: float = 0.75  # of the labels, in the commonest class


_SKEW = _Skew()


@dataclass(frozen=True)
class Coefficient:
    name: str
    estimate: Estimate | None
    """None where the coefficient is undefined."""
    reading: str
    """What the value means in plain words, or "undefined" with the reason."""


@dataclass(frozen=True, kw_only=True)
class Agreement:
    raw: Coefficient
    """The chance that two labels of an item are the same, averaged over items."""
    alpha: Coefficient
    ordinal_alpha: Coefficient | None
    """None unless the classes were said to be ordered."""
    fleiss_kappa: Coefficient
    gwet_ac1: Coefficient
    n_items: int
    """The items with two or more labels."""
    reading: str
    """The finding in one sentence."""
    caveat: str = ""
    """Why high agreement comes with a low α, where it does."""

    @property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return tuple(filter(None, (self.raw, self.alpha, self.ordinal_alpha, self.fleiss_kappa, self.gwet_ac1)))


def measure_agreement(data: Annotations, *, ordered: bool = False) -> Agreement:
    """Measure how far the annotators agree, by each coefficient.

    Args:
        data: The labels. Items may have any number of them.
        ordered: Whether `data.classes` form a scale, on which a near miss is less of a disagreement.

    Returns:
        Each coefficient with its 95% interval and its reading in words.

    Example:
        >>> data = Annotations.from_columns("wwxxyyzz", "abababab", "11001110")
        >>> found = measure_agreement(data)
        >>> found.raw.estimate.value, round(found.alpha.estimate.value, 2)
        (0.75, 0.53)
    """
    votes = _Votes(data)
    raw = alpha = ordinal = fleiss = gwet = None
    if votes.n_paired:
        raw = votes.raw()
        if np.count_nonzero(votes.paired_counts) > 1:
            alpha, fleiss, gwet = votes.nominal_alpha(), votes.fleiss_kappa(), votes.gwet_ac1()
            ordinal = votes.ordinal_alpha() if ordered else None
    reason = _ONE_CLASS if votes.n_paired else _NO_OVERLAP

    def coefficient(name: str, estimate: Estimate | None, bands: tuple[tuple[float, str], ...]) -> Coefficient:
        return Coefficient(name, estimate, _in_words(estimate, bands) if estimate else f"undefined: {reason}")

    raw_reading = f"two labels of an item match {raw.value:.0%} of the time" if raw else f"undefined: {reason}"
    nominal = coefficient("Krippendorff's α", alpha, _KRIPPENDORFF_BANDS)
    on_scale = coefficient("Krippendorff's α, ordinal", ordinal, _KRIPPENDORFF_BANDS) if ordered else None
    return Agreement(
        raw=Coefficient("Raw agreement", raw, raw_reading),
        alpha=nominal,
        ordinal_alpha=on_scale,
        fleiss_kappa=coefficient("Fleiss' κ", fleiss, _LANDIS_KOCH_BANDS),
        gwet_ac1=coefficient("Gwet's AC1", gwet, _LANDIS_KOCH_BANDS),
        n_items=votes.n_paired,
        reading=_summary(raw, nominal, on_scale),
        caveat=_skew_caveat(data, votes, raw, alpha, gwet) if raw and alpha and gwet else "",
    )


def alpha_in_words(alpha: Estimate) -> str:
    return _in_words(alpha, _KRIPPENDORFF_BANDS)


def kappa_in_words(kappa: Estimate) -> str:
    return _in_words(kappa, _LANDIS_KOCH_BANDS)


def _in_words(estimate: Estimate, bands: tuple[tuple[float, str], ...]) -> str:
    if estimate.high < 0:
        return "worse than chance"
    words = next((words for least, words in bands if estimate.value >= least), "about what chance gives")
    return f"{words}, though chance is not ruled out" if estimate.low <= 0 and estimate.value >= bands[-1][0] else words


def _summary(raw: Estimate | None, alpha: Coefficient, ordinal: Coefficient | None) -> str:
    if raw is None:
        return f"Agreement is {alpha.reading}."
    start = f"Two annotators give an item the same label {raw.value:.0%} of the time"
    if alpha.estimate is None:
        return f"{start}, and agreement beyond chance is {alpha.reading}."
    exact = f"{start}; beyond chance that is α = {alpha.estimate.value:.2f}"
    if ordinal is None or ordinal.estimate is None:
        return f"{exact}, which is {alpha.reading}."
    return f"{exact}. Allowing for near misses, ordinal α = {ordinal.estimate.value:.2f}, which is {ordinal.reading}."


def _skew_caveat(data: Annotations, votes: "_Votes", raw: Estimate, alpha: Estimate, gwet: Estimate) -> str:
    shares = votes.paired_counts / votes.paired_counts.sum()
    if raw.value < _SKEW.least_raw or alpha.value > _SKEW.most_alpha or shares.max() < _SKEW.least_share:
        return ""
    return (
        f"Agreement is high and α is low because {shares.max():.0%} of the labels are "
        f"'{data.classes[shares.argmax()]}': labelling at random in those proportions would already agree "
        f"{shares @ shares:.0%} of the time. α is low because annotators seldom pick the same items for the rarer "
        f"labels. Gwet's AC1 ({gwet.value:.2f}) gives credit for agreeing on the common class. If the rare classes are "
        "what you are looking for, go by α."
    )


def chance_corrected_interval(
    observed: ArrayLike, chance: ArrayLike, error: ArrayLike, n_items: ArrayLike
) -> tuple[FloatArray, FloatArray]:
    """The 95% interval of 1 − observed / chance, where both are shares and `error` is its standard error.

    It is Wilson's interval for the observed disagreement, on as many trials as give that error. Unlike value ± 2
    errors it stays below 1, and keeps a width when a few items all agree.
    """
    disagreement, by_chance = np.asarray(observed, dtype=float), np.asarray(chance, dtype=float)
    variance, spread = (np.asarray(error) * by_chance) ** 2, disagreement * (1 - disagreement)
    trials = np.where((variance > 1e-18) & (spread > 0), spread / np.maximum(variance, 1e-18), n_items)
    low, high = wilson_interval(disagreement * trials, trials)
    value = 1 - disagreement / by_chance
    return np.minimum(np.maximum(1 - high / by_chance, -1), value), np.maximum(1 - low / by_chance, value)


class _Votes:
    """Each item's votes. The spread of the items' effects on a coefficient gives its error (the delta method)."""

    def __init__(self, data: Annotations) -> None:
        self.data, self.n = data, data.labels_per_item.astype(float)
        self.paired = self.n > 1
        self.n_paired = int(self.paired.sum())
        self.paired_counts = self._per_class(self.paired)
        self.disagreement = (self.n**2 - _squared_votes(data)) / np.maximum(self.n * (self.n - 1), 1)

    def raw(self) -> Estimate:
        observed, effect = mean_and_effects(self.disagreement, self.paired)
        return self._estimate(observed, effect, 1.0, 0.0)

    def fleiss_kappa(self) -> Estimate:
        same, effect = self._chance_of_same
        return self._estimate(*mean_and_effects(self.disagreement, self.paired), 1 - same, -effect)

    def gwet_ac1(self) -> Estimate:
        same, effect = self._chance_of_same
        others = self.data.n_classes - 1
        return self._estimate(
            *mean_and_effects(self.disagreement, self.paired), 1 - (1 - same) / others, effect / others
        )

    def nominal_alpha(self) -> Estimate:
        return self._alpha(self.disagreement, 1 - self.paired_counts / self.paired_counts.sum())

    def ordinal_alpha(self) -> Estimate:
        """Krippendorff's ordinal distance is the squared difference between the classes' mid-ranks."""
        shares = self.paired_counts / self.paired_counts.sum()
        rank = np.cumsum(shares) - shares / 2
        rank /= np.ptp(rank[shares > 0])
        total, squares = (self._per_item(rank**power) for power in (1, 2))
        distance = 2 * np.maximum(self.n * squares - total**2, 0) / np.maximum(self.n * (self.n - 1), 1)
        return self._alpha(distance, (rank[:, None] - rank) ** 2 @ shares)

    def _alpha(self, within_item: FloatArray, from_any_label: FloatArray) -> Estimate:
        """`from_any_label` is each class's mean distance from a label drawn at random."""
        weight = self.n * self.paired
        chance, effect = mean_and_effects(self._item_mean(from_any_label), weight)
        without_replacement = weight.sum() / (weight.sum() - 1)
        return self._estimate(
            *mean_and_effects(within_item, weight), chance * without_replacement, 2 * effect * without_replacement
        )

    @cached_property
    def _chance_of_same(self) -> tuple[float, FloatArray]:
        labelled = self.n > 0
        shares = self._per_class(1 / np.maximum(self.n, 1)) / labelled.sum()
        same, effect = mean_and_effects(self._item_mean(shares), labelled)
        return same, 2 * effect

    def _item_mean(self, per_class: FloatArray) -> FloatArray:
        return self._per_item(per_class) / np.maximum(self.n, 1)

    def _per_item(self, of_classes: FloatArray) -> FloatArray:
        return sum_into(self.data.item, self.data.n_items, of_classes, self.data.label)

    def _per_class(self, of_items: FloatArray | BoolArray) -> FloatArray:
        return sum_into(self.data.label, self.data.n_classes, of_items, self.data.item)

    def _estimate(
        self, observed: float, effect: FloatArray, chance: float, chance_effect: FloatArray | float
    ) -> Estimate:
        effects = (effect - observed / chance * chance_effect) / chance
        error = np.sqrt(effects @ effects * self.n_paired / max(self.n_paired - 1, 1))
        low, high = chance_corrected_interval(observed, chance, error, self.n_paired)
        return Estimate(1 - observed / chance, float(low), float(high))


def _squared_votes(data: Annotations) -> FloatArray:
    """Per item, the sum over the classes."""
    if data.n_classes > _FEW_CLASSES:
        cells = item_cells(data)
        return cells.total(cells.size**2)
    squares = np.zeros(data.n_items)
    for is_class in np.eye(data.n_classes):
        squares += sum_into(data.item, data.n_items, is_class, data.label) ** 2
    return squares


def mean_and_effects(values: FloatArray, weights: ArrayLike) -> tuple[float, FloatArray]:
    """A weighted mean, and each value's effect on it. The effects' sum of squares estimates its variance."""
    shares = np.asarray(weights) / np.sum(weights)
    mean = float(shares @ values)
    return mean, shares * (values - mean)
