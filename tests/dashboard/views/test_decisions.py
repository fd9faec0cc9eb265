"""The Review, Plan and override views, driven without a browser: outside a server their jobs run at once."""

from dataclasses import replace

import numpy as np
import pytest

from crowdcore import Annotations
from crowdcore.simulate import simulate_crowd
from dashboard.reading import read_again, read_dataset
from dashboard.reading.dataset import Dataset, Source
from dashboard.state.workspace import Workspace
from dashboard.views.overrides import OverridesView
from dashboard.views.plan import PlanView
from dashboard.views.review import ReviewView
from tests.mturk_batch import mturk_batch


def shown(view_class, dataset):
    workspace = Workspace(dataset)
    workspace.start()
    view = view_class(workspace)
    view.shown = True
    return view, workspace


def press(view, action, code=None, turn=None):
    view._card._handle_msg({"action": action, "code": code, "turn": turn or view._card.card["turn"]})


@pytest.fixture(scope="module")
def dataset():
    crowd = simulate_crowd(80, experts=2, ordinary=2, spammers=2, seed=1)
    return Dataset(name="crowd", data=crowd.data, truth=crowd.truth)


def test_a_second_press_on_the_same_item_is_ignored(dataset):
    view, workspace = shown(ReviewView, dataset)
    item, turn = view._card.card["item"], view._card.card["turn"]
    press(view, "rule", 0, turn)
    press(view, "rule", 1, turn)
    assert workspace.review.rulings == {item: dataset.data.classes[0]}


def test_undo_restores_a_replaced_ruling_and_reaches_back_into_an_earlier_visit(dataset):
    view, workspace = shown(ReviewView, dataset)
    item, (first, second) = dataset.data.item_ids[5], dataset.data.classes
    workspace.review.rule(item, first)
    view._revisit(0)
    press(view, "rule", 1)
    assert workspace.review.rulings == {item: second}
    press(view, "undo")
    assert workspace.review.rulings == {item: first}
    press(view, "undo")
    assert (workspace.review.rulings, view._card.card["item"]) == ({}, item)


def test_an_audit_hides_the_consensus_and_reaches_the_headline(dataset):
    view, workspace = shown(ReviewView, dataset)
    assert all(choice["chance"] for choice in view._card.card["choices"])
    workspace.plan.audit_share = 1
    for _ in range(11):
        press(view, "rule", int(dataset.truth[view._question.item]))
    assert not any(choice["chance"] for choice in view._card.card["choices"])
    assert view._headline.text.startswith("By a random audit")


@pytest.mark.parametrize(
    ("classes", "keys"), [(["no", "yes"], "12"), (["0", "1"], "01"), (["-1", "1"], "ab"), (["10", "20"], "12")]
)
def test_no_key_bears_the_name_of_another_class(classes, keys):
    view, _ = shown(ReviewView, Dataset(name="two", data=Annotations.from_columns("aa", "xy", classes)))
    assert "".join(choice["key"] for choice in view._card.card["choices"]) == keys


def test_any_of_many_classes_can_be_ruled_until_the_queue_ends():
    classes = [f"class {number}" for number in range(30)]
    data = Annotations.from_columns("aaa", "xyz", [classes[7], classes[20], classes[20]], classes=classes)
    view, workspace = shown(ReviewView, Dataset(name="many", data=data))
    assert [choice["name"] for choice in view._card.card["choices"]] == ["class 20", "class 7"]
    press(view, "rule", 29)
    assert workspace.review.rulings == {"a": "class 29"}
    assert view._card.card["item"].startswith("Every item has a ruling")


def test_consent_to_images_covers_web_addresses_only_and_ends_with_the_data(dataset):
    view, workspace = shown(ReviewView, replace(dataset, item_image=("https://images.invalid/1.png",) * 80))
    assert "image" not in view._card.card
    view.images = True
    assert view._card.card["image"] == "https://images.invalid/1.png"
    workspace.open(replace(dataset, item_image=("photos/1.png",) * 80))
    assert not view.images
    view.images = True
    assert "image" not in view._card.card


def test_a_block_changes_exactly_the_labels_that_its_preview_listed(dataset):
    view, workspace = shown(OverridesView, dataset)
    before = workspace.analysis
    best = dataset.data.annotator_ids[np.argmax(before.assessment.accuracy)]
    view._propose_standing([best], "blocked")
    assert workspace.analysis is before
    listed = list(view._changes.frame["Item"])
    view._apply()
    changed = np.flatnonzero(workspace.analysis.consensus.winner != before.consensus.winner)
    assert listed == [dataset.data.item_ids[item] for item in changed] != []
    view._propose_standing([best], "kept")
    view._apply()
    assert (workspace.review.blocked, workspace.review.kept, workspace.review.payments) == (set(), {best}, {})


def test_blocking_everyone_cannot_be_confirmed(dataset):
    view, workspace = shown(OverridesView, dataset)
    view._propose_standing(list(dataset.data.annotator_ids), "blocked")
    assert "Every annotator is blocked" in view._consequence.text
    view._apply()
    assert not workspace.review.blocked


def test_a_proposal_does_not_outlive_its_data(dataset):
    view, workspace = shown(OverridesView, dataset)
    view._propose_pay([dataset.data.annotator_ids[0]], "reject")
    workspace.open(replace(dataset, name="other"))
    view._apply()
    assert workspace.review.payments == {}


def test_a_pay_decision_covers_a_later_batch_only_once_it_is_confirmed_again():
    first, second = Source("1.csv", mturk_batch(n_items=30)), Source("2.csv", mturk_batch(first=30, n_items=10))
    view, workspace = shown(OverridesView, read_dataset([first]))
    workspace.review.pay(["A4"], "approve")
    workspace.review.pay(["A5"], "reject")
    workspace.revise(read_again(workspace.dataset, more=[Source("1 again.csv", first.content)]))
    assert not workspace.review.unconfirmed
    workspace.revise(read_again(workspace.dataset, more=[second]))
    assert workspace.project.work.decisions.payments_in(first) == {"A4": "approve", "A5": "reject"}
    assert workspace.project.work.decisions.payments_in(second) == {}
    assert "reject (earlier batches)" in set(view._table.frame["Pay"])
    assert {"A4", "A5"} & set(view._unpaid()) == {"A4"}
    view._propose_pay(["A4"], "approve")
    view._apply()
    assert workspace.project.work.decisions.payments_in(second) == {"A4": "approve"}


def test_a_pay_proposal_counts_the_assignments_that_are_still_open():
    batch = mturk_batch(n_items=30).replace(b'"A4","Submitted"', b'"A4","Approved"', 4)
    view, _ = shown(OverridesView, read_dataset([Source("1.csv", batch)]))
    view._propose_pay(["A4"], "reject")
    assert view._consequence.text.startswith("Reject 26 open assignments by A4? They go unpaid")
    view._propose_pay(["A4"], "approve")
    assert view._consequence.text.startswith("Approve 26 open assignments by A4? They are paid")


def test_the_cap_per_annotator_reaches_the_batch():
    crowd = simulate_crowd(80, experts=4, ordinary=4, labels_per_item=2, seed=1)
    view, workspace = shown(PlanView, Dataset(name="thin", data=crowd.data))

    def busiest():
        return view._batch._items["ask"].str.split("; ").explode().replace("", None).value_counts().max()

    assert busiest() > 2
    workspace.plan.max_per_annotator = 2
    assert busiest() == 2


def test_prices_and_rulings_need_no_new_replay(dataset):
    view, workspace = shown(PlanView, dataset)
    frontier = view._frontier
    workspace.plan.param.update(expert_price=0.001, job_items=5000, currency="€", sum_to_spend=1)
    assert "costs about €5 at these prices: the expert answers every item" in view._headline.text
    assert "does not pay for one answer per item" in view._answers[2].text
    workspace.review.rule(dataset.data.item_ids[0], dataset.data.classes[0])
    assert view._frontier is frontier


@pytest.mark.parametrize("view_class", [PlanView, ReviewView, OverridesView])
@pytest.mark.parametrize("columns", [("a", "x", "1"), ("abc", "xxx", "121"), ("aabb", "xyxy", "1111")])
def test_degenerate_data_opens(view_class, columns):
    view, workspace = shown(view_class, Dataset(name="tiny", data=Annotations.from_columns(*columns)))
    assert any(character.isdigit() for character in view._headline.text)
    assert workspace.notice is None
