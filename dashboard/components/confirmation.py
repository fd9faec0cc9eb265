"""Confirm and Cancel, which take the keyboard's focus when they appear and give it back when they go."""

from collections.abc import Callable

import param
from panel.custom import JSComponent

from dashboard.components.assets import script, stylesheets


class Confirmation(JSComponent):
    ready = param.Boolean(doc="Whether there is something to confirm yet.")

    _esm = script(__file__, "confirmation")
    _stylesheets = stylesheets(__file__, "confirmation")

    def __init__(self, on_confirm: Callable[[], None], on_cancel: Callable[[], None]) -> None:
        super().__init__(margin=(4, 10), align="center", width=180)
        self._on_confirm, self._on_cancel = on_confirm, on_cancel

    def _handle_msg(self, confirmed: bool) -> None:
        if not confirmed:
            self._on_cancel()
        elif self.ready:
            self._on_confirm()
