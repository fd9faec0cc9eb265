"""Growing a cluster: an answer key, and the annotators who follow it most closely.

No two members need share an item, so this finds a ring whose members each label a few items.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray, softmax
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.cells import blocks, item_cells, sum_into

_RATES = np.append(np.linspace(0.025, 0.975, 20), 0.998)
"""The grid of rates at which an annotator may match the key."""


class _Tuning(NamedTuple):
    """How a cluster is grown, and when its members look like copiers."""

    most_rounds: int = 6  # of growing
    first_quantile: float = 0.75  # The first round follows the closer members, as the seed may be anyone.
    settled_share: float = 0.03  # Growing ends once less than this share of the members' labels comes or goes.
    fewest_labels: int = 3  # compared with the key, to be a member
    least_overlap: float = 0.3  # the share of a member's labels that are on the cluster's items
    least_presence: float = 0.25  # An item is the cluster's if its share of the labels is this much of the usual.
    band: float = 0.08  # how far below the members' rate of matching a follower may be
    mixture_steps: int = 40  # of EM, for the distribution of everyone's rates
    mixture_floor: float = 1e-3  # added to each rate's count
    fewest_rows: int = 4  # members, items or labels an item, to measure overdispersion
    crowded_share: float = 0.6  # of the members' labels must be on items that three of them share
    most_deviation: float = 0.25  # Copiers leave the key on no more of their labels.
    member_correlation: float = 0.004  # Copiers' deviations cluster by member less than this,
    item_correlation: float = 0.015  # and by item less than this.
    least_variance: float = 0.01  # of one trial, so that a few slips are no overdispersion
    errors: float = 2.5  # standard errors taken off the overdispersion


_TUNED = _Tuning()


@dataclass(frozen=True, eq=False)
class Cluster:
    members: BoolArray
    key: IntArray
    """Per item, the members' commonest label, or `UNKNOWN`."""
    backers: FloatArray
    """Per item, how many members gave that label."""
    n_inside: FloatArray
    """Per item, how many members labelled it."""
    compared: FloatArray
    """Per annotator, the labels on which the (other) members have a clear answer."""
    matched: FloatArray

    @property
    def deviation(self) -> float:
        """The share of the members' labels that leave the key."""
        return float(1 - self.matched[self.members].sum() / max(self.compared[self.members].sum(), 1))

    @property
    def is_even(self) -> bool:
        """Whether members leave the key at one low rate, as copiers do. Real people differ, and so do real items."""
        counted, crowded = self.members & (self.compared > 0), self.n_inside >= _TUNED.fewest_rows
        can_tell = self.n_inside[self.n_inside >= 3].sum() > _TUNED.crowded_share * self.n_inside.sum()
        if not can_tell or counted.sum() < _TUNED.fewest_rows or self.deviation > _TUNED.most_deviation:
            return False
        by_member = _intraclass_correlation(self.matched[counted], self.compared[counted])
        by_item = _intraclass_correlation(self.backers[crowded], self.n_inside[crowded])
        return by_member < _TUNED.member_correlation and by_item < _TUNED.item_correlation


def _intraclass_correlation(hits: FloatArray, trials: FloatArray) -> float:
    """A low estimate of the correlation between two trials in one row, which is 0 if all rows share one rate.

    The row that fits worst is passed over: a ring's source makes none of the copiers' changes.
    """
    if len(trials) < _TUNED.fewest_rows:
        return 0.0

    def misfit(among: BoolArray) -> FloatArray:
        rate = hits[among].sum() / trials[among].sum()
        return (hits - rate * trials) ** 2 / (trials * max(rate * (1 - rate), _TUNED.least_variance))

    kept = np.arange(len(trials)) != misfit(trials > 0).argmax()
    excess = (misfit(kept)[kept] - 1).sum() - _TUNED.errors * np.sqrt(2 * kept.sum())
    return float(excess / max((trials[kept] - 1).sum(), 1))


def grow_cluster(data: Annotations, seed: BoolArray) -> Cluster:
    """Alternate between the members' key and its closest followers. From everyone, it finds the dominant one."""
    cluster = cluster_of(data, seed)
    for done in range(_TUNED.most_rounds):
        members = closest_followers(cluster, quantile=0.5 if done else _TUNED.first_quantile)
        # Someone who mostly works elsewhere would carry the key off to items that the cluster never saw.
        members &= cluster.compared >= _TUNED.least_overlap * data.labels_per_annotator
        moved = data.labels_per_annotator[members != cluster.members].sum()
        if members.sum() < 2 or not moved:
            break
        cluster = cluster_of(data, members)
        if moved < _TUNED.settled_share * data.labels_per_annotator[members].sum():
            break
    return cluster


def cluster_of(data: Annotations, members: BoolArray) -> Cluster:
    options = item_cells(data)
    votes = sum_into(options.of_row, len(options), members, data.annotator)
    # A stray member or two do not speak for the cluster on an item that it otherwise never saw.
    n_inside = options.total(votes)
    share = n_inside / np.maximum(data.labels_per_item, 1)
    n_inside *= share >= _TUNED.least_presence * (share @ n_inside) / max(n_inside.sum(), 1)
    leader = options.leader(votes)
    backers = votes[leader] * (n_inside > 0)
    # An option's lead over the best of the others matters only from -1 to 2. Items with no key get a 3.
    lead = np.full(len(options), -1, dtype=np.int8)
    lead += votes == backers.take(options.owner)
    votes[leader] = 0
    lead[leader] = np.minimum(backers - options.largest(votes), 2)
    lead[(n_inside == 0).take(options.owner)] = 3
    outcomes = np.zeros(data.n_annotators * 5, dtype=np.intp)
    for rows in blocks(data.n_labels):
        np.add.at(outcomes, 5 * data.annotator[rows] + 1 + lead.take(options.of_row[rows], mode="clip"), 1)
    behind, level, ahead_by_one, ahead, _ = outcomes.reshape(-1, 5).T.astype(float)
    # A member is compared with the other members, so their own vote does not count.
    missed, matched = behind + members * level, ahead + ~members * ahead_by_one
    key = np.where(backers > 0, options.label[leader], UNKNOWN)
    return Cluster(members, key, backers, n_inside, missed + matched, matched)


def closest_followers(cluster: Cluster, quantile: float = 0.5) -> BoolArray:
    """Fit the spread of everyone's rates of matching the key, and keep those likely to be at the members' rate."""
    n, matched = cluster.compared, cluster.matched
    counted = cluster.members & (n >= _TUNED.fewest_labels)
    if not counted.any():
        return counted
    records, record, n_alike = np.unique(n + 1j * matched, return_inverse=True, return_counts=True)
    hits, misses = records.imag, records.real - records.imag
    likelihood = softmax(np.outer(hits, np.log(_RATES)) + np.outer(misses, np.log(1 - _RATES)))
    spread = np.ones(len(_RATES))
    for _ in range(_TUNED.mixture_steps):
        spread = spread * ((n_alike / (likelihood @ spread)) @ likelihood) + _TUNED.mixture_floor
    rates = (likelihood @ (spread * _RATES) / (likelihood @ spread))[record]
    rate = np.quantile(rates[counted], quantile, weights=n[counted], method="inverted_cdf")
    near = likelihood @ (spread * (rate - _TUNED.band <= _RATES)) / (likelihood @ spread)
    return (near[record] > 0.5) & (n >= _TUNED.fewest_labels)
