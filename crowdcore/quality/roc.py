"""Each annotator's place in ROC space, for one class against the rest, with intervals."""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.cells import blocks
from crowdcore.errors import InputError
from crowdcore.estimate import wilson_interval
from crowdcore.models.classes.auto.others import Opinions


@dataclass(frozen=True, eq=False)
class RocPoints:
    """Arrays per annotator, with 95% intervals. One who cannot be compared with anybody has NaN, between 0 and 1."""

    sensitivity: FloatArray
    sensitivity_low: FloatArray
    sensitivity_high: FloatArray
    false_alarm: FloatArray
    false_alarm_low: FloatArray
    false_alarm_high: FloatArray


def roc_points(data: Annotations, opinions: Opinions, positive: int, is_fair: BoolArray | bool = True) -> RocPoints:
    """Fit a line to "said the class" against the others' probability of it, and read it at 1 and at 0.

    Counting against the others' answers instead would pull everyone toward the diagonal by the others' own errors.
    Where the others are no fair test of an annotator, the intervals reach from 0 to 1.
    """
    if not 0 <= positive < data.n_classes:
        raise InputError(f"The positive class must be a code from 0 to {data.n_classes - 1}, and it is {positive}.")
    sums = np.zeros((5, data.n_annotators))
    for rows in blocks(data.n_labels):
        answer, sure = opinions.answer[rows], opinions.sure[rows].astype(float)
        compared = (answer != UNKNOWN).astype(float)
        chance = compared * np.where(answer == positive, sure, (1 - sure) / max(data.n_classes - 1, 1))
        said = compared * (data.label[rows] == positive)
        for total, values in zip(sums, (compared, chance, chance**2, said, said * chance), strict=True):
            np.add.at(total, data.annotator[rows], values)
    n, x, xx, y, xy = sums
    # A trace of an even guess at either end settles the line when all of an annotator's items look alike.
    trace = 0.05
    count, x, xx, y, xy = n + 2 * trace, x + trace, xx + trace, y + trace, xy + trace / 2
    spread = xx - x**2 / count
    slope = (xy - x * y / count) / spread

    def rate_at(chance: float) -> tuple[FloatArray, FloatArray, FloatArray]:
        offset = chance - x / count
        rate = np.clip(y / count + slope * offset, 0, 1)
        worth = np.where((n > 0) & is_fair, 1 / (1 / count + offset**2 / spread), 0)
        return np.where(n > 0, rate, np.nan), *wilson_interval(rate * worth, worth)

    return RocPoints(*rate_at(1), *rate_at(0))
