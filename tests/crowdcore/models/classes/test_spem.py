from dataclasses import replace

import numpy as np
import pytest

from crowdcore import NeedsTwoClasses, aggregate
from crowdcore.models.classes.spem import map_rates, penalty_factor
from crowdcore.quality.scores import auc
from crowdcore.simulate import experts_scenario, simulate_crowd


@pytest.mark.parametrize("penalty", [0.001, 2, 20])
def test_the_m_step_finds_the_maximum_and_its_curvature(penalty):
    optimize = pytest.importorskip("scipy.optimize")
    counts = np.random.default_rng(0).gamma(0.7, 5 * max(penalty, 1), (12, 2, 2)) + 0.3
    rates, variance = map_rates(counts, np.full(12, penalty))
    for table, rate, spread in zip(counts, rates, variance, strict=True):
        right, wrong = table.diagonal(), table.sum(axis=1) - table.diagonal()

        def loss(r, right=right, wrong=wrong):
            return penalty * (r.sum() - 1) ** 2 / 2 - right @ np.log(r) - wrong @ np.log(1 - r)

        best = optimize.minimize(loss, [0.5, 0.5], bounds=[(1e-6, 1 - 1e-6)] * 2, tol=1e-13)
        assert rate == pytest.approx(best.x, abs=1e-4)
        hessian = np.diag(right / rate**2 + wrong / (1 - rate) ** 2) + penalty
        assert spread == pytest.approx(np.linalg.inv(hessian).sum())


def test_the_penalty_factor_follows_from_the_priors_normalising_constant():
    """Setting the marginal likelihood's slope to zero gives δ(λ) = λ · E[(α + β − 1)²] under the prior."""
    grid = (np.arange(1000) + 0.5) / 1000
    score = (grid[:, None] + grid - 1).ravel() ** 2
    penalties = np.array([0.001, 0.5, 8, 300])
    expected = [each * np.average(score, weights=np.exp(-each * score / 2)) for each in penalties]
    assert penalty_factor(penalties) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("n_annotators", [100, 1000, 10_000])
def test_it_drops_the_spammers_and_keeps_the_experts(n_annotators):
    crowd = experts_scenario(n_annotators)
    fit = aggregate(crowd.data, "spem")
    assert auc(fit.posterior, crowd.truth) >= 0.996
    assert np.mean(~fit.used[crowd.kind == "spammer"]) >= 0.98
    assert np.mean(fit.used[crowd.kind == "expert"]) >= 0.95
    assert fit.stop.reason == "converged"
    assert (fit.active[0], fit.active[-1]) == (n_annotators, fit.used.sum())


def test_a_crowd_of_constant_answers_falls_back_on_the_vote():
    data = simulate_crowd(50, spammers=4).data
    fit = aggregate(replace(data, label=data.annotator % 2), "spem")
    assert not fit.used.any()
    assert fit.fallback.all()
    assert "everyone's vote" in fit.warnings[0]


def test_a_kept_annotator_is_never_dropped():
    crowd = experts_scenario(20)
    assert aggregate(crowd.data, "spem", keep=crowd.kind == "spammer").used.all()


def test_it_says_that_it_needs_two_classes():
    with pytest.raises(NeedsTwoClasses, match="SpEM needs two classes"):
        aggregate(simulate_crowd(experts=3, classes=3).data, "spem")
