"""A cheap model of the crowd: one confusion matrix per annotator, each shrunk toward the whole crowd's."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, normalise, softmax
from crowdcore.consensus.kernels import LabelPasses
from crowdcore.consensus.loop import FitOptions, iterate, pin_gold
from crowdcore.consensus.result import Consensus

_PRIOR_LABELS = 3.0
_CORRELATION = 0.25


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PooledFit(Consensus):
    confusion: FloatArray
    """Annotators × true class × given class. An annotator with no labels has the crowd's."""
    prevalence: FloatArray


def independent_share(n_labels: FloatArray) -> FloatArray:
    """What each of an item's labels is worth beside an independent one, since errors on one item go together."""
    return 1 / (1 + _CORRELATION * np.maximum(n_labels - 1, 0))


def pooled(data: Annotations, options: FitOptions, *, start: FloatArray | None = None) -> PooledFit:
    """Fit by EM from the vote shares, or from the posterior `start`."""
    passes = LabelPasses(data)
    labelled = data.labels_per_item > 0

    def parameters(posterior: FloatArray) -> tuple[FloatArray, FloatArray]:
        counts = passes.tally(posterior)
        crowd = normalise(counts.sum(axis=0) + 1 + np.eye(data.n_classes))
        return normalise(counts + _PRIOR_LABELS * crowd), normalise(labelled @ posterior + 1)

    def update(posterior: FloatArray, share: FloatArray | float = 1.0) -> FloatArray:
        confusion, prevalence = parameters(posterior)
        return softmax(share * passes.evidence(np.log(confusion)) + np.log(prevalence))

    posterior, stop = iterate(update, normalise(data.votes) if start is None else start, options, "Weighing annotators")
    confusion, prevalence = parameters(posterior)
    scores = passes.evidence(np.log(confusion)) + np.log(prevalence)
    tempered = softmax(scores * independent_share(data.labels_per_item.astype(float))[:, None])
    return PooledFit(
        data=data,
        method="auto",
        posterior=pin_gold(tempered, options.gold),
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        confusion=confusion,
        prevalence=prevalence,
    )
