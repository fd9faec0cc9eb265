"""The page's own components. Their scripts set every text as text, never as HTML."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from dashboard.components.assets import script, stylesheets
from dashboard.reading.limits import MAX_BYTES
from dashboard.reading.source import Source


class Part(JSComponent):
    """Passes what the user does to `on_message`."""

    _stylesheets = stylesheets(__file__, "parts")

    def __init__(self, on_message: Callable[[Any], None], **params: Any) -> None:
        super().__init__(**{"margin": (4, 10), "sizing_mode": "stretch_width", **params})
        self._on_message = on_message

    def _handle_msg(self, message: Any) -> None:
        self._on_message(message)


class DropZone(Part):
    """Takes files in pieces, each sent when the last has arrived, so that its progress bar tells the truth.

    The stock file inputs show no progress, and say nothing of an empty file.
    """

    label = param.String()
    hint = param.String()
    multiple = param.Boolean()
    disabled = param.Boolean()
    max_bytes = param.Integer(MAX_BYTES)

    _esm = script(__file__, "drop_zone")

    def __init__(self, on_files: Callable[[list[Source]], None], **params: Any) -> None:
        super().__init__(self._receive, **params)
        self._on_files = on_files
        self._pieces: list[tuple[str, list[bytes]]] = []
        self._n_bytes = 0

    def _receive(self, message: dict[str, Any]) -> None:
        step = message["step"]
        if step == "file":
            self._pieces.append((str(message["name"]), []))
        elif step == "piece" and self._pieces:
            self._pieces[-1][1].append(bytes(message["bytes"]))
            self._n_bytes += len(self._pieces[-1][1][-1])
        files = self._pieces
        if step in ("reset", "done") or self._n_bytes > MAX_BYTES:
            self._pieces, self._n_bytes = [], 0
        self._send_msg("received")
        if step == "done" and files:
            self._on_files([Source(name, b"".join(pieces)) for name, pieces in files])


class RoleGrid(Part):
    """The start of a table, with a role to choose above each column. Sends the roles, when they are applied."""

    table = param.Dict({}, doc="`columns`, `rows`, `numbers` and `roles`; and `choices`, as [role, title] pairs.")

    _esm = script(__file__, "role_grid")


class LabelEditor(Part):
    """The labels, to rename, merge, order or call missing. Sends all rows in their order, when they are applied."""

    rows = param.List(doc="Each has `label`, `count`, `name` and `missing`.")

    _esm = script(__file__, "label_editor")


class Buttons(Part):
    """A button for each text, which may be the user's. Sends the position of the one pressed."""

    texts = param.List()

    _esm = script(__file__, "buttons")
