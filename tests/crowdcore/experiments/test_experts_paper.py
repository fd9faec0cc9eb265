import numpy as np
import pytest

from crowdcore import Cancelled, InputError
from crowdcore.experiments import EXPERIMENTS, Series, reproduce
from crowdcore.experiments.registry import experiments_named


def mean_row(result):
    table = result.tables[0]
    return dict(zip(table.columns, table.rows[-1], strict=True))


@pytest.fixture(scope="module")
def tables():
    return reproduce("experts-table", quick=True)


def test_the_papers_setting_gives_its_auc_and_detection(tables):
    auc, detected = mean_row(tables["experts-table-1"]), mean_row(tables["experts-table-3"])
    assert min(auc["SpEM"], auc["ExpertS"]) >= 0.996 > auc["Majority"]
    assert min(detected["SpEM"], detected["ExpertS"]) >= 0.99 > detected["ExpertS, φ = 1/T alone"]


def test_the_papers_rows_average_to_its_printed_means(tables):
    auc, seconds, detected = (mean_row(result) for result in tables.values())
    methods = [f"{name}, paper" for name in ("Majority", "Baseline", "SpEM", "ExpertS")]
    assert [auc[name] for name in methods] == pytest.approx([0.865, 0.916, 0.995, 0.996], abs=6e-4)
    assert [seconds[f"{name} (s)"] for name in methods] == pytest.approx([0.91, 72.04, 162.96, 2.34], abs=6e-3)
    assert [detected[name] for name in methods[2:]] == pytest.approx([0.993, 0.994], abs=6e-4)


def test_claims_can_hold_and_can_fail(tables):
    assert [claim.held for claim in tables["experts-table-1"].claims] == [True, True, False]


def test_the_seed_decides_the_numbers():
    first, again, other = (reproduce("experts-figure-1", seed=seed)["experts-figure-1"] for seed in (1, 1, 2))
    assert first.charts[0].series[0].y.tolist() == again.charts[0].series[0].y.tolist()
    assert first.charts[0].series[0].y.tolist() != other.charts[0].series[0].y.tolist()


def test_more_spammers_hurt_the_vote_and_not_experts():
    shares = []
    result = reproduce("experts-figure-4", quick=True, progress=lambda share, _: shares.append(share))
    auc = {series.name: series.y for series in result["experts-figure-4"].charts[0].series}
    assert auc["Majority vote"][-1] < 0.8 < 0.97 < auc["ExpertS"].min()
    assert shares == sorted(shares)
    assert 0.9 < shares[-1] <= 1


def test_a_run_can_be_cancelled():
    def cancel(share, doing):
        if share > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        reproduce("experts-figure-3", progress=cancel)


def test_names_pick_one_experiment_or_a_family():
    counts = {name: len(experiments_named(name)) for name in ("all", "ExpertS", "balea", "experts-figure-2")}
    assert counts == {"all": len(EXPERIMENTS), "ExpertS": 7, "balea": 6, "experts-figure-2": 1}
    with pytest.raises(InputError, match="experts-table-1"):
        experiments_named("exp")


def test_the_interval_of_a_curve_is_that_of_its_mean():
    trials = np.random.default_rng(0).normal(size=(4000, 50))
    series = Series.of_trials("noise", np.arange(4000), trials)
    assert np.mean((series.low < 0) & (series.high > 0)) == pytest.approx(0.945, abs=0.015)
