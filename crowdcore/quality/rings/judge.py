"""The rules that say whether a group is a ring, one of two camps, or just people who agree."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import UNKNOWN, Annotations
from crowdcore.arrays import BoolArray, IntArray
from crowdcore.quality.cells import Cells
from crowdcore.quality.rings.bloc import Bloc, bloc_of, closest_followers, grow_bloc, item_options
from crowdcore.quality.rings.camps import Camps, Dispute, dispute_with, is_decisive
from crowdcore.quality.rings.likeness import Likeness, measure_likeness
from crowdcore.quality.rings.stances import measure_stances

# The likeness to the rest of the crowd that each finding must be clearly below. Real experts in the public sets
# measure 0.6 and more, so the looser the group, the less like the crowd it must be.
_COPIES_BELOW, _CAMPS_BELOW, _LOOSE_RING_BELOW = 0.85, 0.7, 0.45
_COPIES_AGREE = 0.96
_MINORITY = 1 / 3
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
    limit = _COPIES_BELOW if are_copies else _CAMPS_BELOW
    if not likeness.below(limit)[0] or not _holds_on_other_items(data, bloc, limit):
        return None
    dispute = dispute_with(data, bloc)
    lead = 2 * dispute.sided[0] - dispute.n_disputed
    members = bloc.members & (lead > 0)
    ours = members | dispute.followers(0)
    # Honest people who agree closely have neighbours, a little less skilled, on their side. Copies stand alone.
    near = ours & ~members & (bloc.matched >= (0.88 - bloc.deviation) * bloc.compared)
    stands_alone = dispute.n_disputed[near].sum() < 0.3 * dispute.n_disputed[members].sum()
    copiers = Copiers(members, members & (lead >= (5 if are_copies else 9)), are_copies)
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
    copies = (stances.agreement >= _COPIES_AGREE) & likeness.below(_COPIES_BELOW)
    loose = (stances.agreement >= 0.7) & _is_loose_ring(likeness, data.n_classes)
    cleared = np.array([is_decisive(*record) for record in zip(stances.gold_wins, stances.gold_losses, strict=True)])
    return (copies | loose) & (stances.n_against >= 5) & ~cleared


def _is_loose_ring(likeness: Likeness, n_classes: int) -> BoolArray:
    # With two classes, people who each give the wrong answer agree without any contact: they are adversaries.
    mirrored = (likeness.value < -0.5) & (n_classes == 2)
    return likeness.below(_LOOSE_RING_BELOW) & (likeness.share < _MINORITY) & ~mirrored


def _is_copy_like(data: Annotations, options: Cells, camp: BoolArray) -> bool:
    core = grow_bloc(data, options, camp)
    return core.is_even and bool(core.compared[camp & core.members].sum() >= 0.85 * core.compared[camp].sum())


def _is_deliberate(dispute: Dispute, sides: list[BoolArray]) -> bool:
    """Whether the split is more than strict against lenient annotators, and takes in much of the crowd."""
    n = dispute.n_disputed
    beyond_habit = dispute.sided - dispute.by_habit * n
    firm = all(beyond_habit[k][side].sum() >= 0.15 * n[side].sum() and side.sum() >= 3 for k, side in enumerate(sides))
    return firm and bool(n[sides[0] | sides[1]].sum() >= 0.4 * n.sum())


def _camps(data: Annotations, options: Cells, dispute: Dispute, ours: BoolArray, gold: IntArray | None) -> Camps | None:
    sides = [ours, dispute.followers(1) & ~ours]
    lead = dispute.sided[0] - dispute.sided[1]
    sizes = [abs(lead[side].sum()) for side in sides]
    if ours.sum() < 2 or not sides[1].any():
        return None
    order = slice(None, None, 1 if sizes[0] >= sizes[1] else -1)
    larger, smaller = sides[order]
    copy_like = (_is_copy_like(data, options, larger), _is_copy_like(data, options, smaller))
    # Opposite answers need no contact, so a modest mirror image of the crowd is just its adversaries.
    mirrored = dispute.is_mirrored
    if copy_like[0]:
        is_lifelike = not copy_like[1] and smaller.sum() >= 8
        needed = (0.08 if is_lifelike else 0.4) if mirrored else (0.04 if is_lifelike else 0.15)
        # The whole opposition counts, also those with too few labels to be placed in it.
        is_split = abs(lead[~larger].sum()) >= needed * max(sizes)
    else:
        # Any other majority has the benefit of the doubt, unless the rest is nearly as strong and as deliberate.
        is_strong = min(sizes) >= (0.4 if mirrored else _MINORITY) * sum(sizes)
        is_split = is_strong and (copy_like[1] or _is_deliberate(dispute, sides))
    if not is_split:
        return None
    open_items = np.flatnonzero(dispute.disputed & (True if gold is None else gold == UNKNOWN))
    items = open_items[np.argsort(-dispute.clarity[open_items], kind="stable")]
    return Camps(
        side=np.select([larger, smaller], [0, 1], -1),
        firm=np.abs(lead) >= 9,
        answers=dispute.answers[order],
        items=items,
        item_names=tuple(str(data.item_ids[item]) for item in items[:_ITEMS_TO_ASK]),
        n_disputed=int(dispute.disputed.sum()),
        gold_wins=dispute.gold_wins(gold)[order],
        copy_like=copy_like,
    )
