"""Each annotator's accuracy: the mean of the model's probability that each of their labels is right."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations, Answers
from crowdcore.engine.cells import blocks
from crowdcore.engine.special import sigmoid
from crowdcore.estimate import Z_95, with_chance
from crowdcore.models.classes.auto.crowd import CrowdFit
from crowdcore.quality.shared_error import LabelChances, SharedError, log_odds


@dataclass(frozen=True)
class AccuracyPrior:
    crowd_labels: float = 2.0
    """Each record starts with this many labels at the crowd's accuracy, so that three lucky answers top no list."""
    own_spread: float = 0.3
    """How far, in log-odds, one annotator's accuracy is from its estimate beyond luck and the crowd's shared error."""


PRIOR = AccuracyPrior()


@dataclass(frozen=True, eq=False)
class KnownAnswers:
    """Per item, class codes or `UNKNOWN`. An item is in one of the three at most."""

    gold: IntArray
    rulings: IntArray
    audit: IntArray

    @classmethod
    def of(
        cls, data: Annotations, gold: Answers | None, rulings: Answers | None, audit: Answers | None
    ) -> "KnownAnswers":
        """A ruling overrules gold. An audited item stays in the audit, with the ruling as its answer if it has one."""
        given, ruled, drawn = (data.encode_answers({} if one is None else one) for one in (gold, rulings, audit))
        is_ruled, is_drawn = ruled != UNKNOWN, (drawn != UNKNOWN) & (given == UNKNOWN)
        return cls(
            np.where(is_ruled, UNKNOWN, given),
            np.where(is_drawn, UNKNOWN, ruled),
            np.where(is_drawn, np.where(is_ruled, ruled, drawn), UNKNOWN),
        )

    @cached_property
    def ruled(self) -> BoolArray:
        return self.rulings != UNKNOWN

    @cached_property
    def for_fit(self) -> IntArray | None:
        """What a fit may see, if anything. The audit is kept from it, so that it stays a fair test."""
        codes = np.maximum(self.gold, self.rulings)
        return codes if (codes != UNKNOWN).any() else None

    @cached_property
    def all(self) -> IntArray:
        return np.maximum(np.maximum(self.gold, self.rulings), self.audit)


@dataclass(frozen=True, eq=False, kw_only=True)
class Accuracy:
    """Arrays per annotator, over their labels that another vote, gold or the audit can be compared with."""

    value: FloatArray
    low: FloatArray
    high: FloatArray
    unshared: FloatArray
    """What `value` would be if the annotators shared no error. Verdicts rest on it, as nobody is to blame for that."""
    of_crowd: float

    def widened(self, who: BoolArray, low: FloatArray, high: FloatArray) -> "Accuracy":
        """With the intervals of these annotators reaching at least from `low` to `high`."""
        low, high = np.minimum(self.low, low), np.maximum(self.high, high)
        return replace(self, low=np.where(who, low, self.low), high=np.where(who, high, self.high))


def estimate_accuracy(data: Annotations, crowd: CrowdFit | None, known: KnownAnswers) -> Accuracy:
    """`crowd` is the model as fitted without the audit, or None where there is only one class."""
    if crowd is None:
        nothing = np.full(data.n_annotators, np.nan)
        low, high = np.zeros(data.n_annotators), np.ones(data.n_annotators)
        return Accuracy(value=nothing, low=low, high=high, unshared=nothing, of_crowd=1.0)
    n_votes, is_known = crowd.parameters.annotators.data.labels_per_item, known.all != UNKNOWN
    error = SharedError.of(crowd, crowd.winner, known.for_fit, known.audit, n_votes > 0)
    confidences = np.vstack([crowd.ceiling, error.confidences(crowd, (n_votes > 0) & ~is_known)])
    compared = (n_votes > 1) | (is_known & ~known.ruled)
    sums = np.zeros((2 + len(confidences), data.n_annotators))
    for rows in blocks(data.n_labels):
        item, annotator = data.item[rows].astype(np.intp), data.annotator[rows].astype(np.intp)
        counts, answer = compared[item].astype(float), known.all[item]
        is_open = counts * (answer == UNKNOWN)
        chances = LabelChances.of(crowd, item, data.label[rows]).given(confidences.take(item, axis=1, mode="clip"))
        chances *= is_open
        chances += counts * (answer == data.label[rows])
        for total, values in zip(sums, (counts, is_open, *chances), strict=True):
            np.add.at(total, annotator, values)
    n, n_open, unshared, *right = sums
    of_crowd = [total.sum() / n.sum() if n.any() else error.rate.value for total in right]
    value, *ends = (
        (total + PRIOR.crowd_labels * usual) / (n + PRIOR.crowd_labels)
        for total, usual in zip(right, of_crowd, strict=True)
    )
    own = Z_95 * PRIOR.own_spread * n_open / np.maximum(n, 1)
    below = np.hypot(value - np.minimum(np.minimum(*ends), value), value - sigmoid(log_odds(value) - own))
    above = np.hypot(np.maximum(np.maximum(*ends), value) - value, sigmoid(log_odds(value) + own) - value)
    least, most = with_chance(value, value - below, value + above, n)
    return Accuracy(
        value=np.where(n > 0, value, np.nan),
        low=least,
        high=most,
        unshared=unshared / np.maximum(n, 1),
        of_crowd=float(of_crowd[0]),
    )
