"""GLAD (Whitehill et al., NIPS 2009): a label is right with probability σ(ability × easiness)."""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, IntArray, softmax
from crowdcore.consensus.loop import FitOptions, iterate
from crowdcore.consensus.result import Consensus
from crowdcore.consensus.special import sigmoid


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GladFit(Consensus):
    ability: FloatArray
    easiness: FloatArray


def glad(data: Annotations, options: FitOptions) -> GladFit:
    item, annotator = data.item.astype(np.intp), data.annotator.astype(np.intp)
    vote = item * data.n_classes + data.label
    ability, log_easiness = np.ones(data.n_annotators), np.ones(data.n_items)

    def believe() -> FloatArray:
        weight = ability[annotator] * np.exp(log_easiness)[item] + np.log(max(data.n_classes - 1, 1))
        return softmax(np.bincount(vote, weight, data.votes.size).reshape(data.votes.shape))

    def climb(value: FloatArray, owner: IntArray, slope: FloatArray, odds: FloatArray, right: FloatArray) -> None:
        chance = sigmoid(odds)
        gradient = np.bincount(owner, (right - chance) * slope, len(value)) - (value - 1)
        curvature = np.bincount(owner, chance * (1 - chance) * slope**2, len(value)) + 1
        value += np.clip(gradient / curvature, -0.5, 0.5)

    def update(posterior: FloatArray) -> FloatArray:
        right, easiness = posterior.ravel()[vote], np.exp(log_easiness)[item]
        climb(ability, annotator, easiness, ability[annotator] * easiness, right)
        odds = ability[annotator] * easiness
        climb(log_easiness, item, odds, odds, right)
        return believe()

    posterior, stop = iterate(update, believe(), options, "GLAD")
    return GladFit(
        data=data,
        method="glad",
        posterior=posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        ability=ability,
        easiness=np.exp(log_easiness),
    )
