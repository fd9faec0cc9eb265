import numpy as np
import pytest

from crowdcore import Estimate
from crowdcore.estimate import wilson_interval


def test_wilson_interval_matches_statsmodels():
    proportion = pytest.importorskip("statsmodels.stats.proportion")
    hits, trials = np.array([0, 1, 7, 10, 2.5, 999_999]), np.array([10, 1, 10, 10, 4.5, 1_000_000])
    expected = proportion.proportion_confint(hits, trials, method="wilson")
    np.testing.assert_allclose(wilson_interval(hits, trials), expected, atol=1e-12)


def test_no_trials_allow_any_share():
    assert wilson_interval(0, 0) == pytest.approx((0, 1))


def test_a_share_carries_its_interval():
    stats = pytest.importorskip("scipy.stats")
    share = Estimate.of_share(81, 263)
    assert share.value == 81 / 263
    assert (share.low, share.high) == pytest.approx(tuple(stats.binomtest(81, 263).proportion_ci(method="wilson")))
