"""Six honest annotators and ten colluders, on 4,005 items."""

from functools import cache

import numpy as np
import pytest

from crowdcore.budget.sweeps import MAJORITY_VOTE
from crowdcore.online import POLICIES, Policy, replay_many
from crowdcore.simulate import balea_scenario

ring = cache(lambda seed: balea_scenario(seed=seed))


def outcomes(policies, seed=0):
    return replay_many(ring(seed).data, ring(seed).truth, policies, seed=seed)


def test_the_ten_deliberate_policies_are_accurate_at_their_defaults():
    names = [name for name in POLICIES if not name.startswith("R") and "LO" not in name]
    assert len(names) == 10
    for outcome in outcomes(names):
        assert outcome.accuracy.value >= 0.8
        assert outcome.label_share <= (1 if outcome.policy.who == "all" else 0.7)


@pytest.mark.parametrize("name", ["EW-Who", "GF-Who", "MAEW", "MAGF", "EW-All"])
def test_a_rule_beats_its_random_twin_on_the_same_small_budget(name):
    leads = []
    for seed in range(2):
        (rule,) = outcomes([Policy.named(name, sigma=1e-3, delta=0.01)], seed)
        (twin,) = outcomes([rule.random_twin()], seed)
        assert twin.policy.name == "R" + name.removeprefix("MA")
        assert twin.label_share == pytest.approx(rule.label_share, abs=0.01)
        assert twin.query_share == pytest.approx(rule.query_share, abs=0.01)
        assert min(rule.label_share, rule.query_share) < 0.35
        leads.append(rule.accuracy.value - twin.accuracy.value)
    assert np.mean(leads) > 0.03


def test_a_thrifty_who_rule_does_not_collapse():
    for outcome in outcomes([Policy.named("EW-Who", sigma=sigma) for sigma in (1e-3, 1e-6, 1e-40)]):
        assert outcome.accuracy.value > 0.83


def test_log_odds_matches_the_honest_majority_and_gains_from_more_gold():
    crowd = ring(0)
    honest = crowd.data.where((crowd.kind == "expert")[crowd.data.annotator])
    (majority,) = replay_many(honest, crowd.truth, [MAJORITY_VOTE])
    rates = (0.1, 0.25, 0.5, 1.0)
    by_gold = [
        each.accuracy.value for each in outcomes([Policy("log-odds", when="random", query_rate=r) for r in rates])
    ]
    assert by_gold[-1] > majority.accuracy.value - 0.01
    assert by_gold[-1] > outcomes(["EW"])[0].accuracy.value + 0.03
    assert np.diff(by_gold).min() > -0.002
