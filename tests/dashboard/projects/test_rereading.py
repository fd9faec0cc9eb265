from dataclasses import replace

from dashboard.projects import Decisions, Project, carry_over, project_bytes, read_project, with_reading
from dashboard.reading import ReadOptions, read_again, read_dataset
from dashboard.reading.dataset import Source


def labels(name, rows):
    return Source(name, ("item,ref,annotator,label\n" + "".join(f"{i},r{i},{a},{c}\n" for i, a, c in rows)).encode())


COLUMNS = ReadOptions(item=("item",), annotator=("annotator",), label=("label",))
FIRST = read_dataset([labels("a.csv", [(i, a, ("cat", "dog")[i % 2]) for i in range(4) for a in "xyz"])], COLUMNS)
DECIDED = Decisions(rulings={"1": "cat", "0": "dog"}, skipped=frozenset("2"), blocked=frozenset("x"))


def saved_and_opened(dataset):
    return with_reading(read_project(Source("p", project_bytes(Project(dataset))))).dataset


def test_an_opened_project_has_the_account_of_its_files_again():
    opened = saved_and_opened(FIRST)
    assert opened.reading.tables[0].roles == FIRST.reading.tables[0].roles
    assert opened.warnings == FIRST.warnings


def test_the_stored_labels_stand_where_the_readers_now_differ():
    for source in (labels("a.csv", [(0, "x", "cat"), (0, "y", "dog")]), Source("a.csv", b"")):
        opened = saved_and_opened(replace(FIRST, sources=(source,)))
        assert (opened.data.n_labels, opened.reading) == (12, None)
        assert "as they were saved" in opened.warnings[-1]


def test_rulings_follow_a_class_whose_spelling_a_batch_changes():
    both = read_again(FIRST, more=[labels("b.csv", [(i, a, "Cat") for i in range(4, 12) for a in "xyz"])])
    assert both.data.classes == ("Cat", "dog")
    assert carry_over(DECIDED, FIRST, both) == replace(DECIDED, rulings={"1": "Cat", "0": "dog"})


def test_decisions_follow_an_item_that_another_column_now_names():
    renamed = read_again(FIRST, replace(COLUMNS, item=("ref",), rename=(("dog", "hound"),)))
    carried = carry_over(DECIDED, FIRST, renamed)
    assert list(carried.rulings.items()) == [("r1", "cat"), ("r0", "hound")]
    assert (carried.skipped, carried.blocked) == ({"r2"}, {"x"})
    assert carry_over(carried, renamed, FIRST) == DECIDED


def test_a_ruling_whose_item_is_left_out_is_kept_for_later():
    without_dogs = read_again(FIRST, replace(COLUMNS, missing=("dog",)))
    assert "1" not in without_dogs.data.item_ids
    assert carry_over(DECIDED, FIRST, without_dogs) == DECIDED
