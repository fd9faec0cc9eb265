"""The default method, from labels to calibrated probabilities."""

from dataclasses import dataclass

from crowdcore.annotations import Annotations
from crowdcore.consensus.auto.pooled import pooled
from crowdcore.consensus.loop import FitOptions
from crowdcore.consensus.result import Consensus


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AutoFit(Consensus):
    """What `auto` found."""


def auto(data: Annotations, options: FitOptions) -> AutoFit:
    fit = pooled(data, options)
    return AutoFit(
        data=data,
        method="auto",
        posterior=fit.posterior,
        used=fit.used,
        stop=fit.stop,
        explanation="Each annotator's mistakes were learned, starting from those of the whole crowd.",
    )
