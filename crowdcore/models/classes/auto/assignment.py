"""What an item's annotators say of its class, merely by having been given it.

Work is often dealt out in runs from a file that is sorted by class, topic or source. Someone who is given only cats
says "cat" every time, and a model that takes items to be dealt at random sees a constant guesser. The two differ in
what the *others* say on those items. So each item's prior follows the mix of classes in its annotators' work, as far
as their own labels and the others' both show that mix.
"""

from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray, normalise
from crowdcore.data.annotations import Annotations
from crowdcore.engine.kernels import LabelPasses
from crowdcore.models.classes.auto.constants import Constants
from crowdcore.models.classes.auto.kappa import kappa_of_crowd

_TINY = 1e-9


class Assignment(NamedTuple):
    evidence: FloatArray
    """Items × classes: what to add to the log of the prevalence."""
    agreement: float
    """By how many standard errors annotators lean to the same classes as those who share their items."""


def find_assignment(data: Annotations, vote_shares: FloatArray, constants: Constants) -> Assignment | None:
    """None if the work looks dealt at random."""
    passes, usual = LabelPasses(data), normalise(data.class_counts.sum(axis=0) + 1.0)
    depth = np.maximum(data.labels_per_item, 1)
    in_shares, n_shared = passes.sum_by_cell(np.column_stack([1 / depth, depth > 1])).T
    of_others, n_shared = passes.sum_by_annotator(vote_shares), passes.cells.total(n_shared)
    of_others[passes.cells.owner, passes.cells.label] -= in_shares
    own, others = (normalise(np.maximum(n, 0) + _TINY * usual) - usual for n in (data.class_counts, of_others))
    if not _beyond_luck(_lesser(own, others), n_shared, usual, constants).any():
        return None
    # Where a first label decides who else sees the item, the prior would count that label twice.
    if data.labels_per_annotator @ is_checked_by_answer(data, constants) > constants.most_checked * data.n_labels:
        return None

    # A leaning that someone's own witnesses do not share is a mere habit, and must not vouch for another's.
    habit = own - _lesser(own, others)
    habit *= _beyond_luck(habit, data.labels_per_annotator, usual, constants)[:, None]
    near = passes.sum_by_annotator(passes.sum_by_item(habit) / depth[:, None])
    near -= habit * passes.cells.total(in_shares)[:, None]
    skew = _lesser(own, others - near / np.maximum(of_others.sum(axis=1, keepdims=True), _TINY**0.5))
    skew *= _beyond_luck(skew, n_shared, usual, constants)[:, None]
    if not skew.any():
        return None
    # Someone who labels everything says nothing about an item that a specialist was given too.
    say = (skew**2).sum(axis=1, keepdims=True) + constants.usual_say
    # Mistakes blur the mix in someone's labels toward the usual one, by the crowd's skill.
    skew /= np.sqrt(max(kappa_of_crowd(data), constants.least_kappa))
    mix = passes.sum_by_item(say * normalise(np.maximum(usual + skew, 0)))
    mix += constants.usual_say * usual
    mix /= mix.sum(axis=1, keepdims=True)
    mix /= usual
    mix += constants.least_mix
    # Habits may coincide by luck, so the unit is the annotator. Each pair is counted from both sides.
    alike = (own * others).sum(axis=1)
    return Assignment(np.log(mix, out=mix), float(alike.sum() / np.sqrt(2 * alike @ alike)))


def is_checked_by_answer(data: Annotations, constants: Constants) -> BoolArray:
    """Per annotator, whether their answer decides if anybody else labels the item, as when only flags are checked."""
    passes, is_lone = LabelPasses(data), data.labels_per_item == 1
    if not is_lone.any():
        return np.zeros(data.n_annotators, dtype=bool)
    cells, lone = passes.cells, passes.sum_by_cell(is_lone[:, None].astype(float))[:, 0]
    n, freedom = np.maximum(data.labels_per_annotator, 1), np.maximum(cells.total(np.ones(len(cells))) - 1, 0)
    share = cells.total(lone) / n
    chi_square = cells.total((lone - cells.size * share[cells.owner]) ** 2 / cells.size) / (share * (1 - share) + _TINY)
    excess = chi_square - freedom
    return (excess > constants.checked_strength * n) & (excess > constants.checked_errors * np.sqrt(2 * freedom))


def _lesser(own: FloatArray, others: FloatArray) -> FloatArray:
    """Annotators × classes: the skew from the usual shares that their own labels and the others' both show."""
    return np.clip(others, np.minimum(own, 0), np.maximum(own, 0))


def _beyond_luck(
    skew: FloatArray, n_items: FloatArray | IntArray, usual: FloatArray, constants: Constants
) -> FloatArray:
    """Per annotator, the share of their skew that items dealt at random would not explain."""
    chi_square = n_items * (skew**2).sum(axis=1) / (1 - usual @ usual)
    alone = 1 - constants.skew_errors**2 / np.maximum(chi_square, _TINY)
    # Many small skews show together what none shows alone. Their size is that of a Dirichlet around the usual mix.
    excess = (chi_square - 1)[n_items > 1]
    correlation = max(excess.sum() - constants.skew_errors * np.sqrt(2 * len(excess)), 0) / (n_items.sum() + _TINY)
    return np.maximum(alone, n_items * correlation / (1 + n_items * correlation))
