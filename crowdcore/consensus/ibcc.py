"""IBCC (Kim and Ghahramani, AISTATS 2012): Dawid-Skene with Dirichlet priors, by variational Bayes."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, normalise, softmax
from crowdcore.consensus.kernels import LabelPasses
from crowdcore.consensus.loop import FitOptions, iterate
from crowdcore.consensus.result import Consensus
from crowdcore.consensus.special import expected_log


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class IbccFit(Consensus):
    confusion: FloatArray


def ibcc(data: Annotations, options: FitOptions, *, prior_right: float = 4.0, prior_wrong: float = 1.0) -> IbccFit:
    passes = LabelPasses(data)
    labelled = data.labels_per_item > 0
    prior = prior_wrong + (prior_right - prior_wrong) * np.eye(data.n_classes)

    def update(posterior: FloatArray) -> FloatArray:
        evidence = passes.evidence(expected_log(passes.tally(posterior) + prior))
        return softmax(evidence + expected_log(labelled @ posterior + 1))

    posterior, stop = iterate(update, normalise(data.votes), options, "IBCC")
    return IbccFit(
        data=data,
        method="ibcc",
        posterior=posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        confusion=normalise(passes.tally(posterior) + prior),
    )
