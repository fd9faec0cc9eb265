"""Giving files to the Data page."""

MAIN_ZONE = "Drop label files here, or browse"


def zone(tab, label=MAIN_ZONE):
    """The file input of the drop zone with this label."""
    return tab.page.locator(".zone").filter(has=tab.page.get_by_text(label, exact=True)).locator("input")


def drop(tab, name, content, label=MAIN_ZONE):
    zone(tab, label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})
