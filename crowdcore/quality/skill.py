"""How closely each annotator's labels follow what the items show, measured against the others' opinions.

*Skill* is the share of items on which an annotator knows the answer, if on the rest they guess by their own habits:
1 is perfect, 0 is any way of guessing, and below 0 is wrong on purpose. With two classes it is sensitivity +
specificity − 1. It is the slope of their labels on the others' probabilities, so doubt in the others widens its
interval instead of counting against the annotator.
"""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import UNKNOWN, Annotations
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.estimate import Z_95, wilson_interval
from crowdcore.quality.cells import blocks
from crowdcore.quality.opinions import Opinions

COMPETENT_SKILL = 0.45
_TINY = 1e-9


@dataclass(frozen=True, eq=False, kw_only=True)
class Skill:
    """Arrays per annotator, over the labels whose items someone else labelled too."""

    n_compared: FloatArray
    n_agreed: FloatArray
    n_by_chance: FloatArray
    """How many of the same labels would agree with the others if dealt out at random."""
    favourite: IntArray
    """The class that they give most."""
    favourite_given: FloatArray
    favourite_due: FloatArray
    """On how many of their items that class is the others' answer."""
    value: FloatArray
    error: FloatArray
    """The standard error of `value`, for an annotator of `COMPETENT_SKILL`."""
    above_guessing: FloatArray
    """By how many standard errors they beat the same labels dealt out at random."""
    accuracy: FloatArray
    worth: FloatArray
    """How many known answers would tell as much about their accuracy."""
    constant_accuracy: FloatArray
    """The accuracy of always giving the commonest class among their items."""

    def bounds(self, z: float = Z_95) -> tuple[FloatArray, FloatArray]:
        return np.clip(self.value - z * self.error, -1, 1), np.clip(self.value + z * self.error, -1, 1)

    def accuracy_bounds(self, z: float = Z_95) -> tuple[FloatArray, FloatArray]:
        return wilson_interval(np.nan_to_num(self.accuracy) * self.worth, self.worth, z)


def measure_skill(data: Annotations, opinions: Opinions) -> Skill:
    """The others' view of an item is taken as their answer with some `clarity`, and else as any class alike."""
    n_classes = data.n_classes
    said, due, clear, clear_squared, n_agreed, clear_agreed = _tally(data, opinions)
    n = said.sum(axis=1)
    per_label = 1 / np.maximum(n, 1)[:, None]
    habit, mean_clear = said * per_label, clear * per_label
    clarity, squares = mean_clear.sum(axis=1), clear_squared.sum(axis=1)
    mix = mean_clear + ((1 - clarity) / n_classes)[:, None]
    scatter = clear_squared - clear * mean_clear

    def variance(shares: FloatArray) -> FloatArray:
        """Of `covariance`, were labels drawn from these shares."""
        between = _dot(shares**2, clear_squared) - n * _dot(shares, mean_clear) ** 2
        return np.maximum(_dot(shares, scatter) - between, 0) * n / np.maximum(n - 1, 1)

    covariance = clear_agreed - n * _dot(habit, mean_clear)
    spread = np.maximum(scatter.sum(axis=1) - (squares - n * clarity**2) / n_classes, 0)
    measurable = spread > 1e-6
    value = np.where(measurable, covariance / (spread + _TINY), 0)
    competent = variance(COMPETENT_SKILL * mix + (1 - COMPETENT_SKILL) * habit)

    usual = np.clip(covariance.sum() / (spread.sum() + _TINY), 0, 1)
    steadied = (covariance + usual / 2) / (spread + 1 / 2)
    accuracy = np.clip(_dot(habit, mix) + steadied * (1 - _dot(mix, mix)), 0, 1)
    favourite = said.argmax(axis=1)
    return Skill(
        n_compared=n,
        n_agreed=n_agreed,
        n_by_chance=_dot(habit, due),
        favourite=favourite,
        favourite_given=said.max(axis=1),
        favourite_due=due[np.arange(len(due)), favourite],
        value=value,
        error=np.where(measurable, np.sqrt(competent) / (spread + _TINY), np.inf),
        above_guessing=np.where(measurable, covariance / np.sqrt(variance(habit) + 1e-6), 0),
        accuracy=np.where(n > 0, accuracy, np.nan),
        worth=squares,
        constant_accuracy=mix.max(axis=1),
    )


def _tally(data: Annotations, opinions: Opinions) -> tuple[FloatArray, ...]:
    n_classes = data.n_classes
    said, due, clear, clear_squared = np.zeros((4, data.n_annotators * n_classes))
    n_agreed, clear_agreed = np.zeros((2, data.n_annotators))
    for rows in blocks(data.n_labels):
        annotator, answer, label = data.annotator[rows].astype(np.intp), opinions.answer[rows], data.label[rows]
        compared = (answer != UNKNOWN).astype(float)
        clarity = compared * np.maximum(n_classes * opinions.sure[rows] - 1, 0) / max(n_classes - 1, 1)
        answer_cell: IntArray = annotator * n_classes + np.maximum(answer, 0)
        agreed = (answer == label).astype(float)
        np.add.at(said, annotator * n_classes + label, compared)
        np.add.at(due, answer_cell, compared)
        np.add.at(clear, answer_cell, clarity)
        np.add.at(clear_squared, answer_cell, clarity**2)
        np.add.at(n_agreed, annotator, agreed)
        np.add.at(clear_agreed, annotator, clarity * agreed)
    return *(table.reshape(-1, n_classes) for table in (said, due, clear, clear_squared)), n_agreed, clear_agreed


def _dot(left: FloatArray, right: FloatArray) -> FloatArray:
    return np.einsum("ac,ac->a", left, right)
