"""Whether a group and the rest of the crowd are answering to the same truth.

If they are, agreement between the two equals the geometric mean of the agreement within each, however skilled either
is. The ratio is Spearman's correlation corrected for attenuation: 1 for one truth, 0 for an unrelated answer key, and
below 0 for opposite answers. It cannot be measured for skilled people among guessers, who do not agree among
themselves. All agreement is taken beyond each annotator's own habits, so that two people who always say "yes" do not
agree.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.cells import annotator_cells, blocks, sum_into
from crowdcore.engine.kernels import LabelPasses
from crowdcore.rings.merging import group_items

_CONTRASTS = np.array([[1.0, -1, 1, -1], [1, -1, -1, 1], [1, 1, -1, -1]])
_TINY = 1e-12


class _Tuning(NamedTuple):
    """When the correlation can be measured."""

    fewest_items: int = 12  # with two labels from the group and two from the rest
    own_errors: int = 3  # standard errors by which the group must agree within itself,
    rest_errors: float = 3.5  # and the rest within itself
    many_items: int = 50  # With fewer, either
    clear_agreement: float = 0.2  # the rest must agree this much,
    large_share: float = 1 / 3  # or the group give this share of the labels.
    half_weight: int = 5  # An item has half its full weight with this many outsiders beyond the first.
    errors: float = 2.5  # standard errors by which a correlation is clearly below a limit


_TUNED = _Tuning()


@dataclass(frozen=True, eq=False)
class Correlation:
    """Arrays per group."""

    value: FloatArray
    error: FloatArray
    measurable: BoolArray
    """Whether the group and the rest each agree among themselves well beyond chance, on enough shared items."""
    share: FloatArray
    """The group's part of the labels on its items."""

    def below(self, limit: float | FloatArray) -> BoolArray:
        return self.measurable & (self.value + _TUNED.errors * self.error < limit)


def truth_correlation(data: Annotations, merged: IntArray) -> Correlation:
    group, n_in, n_out, (inside, outside, between) = _agreements(data, merged)
    n_groups = int(merged.max()) + 1

    def total(values: FloatArray | IntArray | BoolArray) -> FloatArray:
        return np.bincount(group, values, n_groups).astype(float)

    # An item that many outsiders labelled says more, up to a point.
    usable = (n_in > 1) & (n_out > 1)
    weight = usable * (n_out - 1) / (n_out - 1 + _TUNED.half_weight)
    weight /= (total(weight) + _TINY)[group]

    def mean_and_error(values: FloatArray) -> tuple[FloatArray, FloatArray]:
        mean = total(weight * values)
        return mean, np.sqrt(total((weight * (values - mean[group])) ** 2))

    (own, own_error), (rest, rest_error) = mean_and_error(inside), mean_and_error(outside)
    measurable = (own > _TUNED.own_errors * own_error + _TINY) & (rest > _TUNED.rest_errors * rest_error + _TINY)
    share = total(n_in) / np.maximum(total(n_in + n_out), 1)
    # On a short, hard quiz the few who know look like this too, since guessers share their tempting wrong answers.
    is_clear = (rest / len(_class_signs(data)) > _TUNED.clear_agreement) | (share > _TUNED.large_share)
    measurable &= total(usable) >= np.where(is_clear, _TUNED.fewest_items, _TUNED.many_items)
    own, rest = np.where(measurable, own, 1), np.where(measurable, rest, 1)
    scale = np.sqrt(own * rest)
    value = total(weight * between) / scale
    _, error = mean_and_error(between / scale[group] - value[group] * (inside / own[group] + outside / rest[group]) / 2)
    return Correlation(value, error, measurable, share)


def _agreements(data: Annotations, merged: IntArray) -> tuple[IntArray, IntArray, IntArray, FloatArray]:
    """For each item of each group: the group, the labels in it and outside it, and their mean products in pairs.

    The pairs are those within the group, those outside it, and those of one label from each.
    """
    rows, pair, group, item = group_items(data, merged)
    cell, n_in = annotator_cells(data).of_row[rows], np.bincount(pair, minlength=len(group))
    del rows
    n_out = data.labels_per_item[item] - n_in
    inside, outside, between = products = np.zeros((3, len(group)))
    for sign in _class_signs(data):
        x, sum_all, squares_all = _beyond_habit(data, sign)
        sum_in, squares_in = (sum_into(pair, len(group), values, cell) for values in (x, x**2))
        for part in blocks(len(group)):
            sum_out = sum_all[item[part]] - sum_in[part]
            inside[part] += sum_in[part] ** 2 - squares_in[part]
            outside[part] += sum_out**2 - (squares_all[item[part]] - squares_in[part])
            between[part] += sum_in[part] * sum_out
        del sum_all, squares_all, sum_in, squares_in
    for values, first, second in ((inside, n_in, n_in - 1), (outside, n_out, n_out - 1), (between, n_in, n_out)):
        values /= np.maximum(first * second, 1)
    return group, n_in, n_out, products


def coherence(data: Annotations) -> float:
    """By how many standard errors the labels of an item agree more than their annotators' habits explain."""
    excess = variance = 0.0
    for sign in _class_signs(data):
        _, sums, squares = _beyond_habit(data, sign)
        excess += (sums**2 - squares).sum()
        variance += 2 * float(squares**2 @ (1 - 1 / np.maximum(data.labels_per_item, 1)))
    return float(excess / np.sqrt(variance + _TINY))


def _class_signs(data: Annotations) -> FloatArray:
    """Up to three ways to halve the classes. Together they tell four classes apart; more are folded into four."""
    rank = np.argsort(np.argsort(-data.class_counts.sum(axis=0), kind="stable"))
    return _CONTRASTS[: 1 if data.n_classes <= 2 else 3, np.array([0, 1, 2, 3, 3, 2, 1, 0])[rank % 8]]


def _beyond_habit(data: Annotations, sign: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Per cell, its class's sign less the annotator's mean; and per item, the sum of that and of its square."""
    passes = LabelPasses(data)
    cells, x = passes.cells, sign[passes.cells.label]
    x -= (cells.total(cells.size * x) / np.maximum(data.labels_per_annotator, 1))[cells.owner]
    sums, squares = passes.sum_of_cells(np.column_stack([x, x**2])).T
    return x, sums, squares
