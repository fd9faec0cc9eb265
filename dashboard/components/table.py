"""A read-only table that pages and sorts on the server.

It is not Panel's Tabulator, whose rows cannot be reached by keyboard, and which in Panel 1.9 can keep a core busy for
as long as its page is open.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import param
from panel.custom import JSComponent

from crowdcore.arrays import IntArray
from dashboard.components.assets import script, stylesheets

_LONGEST_CELL = 2000


class Table(JSComponent):
    """Shows a DataFrame whose column names are the headings. Cells and headings stay text.

    `formats` gives columns of numbers a format, such as ".1%". `on_select` is given the position in the frame of the
    row that the user picks, or None.
    """

    sheet = param.Dict(None, doc="The one page that the browser is sent.")

    _esm = script(__file__, "table")
    _stylesheets = stylesheets(__file__, "table")

    def __init__(
        self,
        *,
        page_size: int = 10,
        formats: Mapping[str, str] | None = None,
        on_select: Callable[[int | None], None] | None = None,
    ) -> None:
        super().__init__(sizing_mode="stretch_width", margin=(0, 10))
        self._page_size, self._formats, self._on_select = page_size, formats or {}, on_select
        self.frame = pd.DataFrame()
        self._order: IntArray = np.arange(0)
        self._page = 0
        self._selected: int | None = None
        self._sorted_by: str | None = None
        self._descending = False

    def show(self, frame: pd.DataFrame) -> None:
        """The sorting is kept, and so is the page if there are as many rows as before."""
        if len(frame) != len(self.frame):
            self._page = 0
        self.frame, self._selected = frame.reset_index(drop=True), None
        self._sort()
        self._send()

    def hide(self) -> None:
        self.frame, self.sheet = pd.DataFrame(), None

    def highlight(self, position: int | None) -> None:
        """Highlight a row, and turn to its page."""
        if self.sheet is None:
            return
        if position is not None:
            self._page = int(np.argmax(self._order == position)) // self._page_size
        self._selected = position
        self._send()

    def _sort(self) -> None:
        if self._sorted_by not in self.frame:
            self._sorted_by, self._order = None, np.arange(len(self.frame))
            return
        keys = _sort_keys(self.frame[self._sorted_by])
        self._order = keys.sort_values(ascending=not self._descending, kind="stable").index.to_numpy()

    def _send(self) -> None:
        first = self._page * self._page_size
        positions = self._order[first : first + self._page_size]
        rows = self.frame.iloc[positions]
        self.sheet = {
            "columns": [
                {
                    "title": str(name),
                    "numeric": pd.api.types.is_any_real_numeric_dtype(column),
                    "order": ("descending" if self._descending else "ascending") if name == self._sorted_by else None,
                    "cells": [_text(value, self._formats.get(name)) for value in column.tolist()],
                }
                for name, column in rows.items()
            ],
            "positions": positions.tolist(),
            "selectable": self._on_select is not None,
            "selected": self._selected,
            "page": self._page,
            "page_size": self._page_size,
            "n_rows": len(self.frame),
        }

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if self.sheet is None:
            return
        if "page" in message:
            self._page = max(0, min(int(message["page"]), (len(self.frame) - 1) // self._page_size))
        elif message.get("sort") in self.frame:
            self._turn_sorting(message["sort"])
        elif self._on_select and self._still_shows(message.get("row"), message.get("name")):
            self._selected = None if message.get("clear") else message["row"]
            self._send()
            self._on_select(self._selected)
            return
        self._send()

    def _turn_sorting(self, name: str) -> None:
        """Rising, then falling, then as given."""
        again = name == self._sorted_by
        self._sorted_by = None if again and self._descending else name
        self._descending, self._page = again, 0
        self._sort()

    def _still_shows(self, position: Any, name: Any) -> bool:
        """A click on a row that has since been replaced must not reach the row that took its place."""
        return (position, name) in zip(self.sheet["positions"], self.sheet["columns"][0]["cells"], strict=True)


def _text(value: Any, pattern: str | None) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, str | bool):
        return str(value)[:_LONGEST_CELL]
    return format(value, pattern or ("," if isinstance(value, int) else ".4g" if isinstance(value, float) else ""))


def _sort_keys(column: pd.Series) -> pd.Series:
    """Texts that start with a number, such as "9% (6–14%)", sort by it."""
    if pd.api.types.is_numeric_dtype(column):
        return column
    texts, number = column.astype("string[pyarrow]"), r"^(-?\d+(?:\.\d+)?)"
    if not (texts.str.match(number) | texts.isin(["", "–"])).all():
        return texts.str.lower()
    return pd.to_numeric(texts.str.extract(number, expand=False))
