import json
import re

import pytest


def layers(tab):
    return {layer["name"]: layer["data"] for layer in json.loads(tab.settled())}


@pytest.mark.slow
def test_the_sliders_trade_coverage_for_accuracy_and_size_the_audit(open_tab):
    tab = open_tab(page="confidence", sample="mixed")
    tab.see(re.compile(r"wrong on about \d+ of the 600 items"))
    tab.see("Accept the 480 labels")
    before = layers(tab)
    assert sum(before["reliability"]["items"]) == 600

    tab.slide("Share of labels to accept", 1)
    tab.see("Accept the 600 labels")
    marks = layers(tab)["coverage marks"]
    assert marks["x"] == [1, 1]
    assert all(now < then for now, then in zip(marks["y"], before["coverage marks"]["y"], strict=True))

    def audit_size(margin):
        return int(re.search(r"Checking (\d+) items", tab.see(f"within ±{margin} points").inner_text())[1])

    loose = audit_size(5)
    tab.slide("Audit margin ±", 0)
    assert loose < audit_size(1) <= 600


@pytest.mark.slow
def test_without_known_answers_it_says_what_cannot_be_seen(open_tab):
    tab = open_tab(page="confidence", sample="carcinoma")
    tab.see("a crowd that is wrong together cannot be seen in its own labels")
    tab.see("cannot be checked without known answers")
    assert "reliability" not in layers(tab)

    tab.choose("Consensus method", "Dawid-Skene")
    tab.see("Only the Automatic method calibrates")


@pytest.mark.slow
def test_a_row_opens_its_card(open_tab):
    tab = open_tab(page="annotators", sample="reviews")
    tab.rows().filter(has_text="colluder").first.click()
    tab.see(re.compile(r"Colluder\. One of 3 annotators .* seconds a label"))
    tab.see("agreement in the first half")
    tab.see("Chance it is wrong")
