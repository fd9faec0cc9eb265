"""Simulated tables with columns that look like votes and are none, or the other way round."""

import json

import pytest

from dashboard.reading import Doubt
from tests.dashboard.reading.simulated import FIVE, ITEMS, NAMES, NLI, YES_NO, N, chance, csv, measure, pick, say, text
from tests.label_files import json_lines, read, votes, warnings

THREE = range(3)


def said(item, classes=YES_NO, n=3):
    return [say(item, who, classes) for who in range(n)]


def annotators(dataset):
    return sorted(dataset.question(dataset.questions[0].name).data.annotator_ids)


def questions(dataset):
    return [one.name for one in dataset.questions]


@pytest.mark.parametrize(
    "raters", ["annotator1,annotator2,annotator3", "Kodierer1,Kodierer2,Kodierer3", "Ragna,Oisin,Tendai"]
)
def test_a_majority_does_not_vote_whatever_it_is_called(raters):
    dataset = read(csv(f"id,{raters},keep", ([i, *said(i), max(YES_NO, key=said(i).count)] for i in range(80))))
    assert annotators(dataset) == sorted(raters.split(","))
    assert "'keep' did not vote" in warnings(dataset)


def test_a_rater_who_is_seldom_outvoted_still_votes():
    rows = ([i, *said(i), pick(YES_NO, i, 0, 2)] for i in range(80))
    assert len(annotators(read(csv("id,rater1,rater2,rater3,okonkwo", rows)))) == 4


@pytest.mark.parametrize("name", ["pseudo_label", "original", "target", "adjudicator"])
def test_a_label_from_elsewhere_is_no_rater(name):
    dataset = read(csv(f"id,{name},coder_1,coder_2", ([i, *said(i, NLI)] for i in ITEMS)))
    assert annotators(dataset) == ["coder_1", "coder_2"]


def test_a_flag_in_the_raters_words_is_no_rater():
    rows = ([i, pick(YES_NO, i, 70), *said(i, n=2)] for i in range(80))
    assert annotators(read(csv("id,retweet,coder_1,coder_2", rows))) == ["coder_1", "coder_2"]


@pytest.mark.parametrize(("one", "other"), [("first", "second"), ("primary", "secondary")])
def test_slots_may_be_numbered_in_words(one, other):
    rows = ([i, NAMES[i % 4], say(i, 0), NAMES[(i + 1) % 4], say(i, 1)] for i in ITEMS)
    dataset = read(csv(f"id,{one}_rater,{one}_label,{other}_rater,{other}_label", rows))
    assert votes(dataset) == {(str(i), NAMES[(i + w) % 4], say(i, w)) for i in ITEMS for w in range(2)}


@pytest.mark.parametrize("occasion", ["round", "T", "time"])
def test_a_second_look_is_no_second_rater(occasion):
    header = ",".join(f"rater{who}_{occasion}{turn}" for who in (1, 2) for turn in (1, 2))
    dataset = read(csv(f"id,{header}", ([i, *said(i, FIVE, 4)] for i in ITEMS)))
    assert (annotators(dataset), questions(dataset)) == (["rater1", "rater2"], [f"{occasion}1", f"{occasion}2"])


def test_an_answer_may_have_a_word_of_bookkeeping_in_its_name():
    groups, states = ("women", "migrants", "nobody"), ("done", "edited")
    rows = ([i, NAMES[w], say(i, w), say(i, w, groups, 1), pick(states, i, w, 9)] for i in ITEMS for w in THREE)
    assert questions(read(csv("item,rater,label,target_group,task_status", rows))) == ["label", "target_group"]


def test_a_response_that_was_judged_makes_no_questions_of_the_systems():
    rows = ([i // 4, f"m{i % 4}", text(i), NAMES[w], say(i, w, FIVE)] for i in ITEMS for w in THREE)
    dataset = read(csv("prompt_id,model,response,annotator,score", rows))
    assert (questions(dataset), dataset.question().data.n_items) == (["score"], N)


def test_anonymous_votes_are_on_the_text_that_was_shown():
    rows = ([i // 4, f"sys{i % 4}", text(i), say(i, w, FIVE)] for i in ITEMS for w in THREE)
    dataset = read(csv("doc_id,system,summary,rating", rows))
    assert (questions(dataset), dataset.question().data.n_items) == (["rating"], N)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("label_1,label_2,label_3", lambda i: chance(i).permutation(["art", "law", "food", "war", "sport"])[:3]),
        ("baseline,ours,retrieval", lambda i: chance(i).permutation(3) + 1),
        ("n_annotators,n_rude,n_false", lambda i: [5, *(sum(said(i + q, (0, 1), 5)) for q in (0, 100))]),
        ("bleu,rouge,meteor", lambda i: [measure(i, w) for w in THREE]),
        ("primary_label,secondary_label", lambda i: [say(i, 0), say(i, 0, NLI, 1)]),
    ],
)
def test_choices_ranks_and_measures_are_asked_about(header, cells):
    with pytest.raises(Doubt):
        read(csv(f"id,{header}", ([i, *cells(i)] for i in ITEMS)))


def test_counts_with_an_empty_row_are_counts():
    rows = [[f"i{i}", *map(said(i, THREE).count, THREE)] for i in range(12)]
    question = read(csv("item,cat,dog,fox", [*rows, ["i12", "", "", ""]])).question()
    assert question.anonymous
    assert question.data.n_labels == 36


def test_records_are_found_beside_a_list_of_something_else():
    whole = {"scales": [{"worst": 1, "best": 5}], "instances": [{"id": i, "scores": said(i, FIVE)} for i in ITEMS]}
    assert read(json.dumps(whole)).question().data.n_labels == 3 * N


def test_the_parts_of_a_record_share_its_annotators():
    records = (
        {
            "id": d,
            "annotators": NAMES[:3],
            "replies": [{"system": f"s{s}", "score": said(4 * d + s, FIVE)} for s in range(4)],
        }
        for d in range(10)
    )
    wanted = {(f"{i // 4} | s{i % 4}", NAMES[w], str(say(i, w, FIVE))) for i in ITEMS for w in THREE}
    assert votes(read(json_lines(records))) == wanted


def test_a_listed_confidence_is_no_question():
    answers = [[{"answer": one, "answer_confidence": "sure"} for one in said(i, n=5)] for i in ITEMS]
    assert questions(read(json_lines({"id": i, "answers": answers[i]} for i in ITEMS))) == ["answers.answer"]


def test_ids_that_start_again_in_each_set_are_other_items():
    rows = ([f"b{i // 20}", i % 20, text(i), NAMES[i // 20 * 2 + w], say(i, w)] for i in ITEMS for w in range(2))
    dataset = read(csv("set,item_id,text,annotator,label", rows))
    assert (questions(dataset), dataset.question().data.n_items) == (["label"], N)


def test_the_wording_of_a_chosen_option_is_no_part_of_the_item():
    rows = (
        [i, NAMES[w], f"Option {say(i, w, 'AB')} of riddle {i}", say(i, w, FIVE, 1)] for i in ITEMS for w in range(6)
    )
    assert read(csv("item,annotator,picked,rating", rows)).question("rating").data.n_items == N


@pytest.mark.parametrize("seed", range(6))
def test_answers_do_not_name_the_items_of_a_second_session(seed):
    rows = (
        [w + 1, turn + 1, f"choc{i}", *(round(measure(i + 20 * seed, 6 * w + 3 * turn + q) / 10) for q in THREE)]
        for w in range(6)
        for turn in range(2)
        for i in range(16)
    )
    dataset = read(csv("Panelist,Session,Product,Sweet,Bitter,Sour", rows))
    assert (annotators(dataset), questions(dataset)) == ([*"123456"], ["Sweet", "Bitter", "Sour"])
