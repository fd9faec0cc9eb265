"""One-coin Dawid-Skene: one accuracy per annotator, with mistakes spread evenly over the other classes."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, normalise, softmax
from crowdcore.consensus.kernels import LabelPasses
from crowdcore.consensus.loop import FitOptions, iterate
from crowdcore.consensus.result import Consensus


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OneCoinFit(Consensus):
    accuracy: FloatArray


def one_coin(data: Annotations, options: FitOptions, *, smoothing: float = 1.0) -> OneCoinFit:
    passes = LabelPasses(data)

    def accuracy(posterior: FloatArray) -> FloatArray:
        return (passes.hits(posterior).sum(axis=1) + smoothing) / (data.labels_per_annotator + 2 * smoothing)

    def update(posterior: FloatArray) -> FloatArray:
        right = accuracy(posterior)
        return softmax(passes.weighted_votes(np.log(right * max(data.n_classes - 1, 1) / (1 - right))[:, None]))

    posterior, stop = iterate(update, normalise(data.votes), options, "One-coin")
    return OneCoinFit(
        data=data,
        method="one-coin",
        posterior=posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        accuracy=accuracy(posterior),
    )
