"""What the page needs of the browser itself: a cookie, the history, and an eye on the connection."""

from collections.abc import Callable
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent

from dashboard.components.assets import script
from dashboard.projects.store import is_token, new_token

_COOKIE = "crowdcore_browser"


class Browser(JSComponent):
    """Takes no room on the page.

    The random key in the cookie is how a browser finds its own autosaved projects and no other's. `on_key` is called
    with it at once, and again if another new tab set the cookie first. `on_back` is given the query that Back or
    Forward has returned to.

    It is our own script because, measured on Panel 1.9.6, `pn.state.location` adds a step to the history at every
    move of a slider and does not hear Back. Panel cannot set a cookie, and does not recover from a restarted server.
    A change that reaches a widget while its page is being drawn throws, so the script holds such changes back.
    """

    cookie = param.String(_COOKIE)
    key = param.String()
    admitted = param.Boolean(doc="Whether the page takes clicks and keys yet.")
    address = param.Dict(
        None,
        doc="The `query` to show. A new `place` makes it a step in the history, and going back to another `source` "
        "of data loads the page again.",
    )

    _esm = script(__file__, "browser")

    def __init__(self, on_key: Callable[[str], None]) -> None:
        sent = pn.state.cookies.get(_COOKIE)
        super().__init__(key=sent if is_token(sent) else new_token(), height=0, margin=0)
        self._on_key = on_key
        self.on_back: Callable[[str], None] = lambda query: None
        on_key(self.key)
        pn.state.onload(lambda: self.param.update(admitted=True))

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if is_token(message.get("key")):
            pn.state.onload(lambda: self._on_key(message["key"]))
        elif "query" in message:
            self.on_back(message["query"])
