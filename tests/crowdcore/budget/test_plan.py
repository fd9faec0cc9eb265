from math import comb

import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations, Cancelled, Estimate, InputError, aggregate
from crowdcore.analysis import Settings, analyze
from crowdcore.budget import Frontier, Option, Plan, frontier, measure_frontier
from crowdcore.budget.plan import EXPERT_ONLY, FIXED, UNTIL_SURE
from crowdcore.simulate import simulate_crowd


def option(strategy, labels, share, accuracy):
    return Option(strategy, labels, share, Estimate(accuracy, accuracy - 0.03, min(accuracy + 0.03, 1)))


ONE, THREE, FIVE = (option(FIXED, labels, 0, value) for labels, value in ((1, 0.7), (3, 0.88), (5, 0.885)))
THRIFTY, HELPED = option(UNTIL_SURE, 2, 0, 0.88), option(UNTIL_SURE, 2, 0.2, 0.96)
EXPERT = Option(EXPERT_ONLY, 0, 1, Estimate(1, 1, 1))
WORKED = Frontier((FIVE, ONE, THREE, THRIFTY, HELPED, EXPERT), "truth", 100)


def test_a_worked_plan():
    plan = Plan(WORKED, label_price=0.1, expert_price=2, n_items=1000)
    assert (WORKED.enough(), WORKED.enough(UNTIL_SURE)) == (THREE, THRIFTY)
    assert plan.efficient() == [ONE, THRIFTY, FIVE, HELPED, EXPERT]
    assert (plan.crowd_cost(HELPED), plan.expert_cost(HELPED)) == (200, 400)
    assert plan.cost_of(0.9) == Estimate(600, 200, 600)
    assert plan.cost_of(0.95) == Estimate(600, 600, 2000)
    assert [plan.best_for(amount) for amount in (99, 100, 599, 600, 9999)] == [None, ONE, FIVE, HELPED, EXPERT]


def test_a_cheap_expert_replaces_the_crowd():
    assert Plan(WORKED, label_price=1, expert_price=0.5, n_items=10).cheapest_for(0.6) == EXPERT


@pytest.mark.parametrize("numbers", [(-1, 1, 1), (1, float("nan"), 1), (1, 1, 0)])
def test_bad_prices_are_refused(numbers):
    with pytest.raises(InputError, match="must"):
        Plan(WORKED, *numbers)


@pytest.fixture(scope="module")
def jury():
    return simulate_crowd(4500, experts=7, expert_accuracy=(0.75, 0.75), seed=4)


@pytest.fixture(scope="module")
def measured(jury):
    return measure_frontier(jury.data, truth=jury.truth)


def test_equal_annotators_follow_condorcets_theorem(measured):
    found = {option.labels_per_item: option.accuracy.value for option in measured.crowd_only(FIXED)}
    for n in (1, 3, 5, 7):
        exact = sum(comb(n, k) * 0.75**k * 0.25 ** (n - k) for k in range(n // 2 + 1, n + 1))
        assert found[n] == pytest.approx(exact, abs=0.015)


def test_stopping_when_sure_saves_labels_and_the_expert_beats_random_checks(measured):
    thrifty = [(each.labels_per_item, each.accuracy.value) for each in measured.crowd_only(UNTIL_SURE)]
    assert np.interp(4, *np.transpose(thrifty)) > measured.crowd_only(FIXED)[3].accuracy.value + 0.02
    five = {round(each.expert_share, 4): each.accuracy.value for each in measured.options if each.labels_per_item == 5}
    assert five[0.2] > five[0] + 2 * 0.2 * (1 - five[0])


def test_balea_policies_are_on_the_frontier_and_pay_for_the_expert(measured):
    online = [option for option in measured.options if option.strategy.endswith("-All")]
    assert {option.strategy for option in online} == {"EW-All", "GF-All", "LO-All"}
    assert all(0 < option.expert_share <= 0.1 and 1 <= option.labels_per_item <= 7 for option in online)


def test_without_truth_all_the_labels_score_the_fits_own_confidence_and_not_perfection():
    data = simulate_crowd(100, ordinary=3, seed=4).data
    expected = measure_frontier(data)
    assert expected.basis == "model"
    assert expected.crowd_only(FIXED)[-1].accuracy.value == pytest.approx(aggregate(data).confidence.mean(), abs=0.005)
    assert expected.crowd_only(FIXED)[-1].accuracy.value < 0.9


def test_without_truth_the_range_is_as_wide_as_the_estimate_of_the_share_of_right_labels():
    data = simulate_crowd(1000, ordinary=2, seed=4).data
    planned, stated = measure_frontier(data).crowd_only(FIXED)[-1].accuracy, analyze(data).estimated_accuracy
    assert planned.high - planned.low == pytest.approx(stated.high - stated.low, abs=0.05)


def test_no_fit_sees_an_answer_that_scores_it(monkeypatch):
    crowd = simulate_crowd(100, experts=2, seed=5)
    truth, gold = (np.where(part, crowd.truth, UNKNOWN) for part in (np.arange(100) < 60, np.arange(100) >= 50))
    told = set()

    def spy(data, gold, **options):
        told.update(crowd.data.item_index[data.item_ids[item]] for item in np.flatnonzero(gold != UNKNOWN))
        return aggregate(data, gold=gold, **options)

    monkeypatch.setattr(frontier, "aggregate", spy)
    assert measure_frontier(crowd.data, truth=truth, gold=gold).n_scored == 60
    assert told == set(range(60, 100))
    told.clear()
    assert measure_frontier(crowd.data, gold=crowd.truth).basis == "truth"
    assert not told


def test_blocked_annotators_are_not_bought_and_the_seed_fixes_the_result():
    crowd = simulate_crowd(60, experts=3, seed=6)
    settings = Settings(blocked=frozenset(crowd.data.annotator_ids[:1]))
    first, second = (measure_frontier(crowd.data, truth=crowd.truth, settings=settings) for _ in range(2))
    assert max(option.labels_per_item for option in first.options) == 2
    assert first.options == second.options


@pytest.mark.parametrize("columns", [("a", "x", "1"), ("abc", "xxx", "121"), ("aabb", "xyxy", "1111")])
def test_degenerate_data_gets_a_plan(columns):
    plan = Plan(measure_frontier(Annotations.from_columns(*columns)), 0.1, 1, 10)
    assert 1 <= plan.cost_of(0.99).value <= 11


def test_the_replay_can_be_cancelled(jury):
    def cancel(share, doing):
        if share > 0.12:
            raise Cancelled

    with pytest.raises(Cancelled):
        measure_frontier(jury.data, truth=jury.truth, progress=cancel)
