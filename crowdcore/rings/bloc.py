"""Growing a bloc: an answer sheet, and the annotators who follow it most closely.

No two members need share an item, so this finds a ring whose members each label a few items.
"""

from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray, softmax
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.cells import Cells, blocks

_RATES = np.append(np.linspace(0.025, 0.975, 20), 0.998)
_BAND = 0.08
_MOST_ROUNDS = 6
_FEWEST_LABELS = 3


@dataclass(frozen=True, eq=False)
class Bloc:
    members: BoolArray
    sheet: IntArray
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
        """The share of the members' labels that leave the sheet."""
        return float(1 - self.matched[self.members].sum() / max(self.compared[self.members].sum(), 1))

    @property
    def is_even(self) -> bool:
        """Whether members leave the sheet at one low rate, as copiers do. Real people differ, and so do real items."""
        counted, crowded = self.members & (self.compared > 0), self.n_inside >= 4
        can_tell = counted.sum() >= 4 and self.n_inside[self.n_inside >= 3].sum() > 0.6 * self.n_inside.sum()
        if not can_tell or self.deviation > 0.25:
            return False
        by_member = _clustering(self.matched[counted], self.compared[counted])
        return by_member < 0.004 and _clustering(self.backers[crowded], self.n_inside[crowded]) < 0.015


def _clustering(hits: FloatArray, trials: FloatArray) -> float:
    """A low estimate of the correlation between two trials in one row, which is 0 if all rows share one rate.

    The row that fits worst is passed over: a ring's source makes none of the copiers' changes.
    """
    if len(trials) < 4:
        return 0.0

    def misfit(among: BoolArray) -> FloatArray:
        rate = hits[among].sum() / trials[among].sum()
        return (hits - rate * trials) ** 2 / (trials * max(rate * (1 - rate), 0.01))

    kept = np.arange(len(trials)) != misfit(trials > 0).argmax()
    excess = (misfit(kept)[kept] - 1).sum() - 2.5 * np.sqrt(2 * kept.sum())
    return float(excess / max((trials[kept] - 1).sum(), 1))


def item_options(data: Annotations) -> Cells:
    return Cells(data.item, data.label, data.n_items, data.n_classes)


def grow_bloc(data: Annotations, options: Cells, seed: BoolArray) -> Bloc:
    """Alternate between the members' sheet and its closest followers. From everyone, it finds the dominant bloc."""
    bloc = bloc_of(data, options, seed)
    for done in range(_MOST_ROUNDS):
        members = closest_followers(bloc, quantile=0.5 if done else 0.75)
        # Someone who mostly works elsewhere would carry the sheet off to items that the bloc never saw.
        members &= bloc.compared >= 0.3 * data.labels_per_annotator
        moved = data.labels_per_annotator[members != bloc.members].sum()
        if members.sum() < 2 or not moved:
            break
        bloc = bloc_of(data, options, members)
        if moved < 0.03 * data.labels_per_annotator[members].sum():
            break
    return bloc


def bloc_of(data: Annotations, options: Cells, members: BoolArray) -> Bloc:
    inside = members[data.annotator]
    votes = options.count(inside)
    # A stray member or two do not speak for the bloc on an item that it otherwise never saw.
    n_inside = options.total(votes)
    share = n_inside / np.maximum(data.labels_per_item, 1)
    votes *= (share >= 0.25 * (share @ n_inside) / max(n_inside.sum(), 1))[options.owner]
    inside &= (options.total(votes) > 0)[data.item]
    leader = options.leader(votes)
    others = votes.copy()
    others[leader] = 0
    rival = votes[leader][options.owner]
    rival[leader] = options.largest(others)
    lead = (votes - rival).astype(np.int32)
    outcomes = np.zeros(data.n_annotators * 3, dtype=np.int64)
    for rows in blocks(data.n_labels):
        np.add.at(outcomes, 3 * data.annotator[rows] + 1 + np.sign(lead.take(options.of_row[rows]) - inside[rows]), 1)
    missed, _, matched = outcomes.reshape(-1, 3).T.astype(float)
    sheet = np.where(votes[leader] > 0, options.label[leader], UNKNOWN)
    return Bloc(members, sheet, votes[leader], options.total(votes), missed + matched, matched)


def closest_followers(bloc: Bloc, quantile: float = 0.5) -> BoolArray:
    """Fit the spread of everyone's rates of matching the sheet, and keep those likely to be at the members' rate."""
    n, matched = bloc.compared, bloc.matched
    counted = bloc.members & (n >= _FEWEST_LABELS)
    if not counted.any():
        return counted
    records, record, n_alike = np.unique(n + 1j * matched, return_inverse=True, return_counts=True)
    hits, misses = records.imag, records.real - records.imag
    likelihood = softmax(np.outer(hits, np.log(_RATES)) + np.outer(misses, np.log(1 - _RATES)))
    spread = np.ones(len(_RATES))
    for _ in range(40):
        spread = spread * ((n_alike / (likelihood @ spread)) @ likelihood) + 1e-3
    rates = (likelihood @ (spread * _RATES) / (likelihood @ spread))[record]
    rate = np.quantile(rates[counted], quantile, weights=n[counted], method="inverted_cdf")
    near = likelihood @ (spread * (rate - _BAND <= _RATES)) / (likelihood @ spread)
    return (near[record] > 0.5) & (n >= _FEWEST_LABELS)
