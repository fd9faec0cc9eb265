"""Welinder et al.'s model (NIPS 2010): each annotator sees an item's signal through noise and a threshold."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, IntArray, normalise, softmax
from crowdcore.consensus.loop import FitOptions, iterate
from crowdcore.consensus.result import Consensus
from crowdcore.consensus.special import probit_slope


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WelinderFit(Consensus):
    signal: FloatArray
    skill: FloatArray
    threshold: FloatArray


def welinder(data: Annotations, options: FitOptions) -> WelinderFit:
    item, annotator, sign = data.item.astype(np.intp), data.annotator.astype(np.intp), 2.0 * data.label - 1
    shares = normalise(data.votes)
    signal, skill, threshold = 2 * shares[:, 1] - 1, np.ones(data.n_annotators), np.zeros(data.n_annotators)

    def climb(value: FloatArray, owner: IntArray, slope: FloatArray, mean: FloatArray | float, spread: float) -> None:
        margin = sign * (skill[annotator] * signal[item] - threshold[annotator])
        pull = probit_slope(margin)
        gradient = np.bincount(owner, pull * sign * slope, len(value)) - (value - mean) / spread**2
        value += gradient / (np.bincount(owner, pull * (pull + margin) * slope**2, len(value)) + 1 / spread**2)

    def update(posterior: FloatArray) -> FloatArray:
        climb(signal, item, skill[annotator], 2 * posterior[:, 1] - 1, 0.8)
        climb(skill, annotator, signal[item], 1.0, 1.0)
        climb(threshold, annotator, -np.ones(1), 0.0, 3.0)
        return softmax(np.column_stack([-signal, signal]) / 0.8**2)

    posterior, stop = iterate(update, shares, options, "Welinder's model")
    return WelinderFit(
        data=data,
        method="welinder",
        posterior=posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        signal=signal,
        skill=skill,
        threshold=threshold,
    )
