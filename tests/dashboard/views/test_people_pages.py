import io
import re
import zipfile
from dataclasses import replace

import pytest

from crowdcore import Annotations, Decisions, Question, analyze
from dashboard.catalog.samples import load_sample
from dashboard.exports.feedback import FeedbackSheets
from dashboard.reading.dataset import Dataset
from dashboard.views.groups import GroupsView
from dashboard.views.instructions import InstructionsView
from dashboard.views.models import ModelsView
from dashboard.views.opinions import OpinionAnnotatorsView, OpinionLabelsView
from dashboard.views.over_time import OverTimeView
from tests.dashboard.views.showing import shown


def test_models_are_suggested_marked_and_unmarked():
    view, workspace = shown(ModelsView, replace(load_sample("models"), decisions=Decisions()))
    assert "No annotator is marked" in view.headline.text
    view.accept.clicks += 1
    assert workspace.decisions.models == {"llm-large", "llm-small", "classifier"}
    assert view.headline.text == "Yes, llm-large may replace your annotators."
    view.models.pick(1)
    assert view.classes.frame["A person says"][0] == "refund"
    workspace.fit.epsilon = 0.3
    assert view.headline.text.startswith("Yes, llm-small")
    view.everyone.pick(view.everyone.frame["Annotator"].tolist().index("classifier"))
    view.mark.clicks += 1
    view.decline.clicks += 1
    assert (workspace.decisions.models, workspace.decisions.kept) == ({"llm-large", "llm-small"}, {"classifier"})


def test_groups_follow_the_column_and_the_question():
    view, workspace = shown(GroupsView, load_sample("helpdesk"))
    workspace.show_question("rude")
    assert view.headline.text.startswith("By site, the two groups differ beyond chance")
    view.column = "channel"
    assert view.table.frame["Items"].sum() == 600
    assert "nothing to group by" in shown(GroupsView, load_sample("carcinoma"))[0].headline.text


def test_over_time_follows_the_unit_and_the_selection():
    view, workspace = shown(OverTimeView, load_sample("helpdesk"))
    assert view.periods.frame["Labels"].sum() == workspace.question.data.n_labels
    view.changes.pick(3)
    assert view.person.text.startswith(view.changes.frame["Annotator"][3])
    view.unit = "week"
    assert view.headline.text.startswith("Since the last week")
    assert "do not say when" in shown(OverTimeView, load_sample("carcinoma"))[0].headline.text


def test_a_confused_pair_lists_its_items_and_they_open_in_review():
    view, workspace = shown(InstructionsView, load_sample("helpdesk"))
    view.pairs.pick(1)
    assert len(view.items.table.frame) == view.pairs.frame["Items with both"][1]
    view.items.table.pick(2)
    assert (workspace.page, workspace.item_to_review) == ("review", view.items.table.frame["Item"][2])


def test_opinion_pages_lead_with_the_divided_and_the_inattentive():
    view, workspace = shown(OpinionLabelsView, load_sample("opinions"))
    assert view.items.table.frame["Item"][0] == workspace.question.data.item_ids[workspace.analysis.divided_items[0]]
    view, workspace = shown(OpinionAnnotatorsView, load_sample("opinions"))
    view.table.pick(0)
    assert "(spammer): The answers seem unrelated" in view.evidence.text


@pytest.mark.parametrize(
    "view_class", [GroupsView, InstructionsView, ModelsView, OverTimeView, OpinionAnnotatorsView, OpinionLabelsView]
)
def test_pages_survive_one_class_and_no_overlap(view_class):
    data = Annotations.from_columns("ab", ["ann", "gpt-4"], "xx")
    question = Question(
        data=data,
        kind=view_class.kinds[0],
        batch=data.item,
        batch_names=("1", "2"),
        item_attributes={"set": ("p", "q")},
    )
    view, workspace = shown(
        view_class, Dataset(questions=(question,), decisions=Decisions(models=frozenset(["gpt-4"])))
    )
    assert workspace.notice is None
    assert view.headline.text


def test_a_feedback_sheet_names_nobody_else_and_no_verdict():
    study = load_sample("helpdesk")
    archive = zipfile.ZipFile(io.BytesIO(FeedbackSheets(analyze(study)).archive()))
    for annotator in study.annotator_ids:
        page = archive.read(f"feedback-{annotator}.html").decode()
        assert set(re.findall(r"sim-\d+", page)) == {annotator}
        assert not re.search("spammer|colluder|<script|https?:", page)
        assert "Question: rude" in page


def test_sheets_keep_names_as_text_and_apart():
    names = ["<b>Ann</b>", "../ann", "ANN", "ann"]
    data = Annotations.from_columns("aaaa", names, "xxxy")
    archive = zipfile.ZipFile(io.BytesIO(FeedbackSheets(analyze(Dataset(questions=(Question(data=data),)))).archive()))
    assert len({name.lower() for name in archive.namelist() if "/" not in name}) == 4
    assert b"<b>" not in archive.read(archive.namelist()[0])
