"""A read-only table that pages on the server."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import pandas as pd
import panel as pn
from bokeh.models import NumberFormatter

_STYLESHEET = """
.tabulator { font-size: 13px; }
.tabulator .tabulator-header .tabulator-col .tabulator-col-content { padding: 6px 8px; }
.tabulator .tabulator-header .tabulator-col { font-size: 13px; }
.tabulator-row { min-height: 0; }
.tabulator .tabulator-row .tabulator-cell { padding: 5px 8px; font-size: 14px; }
.tabulator .tabulator-footer { padding: 2px 8px; }
"""


class Table(pn.viewable.Viewer):
    """Shows a DataFrame whose column names are the headings. Cells and headings stay text.

    `formats` gives columns a Numbro format, such as "0.0%", "0.000" or "0,0". `on_select` is given the position
    in the frame of the row that the user picks, or None. Other keywords go to Tabulator.
    """

    def __init__(
        self,
        *,
        page_size: int = 10,
        formats: Mapping[str, str] | None = None,
        on_select: Callable[[int | None], None] | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        self._formats = formats or {}
        self._selecting = False
        defaults = {"layout": "fit_data_fill", "sizing_mode": "stretch_width", "margin": (4, 10)}
        self.widget = pn.widgets.Tabulator(
            disabled=True,
            page_size=page_size,
            pagination="remote",
            selectable=1 if on_select else False,
            show_index=False,
            stylesheets=[_STYLESHEET],
            visible=False,
            **{**defaults, **options},
        )
        if on_select:
            self.widget.param.watch(
                lambda event: self._selecting or on_select(next(iter(event.new), None)), "selection"
            )

    def show(self, frame: pd.DataFrame) -> None:
        self._selecting = True
        try:
            self.widget.param.update(
                value=frame.reset_index(drop=True),
                titles={column: escape(str(column)) for column in frame},
                formatters={
                    column: NumberFormatter(format=pattern, nan_format="–", text_align="right")
                    for column, pattern in self._formats.items()
                    if column in frame
                },
                visible=True,
            )
        finally:
            self._selecting = False

    def hide(self) -> None:
        self.widget.visible = False

    def select(self, position: int | None) -> None:
        """Highlight a row, and turn to its page."""
        self._selecting = True
        try:
            if position is not None and not self.widget.sorters:
                self.widget.page = position // self.widget.page_size + 1
            elif position is not None:
                self.widget.page = self.widget.current_view.index.get_loc(position) // self.widget.page_size + 1
            self.widget.selection = [] if position is None else [position]
        finally:
            self._selecting = False

    def __panel__(self) -> pn.viewable.Viewable:
        return self.widget
