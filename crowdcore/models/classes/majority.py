"""Majority vote."""

import numpy as np

from crowdcore.data.annotations import Annotations
from crowdcore.engine.loop import FitOptions
from crowdcore.engine.start import first_belief
from crowdcore.engine.stop import Stop
from crowdcore.models.consensus import Consensus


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
