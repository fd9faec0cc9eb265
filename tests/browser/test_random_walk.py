"""Seeded steps at random through the whole dashboard. `open_tab` fails on any error in the server's log or a script."""

import contextlib
import random
import re

import pytest
from playwright.sync_api import Error

from dashboard.pages import PAGES

# These reach for the network, or start minutes of work.
LEFT_ALONE = re.compile("Download and open|images|All repetitions|Compare all|drawer")
# A control can go between being seen and being used, as it can for a person.
PATIENCE_MILLISECONDS = 1500
BATCH = b"item,annotator,label\n1,ann,a\n1,bob,b\n2,ann,b\n2,bob,b\n3,cy,a\n"


class Walker:
    def __init__(self, tab, seed):
        self.tab, self.rng, self.taken = tab, random.Random(seed), []

    def step(self):
        actions = {self.turn: 3, self.press: 4, self.slide: 2, self.choose: 3, self.tick: 1, self.pick: 2}
        actions |= {self.type: 1, self.drop: 1, self.key: 1}
        action = self.rng.choices(list(actions), list(actions.values()))[0]
        with contextlib.suppress(Error, IndexError):
            self.taken.append((action.__name__, action()))
        # Some steps follow before the server has answered the last.
        self.tab.page.wait_for_timeout(self.rng.choice((0, 50, 400)))

    def one_of(self, selector):
        found = self.tab.page.locator(selector).filter(visible=True).filter(has_not_text=LEFT_ALONE)
        return found.nth(self.rng.choice(range(found.count())))

    def turn(self):
        page = self.rng.choice(list(PAGES))
        part = self.rng.choice(PAGES[page]).title if len(PAGES[page]) > 1 else None
        self.tab.page.keyboard.press("Escape")
        self.tab.go(page, part)
        return page, part

    def press(self):
        button = self.one_of("button:enabled:not([role=tab], [aria-label*=drawer])")
        label = button.inner_text()
        button.click()
        return label

    def slide(self):
        label, share = self.one_of("input[type=range]").get_attribute("aria-label"), self.rng.choice((0, 0.3, 0.6, 1))
        self.tab.slide(label, share)
        return label, share

    def choose(self):
        menu = self.one_of("select:enabled")
        return menu.select_option(index=self.rng.choice(range(menu.locator("option").count())))

    def tick(self):
        label = self.one_of("label:has(input[type=checkbox])")
        label.click()
        return label.inner_text()

    def pick(self):
        self.one_of(".tabulator-row").click()

    def type(self):
        field, text = self.one_of("input[type=text]:enabled"), self.rng.choice(("", "0", "3", "-1", "a", "("))
        field.fill(text)
        field.press("Enter")
        return text

    def drop(self):
        inputs = self.tab.page.locator("input[type=file]")
        chosen = inputs.nth(self.rng.choice(range(inputs.count())))
        chosen.set_input_files({"name": "batch.csv", "mimeType": "text/csv", "buffer": BATCH})

    def key(self):
        self.tab.page.keyboard.press(key := self.rng.choice("12su"))
        return key


@pytest.mark.parametrize(
    ("seed", "n_steps"),
    [
        pytest.param(0, 40, marks=pytest.mark.slow),
        *(pytest.param(seed, 100, marks=pytest.mark.exhaustive) for seed in range(1, 9)),
    ],
)
def test_no_walk_through_the_pages_meets_an_error(open_tab, seed, n_steps):
    tab = open_tab(sample="helpdesk")
    walker = Walker(tab, seed)
    tab.page.set_default_timeout(PATIENCE_MILLISECONDS)
    for _ in range(4 * n_steps):
        if len(walker.taken) < n_steps:
            walker.step()
    print(*walker.taken, sep="\n")  # Pytest shows them if the test fails.
    assert len(walker.taken) == n_steps

    tab.page.set_default_timeout(60_000)
    tab.page.keyboard.press("Escape")
    tab.go("Export")
    tab.card("Project").wait_for()
