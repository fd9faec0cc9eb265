import numpy as np
import pytest

from crowdcore import NeedsTwoClasses
from crowdcore.experiments.balea import EXPERIMENTS
from crowdcore.experiments.result import Run
from crowdcore.simulate import balea_scenario, simulate_crowd

BY_NAME = {experiment.name: experiment for experiment in EXPERIMENTS}


@pytest.mark.parametrize("number", range(2, 8))
def test_each_figure_is_drawn_on_the_crowd_given(number):
    figure = BY_NAME[f"balea-figure-{number}"].run(Run(quick=True, crowds={"mine": balea_scenario(400, colluders=0)}))
    assert figure.claims
    assert "mine" in figure.setting
    for chart in figure.charts:
        assert chart.title.startswith("mine")
        assert all(
            np.isfinite(series.x).all() and 0.3 < series.y.min() <= series.y.max() <= 1 for series in chart.series
        )


def test_the_who_rules_claims_hold_on_the_stand_in_and_repeat_with_the_seed():
    first, second = (BY_NAME["balea-figure-3"].run(Run(quick=True, seed=3)) for _ in range(2))
    assert [chart.title for chart in first.charts] == [f"simulated fashion, {n} cheaters" for n in (0, 3, 5, 10)]
    assert all(claim.held for claim in first.claims)
    assert first.claims == second.claims


def test_a_claim_fails_where_the_honest_outnumber_the_cheaters():
    figure = BY_NAME["balea-figure-2"].run(Run(quick=True, crowds={"many": simulate_crowd(300, experts=40)}))
    assert [claim.held for claim in figure.claims if "fall far behind" in claim.paper] == [False]


def test_more_than_two_classes_are_refused_by_name():
    with pytest.raises(NeedsTwoClasses, match="pets"):
        EXPERIMENTS[0].run(Run(crowds={"pets": simulate_crowd(50, experts=3, classes=3)}))
