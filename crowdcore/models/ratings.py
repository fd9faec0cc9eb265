"""Ratings: rating = the item's score + the rater's bias + the rater's own noise.

This is the model of ITU-T P.913 (Li and Bampis), made safe for sparse data. Biases are shrunk by an amount that the
data decide, and variances toward the crowd's. A noisy rater weighs less, and one who plainly ignores the items
nothing. Each round solves for the biases on the engine's loop, and then measures the raters afresh against
scores that leave them out. Scores are not shrunk, so that their means over groups of items stay unbiased.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.distributions import t_quantile
from crowdcore.engine.linear import sum_by
from crowdcore.engine.loop import EVERY_SCORE, FitOptions, Step, maximise, within_reach
from crowdcore.engine.stop import Stop
from crowdcore.estimate import Z_95
from crowdcore.models.rest import (
    ATTENTION,
    RestCorrelation,
    ScaleFit,
    connected_groups,
    correlate_with_rest,
    typical_variance,
)
from crowdcore.progress import Progress, silent, stage


@dataclass(frozen=True)
class _Constants:
    power: float = 0.7
    """A rater weighs 1 / variance to this power. 1 is best in theory, but favours those who keep to one end."""
    variance_prior: float = 17.0
    """The ratings' worth of the crowd's variance in a rater's weight, so that one lucky rater cannot take over."""
    noise_prior: float = 3.0
    """The same for the noise that is reported, which should be the rater's own."""
    bias_share: float = 0.2
    """The variance of biases as a share of that of the noise, before the data are seen."""
    bias_prior: float = 1.0
    """How many raters that first guess is worth."""
    rounds: int = 8
    """The most times that the raters are measured."""
    settled: float = 0.02
    """The rounds end once the average rating's weight changes by less than this share."""
    end_of_scale: int = 20
    """The lowest or highest rating bounds the intervals once it was given this often."""
    most_cells: int = 1_000_000
    """Up to this many items × raters, the whole covariance of the biases is worked out."""
    least_freedom: float = 2.0
    """With fewer spare ratings than this, the noise is unknown and there are no intervals."""


RATINGS = _Constants()
_DOING = "Scoring the items"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RatingFit(ScaleFit):
    """`score` is per item: the rating that the average rater would give it. All is in the units of the scale."""

    bias: FloatArray
    """Per rater, how far above the average rater they rate."""
    bias_error: FloatArray
    noise: FloatArray
    """Per rater, the standard deviation of their ratings around score + bias."""
    noise_factor: FloatArray
    """`noise` divided and multiplied by this is its interval."""
    typical_noise: float

    @property
    def least_noise(self) -> FloatArray:
        return self.noise / self.noise_factor / self.typical_noise


def fit_ratings(
    data: Annotations,
    scale: FloatArray,
    *,
    gold: IntArray | None = None,
    votes: BoolArray | None = None,
    kept: BoolArray | None = None,
    anonymous: bool = False,
    progress: Progress = silent,
) -> RatingFit:
    """Score the items, and measure each rater's bias and noise.

    Args:
        data: The ratings.
        scale: Per class, its number.
        gold: Per item, the class code of a known score, or `UNKNOWN`.
        votes: Per rater, whether they count. The others are measured, and change nothing.
        kept: Per rater, whether to count them however careless they look.
        anonymous: Whether the raters only number an item's ratings. The score is then the plain mean.
        progress: Called with the share done.

    Returns:
        The scores with their intervals, and the raters' biases and noise.

    Example:
        >>> data = Annotations.from_columns("aabbcc", ["ann", "bob"] * 3, [1, 2, 3, 4, 4, 5])
        >>> fit_ratings(data, np.array([1.0, 2, 3, 4, 5])).score.round(1).tolist()
        [1.5, 3.5, 4.5]
    """
    model = _Model(data, scale, gold, np.ones(data.n_annotators, dtype=bool) if votes is None else votes, kept)
    if anonymous:
        return model.result(model.measure(), Stop("direct"), anonymous=True)
    stops = []
    for done in range(RATINGS.rounds):
        span = stage(progress, 1 - 0.6**done, 1 - 0.6 ** (done + 1))
        stops.append(model.solve(FitOptions(tol=0.02, max_iter=4, progress=span)))
        if model.reweigh(model.measure()) < RATINGS.settled and done:
            break
    stop = model.solve(FitOptions(tol=1e-3, progress=stage(progress, 0.98, 1)))
    stop = Stop.of_stages([Stop("converged", sum(one.iterations for one in stops)), stop])
    model.level()
    return model.result(model.measure(), stop, anonymous=False)


class _Residuals(NamedTuple):
    """The arrays after the first two are per label."""

    score: FloatArray
    score_variance: FloatArray
    share: FloatArray
    """The label's share in its item's score."""
    compared: BoolArray
    """Whether someone who can be trusted, or gold, gives the item a score without this label."""
    others: FloatArray
    others_variance: FloatArray
    miss: FloatArray


class _Model:
    """The state of a fit, on ratings standardised to a mean of 0 and a variance of 1."""

    bias: FloatArray
    variance: FloatArray

    def __init__(
        self, data: Annotations, scale: FloatArray, gold: IntArray | None, votes: BoolArray, kept: BoolArray | None
    ) -> None:
        self.data, self.votes, self.kept = data, votes, np.zeros_like(votes) if kept is None else kept
        self.item, self.rater = data.item.astype(np.intp), data.annotator.astype(np.intp)
        self.counts = votes[self.rater]
        given = np.bincount(data.label[self.counts], minlength=len(scale))
        self.values, position = np.unique(scale[given > 0], return_inverse=True)
        self.given = np.bincount(position, given[given > 0])
        self.centre = float(given @ scale / given.sum())
        self.unit = float(np.sqrt(given @ (scale - self.centre) ** 2 / given.sum())) if len(self.values) > 1 else 1.0
        standard = (scale - self.centre) / self.unit
        self.x = standard[data.label]
        self.known = np.zeros(0, dtype=np.intp) if gold is None else np.flatnonzero(gold != UNKNOWN)
        self.gold = standard[self.known if gold is None else gold[self.known]]
        self.is_gold = np.zeros(data.n_labels, dtype=bool) if gold is None else (gold != UNKNOWN)[self.item]
        self.n, self.n_gold = data.labels_per_annotator, np.bincount(self.rater[self.is_gold], minlength=len(votes))
        self.group = self._groups()
        self.bias, self.variance = np.zeros(len(votes)), np.full(len(votes), 0.5)
        self.precision = np.ones(len(votes))
        self.typical, self.bias_variance = 0.5, 0.5 * RATINGS.bias_share
        self.on_gold, self.trust = None, votes.astype(float)
        if gold is not None and self.is_gold.any():
            answers = standard[gold[self.item[self.is_gold]]]
            self.on_gold = correlate_with_rest(
                self.rater[self.is_gold], self.x[self.is_gold], answers, None, self.trust
            )
            self._trust(self.on_gold.attention(ATTENTION.typical_on_gold))

    def _groups(self) -> IntArray:
        """Raters whom shared items connect. Only the prior says how the levels of two such groups compare."""
        item, rater, n_raters = self.item[self.counts], self.rater[self.counts], len(self.votes)
        first = np.full(self.data.n_items, n_raters)
        np.minimum.at(first, item, rater)
        return connected_groups(n_raters, first[item], rater)

    def _trust(self, attention: FloatArray) -> None:
        self.trust = np.where(self.kept, 1.0, attention) * self.votes

    def _per_rater(self, values: FloatArray) -> FloatArray:
        return sum_by(self.rater, values, len(self.votes))

    def _per_item(self, values: FloatArray) -> FloatArray:
        return sum_by(self.item, values, self.data.n_items)

    @property
    def _bias_priors(self) -> FloatArray:
        """Per rater, as a variance. One who has no vote, such as a model, need not be anything like the others."""
        return np.where(self.votes, self.bias_variance, 100.0)

    def _shares(self) -> FloatArray:
        weight = (self.trust * self.precision)[self.rater]
        return weight / (self._per_item(weight) + 1e-300)[self.item] * ~self.is_gold

    def _score(self, share: FloatArray, bias: FloatArray) -> FloatArray:
        score = self._per_item(share * (self.x - bias[self.rater]))
        score[self.known] = self.gold
        return score

    def solve(self, options: FitOptions) -> Stop:
        """Penalised least squares for the biases, by turns with the scores."""
        share, precision, prior = self._shares(), self.precision, self.typical / self._bias_priors
        total, weight, n_groups = self._per_rater(self.x), self.trust * precision, self.group.max() + 1
        gold_gap: FloatArray = np.zeros(len(total))
        if len(self.known):
            gold_gap = self._per_rater((self.x - self._score(share, self.bias)[self.item]) * self.is_gold)
        anchor = self.trust * prior + weight * self.n_gold
        squares, item_weight = self._per_rater(self.x**2), self._per_item(weight[self.rater])

        def advance(bias: FloatArray) -> Step:
            score = self._score(share, bias)
            gap = total - self._per_rater(score[self.item])
            own = squares - 2 * bias * gap + self.n * bias**2
            loss = weight @ own + item_weight @ score**2 - 2 * score @ rated + (prior * self.trust) @ bias**2
            new = precision * gap / (precision * self.n + prior)
            # Raising a group's biases and lowering its scores changes no residual, so turns alone would crawl there.
            pull = sum_by(self.group, weight * gold_gap - anchor * new, n_groups)
            new += (pull / (sum_by(self.group, anchor, n_groups) + 1e-300))[self.group]
            return Step(new, new * self.votes, -loss)

        rated = self._per_item(weight[self.rater] * self.x)
        step, stop = maximise(advance, self.bias, options, _DOING, within_reach, EVERY_SCORE)
        self.bias = step.state
        return stop

    def level(self) -> None:
        """Without gold, zero bias is the average rater's. The fit alone gives the less noisy more say in it."""
        if not len(self.known):
            gap = self._per_rater(self.x - self._score(self._shares(), self.bias)[self.item])
            say = self.trust / (self.n + 1)
            self.bias = self.bias - say @ gap / (say @ self.n)

    def measure(self) -> _Residuals:
        share, trust = self._shares(), self.trust[self.rater]
        score, part = self._score(share, self.bias), share * share * self.variance[self.rater]
        variance, unbiased = self._per_item(part), self.x - self.bias[self.rater]
        compared = self.is_gold | (self._per_item(trust)[self.item] - trust > 0.3)
        inflation = compared / np.maximum(1 - share, 1e-9)
        miss = (unbiased - score[self.item]) * inflation
        others_variance = (variance[self.item] - part) * inflation**2
        return _Residuals(score, variance, share, compared, unbiased - miss, others_variance, miss)

    def _rest(self, found: _Residuals) -> RestCorrelation:
        rows = slice(None) if found.compared.all() else found.compared
        return correlate_with_rest(
            self.rater[rows], self.x[rows], found.others[rows], found.others_variance[rows], self.trust
        )

    def _bias_error(self, found: _Residuals) -> FloatArray:
        """As a variance, with the level of the rater's group taken as known."""
        information = self._per_rater((1 - found.share) * found.compared) / self.variance
        return 1 / (1 / self._bias_priors + information)

    def _squares(self, found: _Residuals, power: int = 1) -> tuple[FloatArray, FloatArray]:
        """Per rater, their sum of squared noise, and how many ratings it is worth.

        With a `power` of 2 this is Fisher's scoring. That would swing to and fro where two raters share each miss.
        """
        own = self.variance[self.rater]
        total = own + found.others_variance
        part = found.compared * own / total
        n = self._per_rater(part**power)
        squares = self._per_rater(part**2 * (found.miss**2 - total)) + n * self.variance
        spent = (1 - self._bias_error(found) / self._bias_priors) / np.maximum(self.n, 1)
        return squares + spent * n * self.variance, n

    def _pooled(self, squares: FloatArray, n: FloatArray, say: FloatArray) -> float:
        """One made-up miss of half a step keeps a few ratings that all agree from proving that there is no noise."""
        step = np.diff(self.values).min(initial=2 * self.unit) / self.unit
        pooled = typical_variance(np.maximum(squares, 0) / np.maximum(n, 1e-9), n, say)
        return float((pooled * (say @ n) + step**2 / 4) / (say @ n + 1))

    def _shrunk(self, squares: FloatArray, n: FloatArray, prior: FloatArray | float) -> FloatArray:
        return (np.maximum(squares, 0) + prior * self.typical) / (n + prior)

    def _bias_freedom(self, found: _Residuals) -> float:
        learned = self.trust * (1 - self._bias_error(found) / self.bias_variance)
        per_group = sum_by(self.group, learned, self.group.max() + 1)
        return float(np.maximum(per_group - per_group / np.bincount(self.group), 0).sum()) + RATINGS.bias_prior

    def reweigh(self, found: _Residuals) -> float:
        """Update the variances and the trust, and return by what share the average rating's weight changed."""
        before, spread_before = self.trust * self.precision, np.array([self.bias_variance, self.typical])
        (squares, n), freedom, rest = self._squares(found), self._bias_freedom(found), self._rest(found)
        attention = rest.attention()
        guess = RATINGS.bias_prior * RATINGS.bias_share * self.typical
        self.bias_variance = (self.trust @ self.bias**2 + guess) / freedom
        self._trust(attention)
        self.typical = self._pooled(squares, n, self.trust * rest.chance_attentive() ** 2)
        self.variance = self._shrunk(squares, n, RATINGS.noise_prior + attention * RATINGS.variance_prior)
        self.precision = (self.typical / self.variance) ** RATINGS.power
        spread_change = np.abs(np.log([self.bias_variance, self.typical] / spread_before)).max()
        return max(self.n @ np.abs(self.trust * self.precision - before) / (self.n @ before), spread_change / 4)

    def _item_dispersion(self, found: _Residuals) -> tuple[FloatArray, FloatArray]:
        """Some items divide raters more than others. Per item, a factor on its variance, and the factor's freedom.

        It is the item's own spread, shrunk toward 1 as far as the spreads of all items are alike.
        """
        trust = self.trust[self.rater] * found.compared
        n = self._per_item(trust)
        own = self._per_item(trust * found.miss**2 / (self.variance[self.rater] + found.others_variance))
        freedom, ratio = np.maximum(n - 1, 0), own / np.maximum(n, 1e-9)
        prior = _prior_freedom(ratio, freedom)
        return (prior + freedom * ratio) / (prior + freedom), prior + freedom + 2

    def _from_biases(self, found: _Residuals) -> tuple[FloatArray, FloatArray]:
        """The variance that doubt about the biases adds to each score, and that of each bias.

        With very many raters, their biases are taken as independent but for the level that each group shares.
        """
        own, n_items, n_raters = self._bias_error(found), self.data.n_items, len(self.votes)
        if n_items * n_raters > RATINGS.most_cells or n_raters**2 > RATINGS.most_cells / 4:
            anchor = sum_by(self.group, self.trust * (1 / self.bias_variance + self.n_gold / self.variance), n_raters)
            level = np.sqrt(1 / (anchor[self.group] + 1e-300)) * (1 - own / self.bias_variance) * self.votes
            shared = self._per_item(found.share * level[self.rater]) ** 2
            return self._per_item(found.share**2 * own[self.rater]) + shared, own + level**2
        weight, shares, weights = self.trust / self.variance, *np.zeros((2, n_items, n_raters))
        shares[self.item, self.rater], weights[self.item, self.rater] = found.share, weight[self.rater] * ~self.is_gold
        precision = np.diag(weight * self.n + (self.trust + ~self.votes) / self.bias_variance)
        covariance = np.linalg.inv(precision - weights.T @ (weights / (weights.sum(axis=1, keepdims=True) + 1e-300)))
        return np.sum(shares @ covariance * shares, axis=1), np.where(self.trust == 1, covariance.diagonal(), own)

    def _ends(self) -> tuple[float, float]:
        """The ends of the scale. The extreme ratings are taken for them only if they were given often."""
        low, high = (self.given[end] >= RATINGS.end_of_scale for end in (0, -1))
        return self.values[0] if low else -np.inf, self.values[-1] if high else np.inf

    def result(self, found: _Residuals, stop: Stop, *, anonymous: bool) -> RatingFit:
        if anonymous:
            self.bias_variance = 1e-12
            for _ in range(3):
                self.variance[:] = self.typical = self._pooled(*self._squares(found), self.trust)
                found = self.measure()
        squares, n = self._squares(found, 2)
        if not anonymous:
            # The weights are wary of differences in noise. The intervals follow them as far as the data bear them out.
            prior = _prior_freedom(squares / np.maximum(n, 1e-9) / self.typical, n * (self.trust == 1))
            self.variance = self._shrunk(squares, n, min(prior, RATINGS.noise_prior + RATINGS.variance_prior))
            found = self.measure()
        dispersion, item_freedom = self._item_dispersion(found)
        of_noise, (of_bias, bias_error) = found.score_variance * dispersion, self._from_biases(found)
        spare = float(self.trust @ self._per_rater((1 - found.share) * found.compared))
        variance = of_noise + of_bias
        # Satterthwaite's freedom. The dispersion is a posterior mean, so it already holds its own t's extra variance.
        unsure = of_noise**2 / max(spare, 1) + of_bias**2 / (self._bias_freedom(found) + 2)
        reach = _t_95(variance**2 / (unsure + 1e-300)) * _t_95(item_freedom) / Z_95 * np.sqrt(1 - 2 / item_freedom)
        measurable = spare >= RATINGS.least_freedom and len(self.values) > 1
        rated = self._per_item(found.share) > 0
        score = np.where(rated, np.clip(self.centre + self.unit * found.score, *self.values[[0, -1]]), np.nan)
        error = np.where(rated & measurable, self.unit * np.sqrt(variance), np.nan)
        score[self.known], error[self.known] = self.centre + self.unit * self.gold, 0
        lowest, highest = self._ends()
        unit = np.where((n > 0) & measurable & (not anonymous), self.unit, np.nan)
        return RatingFit(
            data=self.data if self.counts.all() else self.data.where(self.counts),
            method="bias and noise",
            used=self.trust > ATTENTION.left_out,
            stop=stop,
            score=score,
            low=np.minimum(np.maximum(score - reach * error, lowest), score),
            high=np.maximum(np.minimum(score + reach * error, highest), score),
            error=error,
            weight=self.trust * self.precision,
            rest=self._rest(found),
            on_gold=self.on_gold,
            bias=unit * self.bias,
            bias_error=unit * np.sqrt(bias_error),
            noise=unit * np.sqrt(self._shrunk(squares, n, RATINGS.noise_prior)),
            noise_factor=np.exp(Z_95 / np.sqrt(2 * (n + 1))),
            typical_noise=self.unit * np.sqrt(self.typical) if measurable else np.nan,
            of_others=np.where(found.compared, self.centre + self.unit * found.others, np.nan),
        )


def _prior_freedom(ratio: FloatArray, freedom: FloatArray) -> float:
    """In degrees of freedom, how far to shrink sample variances toward 1: far, if they differ only by luck."""
    excess = (freedom * (ratio - 1) ** 2 - 2 * (freedom > 0)) / (freedom + 2)
    return 2 + 2 / max(excess.sum() / max(np.count_nonzero(freedom), 1), 1e-3)


def _t_95(freedom: FloatArray) -> FloatArray:
    """Student's 97.5% point, from a table that is nearly straight in 1 / freedom."""
    knots = np.linspace(1e-3, 0.5, 12)
    return np.interp(1 / np.maximum(freedom, 2), knots, t_quantile(0.975, 1 / knots))
