"""Steps that the tests of saving and exporting share."""

import time


def card(tab, title):
    return tab.card(title)


def download(card, button):
    """Press a card's button, and return the bytes of the file that the browser saves."""
    with card.page.expect_download() as saved:
        card.get_by_role("button", name=button).click()
    return saved.value.path().read_bytes()


def until_quiet(tab, quiet_seconds=0.7):
    """Wait until no work shows progress and the page has stopped growing."""
    last, since = None, time.monotonic()

    def is_quiet():
        nonlocal last, since
        now = tab.page.locator("*").count()
        if now != last or tab.page.get_by_role("button", name="Cancel").filter(visible=True).count():
            last, since = now, time.monotonic()
        return time.monotonic() - since > quiet_seconds

    tab.until(is_quiet)
