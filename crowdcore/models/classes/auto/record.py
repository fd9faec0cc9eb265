"""Each annotator's record: how closely their labels follow what the model makes of everyone else's.

*Skill* is the share of items on which an annotator knows the answer, if on the rest they guess by their own habits:
1 is perfect, 0 is any way of guessing, and below 0 is wrong on purpose. With two classes it is sensitivity +
specificity − 1. It is the slope of their labels on the others' probabilities, so doubt in the others widens its
interval instead of counting against the annotator.
"""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.cells import Cells, blocks
from crowdcore.estimate import Z_95, wilson_interval
from crowdcore.models.classes.auto.others import Opinions

COMPETENT_SKILL = 0.45
"""The least skill that is worth paying for. A bad verdict needs evidence of less."""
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
    """The model's estimate, before the error that the crowd shares is allowed for."""
    worth: FloatArray
    """How many known answers would tell as much about their accuracy."""
    constant_accuracy: FloatArray
    """The accuracy of always giving the commonest class among their items."""
    blind_agreement: float
    """How often the commonest of the others' answers, over the whole crowd, would agree with them."""

    def bounds(self, z: float = Z_95) -> tuple[FloatArray, FloatArray]:
        return np.clip(self.value - z * self.error, -1, 1), np.clip(self.value + z * self.error, -1, 1)

    def accuracy_bounds(self, z: float = Z_95) -> tuple[FloatArray, FloatArray]:
        return wilson_interval(np.nan_to_num(self.accuracy) * self.worth, self.worth, z)


def measure_skill(data: Annotations, opinions: Opinions, accuracy: FloatArray | float = np.nan) -> Skill:
    """Test the labels against the others' view, taken as their answer with some `clarity` and else as any class."""
    n_classes = data.n_classes
    classes = np.append(data.label, np.maximum(opinions.answer, 0))
    cells = Cells(np.tile(data.annotator, 2), classes, data.n_annotators, n_classes)
    said, due, clear, clear_squared, agreed, clear_agreed = _tally(data, opinions, cells)
    total = cells.total
    n = total(said)
    per_label = 1 / np.maximum(n, 1)[cells.owner]
    habit, mean_clear = said * per_label, clear * per_label
    clarity, squares = total(mean_clear), total(clear_squared)
    floor = (1 - clarity) / n_classes
    mix = mean_clear + floor[cells.owner]
    scatter = clear_squared - clear * mean_clear

    def variance(shares: FloatArray) -> FloatArray:
        """Of `covariance`, were labels drawn from these shares."""
        between = total(shares**2 * clear_squared) - n * total(shares * mean_clear) ** 2
        return np.maximum(total(shares * scatter) - between, 0) * n / np.maximum(n - 1, 1)

    covariance = total(clear_agreed) - n * total(habit * mean_clear)
    spread = np.maximum(total(scatter) - (squares - n * clarity**2) / n_classes, 0)
    measurable = spread > 1e-6
    competent = variance(COMPETENT_SKILL * mix + (1 - COMPETENT_SKILL) * habit)

    favourite = cells.leader(said)
    return Skill(
        n_compared=n,
        n_agreed=total(agreed),
        n_by_chance=total(habit * due),
        favourite=cells.label[favourite],
        favourite_given=said[favourite],
        favourite_due=due[favourite],
        value=np.where(measurable, covariance / (spread + _TINY), 0),
        error=np.where(measurable, np.sqrt(competent) / (spread + _TINY), np.inf),
        above_guessing=np.where(measurable, covariance / np.sqrt(variance(habit) + 1e-6), 0),
        accuracy=np.where(n > 0, accuracy, np.nan),
        worth=squares,
        constant_accuracy=cells.largest(mix),
        blind_agreement=float(np.bincount(cells.label, due).max() / max(due.sum(), 1)),
    )


def _tally(data: Annotations, opinions: Opinions, cells: Cells) -> FloatArray:
    """Sums per annotator and class: the first by the class that they gave, the rest by the others' answer."""
    sums = np.zeros((6, len(cells)))
    given, answered = cells.of_row.reshape(2, -1)
    for rows in blocks(data.n_labels):
        answer, cell = opinions.answer[rows], answered[rows].astype(np.intp)
        compared, agreed = (answer != UNKNOWN).astype(float), (answer == data.label[rows]).astype(float)
        clarity = compared * np.maximum(data.n_classes * opinions.sure[rows] - 1, 0) / max(data.n_classes - 1, 1)
        np.add.at(sums[0], given[rows], compared)
        for table, values in zip(sums[1:], (compared, clarity, clarity**2, agreed, clarity * agreed), strict=True):
            np.add.at(table, cell, values)
    return sums
