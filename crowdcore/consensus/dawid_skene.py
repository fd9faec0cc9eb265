"""Dawid and Skene's model (Applied Statistics 28, 1979): a confusion matrix per annotator, fitted by EM."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, normalise, softmax
from crowdcore.consensus.kernels import LabelPasses
from crowdcore.consensus.loop import FitOptions, iterate
from crowdcore.consensus.result import Consensus

# Keeps logarithms finite where a count is zero, so that no single label can rule a class out for good.
_FLOOR = 1e-10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DawidSkeneFit(Consensus):
    confusion: FloatArray
    """Annotators × true class × given class."""
    prevalence: FloatArray
    log_likelihood: float


def dawid_skene(data: Annotations, options: FitOptions, *, smoothing: float = 0.0) -> DawidSkeneFit:
    """Start from the vote shares. `smoothing` is a count added to each cell of each confusion matrix."""
    passes = LabelPasses(data)
    labelled = data.labels_per_item > 0

    def parameters(posterior: FloatArray) -> tuple[FloatArray, FloatArray]:
        confusion = normalise(np.maximum(passes.tally(posterior) + smoothing, _FLOOR))
        return confusion, normalise(np.maximum(labelled @ posterior, _FLOOR))

    def log_joint(confusion: FloatArray, prevalence: FloatArray) -> FloatArray:
        return passes.evidence(np.log(confusion)) + np.log(prevalence)

    posterior, stop = iterate(
        lambda belief: softmax(log_joint(*parameters(belief))), normalise(data.votes), options, "Dawid-Skene"
    )
    confusion, prevalence = parameters(posterior)
    return DawidSkeneFit(
        data=data,
        method="dawid-skene",
        posterior=posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        confusion=confusion,
        prevalence=prevalence,
        log_likelihood=float(np.logaddexp.reduce(log_joint(confusion, prevalence), axis=1).sum()),
    )
