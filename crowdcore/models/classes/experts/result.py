"""What ExpertS found: about each annotator, and in each round."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.engine.stop import Stop
from crowdcore.models.classes.experts.spammer_score import roc_point
from crowdcore.models.consensus import Consensus

OUTCOMES = {
    "expert": "Kept: their labels follow the items.",
    "inverted": "Kept with their votes turned round: their labels follow the items, the wrong way.",
    "kept by you": "Kept because you said so: ExpertS would have left them out.",
    "spammer": "Dropped: their score is no higher than φ, or than luck would give.",
    "too few labels": "Dropped: with so few labels, even a good annotator could not be told from a spammer.",
    "low entropy": "Never evaluated: their entropy is no higher than λ.",
    "not reached": "Never evaluated: the search had ended before their batch.",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation:
    """EM's view of a group of annotators. The arrays of annotators are in the order of `members`."""

    members: IntArray
    """Annotator codes."""
    posterior: FloatArray
    stop: Stop
    counts: FloatArray
    """Members × true class × given class: their expected confusion counts."""
    score: FloatArray
    chance: FloatArray
    """The score that 1 spammer in 100 would exceed with each member's labels."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Round:
    """One round: EM on those kept so far and the next batch, and then the filter."""

    added: IntArray
    """The codes of the annotators in the new batch."""
    evaluation: Evaluation
    passed: BoolArray
    """Which of the evaluation's members are kept after this round."""

    @property
    def candidates(self) -> IntArray:
        return self.evaluation.members

    @property
    def kept(self) -> IntArray:
        return self.candidates[self.passed]

    def roc(self, positive: int = 1) -> tuple[FloatArray, FloatArray]:
        """The candidates' sensitivity and false-alarm rate as this round saw them."""
        return roc_point(self.evaluation.counts, positive)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ExpertsFit(Consensus):
    """The posterior is the vote shares of those kept, whom `used` marks, inverted or not.

    Each annotator is described as the last round that evaluated them saw them. Those never evaluated are
    measured against the last round's posterior, which they had no part in.
    """

    entropy: FloatArray
    score: FloatArray
    threshold: FloatArray
    """The score that each annotator had to exceed: φ, or what luck gives with their labels if that is more."""
    outcome: NDArray[np.str_]
    """One of `OUTCOMES` for each annotator."""
    batch: IntArray
    """Each annotator's K-batch, from 0, or -1 if their entropy ruled them out."""
    ranking: IntArray
    """All annotator codes, highest entropy first."""
    counts: FloatArray
    """Annotators × true class × given class: expected confusion counts."""
    fallback: BoolArray
    """The items on which everyone's vote was counted: nobody kept labelled them, or most who did cannot be judged."""
    rounds: tuple[Round, ...]
    reference: FloatArray
    """The class shares at which the entropy peaks."""
    phi: float
    lam: float
    k: int
    as_published: bool

    @property
    def evaluated(self) -> BoolArray:
        return (self.batch >= 0) & (self.batch < len(self.rounds))

    @property
    def inverted(self) -> BoolArray:
        return self.outcome == "inverted"

    def roc(self, positive: int = 1) -> tuple[FloatArray, FloatArray]:
        """Each annotator's sensitivity and false-alarm rate, for the class with this code against the rest."""
        return roc_point(self.counts, positive)
