"""The spread of opinion on each item: the share of people who would give each class.

An item's shares are drawn from a Dirichlet distribution around the overall shares, and its votes from them. How
closely items keep to the overall shares is learned from all items. On a scale that centre is also tilted up or down
for each item, so that a vote for 5 makes 4 likelier too, and some items draw votes to both ends. Last, a vote for a
class counts for less where the item's annotators give that class more often than others do on the same items.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from crowdcore.arrays import FloatArray, IntArray, normalise, read_only, softmax
from crowdcore.data.annotations import Annotations
from crowdcore.engine.distributions import beta_cdf, beta_quantile
from crowdcore.engine.special import log_gamma
from crowdcore.engine.stop import Stop
from crowdcore.models.consensus import Consensus
from crowdcore.progress import Progress, silent


@dataclass(frozen=True)
class _Priors:
    smoothing: float = 2.0
    """Before any labels are seen, the overall shares are expected to be worth this many votes on an item."""
    smoothing_error: float = 1.5
    """The standard deviation of the logarithm of that number."""
    most_cells: int = 10_000
    """The smoothing is learned from evenly spaced items that have about this many vote counts in all."""
    rounds: int = 3
    """How often annotators' tendencies are estimated again, from shares that allow for the last estimate."""


_PRIORS = _Priors()
_SMOOTHINGS = np.geomspace(0.05, 200, 43)
_TILTS = (0, 0.3, 0.6, 0.9, 1.3, 1.8, 2.5, 3.5)
_POLARISED = (0.01, 0.07, 0.25)
_NODES = np.linspace(-2.5, 2.5, 9)

SIDE = 0.25
"""An item divides people if at least this share of them is on each side."""


@dataclass(frozen=True, eq=False)
class SpreadPrior:
    """What is known of an item's shares before its votes: a mixture of Dirichlet distributions."""

    parameters: FloatArray
    """Components × classes. Each row sums to `smoothing`."""
    weight: FloatArray
    smoothing: float
    tilt: float

    def given(self, votes: IntArray) -> tuple[FloatArray, FloatArray]:
        """Per row of votes, the mean shares, and the concentration of a Dirichlet that is no surer of any of them."""
        chance = softmax(_log_joint(votes, self.parameters, self.weight))
        total, centre = self.smoothing + votes.sum(axis=1), chance @ self.parameters
        share = (centre + votes) / total[:, None]
        between = (chance @ self.parameters**2 - centre**2) / np.maximum(share * (1 - share), 1e-12)
        return share, (total + 1) / (1 + between.max(axis=1) / total) - 1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Spread(Consensus):
    """Its `posterior` is the expected share of people who would give each class, and `confidence` the largest."""

    concentration: FloatArray
    """Per item, the number of votes that its shares are worth: the sum of their Dirichlet parameters."""
    scale: FloatArray | None
    """The classes' numbers, if three or more form a scale."""

    def interval(self, share: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The 95% interval of one share per item: that of a class, or of several classes together."""
        a, b, position = self._distinct_betas(share)
        return beta_quantile(0.025, a, b)[position], beta_quantile(0.975, a, b)[position]

    @cached_property
    def chance_divided(self) -> FloatArray:
        """Per item, the chance that each side has a quarter of the people.

        The sides are the commonest class and all others; on a scale, its lower and its upper half, without the middle.
        """
        if self.data.n_classes < 2:
            return np.zeros(self.data.n_items)
        if self.scale is None:
            leading = np.partition(self.posterior, -2, axis=1)[:, -2:]
            one_sided = sum(self._chance_under(1 - share, SIDE) for share in leading.T)
        else:
            middle = (self.scale.min() + self.scale.max()) / 2
            # Both halves can fall short at once, so this errs toward calling an item undivided.
            halves = (self.posterior @ half for half in (self.scale < middle, self.scale > middle))
            one_sided = sum(self._chance_under(share, SIDE) for share in halves)
        return read_only(np.clip(1 - np.asarray(one_sided), 0, 1))

    def _chance_under(self, share: FloatArray, limit: float) -> FloatArray:
        a, b, position = self._distinct_betas(share)
        return beta_cdf(limit, a, b)[position]

    def _distinct_betas(self, share: FloatArray) -> tuple[FloatArray, FloatArray, IntArray]:
        """To within half a percent a million items have a few thousand distinct distributions."""
        a, b = (np.rint(100 * np.log(np.maximum(part * self.concentration, 1e-3))) for part in (share, 1 - share))
        distinct, position = np.unique(a + 1j * b, return_inverse=True)
        return np.exp(distinct.real / 100), np.exp(distinct.imag / 100), position


def fit_spread(data: Annotations, scale: FloatArray | None = None, *, progress: Progress = silent) -> Spread:
    """Estimate the share of people who would give each class to each item.

    Args:
        data: The labels.
        scale: The number that each class stands for, if they have an order.
        progress: Told how far the fit is.

    Returns:
        The shares, with what gives their intervals.

    Example:
        >>> data = Annotations.from_columns("aaabbbccc", "xyz" * 3, [0, 0, 0, 0, 1, 1, 1, 1, 1])
        >>> fit_spread(data).posterior[:, 1].round(1).tolist()
        [0.2, 0.6, 0.8]
    """
    scale = _if_graded(scale)
    progress(0, "Learning how far opinions spread")
    prior = learn_prior(data, scale)
    share, concentration = prior.given(data.votes)
    prior_votes = np.maximum(concentration - data.labels_per_item, min(prior.smoothing, 1))
    counts = share * (prior_votes + data.labels_per_item)[:, None]
    exposure = np.broadcast_to(data.labels_per_item[:, None], share.shape).astype(float)
    tendency: FloatArray = np.ones((data.n_annotators, data.n_classes))
    for done in range(_PRIORS.rounds):
        progress((done + 1) / (_PRIORS.rounds + 1), "Allowing for each annotator's tendency")
        tendency = _tendency(data, counts, prior_votes[:, None] + exposure, tendency)
        exposure = _exposure(data, share, tendency)
        share = normalise(counts / (prior_votes[:, None] + exposure))
    tilted = ", and a vote also speaks for its neighbours on the scale" if prior.tilt > 0.1 else ""
    return Spread(
        data=data,
        method="opinions",
        used=data.labels_per_annotator > 0,
        stop=Stop("direct"),
        explanation=f"Each item's votes are smoothed with {prior.smoothing:.1f} votes' worth of the usual shares"
        f"{tilted}. A vote counts for less where the item's annotators give that class more often than others do.",
        posterior=share,
        concentration=read_only(concentration),
        scale=scale,
    )


def _if_graded(scale: FloatArray | None) -> FloatArray | None:
    return scale if scale is not None and len(np.unique(scale)) > 2 else None


def _centres(
    overall: FloatArray, scale: FloatArray | None, tilt: float, polarised: float
) -> tuple[FloatArray, FloatArray]:
    """The components' mean shares and their weights. Together they give the overall shares."""
    if scale is None:
        return overall[None], np.ones(1)
    centred, weight = scale - overall @ scale, softmax(-(_NODES**2) / 2)
    from_middle = (2 * scale - scale.min() - scale.max()) / np.ptp(scale)
    at_both_ends = normalise(overall * (0.2 + np.abs(from_middle)))
    rest = normalise(np.maximum(overall - polarised * at_both_ends, overall / 10))
    shape = softmax(tilt * np.outer(_NODES, centred / np.sqrt(overall @ centred**2))) + 1e-9
    for _ in range(20):
        shape = normalise(shape * rest / (weight @ shape))
    return np.vstack([shape, at_both_ends]), np.append((1 - polarised) * weight, polarised)


def _log_joint(votes: IntArray, parameters: FloatArray, weight: FloatArray) -> FloatArray:
    """Items × components: the Dirichlet-multinomial log-likelihood but for a constant, with the prior weight."""
    total, n = parameters[:1].sum(axis=1), votes.sum(axis=1)
    steps = np.arange(n.max(initial=0))
    joint = np.log(weight) - np.append(0, np.cumsum(np.log(total + steps)))[n][:, None]
    for counts, a in zip(votes.T, parameters.T, strict=True):
        joint += np.vstack([0 * a, np.cumsum(np.log(a + steps[:, None]), axis=0)])[counts]
    return joint


def learn_prior(data: Annotations, scale: FloatArray | None) -> SpreadPrior:
    """The prior whose smoothing, tilt and share of polarised items are their posterior means on a grid."""
    overall, scale = normalise(data.class_counts.sum(axis=0) + 0.5), _if_graded(scale)
    paired = np.flatnonzero(data.labels_per_item > 1)
    stride = max(1, min(len(paired) * data.n_classes // _PRIORS.most_cells, len(paired) // 200))
    votes, times = np.unique(data.votes[paired[::stride]], axis=0, return_counts=True)
    shapes = np.array([(0, 0)] if scale is None else list(product(_TILTS, _POLARISED)))
    smoothings = _SMOOTHINGS[:: 1 if scale is None else 3]
    fit = np.empty((len(shapes), len(smoothings)))
    for row, shape in enumerate(shapes):
        centres, weight = _centres(overall, scale, *shape)
        for column, smoothing in enumerate(smoothings):
            joint = _log_joint(votes, smoothing * centres, weight)
            top = joint.max(axis=1)
            fit[row, column] = times @ (top + np.log(np.exp(joint - top[:, None]).sum(axis=1)))
    fit -= (np.log(smoothings / _PRIORS.smoothing) / _PRIORS.smoothing_error) ** 2 / 2 + shapes[:, :1] ** 2 / 2
    chance = softmax(fit.ravel()).reshape(fit.shape)
    smoothing, (tilt, polarised) = np.exp(chance.sum(axis=0) @ np.log(smoothings)), chance.sum(axis=1) @ shapes
    centres, weight = _centres(overall, scale, tilt, polarised)
    return SpreadPrior(smoothing * centres, weight, float(smoothing), float(tilt))


def _tendency(data: Annotations, counts: FloatArray, exposure: FloatArray, last: FloatArray) -> FloatArray:
    """Annotators × classes: how often they give the class, over how often others do on the same items, shrunk to 1."""

    def without_own_vote(code: int) -> FloatArray:
        own = last[:, code][data.annotator]
        rest = np.maximum(exposure[:, code][data.item] - own, exposure[:, code][data.item] / (1 + own))
        return np.maximum(counts[:, code][data.item] - (data.label == code), 1e-6) / rest

    total = sum(map(without_own_vote, range(data.n_classes)))
    due = np.column_stack(
        [np.bincount(data.annotator, without_own_vote(c) / total, data.n_annotators) for c in range(data.n_classes)]
    )
    given, usual = data.class_counts, normalise(due + 1e-9)
    some = slice(None, None, 1 + given.size // _PRIORS.most_cells)
    n = data.labels_per_annotator[:, None]

    def fit(strength: float) -> float:
        by_class = log_gamma(strength * usual[some] + given[some]) - log_gamma(strength * usual[some])
        return float(by_class.sum() - np.sum(log_gamma(strength + n[some]) - log_gamma(np.array(strength))))

    strength = max(np.geomspace(4, 4096, 11), key=fit)
    return (given + strength * usual) / (usual * (n + strength))


def _exposure(data: Annotations, share: FloatArray, tendency: FloatArray) -> FloatArray:
    """Items × classes: how many average annotators the item's own annotators are worth, as givers of each class."""
    by_class = [tendency[:, code][data.annotator].astype(np.float32) for code in range(data.n_classes)]
    total = sum(share[:, code][data.item] * rate for code, rate in enumerate(by_class))
    return np.column_stack([np.bincount(data.item, rate / total, data.n_items) for rate in by_class])
