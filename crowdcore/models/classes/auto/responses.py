"""How annotators answer an item in each state: a multinomial logit with a hierarchical prior.

A state shows a mixture `look[state]` of the classes. Annotator j then gives the label l with a probability

    ∝ exp(Σₖ look[state, k] · (skill[j] · pattern[k, l] + quirk[k, l, j]) + lean[l, j]).

`pattern` is the whole crowd's, and the other three are Gaussian around it. Someone with few labels is therefore
taken to be like the crowd, and someone with many gets a confusion matrix of their own.

Arrays end with the annotators, the long axis, so that sums over states and classes are vectorised.
"""

import numpy as np

from crowdcore.arrays import FloatArray
from crowdcore.models.classes.auto.constants import Constants

_FIRST_CONTRAST, _LEAST_CONTRAST = 2.25, 0.75
# The information that the prior on the pattern has without any labels.
_PATTERN_PRECISION = 0.13
# Newton's steps overshoot where a probability is near 0 or 1.
_LONGEST_STEP = 0.75
_LEAST_PROBABILITY = 1e-12


class Responses:
    def __init__(self, look: FloatArray, n_annotators: int, constants: Constants) -> None:
        n_classes = look.shape[1]
        self._look, self._constants = look.astype(np.float32), constants
        # Bounds the curvature when several classes' parameters move at once.
        self._look_squared = self._look * self._look.sum(axis=1, keepdims=True)
        self._plain = (np.eye(n_classes) - 1 / n_classes).astype(np.float32)
        self.pattern = _FIRST_CONTRAST * self._plain
        self.skill = np.ones(n_annotators, dtype=np.float32)
        self.lean = np.zeros((n_classes, n_annotators), dtype=np.float32)
        self.quirk = np.zeros((n_classes, n_classes, n_annotators), dtype=np.float32)
        self._refresh()

    def learn(self, counts: FloatArray) -> None:
        """One Newton step for each group of parameters, on the states × labels × annotators expected counts."""
        seen = counts.sum(axis=1, keepdims=True)
        for step in (self._step_pattern, self._step_skill, self._step_lean, self._step_quirk):
            expected = seen * self.probability
            step(counts - expected, expected)
            self._refresh()

    def _refresh(self) -> None:
        logits = _mix(self._look, self.pattern[:, :, None] * self.skill + self.quirk)
        logits += self.lean
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits, out=logits)
        odds += _LEAST_PROBABILITY
        odds /= odds.sum(axis=1, keepdims=True)
        self.probability = odds
        """States × labels × annotators."""

    def _step_pattern(self, surplus: FloatArray, expected: FloatArray) -> None:
        slope = self._look.T @ (surplus @ self.skill)
        curvature = self._look_squared.T @ (self._variance(expected) @ self.skill**2)
        contrast = max(float(np.trace(self.pattern) / np.trace(self._plain)), _LEAST_CONTRAST)
        pull = _PATTERN_PRECISION + self._constants.plainness * curvature.mean()
        # The skills are about to make up for the same surplus, so half a step is enough.
        self.pattern += _step(slope - pull * (self.pattern - contrast * self._plain), 2 * (curvature + pull))
        self.pattern -= self.pattern.mean(axis=1, keepdims=True)

    def _step_skill(self, surplus: FloatArray, expected: FloatArray) -> None:
        signal = self._look @ self.pattern
        centred = signal[:, :, None] - np.einsum("slj,sl->sj", self.probability, signal)[:, None]
        slope = np.einsum("slj,sl->j", surplus, signal)
        curvature = np.einsum("slj,slj,slj->j", expected, centred, centred)
        precision = self._constants.skill_spread**-2
        self.skill += _step(slope - precision * (self.skill - 1), curvature + precision)

    def _step_lean(self, surplus: FloatArray, expected: FloatArray) -> None:
        precision = self._constants.lean_spread**-2
        curvature = self._joint(self._variance(expected).sum(axis=0))
        self.lean += _step(surplus.sum(axis=0) - precision * self.lean, curvature + precision)

    def _step_quirk(self, surplus: FloatArray, expected: FloatArray) -> None:
        precision = self._constants.quirk_spread**-2
        curvature = self._joint(_mix(self._look_squared.T, self._variance(expected)))
        self.quirk += _step(_mix(self._look.T, surplus) - precision * self.quirk, curvature + precision)

    def _variance(self, expected: FloatArray) -> FloatArray:
        return expected * (1 - self.probability)

    def _joint(self, curvature: FloatArray) -> FloatArray:
        """All the labels' logits move at once, and what one gains the others lose."""
        n_classes = len(self.pattern)
        return curvature * (n_classes / (n_classes - 1))


def _mix(weights: FloatArray, table: FloatArray) -> FloatArray:
    """A matrix product along the table's first axis."""
    return (weights @ table.reshape(len(table), -1)).reshape(len(weights), *table.shape[1:])


def _step(slope: FloatArray, curvature: FloatArray) -> FloatArray:
    return np.clip(slope / curvature, -_LONGEST_STEP, _LONGEST_STEP)
