"""Teams that share no item with the rest of the crowd, and do not agree among themselves.

The others' agreement says nothing of such a team, and EM would follow whichever member luck favours. A small team that
merely has too few labels to prove itself is taken to be like the rest.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray, normalise
from crowdcore.data.annotations import Annotations
from crowdcore.engine.cells import item_cells
from crowdcore.engine.linear import sum_by
from crowdcore.models.classes.auto.confidence import Signal, best_records
from crowdcore.models.classes.auto.em import Parameters
from crowdcore.rings.teams import separate_teams


class SplitTeams(NamedTuple):
    """All such teams together."""

    members: BoolArray
    items: BoolArray
    signal: Signal


def find_split_teams(fitted: Parameters, gold: IntArray | None) -> SplitTeams | None:
    data, constants = fitted.annotators.data, fitted.annotators.constants
    if (team := separate_teams(data)) is None:
        return None
    of_item = np.zeros(data.n_items, dtype=team.dtype)
    of_item[data.item] = team[data.annotator]
    kappa, error = _agreement(data, np.maximum(team, 0), of_item)
    weight = error**-2
    rest = np.maximum(weight.sum() - weight, 1e-9)
    behind = ((weight @ kappa - weight * kappa) / rest - kappa) / np.sqrt(error**2 + 1 / rest)
    among_so_many = math.sqrt(constants.chance_level**2 + 2 * math.log(len(kappa)))
    is_split = (kappa < constants.trust_to * error) & (behind > among_so_many)
    if is_split.any():
        is_split[team[(best_records(fitted, gold) >= constants.chance_level) & (team >= 0)]] = False
    if not is_split.any():
        return None
    pooled = max(float(np.average(kappa[is_split], weights=weight[is_split])), 0)
    luck = float(weight[is_split].mean() ** -0.5)
    signal = replace(Signal.of_agreement(pooled / luck, luck, constants), is_shown=False, trust=0.0)
    return SplitTeams(is_split[team] & (team >= 0), is_split[of_item] & (data.labels_per_item > 0), signal)


def _agreement(data: Annotations, team: IntArray, of_item: IntArray) -> tuple[FloatArray, FloatArray]:
    """Per team, Fleiss's kappa and its standard error among guessers."""
    n_teams, votes = int(team.max()) + 1, item_cells(data)
    counts = np.full((n_teams, data.n_classes), 1 / data.n_classes)
    np.add.at(counts, team, data.class_counts)
    by_chance = (normalise(counts) ** 2).sum(axis=1)
    n_pairs = sum_by(of_item, data.labels_per_item * (data.labels_per_item - 1.0) / 2, n_teams) + 1e-9
    agreeing = sum_by(of_item[votes.owner], votes.size * (votes.size - 1.0) / 2, n_teams) / n_pairs
    return (agreeing - by_chance) / (1 - by_chance), np.sqrt(by_chance / (1 - by_chance) / n_pairs)
