import random
from dataclasses import replace

import pytest

from crowdcore.data.decisions import Decisions, Review, Step
from dashboard.projects import Project, carry_over, project_bytes, read_project, with_reading
from dashboard.projects.changes import compare, dormant_answers
from dashboard.reading import ReadOptions, read_again, read_dataset
from dashboard.reading.dataset import Source
from tests.label_files import read


def labels(name, rows):
    return Source(name, ("item,ref,annotator,label\n" + "".join(f"{i},r{i},{a},{c}\n" for i, a, c in rows)).encode())


def decided(*steps, question="label"):
    return Decisions(reviews={question: Review(tuple(Step(*step) for step in steps))}, blocked=frozenset("x"))


COLUMNS = ReadOptions(item=("item",), annotator=("annotator",), label=("label",))
FIRST = read_dataset([labels("a.csv", [(i, a, ("cat", "dog")[i % 2]) for i in range(4) for a in "xyz"])], COLUMNS)
DECIDED = decided(("1", "cat"), ("0", "dog"), ("2", None))


def saved_and_opened(dataset):
    return with_reading(read_project(Source("p", project_bytes(Project(dataset))))).dataset


def test_an_opened_project_has_the_account_of_its_files_again():
    opened = saved_and_opened(FIRST)
    assert opened.reading.tables[0].roles == FIRST.reading.tables[0].roles
    assert opened.warnings == FIRST.warnings


def test_the_stored_labels_stand_where_the_readers_now_differ():
    for source in (labels("a.csv", [(0, "x", "cat"), (0, "y", "dog")]), Source("a.csv", b"")):
        opened = saved_and_opened(replace(FIRST, sources=(source,)))
        assert (opened.n_labels, opened.reading) == (12, None)
        assert "as they were saved" in opened.warnings[-1]


def test_rulings_follow_a_class_whose_spelling_a_batch_changes():
    both = read_again(FIRST, more=[labels("b.csv", [(i, a, "Cat") for i in range(4, 12) for a in "xyz"])])
    assert both.question().data.classes == ("Cat", "dog")
    assert carry_over(DECIDED, FIRST, both) == decided(("1", "Cat"), ("0", "dog"), ("2", None))
    assert compare(FIRST, both).labels_text == "12 labels become 36: 24 new, 0 changed, 0 repeated."


def test_decisions_follow_an_item_that_another_column_now_names():
    renamed = read_again(FIRST, replace(COLUMNS, item=("ref",), rename=(("dog", "hound"),)))
    carried = carry_over(DECIDED, FIRST, renamed)
    assert carried == decided(("r1", "cat"), ("r0", "hound"), ("r2", None))
    assert carry_over(carried, renamed, FIRST) == DECIDED
    assert compare(FIRST, renamed).names_text == []


def test_a_ruling_whose_item_is_left_out_is_kept_for_later():
    without_dogs = read_again(FIRST, replace(COLUMNS, missing=("dog",)))
    assert carry_over(DECIDED, FIRST, without_dogs) == DECIDED
    assert dormant_answers(without_dogs, DECIDED) == [("label", "1", "cat"), ("label", "0", "dog")]


def test_rulings_do_not_pass_to_another_column_s_question():
    table = "item,rater,size,age\na,Ann,low,low\na,Bob,high,low\nb,Ann,low,high\nb,Bob,low,high\n"
    ruled = decided(("a", "high"), question="size")
    assert carry_over(ruled, read(table, label=("size",)), read(table, label=("age",))) == ruled


@pytest.mark.parametrize("seed", range(10))
def test_the_counts_of_a_batch_are_those_of_a_plain_loop(seed):
    rng = random.Random(seed)
    earlier, later = (
        {(rng.randrange(n), rng.choice("uvwxyz"[:n])): rng.choice(["cat", "dog"]) for _ in range(25)} for n in (4, 6)
    )
    old = read_dataset([labels("a.csv", [(*pair, label) for pair, label in earlier.items()])], COLUMNS)
    new = read_again(old, more=[labels("b.csv", [(*pair, label) for pair, label in later.items()])])
    again = [earlier[pair] == label for pair, label in later.items() if pair in earlier]
    added, taken_back = compare(old, new), compare(new, old)
    assert added.total("new") == taken_back.total("withdrawn") == len(later) - len(again)
    assert (added.total("changed"), added.total("repeated")) == (again.count(False), again.count(True))
    assert set(added.gained["annotator"]) == {who for _, who in later} - {who for _, who in earlier}
