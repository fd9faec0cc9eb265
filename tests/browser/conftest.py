import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import ROOT, Server, Tab, find_chromium, launch_chromium


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(ROOT / "tests" / "browser"):
            item.add_marker(pytest.mark.browser)
    # The longest tests go first, so that no worker is left with one at the end.
    items.sort(key=lambda item: item.path.name != "test_under_strain.py")


@pytest.fixture(scope="session")
def chromium():
    if not find_chromium():
        stop = pytest.fail if os.environ.get("CROWDCORE_REQUIRE_BROWSER") else pytest.skip
        stop("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def open_tab(chromium, server):
    """Opens tabs, each in a browser profile of its own unless given `context`, with a link's values as keywords.

    Afterwards the test fails on any script error, dialog, outside request or server traceback.
    """
    tabs, log_starts = [], {server: len(server.log)}

    def opener(*, on=server, context=None, **query):
        log_starts.setdefault(on, 0)
        tabs.append(Tab(context or chromium.new_context(viewport={"width": 1280, "height": 720}), on.url, **query))
        return tabs[-1]

    yield opener
    for tab in tabs:
        tab.page.context.close()
    assert [problem for tab in tabs for problem in tab.problems] == []
    for running, start in log_starts.items():
        assert not (errors := running.errors(start)), "".join(errors)
