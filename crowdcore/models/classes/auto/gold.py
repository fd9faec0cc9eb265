"""Correcting the confidence, and the boundaries between the classes, by what happened on the gold items.

A crowd that is wrong together looks like one that is right, so only gold can show it. But gold is often no fair
sample: a reviewer rules on the hard items, or a lead picks equally many of each class. It corrects only what its
way of being chosen leaves unbiased.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from crowdcore.arrays import FloatArray, IntArray, softmax
from crowdcore.models.classes.auto.constants import Constants

Sample = Literal["fair", "hard", "easy", "by class", "corrections"]

# Gold counts as picked once it is this many standard errors from a random sample.
_PICKED = 3.0
# Gold that bears out less than this share of what was expected was picked for being wrong.
_CORRECTIONS = 0.4
# No single answer, which may itself be a slip, weighs more than this chance of being wrong allows.
_SLIP = 0.002
_LEAST_PROBABILITY = 1e-9
_MOST_ITEMS, _STEPS = 5000, 30


@dataclass(frozen=True, eq=False, kw_only=True)
class GoldCheck:
    """How the gold items fared without their own answers, and the correction that follows."""

    n_items: int
    n_right: int
    expected_right: float
    sample: Sample
    scale: float
    """The factor on all log-probabilities. Below 1, the fit was too sure."""
    shift: FloatArray
    """Per class, what is added to its log-probability before scaling."""

    def correct(self, posterior: FloatArray) -> FloatArray:
        if self.scale == 1 and not self.shift.any():
            return posterior
        scores = _log(posterior)
        scores += self.shift
        scores *= self.scale
        return softmax(scores)


def check_gold(posterior: FloatArray, items: IntArray, answers: IntArray, constants: Constants) -> GoldCheck:
    """`posterior` has a row for each labelled item, none of which is held to its gold. `items` are rows of it."""
    confidence, winner = posterior.max(axis=1), posterior.argmax(axis=1)
    n_right, expected_right = int(np.count_nonzero(winner[items] == answers)), float(confidence[items].sum())
    sample: Sample = "fair"
    if n_right < _CORRECTIONS * expected_right:
        sample = "corrections"
    elif _class_imbalance(winner, items) > _PICKED:
        sample = "by class"
    elif abs(ease := _rank_imbalance(confidence, items)) > _PICKED:
        sample = "easy" if ease > 0 else "hard"
    # Near a boundary, where hard items lie, gold still shows which side is favoured, but not how sure to be.
    scale_spread = constants.gold_scale_spread * (sample == "fair")
    shift_spread = constants.gold_shift_spread * {"fair": 1.0, "hard": 0.5}.get(sample, 0.0)
    some = slice(None, None, 1 + len(items) // _MOST_ITEMS)
    scores, some_answers = _log(posterior[items[some]]), answers[some]
    shift_spread *= _beyond_chance(softmax(scores), some_answers)
    scale, shift = _fit_correction(scores, some_answers, scale_spread, shift_spread)
    return GoldCheck(
        n_items=len(items), n_right=n_right, expected_right=expected_right, sample=sample, scale=scale, shift=shift
    )


def _log(posterior: FloatArray) -> FloatArray:
    return np.log(np.maximum(posterior, _LEAST_PROBABILITY))


def _rank_imbalance(confidence: FloatArray, items: IntArray) -> float:
    """Wilcoxon's rank sum of the gold items' confidence, in standard errors."""
    in_order, of_gold = np.sort(confidence), confidence[items]
    ranks = (in_order.searchsorted(of_gold, "left") + in_order.searchsorted(of_gold, "right")) / (2 * len(in_order))
    return float((ranks.mean() - 0.5) * np.sqrt(12 * len(items)))


def _class_imbalance(winner: IntArray, items: IntArray) -> float:
    """Pearson's χ² of the gold items' winners against everyone's, made normal after Wilson and Hilferty."""
    expected = np.bincount(winner) * (len(items) / len(winner))
    observed = np.bincount(winner[items], minlength=len(expected))
    freedom = max(int(np.count_nonzero(expected)) - 1, 1)
    chi_square = ((observed - expected) ** 2 / (expected + 0.5)).sum()
    variance = 2 / (9 * freedom)
    return float((np.cbrt(chi_square / freedom) - 1 + variance) / np.sqrt(variance))


def _beyond_chance(chance: FloatArray, answers: IntArray) -> float:
    """From 0 to 1: how much of the gap between the expected and the true class counts is more than noise."""
    gap = np.bincount(answers, minlength=chance.shape[1]) - chance.sum(axis=0)
    variance = (chance * (1 - chance)).sum(axis=0) + 0.25
    return max(0.0, 1 - 1 / (float(np.mean(gap**2 / variance)) + 1e-12)) ** 0.5


def _fit_correction(
    scores: FloatArray, answers: IntArray, scale_spread: float, shift_spread: float
) -> tuple[float, FloatArray]:
    """The most probable scale and shifts, by Fisher scoring on parameters that are standard normal beforehand."""
    n_classes = scores.shape[1]
    given = np.eye(n_classes)[answers]
    standard = np.zeros(1 + n_classes)
    for _ in range(_STEPS):
        scale = float(np.exp(scale_spread * standard[0]))
        logits = scale * (scores + shift_spread * standard[1:])
        chance = softmax(logits)
        of_answer = (chance * given).sum(axis=1, keepdims=True)
        surplus = (given - chance) * of_answer / (of_answer + _SLIP)
        by_scale = scale_spread * (logits - (chance * logits).sum(axis=1, keepdims=True))
        by_shift = scale * shift_spread
        slope = np.append((surplus * by_scale).sum(), by_shift * surplus.sum(axis=0))
        information = np.eye(1 + n_classes)
        information[0, 0] += (chance * by_scale**2).sum()
        information[0, 1:] = information[1:, 0] = by_shift * (chance * by_scale).sum(axis=0)
        information[1:, 1:] += by_shift**2 * (np.diag(chance.sum(axis=0)) - chance.T @ chance)
        # Half steps, as the information at an overconfident start understates the curvature.
        standard += np.clip(np.linalg.solve(information, slope - standard) / 2, -0.5, 0.5)
    return float(np.exp(scale_spread * standard[0])), shift_spread * standard[1:]
