import pytest

from dashboard.projects import project_bytes
from dashboard.reading import Doubt
from dashboard.state.workspace import Workspace
from dashboard.views.data import DataView
from dashboard.views.data.edits import label_rows, options_for_labels, options_for_roles
from tests.label_files import LONG, VOTES, read, source, votes

TWO_QUESTIONS = "item,rater,size,colour\na,Ann,big,red\na,Bob,small,blue\nb,Ann,small,blue\n"


@pytest.fixture
def view():
    page = DataView(Workspace(read(LONG)))
    page.shown = True
    return page


def test_a_doubt_waits_beside_the_open_data_until_it_is_answered(view):
    view.intake.open([source("two.csv", TWO_QUESTIONS)])
    assert isinstance(view.intake.problem, Doubt)
    assert votes(view.workspace.dataset) == VOTES
    assert "the open data stays: labels.csv has" in view._headline.text
    assert view._remedies.texts == ["size: answers 'small', 'big'", "colour: answers 'blue', 'red'"]
    view._act(1)
    assert view.intake.problem is None
    assert view.workspace.dataset.data.classes == ("blue", "red")


def test_rulings_survive_another_reading_and_not_another_question(view):
    view.intake.open([source("two.csv", TWO_QUESTIONS)])
    view.intake.change(question="size")
    view.workspace.review.rulings = {"a": "big"}
    view.sidebar.positive = "big"
    assert (view.workspace.dataset.positive, view.workspace.rulings) == (0, {"a": "big"})
    view.sidebar.question = "colour"
    assert (view.workspace.dataset.options.positive, view.workspace.review.rulings) == ("", {})


def test_a_mistyped_column_gets_a_suggestion(view):
    view.intake.change(annotator=("anotator",))
    assert "Did you mean 'annotator'?" in view._problem.text


def test_a_bad_batch_is_forgotten(view):
    view.intake.add_batch([source("bad.csv", "")])
    view.intake.add_batch([source("good.csv", "item,annotator,label\nd,Ann,cat\n")])
    assert [one.name for one in view.workspace.dataset.sources] == ["labels.csv", "good.csv"]


def test_a_dropped_project_is_resumed(view):
    view.workspace.review.rulings = {"b": "dog"}
    saved = project_bytes(view.workspace.project)
    view.intake.open([source("other.csv", LONG.replace("dog", "fox"))])
    view.intake.open([source("saved.crowdcore", saved)])
    assert (votes(view.workspace.dataset), view.workspace.rulings) == (VOTES, {"b": "dog"})


def test_files_that_the_gallery_could_not_read_are_asked_about(view):
    view.workspace.offered = ([source("two.csv", TWO_QUESTIONS)], None, None)
    assert view.intake.problem.candidates == ("size", "colour")


def test_taking_a_role_from_a_column_stops_its_votes():
    table = "item,Ann,Bob,Cy\na,cat,cat,dog\nb,dog,cat,dog\n"
    options = options_for_roles(read(table).reading.tables[0], [["Cy", "known"]])
    dataset = read(table, **options, known_as="gold")
    assert (dataset.data.annotator_ids, dataset.gold.tolist()) == (("Ann", "Bob"), [1, 1])


def test_renaming_a_step_keeps_the_scale_and_the_positive_class():
    table = "item,Ann,Bob\na,low,high\nb,medium,NA\nc,low,low\n"
    dataset = read(table, positive="low")
    rows = label_rows(dataset)
    rows[0]["name"], rows[3]["missing"] = "tiny", False
    edited = read(table, **options_for_labels(dataset, rows))
    assert (edited.data.classes, edited.ordered, edited.positive) == (("tiny", "medium", "high", "NA"), True, 0)
