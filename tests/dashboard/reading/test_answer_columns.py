"""Simulated tables whose names mislead: answers that are called like summaries, and summaries called like people."""

import json

import pytest

from dashboard.reading import Doubt
from tests.dashboard.reading.simulated import FIVE, ITEMS, NLI, YES_NO, N, chance, csv, measure, pick, say, text
from tests.label_files import answers, json_lines, read, warnings

THREE = range(3)


def size(dataset):
    return dataset.n_items, len(dataset.annotator_ids), [question.name for question in dataset.questions]


def long(columns, cells):
    return csv(f"id,judge,{columns}", ([f"i{i}", f"j{w}", *cells(i, w)] for i in ITEMS for w in THREE))


def wide(columns, cells):
    return csv(f"id,{columns}", ([f"i{i}", *cells(i)] for i in ITEMS))


@pytest.mark.parametrize(
    ("name", "classes"),
    [("correct", (0, 1)), ("agree", FIVE), ("pass", YES_NO), ("error_mode", NLI), ("pct_damaged", (0, 50, 100))],
)
def test_an_answer_may_be_called_like_a_summary(name, classes):
    dataset = read(long(f"{name},tone", lambda i, w: (say(i, w, classes), say(i, w, FIVE, 1))))
    assert size(dataset) == (N, 3, [name, "tone"])


def test_a_flag_that_follows_from_the_label_is_no_answer():
    dataset = read(long("label,correct", lambda i, w: (say(i, w), int(say(i, w) == NLI[i % 3]))))
    assert size(dataset) == (N, 3, ["label"])


def test_what_was_counted_is_an_answer():
    assert size(read(long("nest_count", lambda i, w: [round(measure(i, w))]))) == (N, 3, ["nest_count"])


def test_a_slider_is_no_free_text():
    dataset = read(long("likeness,choice", lambda i, w: (measure(i, w), say(i, w))))
    assert size(dataset) == (N, 3, ["likeness", "choice"])


def test_a_measurement_of_the_answer_is_no_question():
    dataset = read(long("verdict,characters", lambda i, w: (say(i, w), chance(i, w, 9).integers(20, 70))))
    assert size(dataset) == (N, 3, ["verdict"])
    assert "'characters' did not vote" in warnings(dataset)


def test_a_position_in_words_is_named_if_it_does_not_vote():
    dataset = read(long("label,position,trial", lambda i, w: (say(i, w), say(i, w, ("top", "foot"), 1), (i + w) % 7)))
    assert "'position' did not vote" in warnings(dataset)
    assert "trial" not in warnings(dataset)


def test_known_answers_go_to_the_question_whose_classes_they_name():
    dataset = read(long("tone,guess,truth", lambda i, w: (say(i, w, FIVE, 1), say(i, w), NLI[i % 3])))
    assert dataset.question("tone").truth is None
    assert (dataset.question("guess").truth >= 0).all()


@pytest.mark.parametrize(
    ("pattern", "answer"),
    [
        ("winner{}", say),
        ("judge{}_pred", say),
        ("coder{}_correct", lambda i, w: say(i, w, (0, 1))),
        ("rater{}_count", lambda i, w: round(measure(i, w))),
        ("coder{}_duration", measure),
    ],
)
def test_a_summary_for_each_person_is_their_answer(pattern, answer):
    columns = tuple(pattern.format(w + 1) for w in THREE)
    dataset = read(wide(",".join(columns), lambda i: [answer(i, w) for w in THREE]))
    assert dataset.question().data.annotator_ids == columns
    assert dataset.n_labels == 3 * N


def test_a_raters_correct_is_a_question_unless_there_is_a_key():
    def cells(i):
        return [say(i, w, (0, 1), question) for w in (1, 2) for question in (0, 1)]

    columns = "r1_correct,r1_polite,r2_correct,r2_polite"
    assert size(read(wide(columns, cells))) == (N, 2, ["correct", "polite"])
    keyed = read(wide(f"{columns},gold", lambda i: [*cells(i), i % 2]))
    assert (len(keyed.questions), len(answers(keyed, "truth"))) == (1, N)


def test_two_questions_that_rise_together_are_both_read():
    columns = ",".join(f"E{w}_{question}" for question in ("form", "sense") for w in THREE)
    dataset = read(wide(columns, lambda i: [say(i, w, FIVE) for w in range(6)]))
    assert size(dataset) == (N, 3, ["form", "sense"])


def test_one_persons_qualities_are_no_raters():
    table = wide("expert_clarity,expert_depth,expert_tone", lambda i: [say(i, w, FIVE) for w in THREE])
    with pytest.raises(Doubt, match="questions that one person answered"):
        read(table)


def test_an_id_that_recurs_is_not_passed_over():
    table = csv("case_id,finding1,finding2", ([n // 4, pick(FIVE, n, 1), pick(FIVE, n, 2)] for n in range(24)))
    with pytest.raises(Doubt) as asked:
        read(table)
    assert asked.value.rivals[0].n_items == 6


def test_the_id_of_something_unknown_is_offered_as_the_annotator():
    table = csv("persona_id,item_id,rating", ([f"p{w}", f"i{i}", say(i, w, FIVE)] for i in ITEMS for w in range(6)))
    with pytest.raises(Doubt) as asked:
        read(table)
    assert asked.value.rivals[0].flags == "--item item_id --annotator persona_id"


def test_the_annotator_is_found_behind_many_answers():
    asked = ["anger", "fear", "joy", "sadness", "surprise", "disgust"]
    rows = ([i, *(say(i, w, FIVE, q) for q in range(6)), w] for w in range(9) for i in ITEMS)
    assert size(read(csv(",".join(["track", *asked, "id"]), rows))) == (N, 9, asked)


def test_numbered_columns_are_no_sides_where_a_third_follows():
    rows = ([f"w{w}", 1 + w % 3, 1 + (w + 1) % 3, *(say(i, w, (1, 2)) for i in range(8))] for w in range(12))
    dataset = read(csv("rater," + ",".join(f"clip_{n}" for n in range(1, 11)), rows))
    assert size(dataset)[:2] == (10, 12)


def test_annotations_are_found_in_the_parts_of_a_record():
    def part(n):
        return {"sentence": text(n), "responses": [{"worker": f"w{w}", "response": say(n, w)} for w in THREE]}

    records = ({"article": f"a{i}", "sentences": [part(i), part(i + N)]} for i in ITEMS)
    assert size(read({"parts.jsonl": json_lines(records)}))[:2] == (2 * N, 3)


@pytest.mark.parametrize("is_one_file", [True, False])
def test_a_record_for_each_annotator_lists_their_items(is_one_file):
    records = [
        {"version": 2, "annotator": name, "annotations": [{"id": i, "label": say(i, w)} for i in ITEMS]}
        for w, name in enumerate(("ann", "bob", "cy"))
    ]
    files = {"all.json": records} if is_one_file else {f"export{n}.json": one for n, one in enumerate(records)}
    dataset = read({name: json.dumps(content) for name, content in files.items()})
    assert (dataset.question().data.annotator_ids, dataset.n_labels) == (("ann", "bob", "cy"), 3 * N)
