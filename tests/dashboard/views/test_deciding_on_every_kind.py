"""Review, blocking and the next batch serve every kind of question."""

import numpy as np
import pytest

from crowdcore import Question, simulate_crowd
from crowdcore.simulate.pairs import simulate_pairs
from crowdcore.simulate.ratings import simulate_ratings
from dashboard.reading.dataset import Dataset
from dashboard.views.overrides import OverridesView
from dashboard.views.plan import BatchView
from dashboard.views.review import ReviewView
from tests.dashboard.views.showing import shown

QUESTIONS = {
    "opinion": lambda: Question(data=simulate_crowd(60, ordinary=8, labels_per_item=4).data, kind="opinion"),
    "rating": lambda: simulate_ratings(40).question,
    "pair": lambda: simulate_pairs(12).question,
}


@pytest.fixture(scope="module", params=QUESTIONS)
def dataset(request):
    return Dataset(questions=(QUESTIONS[request.param](),))


def test_a_ruling_settles_its_item_and_nothing_is_audited(dataset):
    view, workspace = shown(ReviewView, dataset)
    workspace.plan.audit_share = 1
    before, item = workspace.analysis, view._prompt.item
    assert before.doubt[item] > np.median(before.doubt)
    key, code = next(choice for choice in view._card.choices.items() if choice[1] != before.answer[item])
    view._card.press(key)
    assert workspace.review.rulings == {before.data.item_ids[item]: before.data.classes[code]}
    assert workspace.analysis.answer[item] == code
    assert view._changes.text.startswith("1 answer corrected 1 item")


def test_the_batch_goes_where_the_doubt_is_and_ranks_by_the_kinds_own_measure(dataset):
    view, workspace = shown(BatchView, dataset)
    workspace.plan.batch_labels = 5
    analysis, items = workspace.analysis, view._items.frame
    assert items["Labels to buy"].sum() == 5
    assert analysis.doubt[items["Item"].map(analysis.data.item_index)].min() > np.median(analysis.doubt)
    assert view._annotators.frame.query("Advice != 'avoid'")[analysis.skill.name].dropna().is_monotonic_decreasing


def test_someone_can_be_blocked_and_shows_how_good_they_are(dataset):
    view, workspace = shown(OverridesView, dataset)
    name, analysis = view._listed[-1], workspace.analysis
    code = analysis.data.annotator_index[name]
    assert view._table.frame[analysis.skill.name].iloc[-1] == pytest.approx(analysis.skill.value[code], nan_ok=True)
    view._propose_standing([name], "blocked")
    view._dialog.confirm()
    assert workspace.analysis.consensus.data.labels_per_annotator[code] == 0
