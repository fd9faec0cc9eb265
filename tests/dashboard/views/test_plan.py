"""The plan and the next batch, driven without a browser."""

import pytest

from crowdcore import Annotations, Question, simulate_crowd
from crowdcore.budget import Plan
from crowdcore.data.decisions import Review, Step
from dashboard.exports.next_batch import items_to_label
from dashboard.reading.dataset import Dataset
from dashboard.views.overrides import OverridesView
from dashboard.views.plan import BatchView, PlanView
from dashboard.views.plan.answers import frontier_table
from dashboard.views.review import ReviewView
from tests.dashboard.views.showing import shown

CROWD = simulate_crowd(200, experts=8, ordinary=8, labels_per_item=2, seed=1)
DATASET = Dataset(questions=(Question(data=CROWD.data, truth=CROWD.truth),))


def bought(view):
    return view._items.frame["Labels to buy"].sum()


def test_the_batch_is_the_most_that_every_limit_allows():
    view, workspace = shown(BatchView, DATASET)
    workspace.plan.param.update(label_price=0.1, sure_enough=1)
    assert bought(view) == 40
    for change, n_labels in (
        ({"sum_to_spend": 2}, 20),
        ({"batch_sum": 0.3}, 3),
        ({"sum_to_spend": None, "batch_sum": 9}, 90),
        ({"batch_labels": 50}, 50),
        ({"label_price": 0, "batch_labels": None}, 40),
    ):
        workspace.plan.param.update(change)
        assert bought(view) == n_labels
    workspace.plan.param.update(label_price=0.1, sum_to_spend=2)
    assert view._summary.text.endswith("costs $2. That is all that your sum to spend, $2, pays for.")


def test_a_download_follows_the_settings_before_the_page_does():
    view, workspace = shown(BatchView, DATASET)
    view.shown = False
    workspace.plan.batch_labels = 7
    assert (bought(view), view._now(items_to_label)["n_more"].sum()) == (40, 7)


def test_one_persons_load_is_capped_unless_the_user_says_otherwise():
    view, workspace = shown(BatchView, DATASET)
    for cap, busiest in ((None, 5), (2, 2), (20, 20)):
        workspace.plan.max_per_annotator = cap
        assert view._annotators.frame["Labels to ask for"].max() == busiest


def test_where_everyone_has_labelled_everything_nobody_is_said_to_be_asked():
    view, _ = shown(BatchView, Dataset(questions=(Question(data=simulate_crowd(60, ordinary=4).data),)))
    assert "hire new annotators" in view._summary.text
    assert "Ask" not in view._summary.text


def test_prices_and_rulings_need_no_new_replay_and_a_price_may_be_nothing():
    view, workspace = shown(PlanView, DATASET)
    frontier = view._frontier
    workspace.plan.param.update(expert_price=0.001, job_items=5000, currency="€", sum_to_spend=1)
    assert "costs about €5 at these prices: the reviewer answers every item" in view._headline.text
    assert "does not pay for one answer per item" in view._answers[2].text
    workspace.plan.param.update(label_price=0, target_accuracy=0.5)
    assert "costs about €0 " in view._headline.text
    workspace.record(Review((Step(CROWD.data.item_ids[0], CROWD.data.classes[0]),)))
    assert view._frontier is frontier
    assert frontier_table(Plan(frontier, 1, 1, 1))["line"].nunique() == 5


@pytest.mark.parametrize("view_class", [PlanView, BatchView, ReviewView, OverridesView])
@pytest.mark.parametrize("columns", [("a", "x", "1"), ("abc", "xxx", "121"), ("aabb", "xyxy", "1111")])
def test_degenerate_data_opens(view_class, columns):
    view, workspace = shown(view_class, Dataset(questions=(Question(data=Annotations.from_columns(*columns)),)))
    said = (view._summary if view_class is BatchView else view._headline).text
    assert any(map(str.isdigit, said)) or said.startswith("No label is to be bought")
    assert workspace.notice is None
