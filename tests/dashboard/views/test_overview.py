from dataclasses import replace

import numpy as np

from crowdcore import Question, simulate_crowd
from dashboard.catalog.samples import load_sample
from dashboard.reading.dataset import Dataset
from dashboard.views.overview.page import StateView
from dashboard.views.overview.tiles import Prices, doubtful_items, tiles_of
from tests.dashboard.views.showing import shown


def press(view, start):
    (card,) = (card for card in view.steps.cards if card.title.startswith(start))
    next(iter(card.buttons.values()))()


def test_the_first_sample_has_a_row_for_each_question_and_steps_that_lead_somewhere():
    view, workspace = shown(StateView, load_sample("helpdesk"))
    assert [view.tiles.object.count(text) for text in ('scope="row"', "<b>")] == [3, 15]
    assert len(view.steps.cards) == 5
    for start, page in (("Decide on 5 annotators", "overrides"), ("Two classes", "instructions"), ("Talk to", "time")):
        press(view, start)
        assert workspace.page == page
    listed = workspace.results.block_list()["annotator"]
    workspace.decisions = replace(workspace.decisions, blocked=frozenset(listed))
    assert not [card for card in view.steps.cards if card.title.startswith("Decide")]


def test_the_tiles_counts_can_be_recounted_from_the_tables():
    _, workspace = shown(StateView, load_sample("mixed"))
    analysis = workspace.analysis
    right, _, people, items, money = tiles_of(analysis, 10, Prices(0.05, 2, "€"))
    assert right.figure == f"{np.mean(analysis.consensus.winner == analysis.truth):.0%}"
    assert (
        int(people.figure) == np.isin(analysis.annotator_table()["verdict"], ["spammer", "adversary", "colluder"]).sum()
    )
    assert int(items.figure) == np.sum(analysis.item_table()["confidence"] <= 0.75) == len(doubtful_items(analysis))
    assert money.figure == f"€{600 * 14 * 0.05 + 20:.0f}"


def test_without_truth_an_audit_is_offered_and_opens_a_review_of_random_items():
    view, workspace = shown(StateView, load_sample("caries"))
    press(view, "Audit ")
    assert (workspace.page, workspace.plan.audit_share) == ("review", 1)


def test_a_question_to_the_user_comes_first_and_names_stay_text():
    name = "<img src=x onerror=alert(1)>"
    data = simulate_crowd(60, experts=3, spammers=1, classes="ab").data
    data = replace(data, annotator_ids=("gpt-4o", *data.annotator_ids[1:]))
    view, _ = shown(StateView, Dataset(questions=(Question(name=name, data=data), Question(name="other", data=data))))
    assert view.steps.cards[0].title == "Say if 1 annotator is a model"
    assert "<img" not in view.tiles.object


def test_buying_comes_last_where_no_item_is_in_doubt():
    view, workspace = shown(StateView, load_sample("ratings"))
    assert not len(doubtful_items(workspace.analysis))
    assert [card.title.split()[0] for card in view.steps.cards] == ["Decide", "Buy"]
