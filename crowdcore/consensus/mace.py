"""MACE (Hovy et al., NAACL 2013): an annotator either knows the class or guesses by habit."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, normalise, softmax
from crowdcore.consensus.kernels import LabelPasses
from crowdcore.consensus.loop import FitOptions, iterate
from crowdcore.consensus.result import Consensus
from crowdcore.consensus.special import expected_log


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MaceFit(Consensus):
    competence: FloatArray


def mace(data: Annotations, options: FitOptions) -> MaceFit:
    passes = LabelPasses(data)
    odds = np.full((data.n_annotators, data.n_classes), float(data.n_classes))
    trials = np.ones((data.n_annotators, 2))

    def update(posterior: FloatArray) -> FloatArray:
        known = passes.hits(posterior) * odds / (1 + odds)
        guessed = data.class_counts - known
        trials[:] = np.column_stack([known.sum(axis=1), guessed.sum(axis=1)]) + 0.5
        knows, guesses = expected_log(trials).T
        odds[:] = np.exp((knows - guesses)[:, None] - expected_log(guessed + 10))
        return softmax(passes.weighted_votes(np.log1p(odds)))

    posterior, stop = iterate(update, softmax(passes.weighted_votes(np.log1p(odds))), options, "MACE")
    return MaceFit(
        data=data,
        method="mace",
        posterior=posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        competence=normalise(trials)[:, 0],
    )
