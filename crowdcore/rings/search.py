"""The search: first the clusters that could outvote the crowd, one at a time, then all the small rings at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, IntArray
from crowdcore.data.annotations import Annotations, Answers
from crowdcore.engine.cells import item_cells
from crowdcore.progress import Progress, silent
from crowdcore.rings.camps import Camps
from crowdcore.rings.clusters import grow_cluster
from crowdcore.rings.judge import Copiers, judge_cluster, judge_groups, judge_tight_groups
from crowdcore.rings.merging import ALONE, counted_once, merged_weights
from crowdcore.rings.pairs import Pairs, close_pairs, linked_groups
from crowdcore.rings.result import Rings, describe_rings

_DOING = "Looking for rings"


class _Tuning(NamedTuple):
    """How long the search goes on, and where it starts."""

    fewest_labels: int = 4  # on some item: two from a ring, and two from the rest
    most_clusters: int = 8  # merged one at a time
    same_cluster: float = 0.05  # A cluster is one already judged if no more of the members differ.
    fewest_in_seed: int = 4  # annotators
    linked_seeds: int = 3  # the largest groups of suspicious pairs that are tried
    most_hubs: int = 5  # whose circles are tried,
    hub_budget: int = 900_000  # as far as this many labels can be passed over
    prior_labels: int = 10  # added to an annotator's own, in ranking the hubs
    seen_discount: int = 4  # divides the ties of those in the last cluster


_TUNED = _Tuning()


def find_rings(data: Annotations, *, gold: Answers | None = None, seed: int = 0, progress: Progress = silent) -> Rings:
    """Find the groups who agree with each other where the rest of the crowd, agreeing among itself, does not.

    Near-identical annotators are a ring at any size. A looser group is a ring only as a minority. Otherwise the crowd
    has two `camps`, and `gold` decides between them. Gold also clears a group that it shows to be right.

    Args:
        data: The labels.
        gold: Known answers, as `{item id: class}`.
        seed: The same seed gives the same result.
        progress: Called with the share done. It cancels the search by raising `Cancelled`.

    Returns:
        The rings and camps, and how to count each ring once.

    Example:
        >>> from crowdcore.simulate import add_colluders, simulate_crowd
        >>> crowd = add_colluders(simulate_crowd(200, experts=6), 3)
        >>> find_rings(crowd.data).rings[0].members.tolist()
        [6, 7, 8]
    """
    search = _Search(data, None if gold is None else data.encode_answers(gold), seed)
    if data.n_labels and data.n_classes > 1 and data.labels_per_item.max() >= _TUNED.fewest_labels:
        for attempt in range(_TUNED.most_clusters):
            progress(attempt / _TUNED.most_clusters, _DOING)
            if not search.merge_a_cluster():
                break
        progress(0.9, _DOING)
        search.merge_small_rings()
    return search.result()


class _Search:
    def __init__(self, data: Annotations, gold: IntArray | None, seed: int) -> None:
        self.original, self.gold, self.rng = data, gold, np.random.default_rng(seed)
        self.merged = np.full(data.n_annotators, ALONE)
        self.named = np.zeros(data.n_annotators, dtype=bool)
        self.camps: Camps | None = None
        self._start_over()

    def _start_over(self) -> None:
        self.data = counted_once(self.original, self.merged)
        self._cells = item_cells(self.data)  # held, so that every step shares them
        self._pairs: Pairs | None = None

    @property
    def pairs(self) -> Pairs:
        if self._pairs is None:
            self._pairs = close_pairs(self.data, self.rng)
        return self._pairs

    def merge_a_cluster(self) -> bool:
        """Merge a cluster of exact copies; failing that, a camp that gold goes against; failing that, a looser ring."""
        findings: list[Copiers | Camps] = []
        clusters: list[BoolArray] = []
        for seed in self._seeds(clusters, findings):
            cluster = grow_cluster(self.data, seed)
            if any((cluster.members != seen).sum() <= _TUNED.same_cluster * seen.sum() for seen in clusters):
                continue
            clusters.append(cluster.members)
            finding = judge_cluster(self.data, cluster, self.gold)
            if isinstance(finding, Copiers) and finding.exact:
                return self._merge(finding)
            findings += [finding] if finding else []
        splits = [finding for finding in findings if isinstance(finding, Camps)]
        if splits:
            return self.camps is None and self._split(
                max(splits, key=lambda camps: (any(camps.copy_like), camps.n_disputed))
            )
        return any(self._merge(finding) for finding in findings if isinstance(finding, Copiers))

    def _split(self, camps: Camps) -> bool:
        self.camps = camps
        if camps.trusted is None:
            return False
        losers = camps.side == 1 - camps.trusted
        return self._merge(
            Copiers(losers, losers & camps.firm & (camps.settled and camps.copy_like[1 - camps.trusted]))
        )

    def _seeds(self, clusters: list[BoolArray], findings: list[Copiers | Camps]) -> Iterator[BoolArray]:
        """Everyone; the larger groups of suspicious pairs; the circles of the best connected; and each camp."""
        yield np.ones(self.data.n_annotators, dtype=bool)
        yield from self._pair_seeds(clusters)
        for camps in [finding for finding in findings if isinstance(finding, Camps)][:1]:
            yield from (camps.side == side for side in (0, 1))

    def _pair_seeds(self, clusters: list[BoolArray]) -> Iterator[BoolArray]:
        n = self.data.n_annotators
        pairs = self.pairs
        group = linked_groups(n, pairs.first[pairs.suspicious], pairs.second[pairs.suspicious])
        sizes = np.bincount(group + 1)[1:]
        largest = np.argsort(-sizes, kind="stable")[: _TUNED.linked_seeds]
        yield from (group == number for number in largest if sizes[number] >= _TUNED.fewest_in_seed)
        close = pairs.closeness > 0
        first, second = pairs.first[close], pairs.second[close]
        closeness = np.bincount(np.append(first, second), np.tile(pairs.closeness[close], 2), n)
        ties = closeness / (self.data.labels_per_annotator + _TUNED.prior_labels)
        for _ in range(np.clip(_TUNED.hub_budget // self.data.n_labels, 1, _TUNED.most_hubs)):
            hub = ties.argmax()
            circle = np.isin(np.arange(n), [hub, *second[first == hub], *first[second == hub]])
            if not ties[hub]:
                return
            if circle.sum() >= _TUNED.fewest_in_seed:
                yield circle
            ties[circle] = 0
            ties[clusters[-1]] /= _TUNED.seen_discount

    def _merge(self, copiers: Copiers) -> bool:
        absorbed = np.unique(self.merged[copiers.members])
        members = copiers.members | np.isin(self.merged, absorbed[absorbed != ALONE])
        self.merged[members] = self.merged.max() + 1
        self.named |= copiers.named
        self._start_over()
        return True

    def merge_small_rings(self) -> None:
        if self.camps is not None and self.camps.trusted is None:
            return  # With no agreed "rest of the crowd", any two members of a camp would look like a ring.
        pairs = self.pairs
        for links, judge in (
            (pairs.tight, judge_tight_groups),
            (pairs.suspicious & pairs.identical, judge_groups),
            (pairs.suspicious, judge_groups),
        ):
            free = links & (self.merged[pairs.first] == ALONE) & (self.merged[pairs.second] == ALONE)
            if free.any():
                group = linked_groups(self.data.n_annotators, pairs.first[free], pairs.second[free])
                in_ring = np.append(judge(self.data, group, self.gold), False)[group]
                self.merged[in_ring] = self.merged.max() + 1 + group[in_ring]
                self.named |= in_ring

    def result(self) -> Rings:
        merged = _renumbered(self.merged)
        sizes = np.bincount(merged[self.named], minlength=merged.max(initial=0) + 1)
        group = _renumbered(np.where(self.named & (sizes[merged] > 1), merged, ALONE))
        return Rings(
            rings=describe_rings(self.original, group),
            camps=self.camps,
            group=group,
            merged=merged,
            weight=merged_weights(self.original, merged),
        )


def _renumbered(group: IntArray) -> IntArray:
    """Numbers from 0 with no gaps, the largest group first."""
    _, number, sizes = np.unique(group[group != ALONE], return_inverse=True, return_counts=True)
    renumbered = np.full(len(group), ALONE)
    renumbered[group != ALONE] = np.argsort(np.argsort(-sizes, kind="stable"))[number]
    return renumbered
