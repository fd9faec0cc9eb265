"""The special functions that the Bayesian models need and numpy lacks."""

import math
from functools import cache

import numpy as np

from crowdcore.arrays import FloatArray

_HALF_LOG_2PI = 0.5 * math.log(2 * math.pi)
_PROBIT_REACH = 32.0
_PROBIT_SPACING = 2**-8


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


def sigmoid(x: FloatArray) -> FloatArray:
    return 1 / (1 + np.exp(np.minimum(-x, 700)))


def log_probit(x: FloatArray) -> tuple[FloatArray, FloatArray]:
    """ln Φ(x) and its slope φ(x) / Φ(x), from the second-order expansion about the nearest knot of a table."""
    position = np.rint((np.clip(x, -_PROBIT_REACH, _PROBIT_REACH) + _PROBIT_REACH) / _PROBIT_SPACING)
    knot, value, slope, bend = _probit_table().take(position.astype(np.intp), axis=1, mode="wrap")
    offset = x - knot
    turn = bend * offset
    return value + offset * (slope + turn / 2), slope + turn


@cache
def _probit_table() -> FloatArray:
    knot = np.arange(-_PROBIT_REACH, _PROBIT_REACH + _PROBIT_SPACING, _PROBIT_SPACING)
    value = np.log([math.erfc(-x / math.sqrt(2)) / 2 for x in knot])
    slope = np.exp(-(knot**2) / 2 - _HALF_LOG_2PI - value)
    return np.array([knot, value, slope, -slope * (slope + knot)])
