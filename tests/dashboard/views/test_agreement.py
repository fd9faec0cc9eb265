"""The Agreement page and the annotator's card, driven without a browser."""

import numpy as np
import pytest

from crowdcore import Annotations
from crowdcore.simulate import add_colluders, simulate_crowd
from dashboard.reading.dataset import Dataset
from dashboard.views.agreement import AgreementView
from dashboard.views.annotator_card import AnnotatorCardView
from tests.dashboard.views.showing import shown

DEGENERATE = {
    "one annotator": ("abc", "www", "xyx"),
    "one class": ("aabb", "vwvw", "xxxx"),
    "no overlap": ("abcd", "vwvw", "xyyx"),
    "one label": ("a", "w", "x"),
}


@pytest.mark.parametrize("columns", DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_data_says_what_cannot_be_known(columns):
    dataset = Dataset(name="tiny", data=Annotations.from_columns(*columns))
    page, _ = shown(AgreementView, dataset)
    assert "undefined" in page._headline.text
    assert "no map" in page._map_note.text
    card, workspace = shown(AnnotatorCardView, dataset)
    workspace.selected = 0
    assert card._card._verdict.text.startswith("Undecided.")


def test_leaving_out_bad_annotators_follows_verdicts_and_overrides():
    crowd = simulate_crowd(200, experts=5, spammers=3, seed=1)
    page, workspace = shown(AgreementView, Dataset(name="crowd", data=crowd.data))
    assert page._basis.text.startswith("From 8 annotators")
    page.trusted_only = True
    assert page._basis.text.startswith("From 5 annotators")
    workspace.review.blocked = frozenset([crowd.data.annotator_ids[np.flatnonzero(crowd.kind == "expert")[0]]])
    assert page._basis.text.startswith("From 4 annotators")


def test_ruling_on_the_named_items_turns_two_camps_into_a_ring():
    crowd = add_colluders(simulate_crowd(200, experts=5, ordinary=5), 15, noise=0.1)
    data = crowd.data
    page, workspace = shown(AgreementView, Dataset(name="crowd", data=data))
    assert "two camps" in page._finding.text
    named = page._items.frame["Item"][:8]
    workspace.review.rulings = {item: data.classes[crowd.truth[data.item_index[item]]] for item in named}
    assert "Gold settles it" in page._finding.text
    assert page._rings.frame["Size"].tolist() == [15]
    assert not page._settling.visible


def test_the_card_shows_gold_and_copes_with_many_classes():
    crowd = simulate_crowd(300, experts=5, classes=40)
    gold = np.where(np.arange(300) < 25, crowd.truth, -1)
    card, workspace = shown(AnnotatorCardView, Dataset(name="crowd", data=crowd.data, gold=gold))
    assert not card._layout.objects
    workspace.selected = 2
    theirs = (crowd.data.annotator == 2) & (crowd.data.item < 25)
    assert (
        f"on gold: {np.mean(crowd.data.label[theirs] == gold[crowd.data.item[theirs]]):.1%}" in card._card._facts.text
    )
    assert "Only the 8 classes" in card._card._confusion_note.text
    assert "drift cannot be shown" in card._card._drift_note.text
