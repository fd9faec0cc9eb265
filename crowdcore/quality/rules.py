"""The rules that turn an annotator's record into a verdict.

Failing to look good is never enough for a bad verdict: the record must rule out a competent annotator.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.opinions import Opinions
from crowdcore.estimate import wilson_interval
from crowdcore.quality.skill import COMPETENT_SKILL, Skill
from crowdcore.rings.correlation import coherence

Z_99 = 2.326
"""One-sided."""
EXPERT_ACCURACY, _EXPERT_SKILL = 0.8, 0.5


@dataclass(frozen=True, eq=False)
class GoldRecord:
    """Arrays per annotator, over their labels on gold items."""

    n_labels: FloatArray
    n_right: FloatArray
    convincing: BoolArray
    """Whether they are right on 80%, and clearly beat a constant guess."""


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
    return GoldRecord(n, right, beats_constant & (right >= EXPERT_ACCURACY * n))


def give_verdicts(data: Annotations, opinions: Opinions, skill: Skill) -> NDArray[np.str_]:
    """Every verdict but colluder."""
    # In pure noise a fit still finds somebody to believe, and those who happen to agree with them.
    if np.abs(skill.above_guessing).max() < 6 and coherence(data) < 2.5:
        return np.full(data.n_annotators, "undecided")
    # On a task that everyone finds hard, the bar comes down with the crowd.
    bar = min(COMPETENT_SKILL, 0.85 * _typical_skill(skill))
    below_constant = skill.accuracy_bounds(2)[1] < skill.constant_accuracy
    ruled_out = (bar > 0.1) & (
        (skill.bounds(Z_99)[1] < bar)
        | (below_constant & (skill.bounds(1.645)[1] < bar))
        | (skill.accuracy_bounds(3)[1] < np.minimum(skill.constant_accuracy, 0.75))
    )
    low, high = skill.bounds()
    # With thousands of labels even a useless trace of skill is significant.
    trace = (np.maximum(high, -low) < bar / 3) & (skill.accuracy < np.maximum(skill.constant_accuracy, 0.8))
    better = skill.above_guessing >= Z_99
    worse = (skill.above_guessing < -3.3) & (skill.value < -0.15 / max(data.n_classes - 1, 1))
    # Where one class is very common, a useful annotator may show little more than a hint of skill.
    hint = (skill.above_guessing > 1.3) & (skill.accuracy >= np.maximum(skill.constant_accuracy, EXPERT_ACCURACY))
    guessing = ruled_out & (trace | ~(better | hint))
    return np.select(
        [
            (ruled_out & worse) | _swap_classes(data, opinions, guessing),
            guessing,
            better & (skill.accuracy_bounds()[0] >= EXPERT_ACCURACY) & (low >= _EXPERT_SKILL),
            better & (~ruled_out | (skill.above_guessing > 3.1)),
        ],
        ["adversary", "spammer", "expert", "ordinary"],
        "undecided",
    )


def _typical_skill(skill: Skill) -> float:
    """The mean skill behind the labels that carry information."""
    measured = np.isfinite(skill.error) & (skill.n_compared > 1)
    value, error = np.clip(skill.value[measured], 0, 1), np.minimum(skill.error[measured], 1)
    weight = skill.n_compared[measured] * (value > 0) / (1 + (error / 0.2) ** 4)
    return float(weight @ (value**2 - error**2 / 2) / (weight @ value + 1e-9))


def _swap_classes(data: Annotations, opinions: Opinions, among: BoolArray) -> BoolArray:
    """Who is no more often right than a guesser, yet gives labels that the item predicts (by Cramér's V).

    With two classes they would be below the diagonal. With more, a fixed swap can be right exactly as often as chance.
    """
    n_classes = data.n_classes
    among = among & (data.labels_per_annotator >= 30)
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
    strong = excess > 0.3 * n * (np.minimum(n_answers, n_given) - 1)
    return among & strong & (excess > 8 * np.sqrt(2 * np.maximum(freedom, 1)))
