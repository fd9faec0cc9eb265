"""BWA (Li, Rubinstein and Cohn, WWW 2019): a weighted average of votes, one class against the rest."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, normalise
from crowdcore.consensus.kernels import LabelPasses
from crowdcore.consensus.loop import FitOptions, iterate
from crowdcore.consensus.result import Consensus


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BwaFit(Consensus):
    weight: FloatArray


def bwa(data: Annotations, options: FitOptions, *, prior_labels: float = 15.0) -> BwaFit:
    passes = LabelPasses(data)
    labelled = data.labels_per_item > 0
    shares = normalise(data.votes)
    error_rate = 4 * (1 - 1 / data.n_classes) * (data.labels_per_item @ (shares * (1 - shares))) / data.n_labels
    prior_errors = prior_labels * np.maximum(error_rate, 1e-6)

    def weight(score: FloatArray) -> FloatArray:
        errors = passes.sum_by_annotator(score**2) - 2 * passes.hits(score) + data.class_counts
        return (prior_labels + data.labels_per_annotator[:, None]) / (prior_errors + errors)

    def update(score: FloatArray) -> FloatArray:
        weights = weight(score)
        return (labelled @ score / labelled.sum() + passes.weighted_votes(weights)) / (1 + passes.sum_by_item(weights))

    score, stop = iterate(update, shares, options, "BWA")
    posterior = normalise(score)
    return BwaFit(
        data=data,
        method="bwa",
        posterior=posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        weight=weight(score),
    )
