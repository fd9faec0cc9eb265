"""The random key, kept in a cookie, by which a browser finds its own autosaved projects and no other's."""

from collections.abc import Callable

import panel as pn
import param
from panel.custom import JSComponent

from dashboard.projects.store import is_token, new_token

_COOKIE = "crowdcore_browser"


class BrowserKey(JSComponent):
    """Takes no room on the page. Calls `on_key` at once, and again if another new tab set the cookie first."""

    cookie = param.String(_COOKIE)
    key = param.String()

    _esm = """
    export function render({model}) {
      const key = document.cookie.match(`(?:^|; )${model.cookie}=([0-9a-f]{32})(?:;|$)`)?.[1] ?? model.key
      const secure = location.protocol === "https:" ? "; Secure" : ""
      document.cookie = `${model.cookie}=${key}; Max-Age=${400 * 86400}; Path=/; SameSite=Lax${secure}`
      if (key !== model.key) { model.send_msg(key) }
    }
    """

    def __init__(self, on_key: Callable[[str], None]) -> None:
        sent = pn.state.cookies.get(_COOKIE)
        super().__init__(key=sent if is_token(sent) else new_token(), height=0, margin=0)
        self._on_key = on_key
        on_key(self.key)

    def _handle_msg(self, key: str) -> None:
        if is_token(key):
            self._on_key(key)
