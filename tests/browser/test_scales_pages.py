"""The pages of ratings and of pairs, in Chromium."""

import json
import re


def layer(tab, name):
    return next((one["data"] for one in json.loads(tab.plotted()) if one["name"] == name), {})


def test_ratings_have_a_map_a_reliability_and_scores_that_open_in_review(open_tab):
    tab = open_tab(sample="ratings", page="annotators")
    tab.see("2 spammers and 1 adversary")
    tab.see("the answers follow the items, but in reverse")
    marks = tab.until(lambda: layer(tab, "annotators"))
    harshest = marks["x"].index(min(marks["x"]))
    tab.page.get_by_label("Find an annotator").fill(marks["annotator"][harshest])
    tab.until(lambda: tab.rows().filter(has_text="spammer").count() == 0)
    tab.pick_row(marks["annotator"][harshest])
    tab.see("harsh, which the scores allow for")
    tab.until(lambda: layer(tab, "selected point")["x"] == [marks["x"][harshest]])

    tab.go("Annotators", "Agreement and rings")
    tab.see("ICC(2,1) = ICC(A,1) ★")
    tab.see("Reaching 0.8 takes 7 ratings")
    tab.control("Leave out bad and blocked raters").click()
    tab.see("Reaching 0.8 takes 3 ratings")

    tab.go("Labels")
    tab.see("Items, the least sure first: 200")
    first = tab.rows().filter(visible=True).get_by_text(re.compile(r"^item-\d+$")).first
    first.click()
    tab.until(lambda: "page=review" in tab.page.url)


def test_pairs_have_a_ranking_and_say_who_beats_whom(open_tab):
    tab = open_tab(sample="pairs", page="labels")
    tab.see(re.compile("Of 12 things, 'system-..' ranks first"))
    assert len(tab.until(lambda: layer(tab, "wins"))["chance"]) == 12 * 11
    tab.pick_row("system-05")
    tab.see("Comparisons of system-05")
    tab.go("Labels", "How sure")
    tab.see("of the 66 pairs of things")
