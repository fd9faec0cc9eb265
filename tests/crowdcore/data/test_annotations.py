import numpy as np
import pandas as pd
import pytest

from crowdcore import UNKNOWN, Annotations, InputError

DATA = Annotations.from_columns("bbaac", "yxyxy", ["dog", "cat", "dog", "dog", "cat"])


def test_ids_keep_their_first_order_and_classes_are_sorted():
    assert (DATA.item_ids, DATA.annotator_ids, DATA.classes) == (("b", "a", "c"), ("y", "x"), ("cat", "dog"))
    assert DATA.label.tolist() == [1, 0, 1, 1, 0]


def test_counts():
    assert DATA.votes.tolist() == [[1, 1], [0, 2], [1, 0]]
    assert DATA.class_counts.tolist() == [[1, 2], [1, 1]]
    assert (DATA.labels_per_item.tolist(), DATA.labels_per_annotator.tolist()) == ([2, 2, 1], [3, 2])


def test_the_last_of_repeated_rows_counts():
    frame = pd.DataFrame(np.random.default_rng(0).integers(12, size=(300, 3)))
    data = Annotations.from_columns(frame[0], frame[1], frame[2])
    expected = frame.drop_duplicates([0, 1], keep="last")
    rows = zip(data.item, data.annotator, data.label, strict=True)
    assert [[data.item_ids[i], data.annotator_ids[j], data.classes[k]] for i, j, k in rows] == expected.values.tolist()
    assert data.n_repeats == 300 - len(expected)


def test_given_classes_set_the_order_and_may_go_unused():
    data = Annotations.from_columns("ab", "xx", ["low", "high"], classes=["low", "middle", "high"])
    assert data.votes.tolist() == [[1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("columns", "classes", "message"),
    [
        (("ab", "x", "yy"), None, "2 items, 1 annotators and 2 labels"),
        (([], [], []), None, "no labels"),
        ((np.arange(0),) * 3, None, "no labels"),
        (("ab", "xx", "yz"), "y", "'z' is not among the classes"),
    ],
)
def test_bad_columns_are_named(columns, classes, message):
    with pytest.raises(InputError, match=message):
        Annotations.from_columns(*columns, classes=classes)


def test_codes_beyond_the_ids_are_refused():
    with pytest.raises(InputError, match="annotator codes must lie between 0 and 0"):
        Annotations(np.array([0]), np.array([1]), np.array([0]), ("a",), ("x",), ("cat",))


@pytest.mark.parametrize("name", ["item", "annotator", "label", "votes", "class_counts", "labels_per_item"])
def test_the_arrays_cannot_be_written(name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(DATA, name)[0] = 1


def test_a_selection_keeps_every_id():
    chosen = DATA.where(DATA.annotator == 1)
    assert (chosen.item_ids, chosen.annotator_ids) == (DATA.item_ids, DATA.annotator_ids)
    assert chosen.votes.tolist() == [[1, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_answers_become_codes(kind):
    answers = kind({"c": "dog", "b": None, "never labelled": "cat"})
    assert DATA.encode_answers(answers).tolist() == [UNKNOWN, UNKNOWN, 1]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"a": "Dog"}, "'Dog' of item 'a' is not among the classes"),
        ({0: "dog"}, "None of the 1 known answers matches an item"),
        (["dog", "cat", "dog"], "must be a mapping"),
        (np.array([0, 1]), "3 class codes"),
        (np.array([0, 1, 2]), "3 class codes"),
        (np.array(["dog", "cat", "dog"]), "pass a mapping"),
    ],
)
def test_bad_answers_are_named(answers, message):
    with pytest.raises(InputError, match=message):
        DATA.encode_answers(answers)
