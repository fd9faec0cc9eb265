"""The error that a whole crowd shares, which its labels cannot show and a random audit can.

A crowd that is wrong together looks like one that is right. So the share of right labels is one unknown for each
question. Its prior is normal in log-odds, around what the labels promise and as wide as public crowds have missed
their promise. An audit updates it, with the promise as a control variate (prediction-powered inference).
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from crowdcore.arrays import BoolArray, FloatArray
from crowdcore.engine.special import sigmoid
from crowdcore.estimate import Estimate, wilson_interval


@dataclass(frozen=True)
class SharedErrorPrior:
    """How far public crowds were from their promise. docs/auto.md says how it was measured."""

    spread: float = 0.5
    """The scale of the gap between the promised and the real share of right labels, in log-odds."""
    freedom: float = 12.0
    """The degrees of freedom of that gap's t distribution, whose tails let an audit overrule it."""
    trusted_items: float = 10.0
    """For how many audited items the assumption counts that surer labels are right as much oftener as they say."""
    most_gain: float = 1.5
    """The most that the confidence may multiply an audit's worth by."""


PRIOR = SharedErrorPrior()
_LOG_ODDS = np.linspace(-9, 9, 1801)
_SHARES = sigmoid(_LOG_ODDS)
_NEARLY_SURE = 1e-3


def log_odds(chance: ArrayLike) -> FloatArray:
    """The logit, kept finite."""
    held = np.clip(chance, _NEARLY_SURE, 1 - _NEARLY_SURE)
    return np.log(held / (1 - held))


@dataclass(frozen=True, kw_only=True)
class SharedError:
    """What is known of the share of right labels among the items whose answer is not known."""

    promised: float
    """The share that the labels alone promise."""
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
        cls, chance: FloatArray, n_known: int, audited_chance: FloatArray, audited_right: BoolArray
    ) -> "SharedError":
        """From each open item's chance of a right label, and the chances and outcomes of the audited ones."""
        n, promised = len(audited_right), float(chance.mean()) if len(chance) else 1.0
        unaudited = cls(promised=promised, n_open=len(chance), n_known=n_known)
        if not n or not len(chance):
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
        gap = (_LOG_ODDS - log_odds(self.promised)) / self.spread
        density = -(PRIOR.freedom + 1) / 2 * np.log1p(gap**2 / PRIOR.freedom)
        density += self.audit_worth * (np.log(_SHARES) - (1 - self.audit_share) * _LOG_ODDS)
        mass = np.exp(density - density.max())
        return Estimate(*np.interp([0.5, 0.025, 0.975], (np.cumsum(mass) - mass / 2) / mass.sum(), _SHARES))

    @cached_property
    def accuracy(self) -> Estimate:
        """The share of right labels among all the items."""
        rate, total = self.rate, max(self.n_open + self.n_known, 1)
        low, high = with_chance(rate.value, rate.low, rate.high, self.n_open * PRIOR.most_gain)
        return Estimate(*(1 - self.n_open * (1 - share) / total for share in (rate.value, float(low), float(high))))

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


def with_chance(share: ArrayLike, low: ArrayLike, high: ArrayLike, n: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """An interval for a rate, widened to hold the share among `n` trials (Zou and Donner's MOVER)."""
    centre = np.asarray(share, dtype=float)
    least, most = wilson_interval(centre * n, n)
    below, above = np.hypot(centre - low, centre - least), np.hypot(high - centre, most - centre)
    return np.maximum(centre - below, 0), np.minimum(centre + above, 1)
