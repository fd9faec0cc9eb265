import json
import re

import pytest

from crowdcore.simulate import add_colluders, simulate_crowd
from tests.browser.driver import CROWDCORE_SERVE, Server


def column(tab, name):
    return next((each["data"][name] for each in json.loads(tab.plotted()) if name in each["data"]), [])


@pytest.mark.slow
def test_the_map_shows_the_ring_and_each_control_moves_the_page(open_tab):
    tab = open_tab(page="agreement", sample="reviews")
    tab.see("Krippendorff's α, ordinal")
    tab.see("There is a ring of 3 annotators")
    tab.until(lambda: len(column(tab, "kappa")) == 17 * 16)
    assert column(tab, "kappa").count(1) == 6
    assert column(tab, "Label") == ["Ring 1"]
    tab.slide("Fewest shared items", 1)
    tab.until(lambda: min(column(tab, "shared"), default=0) >= 50)
    tab.slide("Annotators on the map", 0)
    tab.see("5 of 17 annotators")
    tab.control("Leave out bad annotators").check()
    tab.see("From 10 annotators")


@pytest.mark.slow
def test_a_row_opens_its_card(open_tab):
    tab = open_tab(sample="reviews")
    tab.page.locator("tbody tr", has_text="colluder").first.click()
    tab.see(re.compile(r"Colluder\. One of 3 annotators .* seconds a label"))
    tab.see("agreement in the first half")
    tab.see("Chance it is wrong")
    assert sum(tab.until(lambda: column(tab, "share") and column(tab, "given") and column(tab, "n"))) == 180


@pytest.mark.slow
def test_two_camps_lead_to_the_review_and_names_stay_text(open_tab, tmp_path):
    data = add_colluders(simulate_crowd(150, experts=5, ordinary=5), 15, noise=0.1).data
    script = "<img src=x onerror=alert(1)>"
    rows = (
        f"{script}{i},$${a}$${script},{script}{c}"
        for i, a, c in zip(data.item, data.annotator, data.label, strict=True)
    )
    file = tmp_path / "labels.csv"
    file.write_text("\n".join(["item,annotator,label", *rows]))
    with Server(tmp_path, *CROWDCORE_SERVE, file) as server:
        tab = open_tab(on=server, page="agreement")
        assert script in tab.see("The crowd has two camps, of 15 and").inner_text()
        tab.until(lambda: sorted(column(tab, "Label")) == ["Camp A", "Camp B"])
        tab.page.get_by_role("button", name="Rule on disputed items").click()
        tab.until(lambda: "page=review" in tab.page.url)
        tab.go("Annotators", "Who to trust")
        tab.page.locator("tbody tr", has_text="undecided").filter(visible=True).first.click()
        tab.see("two camps is right")
