"""Pairs: Bradley-Terry with Davidson's ties, and a reliability, a side bias and a liking for ties per annotator.

With z = reliability × (left's score − right's score) + side bias, the odds of left, right and a tie are
exp(z / 2) : exp(−z / 2) : ν. Scores have a normal prior whose width the data decide, so an unbeaten thing stays finite.
Each round moves the scores by Newton's method on the engine's loop, and then measures the annotators against scores
that leave their own answers out. Several answers to one comparison share its peculiarities, so they count for less than
as many answers to different ones.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.data.comparisons import TIE
from crowdcore.data.question import Pairs
from crowdcore.engine.linear import sum_by
from crowdcore.engine.loop import EVERY_SCORE, FitOptions, Step, maximise
from crowdcore.engine.stop import Stop
from crowdcore.estimate import Z_95
from crowdcore.models.ranking import Graph
from crowdcore.models.rest import ATTENTION, RestCorrelation, ScaleFit, connected_groups, correlate_with_rest
from crowdcore.progress import Progress, silent, stage

OUTCOME = np.array([1.0, -1.0, 0.0])
"""Left, right and tie as numbers."""


@dataclass(frozen=True)
class _Constants:
    reliability_spread: float = 0.5
    """The prior standard deviation of reliabilities, around 1."""
    side_spread: float = 0.5
    """That of side biases in log-odds, around the crowd's."""
    tie_prior: float = 2.0
    """How many ties' worth of the crowd's liking for ties each annotator starts with."""
    score_variance: float = 1.5
    """The variance of the scores before the data are seen."""
    score_prior: float = 1.0
    """How many things that first guess is worth."""
    gold_weight: float = 3.0
    """A known answer counts as this many answers by a typical annotator."""
    both_sides: float = 0.1
    """Side bias is measured only if things, and winners, are on their rarer side at least this often."""
    many_things: int = 20
    """From this many things, annotators' side biases are compared even if each thing keeps to its side."""
    rounds: int = 10
    """The most times that the annotators are measured."""
    settled: float = 0.04
    """The rounds end once the weights, the spread of the scores and the odds of a tie change by less than this."""


PAIRS = _Constants()
_DOING = "Ranking"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PairFit(ScaleFit):
    """`score` is per thing, in log-odds: one point ahead wins 73% of a typical annotator's decisive answers."""

    graph: Graph
    reliability: FloatArray
    """Per annotator, how sharply their choices follow the gap in scores: 1 is typical, and 0 is at random."""
    reliability_error: FloatArray
    side_bias: FloatArray
    """Per annotator, their log-odds for the left side between equal things."""
    side_error: FloatArray
    expected_ties: FloatArray
    """Per annotator, how many ties a typical annotator would call on their comparisons."""
    tie_odds: float
    """Davidson's ν for the whole crowd."""
    crowd_side: tuple[float, float]
    """The whole crowd's side bias, and its standard error."""
    overlap: float
    """The correlation between two answers to one comparison that the scores do not explain."""

    def chances(self, left: IntArray, right: IntArray) -> FloatArray:
        """Rows of the chances of left, right and a tie, for a typical annotator without side bias."""
        gap = np.nan_to_num(self.score[left] - self.score[right])
        mean, _, tie = davidson(_hedged(gap, self.graph.gap_variance(left, right)), self.tie_odds)
        return np.column_stack([(1 - tie + mean) / 2, (1 - tie - mean) / 2, tie])


def davidson(z: FloatArray, tie_odds: FloatArray | float) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The mean of the outcome, the information that it holds on z, and the chance of a tie."""
    up = np.exp(np.clip(z, -40, 40) / 2)
    down = 1 / up
    scale = 1 / (up + down + tie_odds)
    mean, tie = (up - down) * scale, tie_odds * scale
    return mean, (1 - tie - mean * mean) / 4, tie


def _hedged(gap: FloatArray | float, variance: FloatArray) -> FloatArray:
    """The gap that gives the same chances as an uncertain one does on average (MacKay's approximation)."""
    return gap / np.sqrt(1 + np.pi / 8 * variance)


def fit_pairs(
    data: Annotations,
    pairs: Pairs,
    *,
    gold: IntArray | None = None,
    votes: BoolArray | None = None,
    kept: BoolArray | None = None,
    anonymous: bool = False,
    mirror: tuple[IntArray, BoolArray] | None = None,
    progress: Progress = silent,
) -> PairFit:
    """Score the things, and measure each annotator's reliability and biases.

    Args:
        data: The answers, with the classes `PAIR_CLASSES`.
        pairs: What each item compares.
        gold: Per item, the class code of a known answer, or `UNKNOWN`.
        votes: Per annotator, whether they count. The others are measured, and change nothing.
        kept: Per annotator, whether to count them however careless they look.
        anonymous: Whether the annotators only number an item's answers. All then count alike.
        mirror: Which items are one comparison shown both ways round, as `mirrored` gives it.
        progress: Called with the share done.

    Returns:
        The scores with their intervals, and what is known of the annotators.

    Example:
        >>> from crowdcore.data.comparisons import pair_question
        >>> question = pair_question("xyz", "yzx", ["ann"] * 3, "xyx").question
        >>> np.argsort(-fit_pairs(question.data, question.pairs).score).tolist()
        [0, 1, 2]
    """
    votes = np.ones(data.n_annotators, dtype=bool) if votes is None else votes
    model = _Model(data, pairs, gold, votes, kept, mirror or (np.arange(data.n_items), pairs.left > pairs.right))
    stops = []
    for done in range(PAIRS.rounds):
        span = stage(progress, 1 - 0.7**done, 1 - 0.7 ** (done + 1))
        stops.append(model.solve(FitOptions(tol=0.05, max_iter=1 if done else 3, progress=span)))
        if model.reweigh(anonymous) < PAIRS.settled and done:
            break
    stop = model.solve(FitOptions(tol=1e-2, progress=stage(progress, 0.98, 1)))
    return model.result(Stop.of_stages([Stop("converged", sum(one.iterations for one in stops)), stop]), anonymous)


class _Fitted(NamedTuple):
    """Per answer, how it fits the latest scores."""

    miss: FloatArray
    information: FloatArray
    tie: FloatArray
    push: FloatArray
    """Its part in the gradient of its first thing's score."""
    hold: FloatArray
    """Its part in the precision of both scores."""


class _Measures(NamedTuple):
    rest: RestCorrelation
    of_others: FloatArray
    reliability: FloatArray
    reliability_error: FloatArray
    side_error: FloatArray
    crowd_side_error: float
    expected_ties: FloatArray


class _Model:
    """The state of a fit. Every answer is turned so that its `first` thing is the one with the lower code."""

    measures: _Measures
    graph: Graph
    fitted: _Fitted
    score: FloatArray
    gap_variance: FloatArray

    def __init__(
        self,
        data: Annotations,
        pairs: Pairs,
        gold: IntArray | None,
        votes: BoolArray,
        kept: BoolArray | None,
        mirror: tuple[IntArray, BoolArray],
    ) -> None:
        self.data, self.votes, self.kept = data, votes, np.zeros_like(votes) if kept is None else kept
        self.n_things, self.who = len(pairs.thing_ids), data.annotator.astype(np.intp)
        self.counts, facing = votes[self.who], np.where(mirror[1], -1.0, 1.0)
        first, second = np.minimum(pairs.left, pairs.right), np.maximum(pairs.left, pairs.right)
        edge_of_item, edges = _distinct(first.astype(np.int64) * self.n_things + second)
        self.ends = np.divmod(edges, self.n_things)
        self.edge, self.facing = edge_of_item[data.item], facing[data.item]
        self.y, self.comparison = OUTCOME[data.label] * self.facing, mirror[0][data.item].astype(np.intp)
        self.thing = np.concatenate([first[data.item], second[data.item]]).astype(np.intp)
        self.cell = _distinct(self.thing * len(votes) + np.tile(self.who, 2))[0]
        known = np.zeros(0, dtype=np.intp) if gold is None else np.flatnonzero(gold != UNKNOWN)
        answers = np.full(data.n_items, np.nan)
        if gold is not None:
            answers[known] = OUTCOME[gold[known]] * facing[known]
        self.gold_edge, self.gold_y, self.known_y = edge_of_item[known], answers[known], answers[data.item]
        self.is_gold = ~np.isnan(self.known_y)
        linked = np.bincount(np.append(self.edge[self.counts], self.gold_edge), minlength=len(edges)) > 0
        self.group = connected_groups(self.n_things, self.ends[0][linked], self.ends[1][linked])
        self.sides_known, self.crowd_side_known = self._sides_known(pairs)
        # Correlating the answers as they were shown takes out a liking for one side. Any mixed turning does without.
        self.turn = self.facing if self.sides_known else np.where(self.comparison % 2, 1.0, -1.0)
        self.n, self.ties = data.labels_per_annotator, self._per_annotator(data.label == TIE)
        self.tie_odds = 2 * (votes @ self.ties) / (votes @ (self.n - self.ties) + 1)
        self.own_tie_odds = np.full(len(votes), self.tie_odds)
        self.score, self.score_variance = np.zeros(self.n_things), PAIRS.score_variance
        self.reliability, self.side = np.ones(len(votes)), np.zeros(len(votes))
        self.crowd_side = self.overlap = 0.0
        self.gap_variance = np.zeros(len(edges))
        self.on_gold, self.trust = None, votes.astype(float)
        if self.is_gold.any():
            rows, turn = self.is_gold, self.turn[self.is_gold]
            self.on_gold = correlate_with_rest(
                self.who[rows], self.y[rows] * turn, self.known_y[rows] * turn, None, self.trust
            )
            self._trust(self.on_gold.attention(ATTENTION.typical_on_gold))

    def _sides_known(self, pairs: Pairs) -> tuple[bool, bool]:
        """Whether annotators' side biases can be measured, and whether the whole crowd's can.

        Neither can where the file lists the winner first. Where each thing keeps to one side, the crowd's cannot be
        told from a real difference; but among many things, one annotator's can be told from another's.
        """
        item = self.data.item[self.counts]
        shown = np.array([np.bincount(side[item], minlength=self.n_things) for side in (pairs.left, pairs.right)])
        wins = np.bincount(self.data.label[self.counts], minlength=3)[:TIE]
        both_win = bool(wins.min() > PAIRS.both_sides * wins.sum())
        swapped = bool(shown.min(axis=0).sum() > PAIRS.both_sides * shown.sum())
        return both_win and (swapped or self.n_things >= PAIRS.many_things), both_win and swapped

    def _trust(self, attention: FloatArray) -> None:
        self.trust = np.where(self.kept, 1.0, attention) * self.votes

    def _per_annotator(self, values: FloatArray | BoolArray) -> FloatArray:
        return sum_by(self.who, values, len(self.votes))

    def _of_the_others(self, values: FloatArray) -> FloatArray:
        """Per answer, the sum over the other answers to its comparison."""
        return sum_by(self.comparison, values, 0)[self.comparison] - values

    def solve(self, options: FitOptions) -> Stop:
        trust, slope, n_edges = self.trust[self.who], self.reliability[self.who], len(self.ends[0])
        pull = trust * slope / (1 + self.overlap * self._of_the_others(trust)) if self.overlap else trust * slope
        side, tie_odds = self.side[self.who] * self.facing, self.own_tie_odds[self.who]
        # Averaging each chance over the doubt in its gap gives the posterior's mean. Its mode is too modest.
        hedge = _hedged(1.0, self.gap_variance)[self.edge]
        slope, side = slope * hedge, side * hedge

        def advance(score: FloatArray) -> Step:
            gap = score[self.ends[0]] - score[self.ends[1]]
            mean, information, tie = davidson(slope * gap[self.edge] + side, tie_odds)
            miss, response = self.y - mean, slope * information
            push, hold = sum_by(self.edge, pull * miss, n_edges) / 2, sum_by(self.edge, pull * response, n_edges)
            if len(self.gold_edge):
                mean, of_gold, _ = davidson(gap[self.gold_edge], self.tie_odds)
                push += PAIRS.gold_weight * sum_by(self.gold_edge, (self.gold_y - mean) / 2, n_edges)
                hold += PAIRS.gold_weight * sum_by(self.gold_edge, of_gold, n_edges)
            self.graph = Graph(*self.ends, hold, 1 / self.score_variance, self.group)
            step = self.graph.newton_step(self.graph.at_both_ends(push, -push) - score / self.score_variance)
            moved = score + step / max(1.0, np.abs(step).max() / 2)
            miss -= 2 * response * (moved[self.ends[0]] - moved[self.ends[1]] - gap)[self.edge]
            self.fitted = _Fitted(miss, information, tie, pull * miss / 2, pull * response)
            return Step(moved, moved)

        step, stop = maximise(advance, self.score, options, _DOING, until=EVERY_SCORE)
        self.score = step.state
        return stop

    def _gap_without_own(self) -> tuple[FloatArray, BoolArray]:
        """Per answer, the gap without its annotator's answers, and whether any others bear on it."""
        push = sum_by(self.cell, np.concatenate([self.fitted.push, -self.fitted.push]), 0)[self.cell]
        hold = self.graph.diagonal[self.thing] - sum_by(self.cell, np.tile(self.fitted.hold, 2), 0)[self.cell]
        variance = 1 / np.maximum(hold, self.graph.prior)
        (first, second), variance = (self.score[self.thing] - push * variance).reshape(2, -1), variance.reshape(2, -1)
        total = variance[0] + variance[1]
        return _hedged(first - second, total), total < 1.96 * self.score_variance

    def reweigh(self, anonymous: bool) -> float:
        """Measure the annotators and the spread of the scores, and return by what share the weights changed."""
        before, spreads = self.trust * self.reliability, np.array([self.score_variance, self.tie_odds**2 + 1e-9])
        gap, compared = self._gap_without_own()
        typical, _, typical_tie = davidson(gap, self.tie_odds)
        z = self.reliability[self.who] * gap + self.side[self.who] * self.facing
        mean, information, _ = davidson(z, self.own_tie_odds[self.who])
        miss, trust = self.y - mean, self.trust[self.who]
        others_miss, n_others = self._of_the_others(trust * miss), self._of_the_others(trust)
        shared = (trust * miss) @ others_miss / ((trust * miss**2) @ n_others + 10)
        self.overlap = float(np.clip(shared, 0, 0.9))
        of_others = typical + others_miss * self.overlap / (1 + self.overlap * np.maximum(n_others - 1, 0))
        of_others, compared = np.where(self.is_gold, self.known_y, of_others), compared | self.is_gold
        rows = slice(None) if compared.all() else compared
        turned = (self.y * self.turn)[rows], (of_others * self.turn)[rows]
        rest = correlate_with_rest(self.who[rows], *turned, None, self.trust)

        hold, prior = self._per_annotator(information * gap * gap), PAIRS.reliability_spread**-2
        estimate = (self._per_annotator(miss * gap) / 2 + hold * self.reliability + prior) / (hold + prior)
        side_error, crowd_error = self._update_sides(anonymous)
        if self.tie_odds:
            chances = self._per_annotator(self.fitted.tie) / self.own_tie_odds
            self.tie_odds = (self.trust @ self.ties + 1e-3) / (self.trust @ chances)
        if not anonymous:
            self._trust(rest.attention())
            # Doubling all reliabilities and halving all scores changes nothing, so the typical reliability is 1.
            # Those who tell little have little say in what is typical.
            moved = np.clip(estimate, np.maximum(self.reliability - 0.5, 0.05), self.reliability + 0.5)
            self.reliability = moved / np.average(moved, weights=self.trust * self.n * np.minimum(moved, 0.6) ** 2)
            if self.tie_odds:
                self.own_tie_odds = (self.ties + PAIRS.tie_prior) / (chances + PAIRS.tie_prior / self.tie_odds)
        self.measures = _Measures(
            rest,
            np.where(compared, np.clip(of_others, -1, 1) * self.facing, np.nan),
            estimate,
            np.where(rest.n_compared > 0, (hold + prior) ** -0.5, np.nan),
            side_error,
            crowd_error,
            self._per_annotator(typical_tie),
        )
        self.gap_variance = self.graph.rough_variance[self.ends[0]] + self.graph.rough_variance[self.ends[1]]
        learned = np.maximum(1 - 1 / self.graph.group_size - self.graph.rough_variance / self.score_variance, 0).sum()
        squares = self.score @ self.score + PAIRS.score_prior * PAIRS.score_variance
        self.score_variance = float(min(squares / (learned + PAIRS.score_prior), 25))
        change = self.n @ np.abs(self.trust * self.reliability - before) / (self.n @ before)
        return max(change, np.abs(np.log([self.score_variance, self.tie_odds**2 + 1e-9] / spreads)).max())

    def _update_sides(self, anonymous: bool) -> tuple[FloatArray, float]:
        """One Newton step for the side biases. Returns their standard errors, and that of the crowd's."""
        if not self.sides_known:
            return np.full(len(self.votes), np.nan), np.nan
        hold, prior = self._per_annotator(self.fitted.information), (1e-3 if anonymous else PAIRS.side_spread) ** -2
        evidence = self._per_annotator(self.fitted.miss * self.facing) / 2 + hold * self.side
        say = self.trust * prior / (hold + prior)
        crowd_hold = say @ hold + PAIRS.side_spread**-2
        self.crowd_side = float(say @ evidence / crowd_hold)
        self.side = np.clip((evidence + prior * self.crowd_side) / (hold + prior), self.side - 2, self.side + 2)
        if not self.crowd_side_known:
            self.side -= self.crowd_side
        return (hold + prior) ** -0.5, float(crowd_hold**-0.5)

    def result(self, stop: Stop, anonymous: bool) -> PairFit:
        found, compared = self.measures, self.graph.group_size > 1
        score, error = np.where(compared, self.score, np.nan), np.where(compared, np.sqrt(self.graph.variance), np.nan)
        return PairFit(
            data=self.data if self.counts.all() else self.data.where(self.counts),
            method="Bradley-Terry",
            used=self.trust > ATTENTION.left_out,
            stop=stop,
            score=score,
            low=score - Z_95 * error,
            high=score + Z_95 * error,
            error=error,
            weight=self.trust * self.reliability,
            rest=found.rest,
            on_gold=self.on_gold,
            graph=self.graph,
            reliability=np.where(np.isnan(found.reliability_error) | anonymous, np.nan, found.reliability),
            reliability_error=found.reliability_error,
            side_bias=np.where(np.isnan(found.side_error) | anonymous, np.nan, self.side),
            side_error=found.side_error,
            expected_ties=found.expected_ties,
            tie_odds=float(self.tie_odds),
            crowd_side=(self.crowd_side if self.crowd_side_known else np.nan, found.crowd_side_error),
            overlap=self.overlap,
            of_others=found.of_others,
        )


def _distinct(keys: IntArray) -> tuple[IntArray, IntArray]:
    """A code for each key, and the keys that the codes stand for."""
    if keys.max() < 8 * len(keys):
        present = np.bincount(keys) > 0
        return (np.cumsum(present) - 1)[keys], np.flatnonzero(present)
    distinct, code = np.unique(keys, return_inverse=True)
    return code, distinct
