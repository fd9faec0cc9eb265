"""Majority vote."""

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import normalise
from crowdcore.consensus.loop import FitOptions, pin_gold
from crowdcore.consensus.result import Consensus, Stop


def majority(data: Annotations, options: FitOptions) -> Consensus:
    """Each class's share of an item's votes. `tied` marks the items with no single winner."""
    return Consensus(
        data=data,
        method="majority",
        posterior=pin_gold(normalise(data.votes), options.gold),
        used=np.ones(data.n_annotators, dtype=bool),
        stop=Stop("direct"),
    )
