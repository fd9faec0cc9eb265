"""The annotator's card, How sure and Labels, driven without a browser."""

from dataclasses import replace

import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations, Question
from crowdcore.simulate import simulate_crowd
from dashboard.reading.dataset import Dataset
from dashboard.views.annotator_card import AnnotatorCardView
from dashboard.views.confidence import ConfidenceView
from dashboard.views.labels import LabelsView
from tests.dashboard.views.showing import shown
from tests.planted import panel, random_gold

DEGENERATE = {
    "one annotator": ("abc", "www", "xyx"),
    "one class": ("aabb", "vwvw", "xxxx"),
    "no overlap": ("abcd", "vwvw", "xyyx"),
}


def dataset(data, **more):
    return Dataset(name="crowd", questions=(Question(data=data, **more),))


@pytest.mark.parametrize("columns", DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_data_gets_no_verdict(columns):
    card, workspace = shown(AnnotatorCardView, dataset(Annotations.from_columns(*columns)))
    workspace.selected = 0
    assert card._card._verdict.text.startswith("Undecided.")


def test_the_card_shows_gold_and_the_audit_apart_and_copes_with_many_classes():
    crowd, items = simulate_crowd(300, experts=5, classes=40), np.arange(300)
    gold, audit = np.where(items < 25, crowd.truth, UNKNOWN), np.where(items >= 260, crowd.truth, UNKNOWN)
    view, workspace = shown(AnnotatorCardView, dataset(crowd.data, gold=gold, audit=audit))
    workspace.selected, card = 2, view._card
    theirs = crowd.data.where(crowd.data.annotator == 2)
    right = theirs.label == crowd.truth[theirs.item]
    assert f"on gold: {right[theirs.item < 25].mean():.1%}" in card._facts.text
    assert f"random audit: {right[theirs.item >= 260].mean():.1%}" in card._facts.text
    assert "right where the crowd averages" in card._verdict.text
    assert "Only the 8 classes" in card._confusion_note.text
    assert card._mistakes.frame["Said by"].str.fullmatch(r"the known answer|[1-4] of 4 others").all()


def test_how_sure_agrees_with_the_summary_and_follows_the_audit():
    data, truth = panel(5, 400, 0.8, 2, np.random.default_rng(0))
    view, workspace = shown(ConfidenceView, dataset(data))
    share, curve = workspace.analysis.estimated_accuracy, view._found.coverage
    assert f"{share.value:.1%}" in view._headline.text
    assert [curve.expected[-1], curve.low[-1], curve.high[-1]] == pytest.approx(
        [share.value, share.low, share.high], abs=0.015
    )
    view, _ = shown(ConfidenceView, dataset(data, audit=random_gold(truth, 80, np.random.default_rng(0))))
    assert "of 80 items" in view._basis.text
    assert view._found.bins.n_items.sum() == 80


def test_how_sure_warns_of_guessers():
    view, _ = shown(ConfidenceView, dataset(panel(3, 400, 0.5, 2, np.random.default_rng(0))[0]))
    assert "no better than guesses" in view._caveat.text


def test_labels_leaves_blocked_votes_out_and_opens_an_item_in_review(monkeypatch):
    data = simulate_crowd(50, experts=4, spammers=3).data
    view, workspace = shown(LabelsView, dataset(data))
    workspace.decisions = replace(workspace.decisions, blocked=frozenset(data.annotator_ids[:3]))
    frame, opened = view._table.frame, []
    assert set(frame.filter(like="Votes").sum(axis=1)) == {4}
    assert set(frame["Not counted"]) == {3}
    monkeypatch.setattr(type(workspace), "open_in_review", lambda _, item: opened.append(item))
    view._table.pick(3)
    assert opened == [frame["Item"][3]]
