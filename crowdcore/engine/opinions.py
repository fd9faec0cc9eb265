"""What the rest of the crowd says about each label's item, with that label's own vote taken out.

A label adds log P(label | it is right) / P(label | it is wrong) to its own class and nothing to the others. With
two classes that is Dawid and Skene's model. With more it keeps every pass, and the removal of a vote, at a constant
cost per label. Each annotator's rates are fitted by EM and shrunk toward the crowd's.
"""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.cells import Cells, blocks, sum_into
from crowdcore.progress import Progress, silent

_PRIOR_LABELS = 3.0
_SHARED_ERROR = 0.05
"""The correlation assumed between errors on one item. Without it ten agreeing labels pass for certainty."""
_TOLERANCE = 2e-3
_MOST_ROUNDS, _FEWEST_ROUNDS, _LABEL_VISITS = 40, 5, 4_000_000
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Opinions:
    """Per label, the view of everyone else. Gold, where there is some, takes the place of that view."""

    answer: IntArray
    """The class that the others make likeliest, or `UNKNOWN` if no one else labelled the item."""
    sure: FloatArray
    """The probability of that class."""
    support: FloatArray
    """The probability of the class that the label itself gave."""


def second_opinions(
    data: Annotations, *, gold: IntArray | None = None, spokesman: IntArray | None = None, progress: Progress = silent
) -> Opinions:
    """`spokesman` gives per row the row that votes in its place, so that a ring votes once and is removed whole."""
    vote = _WeightedVote(data, gold, spokesman)
    vote.fit(progress)
    return vote.without_each_label()


def weighted_answers(data: Annotations) -> tuple[IntArray, FloatArray]:
    """Per item, the likeliest class by all of its labels (`UNKNOWN` if it has none), and its probability."""
    vote = _WeightedVote(data, None, None)
    vote.fit(silent)
    mass, total = vote.tempered_masses(vote.temperatures())
    best = vote.options.leader(mass)
    return np.where(vote.n_votes > 0, vote.options.label[best], UNKNOWN), mass[best] / total


class _WeightedVote:
    def __init__(self, data: Annotations, gold: IntArray | None, spokesman: IntArray | None) -> None:
        self.data, self.gold, self.spokesman = data, gold, spokesman
        self.voting = slice(None) if spokesman is None else np.flatnonzero(spokesman == np.arange(data.n_labels))
        # A common class can be the likeliest for an item on which nobody chose it.
        common = np.argsort(-np.bincount(data.label, minlength=data.n_classes), kind="stable")[:2].tolist()
        self.options = Cells(data.item, data.label, data.n_items, data.n_classes, common)
        self.habits = Cells(data.annotator, data.label, data.n_annotators, data.n_classes, common)
        self.option, self.habit = self.options.of_row[self.voting], self.habits.of_row[self.voting]
        self.said = self.habits.count(self.voting)
        votes = self.options.count(self.voting)
        self.n_votes = self.options.total(votes)
        self.belief = self._pinned(votes / np.maximum(self.n_votes, 1)[self.options.owner])

    def fit(self, progress: Progress) -> None:
        rounds = int(np.clip(_LABEL_VISITS // max(len(self.option), 1), _FEWEST_ROUNDS, _MOST_ROUNDS))
        for done in range(rounds):
            progress(done / rounds, "Comparing annotators")
            self._weigh_annotators()
            self.score = sum_into(self.option, len(self.options), self.weight, self.habit)
            mass, total = self._masses(self.score)
            previous, self.belief = self.belief, self._pinned(mass / total[self.options.owner])
            if np.abs(self.belief - previous).max(initial=0) < _TOLERANCE:
                break

    def _pinned(self, belief: FloatArray) -> FloatArray:
        if self.gold is None:
            return belief
        known = self.gold[self.options.owner]
        return np.where(known == UNKNOWN, belief, known == self.options.label)

    def _weigh_annotators(self) -> None:
        habits, n_classes = self.habits, self.data.n_classes
        seen = self.belief * (self.n_votes > 0)[self.options.owner]
        counts = np.bincount(self.options.label, seen, n_classes) + 1
        self.prevalence = counts / counts.sum()
        right = sum_into(self.habit, len(habits), self.belief, self.option)
        wrong = np.maximum(self.said - right, 0)
        # The items behind wrong labels are shared among the other classes by prevalence: exact for two classes.
        prevalence = self.prevalence[habits.label]
        spread = wrong / np.maximum(1 - prevalence, _TINY)
        met = right + prevalence * (habits.total(spread)[habits.owner] - spread)
        not_met = np.maximum(habits.total(self.said)[habits.owner] - met, wrong)

        all_right, all_wrong, all_spread = (np.bincount(habits.label, x, n_classes) for x in (right, wrong, spread))
        all_met = all_right + self.prevalence * (all_spread.sum() - all_spread)
        usual_hit = (all_right + 1) / (all_met + 2)
        usual_alarm = (all_wrong + 1 / n_classes) / (np.maximum(self.said.sum() - all_met, all_wrong) + 2)
        hit = (right + _PRIOR_LABELS * usual_hit[habits.label]) / (met + _PRIOR_LABELS)
        alarm = (wrong + _PRIOR_LABELS * usual_alarm[habits.label]) / (not_met + _PRIOR_LABELS)
        self.weight = np.log(hit / alarm)

    def _masses(self, score: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Each option's unnormalised probability, and each item's total, with the classes that nobody chose."""
        options = self.options
        prior = self.prevalence[options.label]
        shift = options.largest(score)
        mass = prior * np.exp(score - shift[options.owner])
        if len(options) == options.n_owners * self.data.n_classes:
            return mass, options.total(mass)
        unchosen = np.maximum(1 - options.total(prior), 0) * np.exp(np.minimum(-shift, 50))
        return mass, options.total(mass) + unchosen

    def temperatures(self) -> FloatArray:
        """Per item. It grows with the number of votes that carry weight, so that spammers do not raise it."""
        habits = self.habits
        n_said = habits.total(self.said)
        strength = (habits.total(self.said * self.weight) / np.maximum(n_said, 1)) ** 2
        typical = (n_said @ strength**2 + _TINY) / (n_said @ strength + _TINY)
        voices = np.minimum(strength / typical, 1)
        n_voices = sum_into(self.data.item[self.voting], self.data.n_items, voices, self.data.annotator[self.voting])
        return 1 + _SHARED_ERROR * np.maximum(n_voices - 1, 0)

    def tempered_masses(self, temperature: FloatArray) -> tuple[FloatArray, FloatArray]:
        return self._masses(self.score / temperature[self.options.owner])

    def without_each_label(self) -> Opinions:
        data, options = self.data, self.options
        temperature = self.temperatures()
        mass, total = self.tempered_masses(temperature)
        first = options.leader(mass)
        rest = mass.copy()
        rest[first] = -1
        second = options.leader(rest)

        answer = np.empty(data.n_labels, dtype=np.int32)
        sure, support = np.empty((2, data.n_labels), dtype=np.float32)
        for rows in blocks(data.n_labels):
            voter = rows if self.spokesman is None else self.spokesman[rows]
            item = data.item[rows].astype(np.intp)
            chosen, own = options.of_row[voter].astype(np.intp), options.of_row[rows]
            with_vote = mass[chosen]
            left = with_vote * np.exp(-self.weight.take(self.habits.of_row[voter]) / temperature[item])
            whole = total[item] - with_vote + left
            rival = first[item]
            rival = np.where(rival == chosen, second[item], rival)
            rival_mass = mass[rival]
            # Rounding must not let the removed vote break a tie.
            wins = left * np.where(chosen < rival, 1 + _TINY, 1 - _TINY) > rival_mass
            answer[rows] = np.where(self.n_votes[item] > 1, options.label[np.where(wins, chosen, rival)], UNKNOWN)
            sure[rows] = np.maximum(left, rival_mass) / whole
            support[rows] = (left if self.spokesman is None else np.where(own == chosen, left, mass[own])) / whole
        if self.gold is not None:
            known = np.flatnonzero((self.gold != UNKNOWN)[data.item])
            answer[known] = self.gold[data.item[known]]
            sure[known], support[known] = 1, answer[known] == data.label[known]
        return Opinions(answer, sure, support)
