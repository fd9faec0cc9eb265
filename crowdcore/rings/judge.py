"""The rules that say whether a group is a ring, one of two camps, or just people who agree."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.rings.camps import Camps, Dispute, dispute_with, is_decisive
from crowdcore.rings.clusters import Cluster, closest_followers, cluster_of, grow_cluster
from crowdcore.rings.correlation import Correlation, truth_correlation
from crowdcore.rings.records import GroupRecords, group_records


class _Tuning(NamedTuple):
    """The limits of the rules.

    Skilled people in the public sets correlate with their crowd by as little as 0.5. So the looser a group is, the
    lower its correlation must be.
    """

    identical: float = 0.985  # A group that agrees this often is identical,
    copies: float = 0.96  # this often, copies,
    tight: float = 0.85  # this often, a ring if its answers are unrelated to the crowd's,
    loose: float = 0.7  # and this often, perhaps a loose ring.
    identical_below: float = 0.85  # The correlation with the crowd must be clearly below this for an identical group,
    camps_below: float = 0.7  # below this for copies and camps,
    loose_below: float = 0.45  # and below this for a loose ring.
    mirrored_below: float = -0.5  # Lower still, with two classes, is the mark of adversaries.
    minority: float = 1 / 3  # A loose ring gives less of its items' labels, and a second camp more of the net votes.
    fewest_against: int = 5  # items on which a small ring goes against the rest
    lead_to_name: int = 5  # net labels on a ring's side of disputed items, to be named as a copier,
    lead_to_name_loose: int = 9  # or as a member of a loose ring or a camp
    neighbour_match: float = 0.88  # A neighbour matches the key this often, less the members' deviation.
    neighbour_share: float = 0.3  # Copies have fewer neighbours' labels than this, for each of their own.
    long_record: int = 100  # labels, with which members are not picked by luck
    fair_record: int = 20  # labels, which must do where the halves cannot be measured
    core_share: float = 0.85  # A camp is copy-like if this much of it is.
    mirrored_minority: float = 0.4  # `minority`, for a mirror image of the larger camp
    fewest_people: int = 8  # in a camp, to pass for real people against copiers
    people_against_copiers: float = 0.04  # the net votes that they need for each of the copiers',
    people_mirroring_copiers: float = 0.08  # or as their mirror image
    others_against_copiers: float = 0.15  # the same for any other camp
    fewest_in_camp: int = 3  # for a deliberate split,
    beyond_habit: float = 0.15  # in which each side takes its answers this much more often than by habit,
    split_share: float = 0.4  # and both together give this share of the labels on disputed items
    items_to_ask: int = 8  # named in the warning


_TUNED = _Tuning()


@dataclass(frozen=True, eq=False)
class Copiers:
    members: BoolArray
    named: BoolArray
    """The members with enough labels on disputed items to be called colluders."""
    exact: bool = False


def judge_cluster(data: Annotations, cluster: Cluster, gold: IntArray | None) -> Copiers | Camps | None:
    if cluster.members.sum() < 2:
        return None
    correlation = truth_correlation(data, cluster.members - 1)
    agreement = (1 - cluster.deviation) ** 2
    are_copies, limit = agreement >= _TUNED.copies, float(_correlation_limit(agreement))
    if not correlation.below(limit)[0] or not _holds_on_other_items(data, cluster, limit):
        return None
    dispute = dispute_with(data, cluster)
    margin = 2 * dispute.sided[0] - dispute.n_disputed
    members = cluster.members & (margin > 0)
    ours = members | dispute.followers(0)
    # Honest people who agree closely have neighbours, a little less skilled, on their side. Copies stand alone.
    near = ours & ~members & (cluster.matched >= (_TUNED.neighbour_match - cluster.deviation) * cluster.compared)
    stands_alone = dispute.n_disputed[near].sum() < _TUNED.neighbour_share * dispute.n_disputed[members].sum()
    lead_to_name = _TUNED.lead_to_name if are_copies else _TUNED.lead_to_name_loose
    copiers = Copiers(members, members & (margin >= lead_to_name), are_copies)
    may_be_ring = stands_alone and copiers.named.sum() >= 2 and not is_decisive(*dispute.gold_wins(gold))
    if are_copies and may_be_ring:
        return copiers
    if not correlation.below(_TUNED.camps_below)[0]:
        return None
    camps = _camps(data, dispute, ours, gold)
    return camps or (copiers if may_be_ring and _is_loose_ring(correlation, data.n_classes)[0] else None)


def _holds_on_other_items(data: Annotations, cluster: Cluster, limit: float) -> bool:
    """Choose the members again on half of the items, and measure them on the rest.

    Among many annotators with few labels each, some agree by luck, and picking them makes a cluster out of nothing.
    """
    n_labels = data.labels_per_annotator[cluster.members]
    typical = n_labels @ n_labels / n_labels.sum()
    if typical >= _TUNED.long_record:
        return True
    halves = [data.where(data.item % 2 == parity) for parity in (0, 1)]
    values = []
    for chosen_on, measured_on in (halves, halves[::-1]):
        members = closest_followers(cluster_of(chosen_on, cluster.members))
        if members.sum() > 1 and (correlation := truth_correlation(measured_on, members - 1)).measurable[0]:
            values.append(correlation.value[0])
    return bool(np.mean(values) < limit if values else typical >= _TUNED.fair_record)


def judge_groups(data: Annotations, group: IntArray, gold: IntArray | None) -> BoolArray:
    """Per group of suspicious pairs, whether it is a ring."""
    correlation, records = truth_correlation(data, group), group_records(data, group, gold)
    copies = (records.agreement >= _TUNED.copies) & correlation.below(_correlation_limit(records.agreement))
    loose = (records.agreement >= _TUNED.loose) & _is_loose_ring(correlation, data.n_classes)
    return (copies | loose) & _goes_against(records)


def judge_tight_groups(data: Annotations, group: IntArray, gold: IntArray | None) -> BoolArray:
    """The same for pairs who merely agree closely, as good annotators do too. Only another answer key convicts.

    Such a group may have most of the labels on its own items, but must be a minority of the whole crowd.
    """
    is_minority = np.bincount(group + 1, data.labels_per_annotator)[1:] < _TUNED.minority * data.n_labels
    if not is_minority.any():
        return is_minority
    correlation = truth_correlation(data, group)
    found = is_minority & correlation.below(_TUNED.camps_below) & ~_is_mirrored(correlation, data.n_classes)
    if not found.any():
        return found
    records = group_records(data, group, gold)
    unrelated = (records.agreement >= _TUNED.tight) & correlation.below(_TUNED.loose_below)
    return found & (unrelated | (records.agreement >= _TUNED.copies)) & _goes_against(records)


def _goes_against(records: GroupRecords) -> BoolArray:
    """Whether a group often goes against the others, and gold does not show it to be right."""
    cleared = np.array([is_decisive(*record) for record in zip(records.gold_wins, records.gold_losses, strict=True)])
    return (records.n_against >= _TUNED.fewest_against) & ~cleared


def _correlation_limit(agreement: float | FloatArray) -> FloatArray:
    return np.where(agreement >= _TUNED.identical, _TUNED.identical_below, _TUNED.camps_below)


def _is_loose_ring(correlation: Correlation, n_classes: int) -> BoolArray:
    is_minority = correlation.share < _TUNED.minority
    return correlation.below(_TUNED.loose_below) & is_minority & ~_is_mirrored(correlation, n_classes)


def _is_mirrored(correlation: Correlation, n_classes: int) -> BoolArray:
    """With two classes, people who each give the wrong answer agree without any contact: they are adversaries."""
    return (correlation.value < _TUNED.mirrored_below) & (n_classes == 2)


def _camps(data: Annotations, dispute: Dispute, ours: BoolArray, gold: IntArray | None) -> Camps | None:
    theirs, lead = dispute.followers(1) & ~ours, dispute.lead
    if ours.sum() < 2 or not theirs.any():
        return None
    cores = [_copy_like_core(data, side) for side in (ours, theirs)]
    # Copiers with too few labels to be placed by the disputed items alone are placed by their whole record.
    sides = [ours | (cores[0] & ~theirs & (lead > 0)), theirs | (cores[1] & ~ours & (lead < 0))]
    first = int(lead[sides[0]].sum() < -lead[sides[1]].sum())
    larger, smaller = sides[first], sides[1 - first]
    copy_like = bool(cores[first].any()), bool(cores[1 - first].any())
    if not _is_split(dispute, larger, smaller, copy_like, _is_deliberate(dispute, sides)):
        return None
    if cores[1].any() and not cores[0].any():
        # Real people's answers need a weighted vote, which the side outside the cluster gets.
        dispute, first = dispute_with(data, cluster_of(data, sides[1])), 1 - first
    open_items = np.flatnonzero(dispute.disputed & (True if gold is None else gold == UNKNOWN))
    items = open_items[np.argsort(-dispute.clarity[open_items], kind="stable")]
    wins = dispute.gold_wins(gold)
    return Camps(
        side=np.select([larger, smaller], [0, 1], -1),
        firm=np.abs(lead) >= _TUNED.lead_to_name_loose,
        answers=dispute.answers[[first, 1 - first]],
        items=items,
        item_names=tuple(str(data.item_ids[item]) for item in items[: _TUNED.items_to_ask]),
        n_disputed=int(dispute.disputed.sum()),
        gold_wins=(wins[first], wins[1 - first]),
        copy_like=copy_like,
    )


def _copy_like_core(data: Annotations, camp: BoolArray) -> BoolArray:
    """The closest followers of a camp's answers if they look like copiers and are nearly all of it; else nobody."""
    core = grow_cluster(data, camp)
    is_whole = core.compared[camp & core.members].sum() >= _TUNED.core_share * core.compared[camp].sum()
    return core.members & (core.is_even and is_whole)


def _is_split(
    dispute: Dispute, larger: BoolArray, smaller: BoolArray, copy_like: tuple[bool, bool], is_deliberate: bool
) -> bool:
    """Whether the smaller side is strong enough, in net votes on the disputed items, to put the larger in doubt.

    Opposite answers need no contact, so a mirror image of the crowd must be stronger: it may just be adversaries.
    """
    major, minor = (abs(dispute.lead[side].sum()) for side in (larger, smaller))
    if not copy_like[0]:
        is_strong = minor >= (_TUNED.mirrored_minority if dispute.is_mirrored else _TUNED.minority) * (major + minor)
        return bool(is_strong and (copy_like[1] or is_deliberate))
    # Apparent copiers get no benefit of the doubt, least of all against what look like real people.
    if not copy_like[1] and smaller.sum() >= _TUNED.fewest_people:
        needed = _TUNED.people_mirroring_copiers if dispute.is_mirrored else _TUNED.people_against_copiers
    else:
        needed = _TUNED.mirrored_minority if dispute.is_mirrored else _TUNED.others_against_copiers
    return bool(abs(dispute.lead[~larger].sum()) >= needed * major)


def _is_deliberate(dispute: Dispute, sides: list[BoolArray]) -> bool:
    """Whether the split is more than strict against lenient annotators, and takes in much of the crowd."""
    n = dispute.n_disputed
    beyond_habit = dispute.sided - dispute.by_habit * n
    firm = all(
        beyond_habit[k][side].sum() >= _TUNED.beyond_habit * n[side].sum() and side.sum() >= _TUNED.fewest_in_camp
        for k, side in enumerate(sides)
    )
    return firm and bool(n[sides[0] | sides[1]].sum() >= _TUNED.split_share * n.sum())
