"""Majority vote."""

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.consensus.loop import FitOptions
from crowdcore.consensus.result import Consensus, Stop
from crowdcore.consensus.start import first_belief


def majority(data: Annotations, options: FitOptions) -> Consensus:
    """Each class's share of an item's votes. `tied` marks the items with no single winner."""
    options.progress(0, "Counting votes")
    return Consensus(
        data=data,
        method="majority",
        posterior=first_belief(data, options.gold),
        used=np.ones(data.n_annotators, dtype=bool),
        stop=Stop("direct"),
    )
