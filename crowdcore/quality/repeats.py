"""Whether annotators give the same answer when they meet an item again."""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray
from crowdcore.data.annotations import Annotations
from crowdcore.data.question import Repeats
from crowdcore.estimate import wilson_interval
from crowdcore.models.classes.auto.record import COMPETENT_SKILL


@dataclass(frozen=True)
class RepeatRules:
    """*Consistency* is self-agreement beyond chance: 1 if they always repeat themselves, and 0 if they draw lots."""

    fewest_items: int = 10
    """Nobody is faulted on fewer repeated items."""
    z: float = 2.326
    """One-sided 99%."""
    fewest_of_others: int = 20
    share_of_others: float = 0.5
    """Where the others have that many repeats, the bar is this share of their consistency."""
    corrections: float = 0.95
    """Repeats that differ this often are corrections in a file that lists an answer again only when it changes."""


RULES = RepeatRules()


@dataclass(frozen=True, eq=False, kw_only=True)
class SelfAgreement:
    """Arrays per annotator. A *repeat* is any answer to an item beside the one that counts."""

    n_items: FloatArray
    """The items that they answered more than once."""
    n_contradicted: FloatArray
    """Those on which their answers were not all the same."""
    n_repeats: FloatArray
    n_same: FloatArray
    """The repeats that are the same as the answer that counts."""
    is_random: BoolArray
    """Whether the repeats rule out a competent annotator."""

    @property
    def share(self) -> FloatArray:
        """`n_same` as a share of `n_repeats`; NaN without any."""
        return np.where(self.n_repeats > 0, self.n_same / np.maximum(self.n_repeats, 1), np.nan)


def self_agreement(data: Annotations, repeats: Repeats | None) -> SelfAgreement:
    """Count each annotator's repeats, and test them against drawing answers by lot from their own habit.

    Args:
        data: The answers that count.
        repeats: The other answers, if there are any.

    Returns:
        The counts, and who contradicts themselves as a guesser would.

    Example:
        >>> data = Annotations.from_columns([1, 2], ["ann", "ann"], ["cat", "dog"])
        >>> self_agreement(data, Repeats(row=np.array([0, 1]), label=np.array([0, 0]))).share.tolist()
        [0.5]
    """
    row, label = (repeats.row, repeats.label) if repeats else np.zeros((2, 0), dtype=int)
    same = data.label[row] == label
    n_repeats, n_same, n_items, n_contradicted = (
        np.bincount(data.annotator[rows], minlength=data.n_annotators).astype(float)
        for rows in (row, row[same], np.unique(row), np.unique(row[~same]))
    )
    share = n_same / np.maximum(n_repeats, 1)
    by_chance = ((data.class_counts / np.maximum(data.labels_per_annotator, 1)[:, None]) ** 2).sum(axis=1)
    # The repeats of one item are not independent, so an item is one trial.
    highest = wilson_interval(share * n_items, n_items, RULES.z)[1]
    # Each person counts for no more than a few items, so that two busy guessers cannot excuse each other.
    weight = np.minimum(n_items, RULES.fewest_items)
    beyond, room = weight * (share - by_chance), weight * (1 - by_chance)
    of_others = (beyond.sum() - beyond) / np.maximum(room.sum() - room, 1e-9)
    bar = np.where(
        weight.sum() - weight >= RULES.fewest_of_others, RULES.share_of_others * of_others, COMPETENT_SKILL**2
    )
    is_random = (n_items >= RULES.fewest_items) & (bar > 0) & (highest < by_chance + bar * (1 - by_chance))
    return SelfAgreement(
        n_items=n_items,
        n_contradicted=n_contradicted,
        n_repeats=n_repeats,
        n_same=n_same,
        is_random=is_random & (1 - share < RULES.corrections),
    )
