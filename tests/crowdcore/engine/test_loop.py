import numpy as np
import pytest

from crowdcore import UNKNOWN, aggregate
from crowdcore.engine.loop import FitOptions, Step, bayes_rule, maximise, within_reach
from tests.synthetic import crowd

HARD, _ = crowd(400, 30, 2, 3)
CLIMBERS = ("dawid-skene", "one-coin", "ibcc", "ebcc", "bwa", "mace", "glad", "welinder")


@pytest.mark.parametrize("method", CLIMBERS)
def test_no_tolerance_runs_every_iteration_without_a_warning(method):
    fit = aggregate(HARD, method, max_iter=60, tol=0)
    assert (fit.stop.reason, fit.stop.iterations, fit.warnings) == ("max_iter", 60, ())


@pytest.mark.parametrize("method", CLIMBERS)
def test_running_out_of_iterations_is_said(method):
    fit = aggregate(HARD, method, max_iter=3)
    assert fit.stop.reason == "max_iter"
    assert "not quite settled after 3 iterations" in fit.warnings[-1]


@pytest.mark.parametrize("method", ["one-coin", "ibcc", "bwa", "mace", "glad", "welinder"])
def test_leaps_reach_the_same_fit_sooner(method):
    leaping = aggregate(HARD, method, tol=1e-8, max_iter=1000)
    assert leaping.stop.reason == "converged"
    limit = aggregate(HARD, method, tol=0, max_iter=1000).posterior
    as_many_plain = aggregate(HARD, method, tol=0, max_iter=leaping.stop.iterations).posterior
    assert np.abs(leaping.posterior - limit).max() < min(1e-5, np.abs(as_many_plain - limit).max())


def test_a_falling_objective_is_said():
    def advance(state):
        return Step(state + 1, np.eye(2)[[int(state[0]) % 2]], -state[0])

    _, stop = maximise(advance, np.zeros(1), FitOptions(tol=0, max_iter=3), "Falling", within_reach)
    assert stop.fell
    assert "got worse" in stop.warnings[0]


def test_a_single_iteration_does_not_pass_for_settled():
    assert aggregate(HARD, "ibcc", max_iter=1).warnings


def test_bayes_rule_across_blocks_with_gold_and_huge_scores():
    special = pytest.importorskip("scipy.special")
    scores = np.random.default_rng(0).normal(-5000, 400, (50_000, 3))
    gold = np.full(50_000, UNKNOWN)
    gold[-1] = 2
    posterior, log_likelihood = bayes_rule(scores.copy(order="F"), gold)
    np.testing.assert_allclose(posterior, [*special.softmax(scores[:-1], axis=1), [0, 0, 1]], atol=1e-12)
    np.testing.assert_allclose(log_likelihood, [*special.logsumexp(scores[:-1], axis=1), scores[-1, 2]])


@pytest.mark.parametrize("method", ["dawid-skene", "one-coin", "ibcc"])
def test_a_warm_start_goes_on_where_a_fit_stopped(method):
    resumed = aggregate(HARD, method, max_iter=3, tol=0, start=aggregate(HARD, method, max_iter=4, tol=0).posterior)
    np.testing.assert_allclose(resumed.posterior, aggregate(HARD, method, max_iter=7, tol=0).posterior)
