from dataclasses import replace

import pytest

from crowdcore.data.decisions import Review, Step
from dashboard.projects import project_bytes
from dashboard.reading import Doubt
from dashboard.state.workspace import Workspace
from dashboard.views.data import DataView
from dashboard.views.data.edits import label_rows, options_for_labels, options_for_roles
from tests.label_files import LONG, VOTES, answers, delimited, read, source, votes

TWO_QUESTIONS = "item,rater,size,colour,text\n" + "".join(
    f"{item},{who},{('big', 'small')[n % 2]},{('red', 'blue')[n // 2 % 2]},pet {item}\n"
    for n, item in enumerate("abcd")
    for who in ("Ann", "Bob")
).replace("Bob,small,red", "Bob,big,blue")
PETS = ["cat", "dog", "dog", "cat", "gato", "cat", "dog", "cat"]


def page_of(files, **options):
    view = DataView(Workspace(read(files, **options)))
    view.shown = True
    return view


def press(buttons, text):
    buttons.actions[text]()


def rule(view, **rulings):
    view.workspace.record(Review(tuple(Step(*pair) for pair in rulings.items())))


def own_file(labels=PETS, header=("id", "text", "label")):
    rows = ({"id": f"R{n}", "text": f"pet number {n}", "label": label} for n, label in enumerate(labels))
    return delimited([header, *([row.get(name, row["label"]) for name in header] for row in rows)])


def sheet(*raters):
    rows = ([f"R{n}", f"ref{n}", *[label] * len(raters)] for n, label in enumerate(PETS))
    return delimited([["id", "ref", *raters], *rows])


def mturk(question="pet", rejected="", items="abc"):
    rows = [
        [item, item + who, who, "Rejected" if who == rejected else "Submitted", PETS[n]]
        for n, item in enumerate(items)
        for who in ("Ann", "Bob", "Cy")
    ]
    return delimited([["HITId", "AssignmentId", "WorkerId", "AssignmentStatus", f"Answer.{question}"], *rows])


def add(view, name, content):
    """What the preview said."""
    view.intake.add_batch([source(name, content)])
    said = view.preview.summary.text
    press(view.preview.buttons, "Add this batch")
    return said


@pytest.fixture
def view():
    return page_of(LONG)


@pytest.fixture
def raters():
    return page_of({f"{who}.csv": own_file() for who in ("ann", "bob", "dee")})


def test_a_batch_waits_beside_the_open_data_until_it_is_accepted(view):
    view.intake.add_batch([source("more.csv", "item,annotator,label\na,Ann,cat\nb,Bob,dog\nd,Cy,fox\n")])
    assert view.preview.summary.text.splitlines() == [
        "6 labels become 7: 1 new, 1 changed, 1 repeated.",
        "1 new annotator: 'Cy'.",
        "1 new item: 'd'.",
        "1 new class: 'fox'.",
    ]
    assert view.preview.labels.frame.values.tolist() == [["b", "Bob", "cat", "dog"]]
    press(view.preview.buttons, "Leave the project as it is")
    assert (votes(view.workspace.dataset), view.intake.proposal) == (VOTES, None)


@pytest.mark.parametrize("name", ["ann.csv", "ann (1).csv"])
def test_a_rater_s_updated_file_replaces_their_labels(raters, name):
    assert add(raters, name, own_file(["dog", *PETS[1:]])) == "24 labels become 24: 0 new, 1 changed, 7 repeated."
    assert ("R0", "ann", "dog") in votes(raters.workspace.dataset)


@pytest.mark.parametrize("header", [("text", "verdict", "id"), ("text", "label")])
def test_a_rater_s_file_with_other_columns_has_the_same_items(raters, header):
    assert add(raters, "eve.csv", own_file(header=header)).splitlines() == [
        "24 labels become 32: 8 new, 0 changed, 0 repeated.",
        "1 new annotator: 'eve'.",
    ]


def test_a_download_after_rejections_withdraws_the_rejected_work():
    view = page_of(mturk())
    assert "9 labels become 6: 0 new, 0 changed, 6 repeated, 3 withdrawn." in add(view, "b.csv", mturk(rejected="Cy"))
    assert view.workspace.dataset.annotator_ids == ("Ann", "Bob")


@pytest.mark.parametrize("options", [{}, {"question": "pet"}])
def test_a_renamed_answer_column_is_asked_about(options):
    view = page_of(mturk(), **options)
    view.intake.add_batch([source("b.csv", mturk("animal", items="def"))])
    assert list(view.asking.buttons.actions) == ["It is 'pet'", "It is a new question", "Dismiss"]
    press(view.asking.buttons, "It is 'pet'")
    press(view.preview.buttons, "Add this batch")
    assert [(one.name, one.data.n_labels) for one in view.workspace.dataset.questions] == [("pet", 18)]


def test_a_batch_can_bring_a_new_question():
    view = page_of(mturk())
    view.intake.add_batch([source("b.csv", mturk("toy"))])
    press(view.asking.buttons, "It is a new question")
    assert view.preview.numbers.frame[["Question", "New"]].values.tolist() == [["pet", 0], ["toy", 9]]


@pytest.mark.parametrize(
    "content",
    ["", "item,annotator,label\n", LONG, "sku,clerk,label\nx,Di,hot\nx,Ed,hot\ny,Di,cold\ny,Ed,hot\n", "a\nb\n"],
    ids=["empty", "header", "same", "unrelated", "no table"],
)
def test_a_batch_that_adds_nothing_is_not_added_and_does_not_hold_up_gold(view, content):
    view.intake.add_batch([source("labels.csv" if content == LONG else "bad.csv", content)])
    assert view.intake.problem and not view.intake.proposal
    view.intake.add_beside("gold", [source("key.csv", "item,answer\na,cat\n")])
    assert answers(view.workspace.dataset, "gold") == {"a": "cat"}
    assert (len(view.workspace.dataset.sources), view.intake.problem) == (1, None)


def test_a_refused_file_does_not_hold_up_a_merge_and_gets_the_header_row(view):
    view.intake.open([source("bad.pdf", "%PDF-1.7")])
    view.labels.edit(1, name="hound")
    view.labels.apply()
    assert (view.workspace.question.data.classes, view.intake.problem) == (("cat", "hound"), None)
    view.intake.open([source("bad.pdf", "%PDF-1.7")])
    view.sidebar.header_row = 2
    assert (view.intake.attempt.options.header_row, view.workspace.dataset.options.header_row) == (2, None)


def test_an_unrelated_export_is_refused():
    view = page_of(mturk())
    other = mturk(items="xyz").replace("cat", "hot").replace("dog", "cold")
    view.intake.add_batch([source("b.csv", other.replace("Ann", "Di").replace("Bob", "Ed").replace("Cy", "Flo"))])
    assert "shares no item, annotator or class" in view.asking.message.text


def test_roles_set_by_hand_let_a_later_sheet_bring_a_rater():
    view = page_of(sheet("Ann", "Bob", "Cy"))
    view.columns.choose("Cy", "known")
    press(view.columns.buttons, "Read with these roles")
    assert view.workspace.dataset.annotator_ids == ("Ann", "Bob")
    add(view, "more.csv", sheet("Ann", "Bob", "Cy", "Di"))
    assert view.workspace.dataset.annotator_ids == ("Ann", "Bob", "Di")


def test_merges_and_rulings_survive_a_change_of_role():
    view = page_of(sheet("Ann", "Bob", "Cy"))
    view.labels.edit([row.label for row in view.labels.rows].index("gato"), name="cat")
    view.labels.edit([row.label for row in view.labels.rows].index("dog"), name="hound")
    press(view.labels.buttons, "Apply to the labels")
    rule(view, R0="hound")
    for column, role in {"Cy": "", "id": "", "ref": "item"}.items():
        view.columns.choose(column, role)
    press(view.columns.buttons, "Read with these roles")
    assert view.workspace.question.data.classes == ("cat", "hound")
    assert view.workspace.rulings == {"ref0": "hound"}
    press(view.sidebar.controls()[-1], "Guess the columns again")
    assert view.workspace.rulings == {"R0": "hound"}


def test_a_merge_holds_for_its_own_question_and_rulings_stay_with_theirs():
    view = page_of(TWO_QUESTIONS, missing=("blue",))
    rule(view, a="small")
    view.questions.table.pick(1)
    view.labels.edit(1, missing=False, name="navy")
    view.labels.declare("green")
    view.labels.apply()
    assert set(view.workspace.question.data.classes) == {"red", "navy", "green"}
    view.questions.table.pick(0)
    assert (view.workspace.question.data.classes, view.workspace.rulings) == (("big", "small"), {"a": "small"})


def test_every_question_is_listed_with_those_that_are_set_aside_or_not_read():
    rows = [[item, who, label, label, '{"start": 0, "end": 4}'] for item, who, label in sorted(VOTES)]
    export = delimited([["HITId", "WorkerId", "Answer.pet", "Answer.toy", "Answer.part"], *rows])
    view = page_of(export, question="pet")
    assert view.questions.table.frame["Kind"].tolist() == ["One right answer", "Not read"]
    press(view.questions.buttons, "Read every question")
    assert view.questions.table.frame["Kind"].tolist() == [*["One right answer"] * 2, "Set aside: spans"]


def test_several_gold_files_count_and_their_conflicts_and_strays_are_listed(view):
    rule(view, c="cat")
    view.intake.add_beside("gold", [source("one.csv", "item,answer\na,cat\nb,cat\nzz,cat\n")])
    view.intake.add_beside("gold", [source("two.csv", "item,answer\nb,dog\nc,dog\nyy,dog\n")])
    assert answers(view.workspace.dataset, "gold") == {"a": "cat", "b": "dog", "c": "dog"}
    assert view.known.table.frame.values[:, 1:].tolist() == [
        ["b", "one.csv (gold)", "cat", "no"],
        ["b", "two.csv (gold)", "dog", "yes"],
        ["c", "Gold", "dog", "no"],
        ["c", "Your ruling", "cat", "yes"],
    ]
    assert view.known.unmatched["id"].tolist() == ["zz", "yy"]
    view.known.table.pick(0)
    press(view.known.buttons, "Open b in Review")
    assert view.workspace.item_to_review == "b"
    view.files.table.pick(2)
    press(view.files.buttons, "Use it as truth instead")
    view.files.table.pick(1)
    press(view.files.buttons, "Remove one.csv")
    assert [(role, one.name) for role, one in view.workspace.dataset.side_files] == [("truth", "two.csv")]


def test_a_file_is_removed_once_its_loss_has_been_shown(view):
    add(view, "more.csv", "item,annotator,label\nd,Ann,cat\nd,Bob,dog\n")
    assert view.headline.text.startswith("labels.csv and more.csv have 8 labels")
    assert view.files.table.frame["Labels that count"].tolist() == [6, 2]
    rule(view, a="dog", d="dog")
    view.files.table.pick(0)
    press(view.files.buttons, "Remove labels.csv")
    assert "6 withdrawn" in view.preview.summary.text
    assert "No longer in use: 1 ruling" in view.preview.cautions.text
    press(view.preview.buttons, "Remove this file")
    assert (view.workspace.dataset.name, view.workspace.rulings) == ("more.csv", {"d": "dog"})
    add(view, "labels.csv", LONG)
    assert view.workspace.rulings == {"a": "dog", "d": "dog"}


def test_probabilities_and_attributes_are_side_files(view):
    view.intake.add_beside("probabilities", [source("p.csv", "item,cat,dog\na,.9,.1\nb,.2,.8\nc,.5,.5\n")])
    view.intake.add_beside("annotators", [source("people.csv", "annotator,team\nAnn,red\nBob,blue\n")])
    assert view.workspace.question.probabilities[0].tolist() == [0.9, 0.1]
    assert view.workspace.dataset.annotator_attributes["team"] == {"Ann": "red", "Bob": "blue"}


def test_columns_can_be_made_the_sides_of_a_pair():
    rows = [[f"{a}{b}", a, b, who, a] for a, b in ("xy", "yz", "zx") for who in ("Ann", "Bob")]
    view = page_of(delimited([["item", "p", "q", "annotator", "label"], *rows]), label=("label",))
    view.columns.choose("p", "left")
    view.columns.choose("q", "right")
    press(view.columns.buttons, "Read with these roles")
    assert view.workspace.question.kind == "pair"
    assert view.headline.text.endswith("which compare 3 things.")


def test_a_mistyped_column_gets_a_suggestion(view):
    view.intake.change(annotator=("anotator",))
    assert "Did you mean 'annotator'?" in view.asking.message.text
    press(view.asking.buttons, "annotator")
    assert view.workspace.dataset.options.annotator == ("annotator",)


def test_a_dropped_project_is_resumed(view):
    rule(view, b="dog")
    saved = project_bytes(view.workspace.project)
    view.intake.open([source("other.csv", LONG.replace("dog", "fox"))])
    view.intake.open([source("saved.crowdcore", saved)])
    assert (votes(view.workspace.dataset), view.workspace.rulings) == (VOTES, {"b": "dog"})


def test_files_that_the_gallery_could_not_read_are_asked_about(view):
    view.workspace.offered = ([source("odd.csv", "a\nb\n")], None, None)
    assert isinstance(view.intake.problem, Doubt)
    assert votes(view.workspace.dataset) == VOTES


def test_taking_a_role_from_a_column_stops_its_votes():
    table = "item,Ann,Bob,Cy\na,cat,cat,dog\nb,dog,cat,dog\n"
    question = read(
        table, **options_for_roles(read(table).reading.tables[0], {"Cy": "known"}), known_as="gold"
    ).question()
    assert (question.data.annotator_ids, question.gold.tolist()) == (("Ann", "Bob"), [1, 1])


def test_renaming_a_step_keeps_the_scale_and_the_positive_class():
    table = "item,Ann,Bob\na,low,high\nb,medium,NA\nc,low,low\n"
    dataset = read(table, positive="low")
    rows = label_rows(dataset, "label")
    rows[0], rows[3] = replace(rows[0], name="tiny"), replace(rows[3], missing=False)
    edited = read(table, **vars(options_for_labels(dataset, "label", rows))).question()
    assert (edited.data.classes, edited.ordered, edited.positive) == (("tiny", "medium", "high", "NA"), True, 0)


def test_an_upload_shows_its_progress_and_can_be_cancelled(view):
    job = next(job for job in view.workspace.jobs if job.title == "Uploading")
    content = LONG.replace("dog", "fox").encode()

    def send(*numbers):
        for number in numbers:
            part = content[:40] if number == 1 else content[40:]
            view.open_zone.receive(
                {"status": "upload_event", "name": "b.csv", "chunk": number, "total_chunks": 2, "data": part}
            )

    send(1)
    assert (job.running, job.share) == (True, 0.5)
    job.cancel()
    send(2)
    view.open_zone.receive({"status": "finished"})
    assert (votes(view.workspace.dataset), view.intake.problem) == (VOTES, None)
    send(2, 1)
    view.open_zone.receive({"status": "finished"})
    assert (view.workspace.question.data.classes, job.running) == (("cat", "fox"), False)
