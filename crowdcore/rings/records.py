"""The plain counts that describe a group: how often it agrees, and how often it goes against the others."""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.cells import Cells, item_cells
from crowdcore.rings.merging import ALONE, group_items


@dataclass(frozen=True, eq=False)
class GroupRecords:
    """Arrays per group, over the items that two or more members and someone in no group labelled."""

    agreement: FloatArray
    n_items: FloatArray
    n_against: FloatArray
    """The items on which most members give one label and more of the others give another."""
    gold_wins: FloatArray
    """On how many of those gold says that the group is right."""
    gold_losses: FloatArray


def group_records(data: Annotations, group: IntArray, gold: IntArray | None = None) -> GroupRecords:
    rows, pair, number, item = group_items(data, group)
    inside = Cells(pair, data.label[rows], len(number), data.n_classes)
    votes = inside.count()
    n, leader = inside.total(votes), inside.leader(votes)

    options = item_cells(data)
    outside = options.count((group == ALONE)[data.annotator])
    rival = options.leader(outside)[item]
    option = np.zeros(len(inside), dtype=np.intp)
    option[inside.of_row] = options.of_row[rows]
    compared = (n > 1) & (outside[rival] > 0)
    against = compared & (2 * votes[leader] > n) & (outside[rival] > outside[option[leader]])

    def total(values: FloatArray | BoolArray) -> FloatArray:
        return np.bincount(number, values, int(group.max()) + 1).astype(float)

    agreement = total(inside.total(votes * (votes - 1))) / np.maximum(total(n * (n - 1)), 1)
    known = np.full(len(item), -1) if gold is None else gold[item]
    wins, losses = against & (known == inside.label[leader]), against & (known == options.label[rival])
    return GroupRecords(agreement, total(compared), total(against), total(wins), total(losses))
