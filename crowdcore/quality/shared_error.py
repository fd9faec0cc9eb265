"""The error that a whole crowd shares, which its labels cannot show and a random audit can.

A crowd that is wrong together looks like one that is right. So the share of right labels is one unknown for each
question. Its prior is centred on what the labels promise. It reaches down as far as public crowds have missed their
promise, and up to what independent errors would give. An audit updates it, with the promise as a control
variate (prediction-powered inference).
"""

import math
from bisect import bisect_left
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN
from crowdcore.engine.special import sigmoid
from crowdcore.estimate import Estimate, with_chance
from crowdcore.models.classes.auto.crowd import CrowdFit


@dataclass(frozen=True)
class SharedErrorPrior:
    """How far public crowds were from their promise. docs/accuracy.md says how well it holds."""

    spread: float = 0.44
    """The scale of the shortfall of the real share of right labels from the promised one, in log-odds."""
    unproven_spread: float = 0.6
    """The same where the labels do not show that they are better than guesses."""
    least_upward_spread: float = 0.25
    """The scale of a surplus. It is larger where the promise is far below that of independent errors."""
    ceiling_margin: float = 0.1
    """How far the interval reaches above the share that independent errors would give, in log-odds."""
    freedom: float = 12.0
    """The degrees of freedom of the gap's t distribution, whose tails let an audit overrule it."""
    reach: float = 2.179
    """How many scales out the central 95% of that distribution ends."""
    trusted_items: float = 10.0
    """For how many audited items the assumption counts that surer labels are right as much oftener as they say."""
    most_gain: float = 1.5
    """The most that the confidence may multiply an audit's worth by."""


PRIOR = SharedErrorPrior()
_LOG_ODDS = np.linspace(-9, 9, 1801)
_SHARES = sigmoid(_LOG_ODDS)
_NEARLY_SURE = 1e-3
_BINS = 900
_LEAD = 1e-4


def log_odds(chance: ArrayLike) -> FloatArray:
    """The logit, kept finite."""
    held = np.clip(chance, _NEARLY_SURE, 1 - _NEARLY_SURE)
    return np.log(held / (1 - held))


def shifted(chance: FloatArray, shift: float) -> FloatArray:
    """The chances with this added to their log-odds. Certainty stays."""
    odds = chance * math.exp(shift)
    return odds / (odds + (1 - chance))


def with_shifted_confidence(posterior: FloatArray, shift: float) -> FloatArray:
    """Items × classes with each winner's log-odds shifted, but never so far that another class would lead."""
    winners = np.arange(len(posterior)), posterior.argmax(axis=1)
    rest = posterior + 1e-300
    rest[winners] = 0
    rest /= rest.sum(axis=1, keepdims=True)
    rival = rest.max(axis=1)
    confidence = np.maximum(shifted(posterior[winners], shift), rival / (1 + rival) + _LEAD)
    rest *= 1 - confidence[:, None]
    rest[winners] = confidence
    return rest


class LabelChances(NamedTuple):
    """The chance that each of some labels is right, as a line in the confidence of its item's likeliest class."""

    base: FloatArray
    slope: FloatArray

    @classmethod
    def of(
        cls,
        crowd: CrowdFit,
        item: IntArray,
        label: IntArray,
    ) -> "LabelChances":
        own, top = crowd.posterior[item, label], crowd.confidence[item]
        share_of_rest = np.minimum(own / np.maximum(1 - top, 1e-12), 1)
        leads = label == crowd.winner[item]
        return cls(np.where(leads, 0, share_of_rest), np.where(leads, 1, -share_of_rest))

    def given(self, confidence: FloatArray) -> FloatArray:
        return self.base + self.slope * confidence


@dataclass(frozen=True, kw_only=True)
class SharedError:
    """What is known of the share of right labels among the items whose answer is not known."""

    promised: float
    """The share that the labels alone promise."""
    ceiling: float | None = None
    """The share if the annotators shared no error. Without it, the prior reaches as far up as down."""
    n_open: int
    """The items whose answer is not known."""
    n_known: int = 0
    """The items whose answer is known, and whose label is therefore right."""
    audit_share: float = 0.0
    audit_worth: float = 0.0
    """The audit's estimate of the share, and the size of a plain random sample that would be as precise."""
    spread: float = PRIOR.spread

    @classmethod
    def of(
        cls, crowd: CrowdFit | None, label: IntArray, known: IntArray | None, audit: IntArray | None, among: BoolArray
    ) -> "SharedError":
        """Judge any method's labels by the annotator model and the audit.

        Args:
            crowd: The model, fitted without the audit. None where there is only one class.
            label: Per item, the class code that the method gave it without the audit.
            known: Per item, the gold or the ruling that both were given, or `UNKNOWN`.
            audit: Per item, the answer found in a random sample of the others, or `UNKNOWN`.
            among: The items that count.
        """
        unknown = among if known is None else among & (known == UNKNOWN)
        audited = np.zeros_like(among) if audit is None else unknown & (audit != UNKNOWN)
        is_open = unknown & ~audited
        if crowd is None or not is_open.any():
            return cls(promised=1.0, ceiling=1.0, n_open=0, n_known=int(among.sum()))
        chances = LabelChances.of(crowd, np.arange(len(label)), label)
        of_all = chances.given(crowd.confidence)
        chance, audited_chance, audited_right = of_all[is_open], of_all[audited], (label == audit)[audited]
        n, promised = len(audited_right), float(chance.mean())
        unaudited = cls(
            promised=promised,
            ceiling=float(chances.given(crowd.ceiling)[is_open].mean()),
            n_open=len(chance),
            n_known=int(among.sum()) - len(chance),
            spread=PRIOR.spread if crowd.signal.is_shown else PRIOR.unproven_spread,
        )
        if not n:
            return unaudited
        variance, centred = float(chance.var()) + 1e-9, audited_chance - audited_chance.mean()
        assumed = PRIOR.trusted_items * variance
        slope = np.clip((centred @ audited_right + assumed) / (centred @ centred + assumed), 0, 1)
        share = float(np.clip(audited_right.mean() + slope * (promised - audited_chance.mean()), 0, 1))
        explained = slope**2 * variance / (share * (1 - share) + 1 / n)
        return replace(unaudited, audit_share=share, audit_worth=n / max(1 - explained, 1 / PRIOR.most_gain))

    @cached_property
    def rate(self) -> Estimate:
        """The chance that an open item's label is right: the posterior's median and central 95%."""
        gap = _LOG_ODDS - log_odds(self.promised)
        upward = self.spread
        if self.ceiling is not None:
            beyond = float(log_odds(self.ceiling) - log_odds(self.promised)) + PRIOR.ceiling_margin
            upward = max(beyond / PRIOR.reach, PRIOR.least_upward_spread)
        scale = np.where(gap > 0, upward, self.spread)
        density = -(PRIOR.freedom + 1) / 2 * np.log1p((gap / scale) ** 2 / PRIOR.freedom) - np.log(scale)
        density += self.audit_worth * (np.log(_SHARES) - (1 - self.audit_share) * _LOG_ODDS)
        mass = np.exp(density - density.max())
        return Estimate(*np.interp([0.5, 0.025, 0.975], (np.cumsum(mass) - mass / 2) / mass.sum(), _SHARES))

    @cached_property
    def accuracy(self) -> Estimate:
        """The share of right labels among all the items. Its ends are rounded outward to whole items."""
        rate, total = self.rate, max(self.n_open + self.n_known, 1)
        low, high = with_chance(rate.value, rate.low, rate.high, self.n_open * PRIOR.most_gain)
        right = self.n_open * rate.value, math.floor(self.n_open * low), math.ceil(self.n_open * high)
        return Estimate(*(1 - (self.n_open - n) / total for n in right))

    def shifts(self, chance: FloatArray) -> Estimate:
        """What to add to the log-odds of these chances for their mean to move as `rate` does from the promise."""
        if not self.n_open or not len(chance):
            return Estimate(0, 0, 0)
        sizes, edges = np.histogram(log_odds(chance), _BINS, (_LOG_ODDS[0], _LOG_ODDS[-1]))
        trial = _LOG_ODDS[::10]
        means = sigmoid(trial[:, None] + (edges[1:] + edges[:-1]) / 2) @ sizes / len(chance)
        moves = log_odds(astuple(self.rate)) - log_odds(self.promised)
        return Estimate(*np.interp(sigmoid(log_odds(chance.mean()) + moves), means, trial))

    def confidences(self, crowd: CrowdFit, is_open: BoolArray) -> FloatArray:
        """The model's confidence in each item as the audit leaves it, and at either end of the interval: three rows."""
        return np.array([shifted(crowd.confidence, shift) for shift in astuple(self.shifts(crowd.confidence[is_open]))])

    @cached_property
    def audit_to_halve(self) -> int:
        """How many more items, drawn at random, would halve the width of `accuracy` if they bore it out."""

        def is_enough(n: int) -> bool:
            worth = self.audit_worth + n
            share = (self.audit_share * self.audit_worth + self.rate.value * n) / max(worth, 1)
            counts = replace(self, n_open=self.n_open - n, n_known=self.n_known + n)
            after = replace(counts, audit_share=share, audit_worth=worth).accuracy
            return after.high - after.low <= (self.accuracy.high - self.accuracy.low) / 2

        return bisect_left(range(self.n_open), True, key=is_enough)
