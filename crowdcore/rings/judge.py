"""The rules that say whether a group is a ring, one of two camps, or just people who agree."""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import BoolArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.cells import Cells
from crowdcore.rings.bloc import Bloc, bloc_of, closest_followers, grow_bloc, item_options
from crowdcore.rings.camps import Camps, Dispute, dispute_with, is_decisive
from crowdcore.rings.likeness import Likeness, measure_likeness
from crowdcore.rings.stances import measure_stances

# The likeness to the rest of the crowd that each finding must be clearly below. Real experts in the public sets
# measure as little as 0.5, so the looser the group, the less like the crowd it must be.
_COPIES_BELOW, _CAMPS_BELOW, _LOOSE_RING_BELOW = 0.85, 0.7, 0.45
_IDENTICAL, _COPIES_AGREE = 0.985, 0.96
_MINORITY = 1 / 3
_LEAD_TO_NAME, _LEAD_TO_NAME_LOOSE = 5, 9
_ITEMS_TO_ASK = 8


@dataclass(frozen=True, eq=False)
class Copiers:
    members: BoolArray
    named: BoolArray
    """The members with enough labels on disputed items to be called colluders."""
    exact: bool = False


def judge_bloc(data: Annotations, options: Cells, bloc: Bloc, gold: IntArray | None) -> Copiers | Camps | None:
    if bloc.members.sum() < 2:
        return None
    likeness = measure_likeness(data, bloc.members - 1)
    are_copies = (1 - bloc.deviation) ** 2 >= _COPIES_AGREE
    limit = _COPIES_BELOW if (1 - bloc.deviation) ** 2 >= _IDENTICAL else _CAMPS_BELOW
    if not likeness.below(limit)[0] or not _holds_on_other_items(data, bloc, limit):
        return None
    dispute = dispute_with(data, bloc)
    margin = 2 * dispute.sided[0] - dispute.n_disputed
    members = bloc.members & (margin > 0)
    ours = members | dispute.followers(0)
    # Honest people who agree closely have neighbours, a little less skilled, on their side. Copies stand alone.
    near = ours & ~members & (bloc.matched >= (0.88 - bloc.deviation) * bloc.compared)
    stands_alone = dispute.n_disputed[near].sum() < 0.3 * dispute.n_disputed[members].sum()
    copiers = Copiers(members, members & (margin >= (_LEAD_TO_NAME if are_copies else _LEAD_TO_NAME_LOOSE)), are_copies)
    may_be_ring = stands_alone and copiers.named.sum() >= 2 and not is_decisive(*dispute.gold_wins(gold))
    if are_copies and may_be_ring:
        return copiers
    if not likeness.below(_CAMPS_BELOW)[0]:
        return None
    camps = _camps(data, options, dispute, ours, gold)
    return camps or (copiers if may_be_ring and _is_loose_ring(likeness, data.n_classes)[0] else None)


def _holds_on_other_items(data: Annotations, bloc: Bloc, limit: float) -> bool:
    """Choose the members again on half of the items, and measure them on the rest.

    Among many annotators with few labels each, some agree by luck, and picking them makes a bloc out of nothing.
    """
    n_labels = data.labels_per_annotator[bloc.members]
    typical = n_labels @ n_labels / n_labels.sum()
    if typical >= 100:
        return True
    halves = [data.where(data.item % 2 == parity) for parity in (0, 1)]
    values = []
    for chosen_on, measured_on in (halves, halves[::-1]):
        members = closest_followers(bloc_of(chosen_on, item_options(chosen_on), bloc.members))
        if members.sum() > 1 and (likeness := measure_likeness(measured_on, members - 1)).measurable[0]:
            values.append(likeness.value[0])
    return bool(np.mean(values) < limit if values else typical >= 20)


def judge_groups(data: Annotations, group: IntArray, gold: IntArray | None) -> BoolArray:
    """Per group of suspicious pairs, whether it is a ring."""
    likeness, stances = measure_likeness(data, group), measure_stances(data, group, gold)
    limit = np.where(stances.agreement >= _IDENTICAL, _COPIES_BELOW, _CAMPS_BELOW)
    copies = (stances.agreement >= _COPIES_AGREE) & likeness.below(limit)
    loose = (stances.agreement >= 0.7) & _is_loose_ring(likeness, data.n_classes)
    cleared = np.array([is_decisive(*record) for record in zip(stances.gold_wins, stances.gold_losses, strict=True)])
    return (copies | loose) & (stances.n_against >= 5) & ~cleared


def _is_loose_ring(likeness: Likeness, n_classes: int) -> BoolArray:
    # With two classes, people who each give the wrong answer agree without any contact: they are adversaries.
    mirrored = (likeness.value < -0.5) & (n_classes == 2)
    return likeness.below(_LOOSE_RING_BELOW) & (likeness.share < _MINORITY) & ~mirrored


def _camps(data: Annotations, options: Cells, dispute: Dispute, ours: BoolArray, gold: IntArray | None) -> Camps | None:
    theirs, lead = dispute.followers(1) & ~ours, dispute.lead
    if ours.sum() < 2 or not theirs.any():
        return None
    cores = [_copy_like_core(data, options, side) for side in (ours, theirs)]
    # Copiers with too few labels to be placed by the disputed items alone are placed by their whole record.
    sides = [ours | (cores[0] & ~theirs & (lead > 0)), theirs | (cores[1] & ~ours & (lead < 0))]
    first = int(lead[sides[0]].sum() < -lead[sides[1]].sum())
    larger, smaller = sides[first], sides[1 - first]
    copy_like = bool(cores[first].any()), bool(cores[1 - first].any())
    if not _is_split(dispute, larger, smaller, copy_like, _is_deliberate(dispute, sides)):
        return None
    if cores[1].any() and not cores[0].any():
        # Real people's answers need a weighted vote, which the side outside the bloc gets.
        dispute, first = dispute_with(data, bloc_of(data, options, sides[1])), 1 - first
    open_items = np.flatnonzero(dispute.disputed & (True if gold is None else gold == UNKNOWN))
    items = open_items[np.argsort(-dispute.clarity[open_items], kind="stable")]
    wins = dispute.gold_wins(gold)
    return Camps(
        side=np.select([larger, smaller], [0, 1], -1),
        firm=np.abs(lead) >= _LEAD_TO_NAME_LOOSE,
        answers=dispute.answers[[first, 1 - first]],
        items=items,
        item_names=tuple(str(data.item_ids[item]) for item in items[:_ITEMS_TO_ASK]),
        n_disputed=int(dispute.disputed.sum()),
        gold_wins=(wins[first], wins[1 - first]),
        copy_like=copy_like,
    )


def _copy_like_core(data: Annotations, options: Cells, camp: BoolArray) -> BoolArray:
    """The closest followers of a camp's answers if they look like copiers and are nearly all of it; else nobody."""
    core = grow_bloc(data, options, camp)
    is_whole = core.compared[camp & core.members].sum() >= 0.85 * core.compared[camp].sum()
    return core.members & (core.is_even and is_whole)


def _is_split(
    dispute: Dispute, larger: BoolArray, smaller: BoolArray, copy_like: tuple[bool, bool], is_deliberate: bool
) -> bool:
    """Whether the smaller side is strong enough, in net votes on the disputed items, to put the larger in doubt.

    Opposite answers need no contact, so a mirror image of the crowd must be stronger: it may just be adversaries.
    """
    major, minor = (abs(dispute.lead[side].sum()) for side in (larger, smaller))
    if not copy_like[0]:
        is_strong = minor >= (0.4 if dispute.is_mirrored else _MINORITY) * (major + minor)
        return bool(is_strong and (copy_like[1] or is_deliberate))
    # Apparent copiers get no benefit of the doubt, least of all against what look like real people.
    if not copy_like[1] and smaller.sum() >= 8:
        needed = 0.08 if dispute.is_mirrored else 0.04
    else:
        needed = 0.4 if dispute.is_mirrored else 0.15
    return bool(abs(dispute.lead[~larger].sum()) >= needed * major)


def _is_deliberate(dispute: Dispute, sides: list[BoolArray]) -> bool:
    """Whether the split is more than strict against lenient annotators, and takes in much of the crowd."""
    n = dispute.n_disputed
    beyond_habit = dispute.sided - dispute.by_habit * n
    firm = all(beyond_habit[k][side].sum() >= 0.15 * n[side].sum() and side.sum() >= 3 for k, side in enumerate(sides))
    return firm and bool(n[sides[0] | sides[1]].sum() >= 0.4 * n.sum())
