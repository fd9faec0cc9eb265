"""A table of items under a heading. Picking a row opens its item in Review."""

from typing import Any

import pandas as pd
import panel as pn

from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.state.workspace import Workspace


class ItemList(pn.viewable.Viewer):
    """Its frames have the column "Item". Other keywords are `Table`'s."""

    def __init__(self, workspace: Workspace, **options: Any) -> None:
        super().__init__()
        self._workspace = workspace
        self.heading, self._hint = Text(style="heading"), Text(style="hint")
        self.table = Table(on_select=self._open, **options)

    def show(self, heading: str, frame: pd.DataFrame, hint: str = "") -> None:
        self.heading.show(f"{heading}: {len(frame):,}")
        if frame.empty:
            self._hint.show(hint)
            self.table.hide()
        else:
            self._hint.show(f"{hint} Pick one to open it in Review.".strip())
            self.table.show(frame)

    def hide(self) -> None:
        self.heading.show("")
        self._hint.show("")
        self.table.hide()

    def _open(self, position: int | None) -> None:
        if position is not None:
            self._workspace.open_in_review(self.table.frame["Item"][position])

    def __panel__(self) -> pn.viewable.Viewable:
        return pn.Column(self.heading, self._hint, self.table, sizing_mode="stretch_width")
