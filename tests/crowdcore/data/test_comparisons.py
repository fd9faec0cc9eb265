import pytest

from crowdcore import InputError
from crowdcore.data.comparisons import pair_question

LEFT, RIGHT, WHO = ["x", "y", "x", "z"], ["y", "z", "z", "x"], ["ann", "ann", "bob", "bob"]


def answers(question):
    return [question.data.classes[code] for code in question.data.label]


@pytest.mark.parametrize(
    "winners",
    [
        ["x", "z", "tie", "z"],
        ["left", "Right", "Tie", "LEFT"],
        ["A", "B", "draw", "a"],
        ["model_a", "model_b", "tie (bothbad)", "model_a"],
        ["Response A", "B is better", "both bad", " z "],
        [1, 2, "tie", 1],
        ["first_system", "other", "tie", "first_system"],
    ],
)
def test_every_spelling_of_the_winner_reads_the_same(winners):
    question = pair_question(LEFT, RIGHT, WHO, winners, sides=("first_system", "other")).question
    assert answers(question) == ["left", "right", "tie", "left"]
    assert question.data.item_ids == ("x vs y", "y vs z", "x vs z", "z vs x")
    assert not question.warnings


def test_things_called_a_and_b_are_told_from_the_sides():
    left, right = ["B", "C", "A", "C"], ["A", "A", "B", "D"]
    assert answers(pair_question(left, right, WHO, ["A", "C", "B", "D"]).question) == [
        "right",
        "left",
        "right",
        "right",
    ]
    assert answers(pair_question(left, right, WHO, ["A", "B", "B", "A"]).question) == ["left", "right", "right", "left"]


def test_a_number_and_its_text_are_one_thing():
    question = pair_question([1, 2], ["2", "3"], ["ann", "ann"], [2.0, "2"]).question
    assert question.pairs.thing_ids == (1, 2, "3")
    assert answers(question) == ["right", "left"]


def test_without_prompts_every_row_counts():
    question = pair_question("xxx", "yyy", ["ann", "ann", "bob"], "xyx").question
    assert question.data.item_ids == ("x vs y", "x vs y (2)")
    assert question.data.n_labels == 3


def test_another_prompt_is_another_comparison_and_the_same_prompt_a_repeat():
    question, rows, left_out = pair_question("xxx", "yyy", ["ann"] * 3, "xyy", prompts=["p", "q", "p"])
    assert question.data.item_ids == ("p: x vs y", "q: x vs y")
    assert rows.tolist() == [1, 2]
    assert left_out["answered again later"].tolist() == [0]
    assert (question.repeats.row.tolist(), question.repeats.label.tolist()) == ([1], [0])


def test_comparisons_keep_their_own_ids_unless_one_covers_several_pairs():
    assert pair_question(LEFT, RIGHT, WHO, "xyxz", items=[7, 8, 9, 10]).question.data.item_ids == (7, 8, 9, 10)
    assert pair_question(LEFT, RIGHT, WHO, "xyxz", items=[7, 7, 9, 9]).question.data.item_ids[1] == "7: y vs z"


def test_bad_rows_are_named_and_left_out():
    question, rows, left_out = pair_question("qxxyx", "qyzzy", "abcde", ["q", "x", "y", "z", "y"])
    assert rows.tolist() == [1, 3, 4]
    assert [found.tolist() for found in left_out.values()] == [[0], [2]]
    assert "compared with itself, such as 'q'" in question.warnings[0]
    assert "'y' for 'x' against 'z'" in question.warnings[1]
    assert "q" not in question.pairs.thing_ids
    assert question.data.annotator_ids == ("b", "d", "e")


@pytest.mark.parametrize(("right", "winners", "message"), [(RIGHT, [0, 1, 1, 0], "neither"), (LEFT, LEFT, "itself")])
def test_columns_that_cannot_be_pairs_are_refused(right, winners, message):
    with pytest.raises(InputError, match=message):
        pair_question(LEFT, right, WHO, winners)
