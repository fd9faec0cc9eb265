"""Teams that share no item with the rest of the crowd, and do not agree among themselves.

The others' agreement says nothing of such a team, and EM would follow whichever member luck favours. A small team that
merely has too few labels to prove itself is taken to be like the rest.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, IntArray
from crowdcore.models.classes.auto.confidence import Signal, best_records
from crowdcore.models.classes.auto.em import Parameters
from crowdcore.models.classes.auto.kappa import kappa_of_teams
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
    kappa, error = kappa_of_teams(data, np.maximum(team, 0), of_item)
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
