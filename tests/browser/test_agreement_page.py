import json
import re
from dataclasses import replace

import pytest

from crowdcore import Decisions
from crowdcore.simulate import add_colluders, simulate_crowd
from dashboard.commands.inputs import load_dataset
from dashboard.projects import Project, project_bytes
from dashboard.reading.options import ReadOptions
from tests.browser.driver import CROWDCORE_SERVE, Server

TICKS = """() => [...Bokeh.documents[0].all_models].filter((model) => model.major_label_overrides?.size)
  .flatMap((axis) => [...axis.major_label_overrides].sort(([a], [b]) => b - a).map(([, text]) => text))"""


def column(tab, name):
    return next((each["data"][name] for each in json.loads(tab.plotted()) if name in each["data"]), [])


@pytest.mark.slow
def test_the_map_shows_the_ring_and_each_control_moves_the_page(open_tab):
    tab = open_tab(page="agreement", sample="reviews")
    tab.see(re.compile(r"beyond chance that is α = 0\.\d\d\. Allowing for near misses, ordinal α"))
    tab.see("There is a ring of 3 annotators")
    tab.until(lambda: len(column(tab, "kappa")) == 17 * 16)
    assert column(tab, "kappa").count(1) == 6
    assert column(tab, "Label") == ["Ring 1"]
    tab.slide("Fewest shared items", 1)
    tab.until(lambda: min(column(tab, "shared"), default=0) >= 50)
    tab.slide("Annotators on the map", 0)
    tab.see("5 of 17 annotators")
    tab.control("Leave out bad annotators").check()
    tab.see(re.compile(r"From (9|1[0-4]) annotators"))

    tab.go("Labels", "Compare methods")
    tab.see(re.compile(r"^4 methods disagree"))
    tab.control("Compare all 12 methods").check()
    tab.see(re.compile(r"^10 methods disagree[^:]*$"))
    tab.see("needs two classes")
    cell = tab.page.locator(".selectable [data-row]").first
    item = cell.get_attribute("data-name")
    cell.click()
    tab.until(lambda: "page=review" in tab.page.url)
    tab.see(item)


@pytest.mark.slow
def test_long_ids_and_the_blocked_can_be_told_on_the_map_and_camps_lead_to_review(open_tab, tmp_path):
    data = add_colluders(simulate_crowd(150, experts=5, ordinary=5), 15, noise=0.1).data
    script = "<img src=x onerror=alert(1)>"
    names = [f"$$x$${script}{'long' * 20}-{number:02}-{'tail' * 20}" for number in range(data.n_annotators)]
    rows = (
        f"{script}{i},{names[a]},{script}{c}" for i, a, c in zip(data.item, data.annotator, data.label, strict=True)
    )
    file, project = tmp_path / "labels.csv", tmp_path / "labels.crowdcore"
    file.write_text("\n".join(["item,annotator,label", *rows]))
    study = replace(load_dataset([file], ReadOptions()), decisions=Decisions(blocked=frozenset(names[:1])))
    project.write_bytes(project_bytes(Project(study)))
    with Server(tmp_path, *CROWDCORE_SERVE, project) as server:
        tab = open_tab(on=server, page="agreement")
        assert script in tab.see("The crowd has two camps, of 15 and").inner_text()
        tab.until(lambda: sorted(column(tab, "Label")) == ["Camp A", "Camp B"])
        ticks = tab.page.evaluate(TICKS)
        assert sorted(ticks) == ["…00… (blocked)", *(f"…{number:02}…" for number in range(1, 25))]
        assert column(tab, "blocked") == [ticks.index("…00… (blocked)")]

        canvas = tab.page.locator(".bk-events").first
        canvas.evaluate("(element) => element.scrollIntoView({block: 'end'})")
        box, tooltip = canvas.bounding_box(), tab.page.locator(".bk-tooltip-content").filter(visible=True)
        for across, down in ((0.17, 0.9), (0.5, 0.1), (0.85, 0.1)):
            tab.page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=2)
            shown = tab.until(lambda: tooltip.count() and tooltip.bounding_box())
            assert 0 <= shown["x"] <= 1280 - shown["width"]
            assert 0 <= shown["y"] <= 720 - shown["height"]

        tab.page.locator(".selectable [data-row]").first.click()
        tab.until(lambda: "page=review" in tab.page.url)
