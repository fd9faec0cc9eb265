"""EBCC (Li, Rubinstein and Cohn, ICML 2019): IBCC in which each class is a mixture of subtypes."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, normalise, softmax
from crowdcore.consensus.kernels import LabelPasses
from crowdcore.consensus.loop import FitOptions, iterate
from crowdcore.consensus.result import Consensus
from crowdcore.consensus.special import expected_log, log_beta


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EbccFit(Consensus):
    bound: float


def ebcc(data: Annotations, options: FitOptions, *, subtypes: int = 10, restarts: int = 3) -> EbccFit:
    rng = np.random.default_rng(options.seed)
    return max((_restart(data, options, subtypes, rng) for _ in range(restarts)), key=lambda fit: fit.bound)


def _restart(data: Annotations, options: FitOptions, subtypes: int, rng: np.random.Generator) -> EbccFit:
    passes = LabelPasses(data)
    shares = normalise(data.votes)
    prior = np.repeat(1 + 3 * np.eye(data.n_classes), subtypes, axis=0)
    within = rng.dirichlet(np.ones(subtypes), shares.shape)

    def counts(posterior: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        joint = within * posterior[:, :, None]
        confusion = passes.tally(joint.reshape(data.n_items, -1)) + prior
        return confusion, joint.sum(axis=0) + 0.1 / subtypes, (shares + posterior).sum(axis=0) + 1e-9

    def update(posterior: FloatArray) -> FloatArray:
        confusion, mixture, prevalence = counts(posterior)
        scores = passes.evidence(expected_log(confusion)).reshape(within.shape) + expected_log(mixture)
        within[:] = softmax(scores)
        return softmax(scores.max(axis=2) - np.log(within.max(axis=2)) + expected_log(prevalence))

    posterior, stop = iterate(update, shares, options, "EBCC")
    joint = np.maximum(within * posterior[:, :, None], 1e-300)
    return EbccFit(
        data=data,
        method="ebcc",
        posterior=posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        bound=sum(map(log_beta, counts(posterior))) - float((joint * np.log(joint)).sum()),
    )
