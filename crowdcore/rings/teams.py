"""Teams: annotators who are joined, directly or through others, by the items that they share."""

import numpy as np

from crowdcore.arrays import IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.cells import blocks
from crowdcore.rings.pairs import linked_groups

_FIRST_LINKS = 50_000


def separate_teams(data: Annotations) -> IntArray | None:
    """Per annotator, the number of their team, or −1 if they have no labels. None if all are one team."""
    someone = np.zeros(data.n_items, dtype=data.annotator.dtype)
    for rows in blocks(data.n_labels):
        someone[data.item[rows]] = data.annotator[rows]
    # In most crowds a few of the links already join everybody.
    for stride in dict.fromkeys((1 + data.n_labels // _FIRST_LINKS, 1)):
        team = linked_groups(data.n_annotators, data.annotator[::stride], someone[data.item[::stride]])
        if not team[data.labels_per_annotator > 0].any():
            return None
    return team
