"""A crowd split between two answer keys, where only known answers can say which is right."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.rings.clusters import Cluster
from crowdcore.rings.weighted_vote import weighted_answers


class _Tuning(NamedTuple):
    """When gold settles a dispute, and who takes a side in it."""

    decisive_lead: int = 4  # gold answers, at the least
    decisive_errors: float = 1.645  # a one-sided sign test at 5%
    copying_handicap: float = 1.5  # the gold answers that looking like copiers costs a camp
    mirrored_share: float = 0.75  # Sides that dispute more of the items are mirror images.
    highest_habit: float = 0.95  # the most that habit alone may explain of taking a side
    follower_errors: float = 2.5  # A follower takes a side this many standard errors more often than chance,
    follower_excess: float = 0.12  # and on this much more of their disputed items.
    contrary_labels: int = 10  # undisputed labels, to be called contrary
    contrary_share: float = 0.4  # Someone contrary matches fewer of the undisputed answers.


_TUNED = _Tuning()


@dataclass(frozen=True, eq=False, kw_only=True)
class Camps:
    """Two groups who each agree among themselves, and not with each other. Camp 0 has the stronger vote."""

    side: IntArray
    """Per annotator 0, 1, or −1 for those who follow neither."""
    firm: BoolArray
    """Per annotator, whether they took their side on enough disputed items to rule out luck."""
    answers: IntArray
    """2 × items: each camp's class code, or `UNKNOWN`."""
    items: IntArray
    """The disputed items that have no gold answer yet, with those on which both camps are surest first."""
    item_names: tuple[str, ...]
    """The ids of the first few, enough to settle it."""
    n_disputed: int
    gold_wins: tuple[int, int]
    """On how many disputed gold items each camp is right."""
    copy_like: tuple[bool, bool]
    """Whether a camp's members all leave its answers at one low rate, as copiers do."""

    @property
    def trusted(self) -> int | None:
        """The camp that gold favours so far. Looking like copiers counts against a camp."""
        if not any(self.gold_wins):
            return None
        lead = self.gold_wins[0] - self.gold_wins[1] - _TUNED.copying_handicap * (self.copy_like[0] - self.copy_like[1])
        return None if lead == 0 else int(lead < 0)

    @property
    def settled(self) -> bool:
        return is_decisive(*self.gold_wins) or is_decisive(*self.gold_wins[::-1])


def is_decisive(wins: int, losses: int) -> bool:
    return wins - losses >= max(_TUNED.decisive_lead, _TUNED.decisive_errors * np.sqrt(wins + losses))


@dataclass(frozen=True, eq=False)
class Dispute:
    """A cluster's key against the answers of everyone else."""

    answers: IntArray
    """2 × items: the cluster's, then the others'."""
    disputed: BoolArray
    clarity: FloatArray
    """Per item, how firmly both sides hold their answers, from 0 to 1."""
    n_disputed: FloatArray
    """Per annotator, their labels on disputed items."""
    sided: FloatArray
    """2 × annotators: how many of those match each answer."""
    by_habit: FloatArray
    """2 × annotators: the share that would match if they labelled by habit alone."""
    contrary: BoolArray
    """Who mostly rejects the answers that both sides share. They side with one only by opposing the other."""

    @property
    def lead(self) -> FloatArray:
        """Per annotator, how much more often they side with the cluster than with the others."""
        return self.sided[0] - self.sided[1]

    @property
    def is_mirrored(self) -> bool:
        """Whether the two sides give opposite answers nearly everywhere."""
        return _nearly_all(self.disputed, self.answers)

    def followers(self, side: int) -> BoolArray:
        """Those who take a side on disputed items clearly more than half the time, and more than by habit."""
        chance = np.clip(self.by_habit[side], 0.5, _TUNED.highest_habit)
        excess = self.sided[side] - chance * self.n_disputed
        error = np.sqrt(self.n_disputed * chance * (1 - chance))
        needed = np.maximum(_TUNED.follower_errors * error, _TUNED.follower_excess * self.n_disputed)
        return (excess > needed) & ~self.contrary

    def gold_wins(self, gold: IntArray | None) -> tuple[int, int]:
        if gold is None:
            return 0, 0
        ours, theirs = ((self.answers == gold) & self.disputed).sum(axis=1).tolist()
        return ours, theirs


def _nearly_all(disputed: BoolArray, answers: IntArray) -> bool:
    return bool(disputed.sum() > _TUNED.mirrored_share * (answers != UNKNOWN).all(axis=0).sum())


def dispute_with(data: Annotations, cluster: Cluster) -> Dispute:
    answer, sureness = weighted_answers(data.where(~cluster.members[data.annotator]))
    answers = np.array([cluster.key, answer])
    disputed = (cluster.key != answer) & (answers != UNKNOWN).all(axis=0)
    part = data.where(disputed[data.item])
    n = part.labels_per_annotator.astype(float)
    habits = data.class_counts
    sided, by_habit = np.zeros((2, 2, data.n_annotators))
    for side, key in enumerate(answers):
        wanted = key[part.item]
        sided[side] = np.bincount(part.annotator, part.label == wanted, data.n_annotators)
        by_habit[side] = np.bincount(part.annotator, habits[part.annotator, wanted], data.n_annotators)
    by_habit /= np.maximum(n * data.labels_per_annotator, 1)
    n_common, matched = cluster.compared - n, cluster.matched - sided[0]
    contrary = (n_common >= _TUNED.contrary_labels) & (matched < _TUNED.contrary_share * n_common)
    contrary &= not _nearly_all(disputed, answers)
    clarity = sureness * cluster.backers / (cluster.n_inside + 1)
    return Dispute(answers, disputed, clarity, n, sided, by_habit, contrary)
