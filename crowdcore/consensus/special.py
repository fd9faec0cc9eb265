"""The special functions that the Bayesian models need and numpy lacks."""

import math
from functools import cache

import numpy as np

from crowdcore.arrays import FloatArray

_HALF_LOG_2PI = 0.5 * math.log(2 * math.pi)
_PROBIT_REACH = 32.0
_PROBIT_STEPS_PER_UNIT = 128


def digamma(x: FloatArray) -> FloatArray:
    """ψ(x) for x > 0, to 1e-10: six steps of the recurrence, and then the asymptotic series."""
    # The steps 1/(x + i) and 1/(x + 5 − i) have the same sum of denominators, so each pair takes one division.
    product = x * (x + 5)
    steps = (2 * x + 5) * (1 / product + 1 / (product + 4) + 1 / (product + 6))
    shifted = x + 6
    r = 1 / shifted**2
    series = r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r * (1 / 240 - r / 132))))
    return np.log(shifted) - 0.5 / shifted - series - steps


def log_gamma(x: FloatArray) -> FloatArray:
    """ln Γ(x) for x > 0, to 1e-10: six steps of the recurrence, and then Stirling's series."""
    product = x * (x + 5)
    steps = np.log(product * (product + 4) * (product + 6))
    shifted = x + 6
    r = 1 / shifted**2
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r / 1680))) / shifted
    return (shifted - 0.5) * np.log(shifted) - shifted + _HALF_LOG_2PI + series - steps


def expected_log(concentration: FloatArray) -> FloatArray:
    """The mean logarithm of each share, under Dirichlet distributions along the last axis."""
    return digamma(concentration) - digamma(concentration.sum(axis=-1, keepdims=True))


def log_beta(concentration: FloatArray) -> float:
    """The summed log normalisers of Dirichlet distributions along the last axis."""
    return float(log_gamma(concentration).sum() - log_gamma(concentration.sum(axis=-1)).sum())


def sigmoid(x: FloatArray) -> FloatArray:
    return 1 / (1 + np.exp(np.minimum(-x, 700)))


def probit_slope(x: FloatArray) -> FloatArray:
    """The derivative of ln Φ(x), which is φ(x) / Φ(x), interpolated to about 1e-6."""
    values, rises = _probit_table()
    inside = np.clip(x, -_PROBIT_REACH, _PROBIT_REACH)
    position = (inside + _PROBIT_REACH) * _PROBIT_STEPS_PER_UNIT
    knot = position.astype(np.intp)
    # Far below zero the slope grows as −x.
    return values[knot] + (position - knot) * rises[knot] + np.maximum(inside - x, 0)


@cache
def _probit_table() -> tuple[FloatArray, FloatArray]:
    knots = np.linspace(-_PROBIT_REACH, _PROBIT_REACH, int(2 * _PROBIT_REACH * _PROBIT_STEPS_PER_UNIT) + 1)
    below = np.array([math.erfc(-knot / math.sqrt(2)) / 2 for knot in knots])
    values = np.exp(-(knots**2) / 2 - _HALF_LOG_2PI) / below
    return values, np.diff(values, append=0)
