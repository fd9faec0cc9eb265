import numpy as np
import pytest

from crowdcore import aggregate
from crowdcore.budget.sweeps import MAJORITY_VOTE, sweep, vary
from crowdcore.online import Policy, runner
from crowdcore.simulate import balea_scenario

CROWD = balea_scenario(1500, colluders=9)


def test_each_setting_runs_from_thrifty_to_lavish_in_one_batch(monkeypatch):
    sizes, complete = [], runner.Run.complete
    monkeypatch.setattr(
        runner.Run, "complete", lambda run, progress: (sizes.append(run.batch.size), complete(run, progress))
    )
    lines = {setting: vary("EW", setting, 5) for setting in ("sigma", "ask_rate", "delta", "beta", "query_rate")}
    curves = sweep(CROWD.data, CROWD.truth, lines)
    assert sizes == [25]
    for setting, curve in curves.items():
        spent = curve.label_share if setting in ("sigma", "ask_rate") else curve.query_share
        assert curve.fold_accuracy.shape == (5, 10)
        assert (np.diff(spent) > 0).all()
        assert spent[0] < 0.2
        assert spent[-1] > 0.7


def test_sigma_as_published_is_swept_over_a_wider_scale():
    policies = vary(Policy(charge_unasked=True), "sigma", 5)
    assert (policies[0].sigma, policies[-1].sigma) == pytest.approx((1e-45, 3), rel=1e-6, abs=0)


def test_the_baseline_is_majority_vote():
    (outcome,) = sweep(CROWD.data, CROWD.truth, {"MV": [MAJORITY_VOTE]})["MV"].outcomes
    assert outcome.accuracy.value == pytest.approx(np.mean(aggregate(CROWD.data, "majority").winner == CROWD.truth))
