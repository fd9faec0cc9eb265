import csv
import json
import re

import pytest
from playwright.sync_api import expect

from crowdcore.simulate import simulate_crowd
from tests.browser.driver import CROWDCORE_SERVE, Server

MARKUP = "<img src=x onerror=alert(1)> $$x$$"
IMAGE = "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='30'/>"


@pytest.fixture(scope="module")
def own_server(chromium, tmp_path_factory):
    """Serves a crowd whose texts, ids and one class are markup, and whose items have images."""
    home = tmp_path_factory.mktemp("decisions")
    data = simulate_crowd(60, experts=2, ordinary=2, spammers=1, seed=1).data
    with (home / "labels.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["item", "annotator", "label", "text", "image_url"])
        for item, who, label in zip(data.item, data.annotator, data.label, strict=True):
            image = f"https://images.invalid/{item}.png"
            writer.writerow(
                [f"=item{item}", f"w{who} {MARKUP}", (MARKUP, "plain")[label], f"Is {item} {MARKUP}?", image]
            )
    with Server(home, *CROWDCORE_SERVE, home / "labels.csv") as running:
        yield running


def press_button(tab, name):
    tab.page.get_by_role("button", name=name).filter(visible=True).first.click()


def test_ruling_by_keyboard_and_mouse_with_skip_undo_and_images(open_tab, own_server):
    tab = open_tab(on=own_server, page="review")
    title = tab.page.get_by_role("region", name="Item under review").get_by_role("heading")
    tab.see(re.compile(r"Is \d+ <img src=x"))
    first = title.inner_text()
    tab.page.keyboard.press("1")
    tab.see("1 ruling corrected")
    second = title.inner_text()
    tab.page.keyboard.press("s")
    tab.see("(skipped)")
    tab.page.keyboard.press("u")
    tab.until(lambda: title.inner_text() == second)
    tab.page.keyboard.press("Control+z")
    tab.see("No ruling yet")
    assert title.inner_text() == first != second
    press_button(tab, "plain")
    tab.see("1 ruling corrected")

    assert tab.problems == []
    tab.page.route("https://images.invalid/*", lambda route: route.fulfill(body=IMAGE, content_type="image/svg+xml"))
    tab.control("Load outside images").check()
    tab.until(lambda: tab.page.get_by_alt_text("The item's image").evaluate("image => image.naturalWidth") == 40)

    tab.go("Annotators", "Block, keep and pay")
    tab.see("Choose an annotator")
    tab.page.keyboard.press("1")
    tab.go("Review")
    tab.see("Is ")
    assert title.inner_text() == second
    tab.page.keyboard.press("2")
    tab.see("2 rulings corrected")
    assert all(problem.startswith("outside request: https://images.invalid/") for problem in tab.problems)
    tab.problems.clear()


@pytest.mark.slow
def test_a_block_and_a_rejection_wait_for_confirmation(open_tab, own_server):
    tab = open_tab(on=own_server, page="overrides")
    tab.see(f"w0 {MARKUP}").click()
    press_button(tab, "Block…")
    tab.see(f"Blocking w0 {MARKUP} would change")
    tab.see("You have blocked 0")
    press_button(tab, "Confirm")
    tab.see("blocked by you")
    press_button(tab, "Reject pay…")
    tab.see(f"Reject the work of w0 {MARKUP}, 60 labels")
    expect(tab.page.get_by_role("button", name="Cancel").filter(visible=True)).to_be_focused()
    tab.page.keyboard.press("Escape")
    expect(tab.page.get_by_role("button", name="Reject pay…")).to_be_focused()
    press_button(tab, "Reject pay…")
    press_button(tab, "Cancel")
    press_button(tab, "Approve pay…")
    tab.see("Approve the work")
    press_button(tab, "Confirm")
    tab.see("blocked 1 and kept 0, approved 1 and rejected 0")


@pytest.mark.slow
def test_the_plan_follows_the_prices_and_the_batch_downloads(open_tab, own_server):
    tab = open_tab(on=own_server, page="plan")
    tab.see("these accuracies are not measured")

    def cheapest():
        return min(next(layer for layer in json.loads(tab.plotted()) if layer["name"] == "options")["data"]["x"])

    tab.settled()
    assert cheapest() == pytest.approx(60 * 0.05)
    for label, value in (("Price of a label", "0.1"), ("Labels to buy", "7")):
        tab.control(label).fill(value)
        tab.control(label).press("Enter")
    tab.until(lambda: cheapest() == pytest.approx(60 * 0.1))
    tab.see(re.compile(r"Buy 7 labels.*costs \$0\.70"))
    with tab.page.expect_download() as download:
        press_button(tab, "Download next.csv")
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert sum(int(row["n_more"]) for row in rows) == 7
    assert all(row["item"].startswith("'=item") for row in rows)
