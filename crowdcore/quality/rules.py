"""The rules that turn an annotator's record into a verdict.

Failing to look good is never enough for a bad verdict: the record must rule out a competent annotator.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.estimate import wilson_interval
from crowdcore.models.classes.auto.others import Opinions
from crowdcore.models.classes.auto.record import COMPETENT_SKILL, Skill


@dataclass(frozen=True)
class VerdictRules:
    """Names that start with z are standard errors. The *bar* is the skill that a bad verdict must rule out."""

    expert_accuracy: float = 0.8
    expert_skill: float = 0.5
    """An expert's intervals lie above these."""
    bar_of_typical: float = 0.9
    """On a task that everyone finds hard, the bar comes down to this share of the crowd's typical skill."""
    least_bar: float = 0.1
    """With a lower bar the task is too hard to fault anybody."""
    typical_error: float = 0.2
    """A skill with this standard error counts half toward the typical one."""
    fewest_errors: float = 3.5
    """Nobody is ruled out on fewer estimated mistakes, as one who met only the common class would be."""
    fewest_rare_items: float = 5.0
    """With fewer items outside their commonest class, only someone who is also often wrong is ruled out."""
    z_below_bar: float = 2.15
    """What it takes to be below the bar."""
    z_sure: float = 2.576
    """What it takes to be better than guessing."""
    fewest_for_blind: int = 10
    """The shared items that it takes to beat a guess that is the same for the whole crowd's items."""
    z_below_constant: float = 2.0
    z_with_constant: float = 1.55
    """One who is less accurate than a constant guess by the first need be below the bar by only the second."""
    z_far_below_constant: float = 3.0
    poor_accuracy: float = 0.75
    """One who is this far below both a constant guess and this accuracy is ruled out whatever their skill."""
    trace_of_bar: float = 1 / 3
    """With thousands of labels even a useless skill is significant. Under this share of the bar it is none."""
    z_hint: float = 1.3
    """Where one class is very common, an accurate annotator may show no more skill than this."""
    z_weak: float = 3.1
    """One who is below the bar and this far above guessing is ordinary."""
    z_inverted: float = 3.3
    inverted_skill: float = 0.15
    """An adversary is this far below guessing, with at least this share of the most negative skill."""
    swap_labels: int = 30
    swap_strength: float = 0.3
    z_swap: float = 8.0
    """Swapped classes take this many labels, this Cramér's V², and this far a χ² from chance."""


RULES = VerdictRules()


@dataclass(frozen=True, eq=False)
class GoldRecord:
    """Arrays per annotator, over their labels on gold items."""

    n_labels: FloatArray
    n_right: FloatArray
    convincing: BoolArray
    """Whether they are right as often as an expert, and clearly beat a constant guess."""

    @cached_property
    def bounds(self) -> tuple[FloatArray, FloatArray]:
        return wilson_interval(self.n_right, self.n_labels)


def gold_record(data: Annotations, gold: IntArray | None) -> GoldRecord:
    if gold is None:
        nothing = np.zeros(data.n_annotators)
        return GoldRecord(nothing, nothing, nothing > 0)
    given = data.where((gold != UNKNOWN)[data.item])
    answer, n = gold[given.item], given.labels_per_annotator.astype(float)
    right = np.bincount(given.annotator, given.label == answer, data.n_annotators).astype(float)
    cells, met = np.unique(given.annotator.astype(np.int64) * data.n_classes + answer, return_counts=True)
    constant = np.zeros(data.n_annotators, dtype=met.dtype)
    np.maximum.at(constant, cells // data.n_classes, met)
    beats_constant = wilson_interval(right, n)[0] * n > constant
    return GoldRecord(n, right, beats_constant & (right >= RULES.expert_accuracy * n))


def give_verdicts(data: Annotations, opinions: Opinions, skill: Skill) -> NDArray[np.str_]:
    """Every verdict but colluder, in a crowd that is better than chance."""
    bar, z = min(COMPETENT_SKILL, RULES.bar_of_typical * _typical_skill(skill)), skill.above_guessing
    below_constant = skill.accuracy_bounds(RULES.z_below_constant)[1] < skill.constant_accuracy
    poor = np.minimum(skill.constant_accuracy, RULES.poor_accuracy)
    n_errors = (1 - skill.accuracy) * skill.n_compared
    often_wrong = skill.accuracy < bar + (1 - bar) / data.n_classes
    # In a run of one class no skill can show, but a guesser would not have known which class to repeat.
    beats_blind = wilson_interval(skill.n_agreed, skill.n_compared, RULES.z_sure)[0] > skill.blind_agreement
    beats_blind &= skill.n_compared >= RULES.fewest_for_blind
    can_judge = (bar > RULES.least_bar) & (n_errors >= RULES.fewest_errors) & ~beats_blind
    can_judge &= often_wrong | ~meets_one_class(skill)
    ruled_out = can_judge & (
        (skill.bounds(RULES.z_below_bar)[1] < bar)
        | (below_constant & (skill.bounds(RULES.z_with_constant)[1] < bar))
        | (skill.accuracy_bounds(RULES.z_far_below_constant)[1] < poor)
    )
    low, high = skill.bounds()
    accurate = skill.accuracy >= np.maximum(skill.constant_accuracy, RULES.expert_accuracy)
    trace = (np.maximum(high, -low) < RULES.trace_of_bar * bar) & ~accurate
    better, hint = z >= RULES.z_sure, (z > RULES.z_hint) & accurate
    worse = (z < -RULES.z_inverted) & (skill.value < -RULES.inverted_skill / max(data.n_classes - 1, 1))
    guessing = ruled_out & (trace | ~(better | hint))
    return np.select(
        [
            (ruled_out & worse) | _swap_classes(data, opinions, guessing),
            guessing,
            better & (skill.accuracy_bounds()[0] >= RULES.expert_accuracy) & (low >= RULES.expert_skill),
            beats_blind | (better & (~ruled_out | (z > RULES.z_weak))),
        ],
        ["adversary", "spammer", "expert", "ordinary"],
        "undecided",
    )


def meets_one_class(skill: Skill) -> BoolArray:
    """Whose items are so nearly all of one class that a miss or two would make them look like a constant guesser."""
    return skill.n_compared * (1 - skill.constant_accuracy) < RULES.fewest_rare_items


def _typical_skill(skill: Skill) -> float:
    """The mean skill behind the labels that carry information."""
    measured = np.isfinite(skill.error) & (skill.n_compared > 1)
    value, error = np.clip(skill.value[measured], 0, 1), np.minimum(skill.error[measured], 1)
    weight = skill.n_compared[measured] * (value > 0) / (1 + (error / RULES.typical_error) ** 4)
    return float(weight @ (value**2 - error**2 / 2) / (weight @ value + 1e-9))


def _swap_classes(data: Annotations, opinions: Opinions, among: BoolArray) -> BoolArray:
    """Who is no more often right than a guesser, yet gives labels that the item predicts (by Cramér's V).

    With two classes they would be below the diagonal. With more, a fixed swap can be right exactly as often as chance.
    """
    n_classes = data.n_classes
    among = among & (data.labels_per_annotator >= RULES.swap_labels)
    if n_classes < 3 or not among.any():
        return np.zeros(data.n_annotators, dtype=bool)
    rows = np.flatnonzero(among[data.annotator] & (opinions.answer != UNKNOWN))
    base = data.annotator[rows].astype(np.int64) * n_classes
    cells, counts = np.unique((base + opinions.answer[rows]) * n_classes + data.label[rows], return_counts=True)
    annotator = cells // n_classes**2

    def total(values: FloatArray | IntArray) -> FloatArray:
        return np.bincount(annotator, values, data.n_annotators).astype(float)

    def margin(key: IntArray) -> FloatArray:
        position = np.unique(key, return_inverse=True)[1]
        return np.bincount(position, counts).astype(float)[position]

    by_answer, by_label = margin(cells // n_classes), margin(annotator * n_classes + cells % n_classes)
    n, n_answers, n_given = total(counts), total(counts / by_answer), total(counts / by_label)
    freedom = (n_answers - 1) * (n_given - 1) * n / np.maximum(n - 1, 1)
    excess = n * (total(counts**2 / (by_answer * by_label)) - 1) - freedom
    strong = excess > RULES.swap_strength * n * (np.minimum(n_answers, n_given) - 1)
    return among & strong & (excess > RULES.z_swap * np.sqrt(2 * np.maximum(freedom, 1)))
