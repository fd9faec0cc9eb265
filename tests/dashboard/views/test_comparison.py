"""The page that compares the methods, driven without a browser."""

from dataclasses import replace

import numpy as np
import pytest

from crowdcore import METHODS, Question
from crowdcore.models.classes.registry import MAIN_METHODS
from crowdcore.simulate import simulate_crowd
from dashboard.reading.dataset import Dataset
from dashboard.views.comparison import ComparisonView
from tests.dashboard.views.showing import shown

CROWD = simulate_crowd(80, experts=2, ordinary=2, seed=3)


def page_of(data=CROWD.data, **facts):
    return shown(ComparisonView, Dataset(name="crowd", questions=(Question(data=data, **facts),)))


def test_four_methods_come_first_with_the_chosen_one_and_the_rest_when_asked():
    page, workspace = page_of()
    assert set(page._saved_methods["method"]) == set(MAIN_METHODS)
    workspace.fit.method = "mace"
    assert set(page._saved_methods["method"]) == {*MAIN_METHODS, "mace"}
    page.every_method = True
    assert set(page._saved_methods["method"]) == set(METHODS)
    page.every_method = False
    assert len(page._methods.frame) == 5


def test_a_tie_counts_as_half_right_in_whatever_order_the_classes_are():
    data, truth = CROWD.data, CROWD.truth
    right = data.votes[np.arange(80), truth]
    assert (right == 2).sum() > 5
    mirror = replace(data, label=1 - data.label, classes=data.classes[::-1])
    for page, _ in (page_of(data, truth=truth), page_of(mirror, truth=1 - truth)):
        majority = page._saved_methods.set_index("method").loc["majority"]
        assert majority["accuracy"] == pytest.approx(np.mean((right > 2) + (right == 2) / 2))
        assert majority["ties"] == (right == 2).sum()


def test_every_listed_item_has_two_answers_and_opens_in_review():
    page, workspace = page_of(simulate_crowd(150, experts=2, spammers=4, seed=3).data)
    listed = page._disputed.frame
    assert "(tie)" in set(listed["Majority vote"])
    assert all(len(set(row) - {"(tie)"}) == 2 for row in listed.drop(columns="Item").to_numpy())
    page._disputed.pick(2)
    assert (workspace.page, workspace.item_to_review) == ("review", listed["Item"][2])


def test_anonymous_votes_are_not_compared():
    page, _ = page_of(anonymous=True)
    assert "anonymous" in page._headline.text
    assert not page._results.visible
