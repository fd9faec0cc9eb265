"""A crowd split between two answer sheets, where only known answers can say which is right."""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.opinions import weighted_answers
from crowdcore.rings.bloc import Bloc

_DECISIVE_LEAD = 4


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
        """The camp that gold favours so far. Looking like copiers costs a camp one and a half gold answers."""
        if not any(self.gold_wins):
            return None
        lead = self.gold_wins[0] - self.gold_wins[1] - 1.5 * (self.copy_like[0] - self.copy_like[1])
        return None if lead == 0 else int(lead < 0)

    @property
    def settled(self) -> bool:
        return is_decisive(*self.gold_wins) or is_decisive(*self.gold_wins[::-1])


def is_decisive(wins: int, losses: int) -> bool:
    return wins - losses >= max(_DECISIVE_LEAD, 1.645 * np.sqrt(wins + losses))


@dataclass(frozen=True, eq=False)
class Dispute:
    """A bloc's sheet against the answers of everyone else."""

    answers: IntArray
    """2 × items: the bloc's, then the others'."""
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
        """Per annotator, how much more often they side with the bloc than with the others."""
        return self.sided[0] - self.sided[1]

    @property
    def is_mirrored(self) -> bool:
        """Whether the two sides give opposite answers nearly everywhere."""
        return _nearly_all(self.disputed, self.answers)

    def followers(self, side: int) -> BoolArray:
        """Those who take a side on disputed items clearly more than half the time, and more than by habit."""
        chance = np.clip(self.by_habit[side], 0.5, 0.95)
        excess = self.sided[side] - chance * self.n_disputed
        needed = np.maximum(2.5 * np.sqrt(self.n_disputed * chance * (1 - chance)), 0.12 * self.n_disputed)
        return (excess > needed) & ~self.contrary

    def gold_wins(self, gold: IntArray | None) -> tuple[int, int]:
        if gold is None:
            return 0, 0
        ours, theirs = ((self.answers == gold) & self.disputed).sum(axis=1).tolist()
        return ours, theirs


def _nearly_all(disputed: BoolArray, answers: IntArray) -> bool:
    return bool(disputed.sum() > 0.75 * (answers != UNKNOWN).all(axis=0).sum())


def dispute_with(data: Annotations, bloc: Bloc) -> Dispute:
    answer, sureness = weighted_answers(data.where(~bloc.members[data.annotator]))
    answers = np.array([bloc.sheet, answer])
    disputed = (bloc.sheet != answer) & (answers != UNKNOWN).all(axis=0)
    part = data.where(disputed[data.item])
    n = part.labels_per_annotator.astype(float)
    habits = data.class_counts
    sided, by_habit = np.zeros((2, 2, data.n_annotators))
    for side, sheet in enumerate(answers):
        wanted = sheet[part.item]
        sided[side] = np.bincount(part.annotator, part.label == wanted, data.n_annotators)
        by_habit[side] = np.bincount(part.annotator, habits[part.annotator, wanted], data.n_annotators)
    by_habit /= np.maximum(n * data.labels_per_annotator, 1)
    n_common, matched = bloc.compared - n, bloc.matched - sided[0]
    contrary = (n_common >= 10) & (matched < 0.4 * n_common) & (not _nearly_all(disputed, answers))
    return Dispute(answers, disputed, sureness * bloc.backers / (bloc.n_inside + 1), n, sided, by_habit, contrary)
