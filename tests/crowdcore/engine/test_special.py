import numpy as np
import pytest

from crowdcore.engine.special import digamma, log_gamma, log_probit, sigmoid

special = pytest.importorskip("scipy.special")
POSITIVE = np.geomspace(1e-6, 1e9, 500)


def test_digamma():
    np.testing.assert_allclose(digamma(POSITIVE), special.digamma(POSITIVE), rtol=1e-12, atol=1e-10)


def test_log_gamma():
    np.testing.assert_allclose(log_gamma(POSITIVE), special.gammaln(POSITIVE), rtol=1e-12, atol=1e-10)


def test_sigmoid_does_not_overflow():
    x = np.array([-1e9, -30, 0, 2, 1e9])
    with np.errstate(over="raise"):
        np.testing.assert_allclose(sigmoid(x), special.expit(x), atol=1e-300)


@pytest.mark.parametrize(("reach", "tolerance"), [(32, 1e-6), (100, 1e-3)], ids=["in the table", "beyond it"])
def test_log_probit(reach, tolerance):
    x = np.linspace(-reach, reach, 10_007)
    value, slope = log_probit(x)
    np.testing.assert_allclose(value, special.log_ndtr(x), rtol=tolerance, atol=1e-9)
    exact_slope = np.exp(-(x**2) / 2 - special.log_ndtr(x)) / np.sqrt(2 * np.pi)
    np.testing.assert_allclose(slope, exact_slope, rtol=tolerance, atol=1e-6)
