"""What the search for rings returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.groups import checked_keep
from crowdcore.errors import InputError
from crowdcore.rings.camps import Camps
from crowdcore.rings.merging import ALONE, counted_once, merged_weights
from crowdcore.rings.records import group_records


@dataclass(frozen=True, eq=False, kw_only=True)
class Ring:
    members: IntArray
    agreement: float
    """The share of pairs of members' labels for one item that are the same."""
    n_items: int
    """The items that two or more members and someone else labelled."""
    n_against: int
    """How many of those the ring answers differently from most of the others."""

    @property
    def evidence(self) -> str:
        return (
            f"{len(self.members):,} annotators who agree with each other {self.agreement:.0%} of the time, and go "
            f"against the rest of the crowd together on {self.n_against:,} of {self.n_items:,} items"
        )


def describe_rings(data: Annotations, group: IntArray) -> tuple[Ring, ...]:
    if (group == ALONE).all():
        return ()
    records = group_records(data, group)
    members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group + 1)))[1:-1]
    return tuple(
        Ring(members=codes, agreement=float(agreement), n_items=int(n_items), n_against=int(n_against))
        for codes, agreement, n_items, n_against in zip(
            members, records.agreement, records.n_items, records.n_against, strict=True
        )
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Rings:
    rings: tuple[Ring, ...]
    camps: Camps | None
    group: IntArray
    """Per annotator, the position of their ring in `rings`, or −1."""
    merged: IntArray
    """Per annotator, a number shared by those who count as one, or −1. Beside the rings, this covers annotators who
    match a ring on too few labels to be named in it, and a camp that gold goes against."""
    weight: FloatArray
    """Per annotator, a weight under which each merged group has about one vote on an item."""

    @classmethod
    def none(cls, n_annotators: int) -> "Rings":
        """No ring and no camps: everyone counts on their own."""
        alone = np.full(n_annotators, ALONE)
        return cls(rings=(), camps=None, group=alone, merged=alone, weight=np.ones(n_annotators))

    def only(self, data: Annotations, numbers: Sequence[int]) -> "Rings":
        """Just the rings at these positions in `rings`, and no camps."""
        group = np.full(data.n_annotators, ALONE)
        for new, number in enumerate(numbers):
            group[self.group == number] = new
        rings = tuple(self.rings[number] for number in numbers)
        return Rings(rings=rings, camps=None, group=group, merged=group, weight=merged_weights(data, group))

    @property
    def voice(self) -> IntArray:
        """Another name for `merged`."""
        return self.merged

    def counted_once(self, data: Annotations, keep: BoolArray | None = None) -> Annotations:
        """The labels with each ring reduced to its commonest label per item, given by its first member.

        Args:
            data: Labels by the annotators among whom the rings were found.
            keep: Per annotator, whether they count on their own even in a ring.
        """
        if len(self.merged) != data.n_annotators:
            raise InputError(
                f"The rings were found among {len(self.merged):,} annotators, not these {data.n_annotators:,}."
            )
        return counted_once(data, np.where(checked_keep(keep, data), ALONE, self.merged))

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(sentence for sentence in (self._about_rings(), self._about_camps()) if sentence)

    def _about_rings(self) -> str:
        if not self.rings:
            return ""
        if len(self.rings) == 1:
            return f"There is a ring of {self.rings[0].evidence}."
        largest = max(self.rings, key=lambda ring: len(ring.members))
        return f"There are {len(self.rings):,} rings. The largest has {largest.evidence}."

    def _about_camps(self) -> str:
        camps = self.camps
        if camps is None:
            return ""
        sizes = [int(np.count_nonzero(camps.side == side)) for side in (0, 1)]
        split = (
            f"The crowd has two camps, of {sizes[0]:,} and {sizes[1]:,} annotators, who give different answers to "
            f"{camps.n_disputed:,} items."
        )
        ask = f"Known answers for these items would settle it: {', '.join(camps.item_names)}." * bool(len(camps.items))
        if camps.trusted is None:
            return f"{split} The labels alone cannot show which is right. {ask}".strip()
        wins, losses = camps.gold_wins[camps.trusted], camps.gold_wins[1 - camps.trusted]
        ruling = f"the camp of {sizes[camps.trusted]:,}, which is right on {wins:,} disputed gold items to {losses:,}"
        if camps.settled:
            return f"{split} Gold settles it for {ruling}."
        return f"{split} So far the evidence favours {ruling}. {ask}".strip()
