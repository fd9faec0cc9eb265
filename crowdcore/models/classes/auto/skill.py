"""The simple model: an annotator either knows the class, or guesses by a habit of their own.

This is MACE (Hovy et al., 2013) with the priors taken from the crowd, a learned prevalence and the vote anchor.
It has no confusion matrices, so it can learn from a handful of labels each and costs little with many classes.
"""

import numpy as np

from crowdcore.arrays import FloatArray, IntArray, normalise
from crowdcore.data.annotations import Annotations
from crowdcore.engine.kernels import LabelPasses
from crowdcore.engine.loop import FitOptions, believe
from crowdcore.engine.stop import Stop
from crowdcore.models.classes.auto.constants import Constants
from crowdcore.models.classes.auto.rounds import anchor, settle

# Everyone starts with this many labels of the crowd's record.
_PRIOR_LABELS = 4.0
# Class counts that are less than this many times as uneven as chance would make them count as equal.
_UNEVEN = 3.0
_INNER_STEPS = 3


def fit_skill(data: Annotations, options: FitOptions, constants: Constants) -> tuple[FloatArray, Stop]:
    passes = LabelPasses(data)
    given = np.array(data.class_counts, dtype=float, order="F")
    knows = np.full((data.n_annotators, 1), 0.6)
    habit = normalise(given.sum(axis=0) + 1)[None]

    def advance(posterior: FloatArray, gold: IntArray | None) -> FloatArray:
        nonlocal knows, habit
        hits = passes.hits(posterior)
        for _ in range(_INNER_STEPS):
            knows, habit = _knowing_and_habit(hits * knows / (knows + (1 - knows) * habit), given)
        scores = passes.weighted_votes(np.log1p(knows / ((1 - knows) * habit)))
        scores += np.log(_prevalence(passes.total(posterior)))
        scores += anchor(data, knows[:, 0], constants.vote_anchor)
        return believe(scores, gold)[0]

    return settle(advance, passes.vote_shares(), options, "Weighing the annotators")


def _knowing_and_habit(known: FloatArray, given: FloatArray) -> tuple[FloatArray, FloatArray]:
    """From the annotators × classes counts of the labels that were known, and of all labels."""
    guessed = np.maximum(given - known, 0)
    crowd_knows = (known.sum() + 1) / (given.sum() + 2)
    knows = (known.sum(axis=1) + _PRIOR_LABELS * crowd_knows) / (given.sum(axis=1) + _PRIOR_LABELS)
    guessed += _PRIOR_LABELS * normalise(guessed.sum(axis=0) + 1)
    guessed /= guessed.sum(axis=1, keepdims=True)
    return knows[:, None], guessed


def _prevalence(counts: FloatArray) -> FloatArray:
    """The class shares, shrunk toward equal ones in the manner of James and Stein."""
    chi_square = ((counts - counts.mean()) ** 2).sum() / counts.mean()
    shrinkage = min(1.0, _UNEVEN * (len(counts) - 1) / (chi_square + 1e-12))
    return (1 - shrinkage) * normalise(counts + 1) + shrinkage / len(counts)
