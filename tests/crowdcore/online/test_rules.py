"""The who-rule and the when-rules against the paper's formulas, written out as printed."""

import numpy as np
import pytest

from crowdcore.online import Learner, Policy

LOSSES = np.array([1, 2, 4, 5])
N_QUERIED = 12


def taught(policy):
    """A learner that has seen `N_QUERIED` truths, on which its four annotators lost `LOSSES`."""
    learner = Learner(range(4), [0, 1], policy)
    for step in range(N_QUERIED):
        learner.update(learner.predict(dict(enumerate((step < LOSSES).astype(int).tolist()))), 0)
    return learner


def test_annotators_are_asked_as_eq_6_says_and_the_best_always():
    learner = taught(Policy(who="reliable", sigma=0.1, charge_unasked=True))
    asked = np.bincount(np.concatenate([learner.whom_to_ask() for _ in range(2000)])) / 2000
    unreliability = np.exp(LOSSES) / np.exp(LOSSES).sum()
    assert asked == pytest.approx([1, *(0.1 / (0.1 + unreliability[1:]))], abs=0.04)


@pytest.mark.parametrize("published", [False, True])
def test_truths_are_queried_as_eq_7_says(published):
    learner = taught(Policy(when="margin", eta=0.5, delta=0.2, published_margin=published))
    forecast = learner.predict({0: 0, 1: 0, 2: 1, 3: 0})
    p = forecast.probabilities[1]
    share = np.mean([learner.should_query(forecast) for _ in range(2000)])
    assert share == pytest.approx(0.2 / (0.2 + abs(p if published else 2 * p - 1)), abs=0.04)


@pytest.mark.parametrize(("factor", "queries"), [(0.999, True), (1.001, False)])
def test_the_weighted_difference_is_theorem_2s_double_sum(factor, queries):
    advice, eta, skipped = np.array([1, 0, 1, 0]), 0.3, 30
    unseen = skipped / N_QUERIED * LOSSES
    gamma = np.exp(-eta * ((LOSSES + unseen)[:, None] + LOSSES))
    gap = abs((gamma * (advice[:, None] - advice)).sum() / gamma.sum())
    learner = taught(Policy(when="difference", eta=eta, beta=factor * gap))
    learner.n_seen = N_QUERIED + skipped
    assert learner.should_query(learner.predict(dict(enumerate(advice.tolist())))) is queries
