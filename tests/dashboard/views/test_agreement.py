"""The Agreement page, driven without a browser."""

from dataclasses import replace

import numpy as np
import pytest

from crowdcore import Annotations, Question
from crowdcore.data.decisions import Review, Step
from crowdcore.quality.agreement import measure_agreement
from crowdcore.simulate import add_colluders, simulate_crowd
from dashboard.plots.agreement_map import told_apart
from dashboard.reading.dataset import Dataset
from dashboard.views.agreement import AgreementView
from tests.dashboard.views.showing import shown

DEGENERATE = {
    "one annotator": ("abc", "www", "xyx"),
    "one class": ("aabb", "vwvw", "xxxx"),
    "no overlap": ("abcd", "vwvw", "xyyx"),
    "one label": ("a", "w", "x"),
}


def page_of(data, **facts):
    return shown(AgreementView, Dataset(name="crowd", questions=(Question(data=data, **facts),)))


@pytest.mark.parametrize("columns", DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_data_says_what_cannot_be_known(columns):
    page, _ = page_of(Annotations.from_columns(*columns))
    assert "undefined" in page._headline.text
    assert "no map" in page._map_note.text


def test_leaving_out_bad_annotators_follows_verdicts_and_overrides():
    crowd = simulate_crowd(200, experts=5, spammers=3, seed=1)
    page, workspace = page_of(crowd.data)
    assert page._basis.text.startswith("From 8 annotators")
    page.trusted_only = True
    assert page._basis.text.startswith("From 5 annotators")
    good = crowd.data.annotator_ids[np.flatnonzero(crowd.kind == "expert")[0]]
    workspace.decisions = replace(workspace.decisions, blocked=frozenset([good]))
    assert page._basis.text.startswith("From 4 annotators")
    assert "someone you blocked" in page._map_note.text


@pytest.mark.parametrize("kind", ["class", "opinion"])
def test_models_have_no_part_in_the_coefficients_or_the_map(kind):
    data = simulate_crowd(100, experts=4, spammers=2, seed=1).data
    page, workspace = page_of(data, kind=kind)
    workspace.decisions = replace(workspace.decisions, models=frozenset(data.annotator_ids[:2]))
    assert page._headline.text == measure_agreement(data.where(data.annotator >= 2)).reading
    assert "without the 2 models" in page._basis.text
    assert {*page._pairs.frame["Annotator"], *page._pairs.frame["With"]} == set(data.annotator_ids[2:])
    assert ("No ring was found" in page._finding.text) == (kind == "class")


def test_anonymous_votes_have_coefficients_and_no_pairs():
    data = simulate_crowd(100, experts=4).data
    page, _ = page_of(data, anonymous=True)
    assert page._headline.text == measure_agreement(data).reading
    assert "anonymous" in page._basis.text
    assert not page._by_annotator.visible
    assert page._pairs.frame.empty


def test_ruling_on_the_named_items_turns_two_camps_into_a_ring():
    crowd = add_colluders(simulate_crowd(200, experts=5, ordinary=5), 15, noise=0.1)
    data = crowd.data
    page, workspace = page_of(data)
    assert "two camps" in page._finding.text
    named = page._items.frame["Item"][:8]
    page._items.pick(1)
    assert (workspace.page, workspace.item_to_review) == ("review", named[1])
    workspace.record(Review(tuple(Step(item, data.classes[crowd.truth[data.item_index[item]]]) for item in named)))
    assert "Gold settles it" in page._finding.text
    assert page._rings.frame["Size"].tolist() == [15]
    assert not page._settling.visible


@pytest.mark.parametrize("seed", range(20))
def test_names_that_differ_anywhere_are_told_apart_and_short(seed):
    rng = np.random.default_rng(seed)
    letters = np.full((30, 60), "a")
    letters[np.arange(30)[:, None], rng.integers(60, size=(30, 2))] = "b"
    names = list(dict.fromkeys("".join(row)[: rng.choice([5, 59, 60])] for row in letters))
    short = told_apart(names, 18)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= 22
