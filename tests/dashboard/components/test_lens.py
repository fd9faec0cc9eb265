"""The verdict leads on the map and the bars, and ExpertS is a lens over it."""

import numpy as np
import pytest

from dashboard.catalog.samples import load_sample
from dashboard.views.annotators import AnnotatorsView
from tests.dashboard.views.showing import shown


@pytest.fixture(scope="module")
def page():
    view, workspace = shown(AnnotatorsView, load_sample("mixed"))
    return view._lens, workspace


def points(lens):
    return lens.map._sources["annotators"].data


def test_the_sliders_change_who_is_solid_and_never_a_colour(page):
    lens, workspace = page
    n_solid = []
    for phi in (0.01, 0.4):
        workspace.fit.phi = phi
        drawn = points(lens)
        assert drawn["outcome"] == drawn["verdict"] == workspace.analysis.verdict.tolist()
        assert not {"expert", "spammer"} & set(drawn["lens"])
        assert np.array_equal(drawn["alpha"] > 0.5, lens.selection.fit.used)
        n_solid.append(lens.selection.fit.used.sum())
    assert n_solid[0] > n_solid[1] > 0


@pytest.mark.parametrize("by_verdict", [True, False])
def test_when_nobody_is_kept_the_good_stay_off_the_guessing_line(page, by_verdict):
    lens, workspace = page
    workspace.fit.phi, workspace.lens.show_verdicts = 1, by_verdict
    drawn, experts = points(lens), workspace.analysis.verdict == "expert"
    assert (drawn["y"] - drawn["x"])[experts].min() > 0.4
    assert set(drawn["lens"]) == {"not kept"}
    assert "keeps 0 of 40" in lens.summary.text
    assert "whose vote" not in lens.summary.text


def test_models_are_called_so_and_stand_in_no_round():
    view, workspace = shown(AnnotatorsView, load_sample("models"))
    last = view._lens.selection.table.sort_values("rank")[-3:]
    assert set(last["annotator"]) == workspace.decisions.models
    assert set(last["outcome"]) == {"model"}
    assert last["entropy"].isna().all()
