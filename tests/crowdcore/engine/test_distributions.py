import numpy as np
import pytest
from scipy import stats

from crowdcore.engine.distributions import beta_cdf, beta_quantile, discoveries, holm, normal_tail, t_cdf, t_quantile

RNG = np.random.default_rng(0)
A, B = np.exp(RNG.uniform(-4, 11, (2, 400)))


def test_the_beta_distribution_is_scipys():
    x = np.append(stats.beta.rvs(A, B, random_state=1)[2:], [0, 1])
    assert beta_cdf(x, A, B) == pytest.approx(stats.beta.cdf(x, A, B), abs=1e-7)
    for chance in (0.001, 0.025, 0.5, 0.975):
        assert beta_quantile(chance, A, B) == pytest.approx(stats.beta.ppf(chance, A, B), abs=1e-6)


def test_students_and_the_normal_distribution_are_scipys():
    t, freedom = np.array([-np.inf, -30, -2, 0, 0.1, 4, np.inf]), np.array([[1], [2.5], [29], [1e5]])
    assert t_cdf(t, freedom) == pytest.approx(stats.t.cdf(t, freedom), abs=1e-8)
    assert t_quantile([0.025, 0.995], freedom) == pytest.approx(stats.t.ppf([0.025, 0.995], freedom), rel=1e-5)
    assert normal_tail(t) == pytest.approx(stats.norm.sf(t))


@pytest.mark.parametrize(("method", "dependent"), [("bh", False), ("by", True)])
def test_discoveries_are_scipys(method, dependent):
    p_values = np.random.default_rng(1).random(60) ** 4
    found = discoveries(np.append(p_values, np.nan), dependent=dependent)
    assert found.tolist() == [*(stats.false_discovery_control(p_values, method=method) <= 0.05), False]


def test_holm_on_a_worked_example():
    adjusted = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert adjusted == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)
