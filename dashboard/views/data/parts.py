"""What the page's sections are made of. The user's text in them stays text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any

import panel as pn
import panel_material_ui as pmui

from crowdcore.wording import clipped
from dashboard.components.assets import stylesheets
from dashboard.components.text import Text

STYLESHEETS = stylesheets(__file__, "parts")
FRAMED = {"border": "1px solid var(--mui-palette-divider)", "border-radius": "6px", "padding": "4px 0 8px"}

Actions = Mapping[str, Callable[[], Any]]
"""What each button does, by its label."""


def section(*parts: Any, **layout: Any) -> pn.Column:
    return pn.Column(*parts, **{"sizing_mode": "stretch_width", **layout})


def side_by_side(*parts: Any, least_width: int) -> pn.Row:
    """As many in a row as fit, all of one width."""
    columns = f"repeat(auto-fit, minmax({least_width}px, 1fr))"
    styles = {"display": "grid", "grid-template-columns": columns, "gap": "10px"}
    return pn.Row(*parts, styles=styles, sizing_mode="stretch_width", margin=(4, 10))


def sample_html(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A few rows to look at. A list that is sorted or picked from is a `Table`."""

    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f'<{tag} title="{text}">{text}</{tag}>' for text in map(escape, cells)) + "</tr>"

    return f'<table class="sample">{line("th", headings)}{"".join(line("td", row) for row in rows)}</table>'


def sample(headings: Sequence[str] = (), rows: Iterable[Sequence[str]] = (), **layout: Any) -> pn.pane.HTML:
    layout = {"margin": (2, 6), "sizing_mode": "stretch_width", **layout}
    return pn.pane.HTML(sample_html(headings, rows), stylesheets=STYLESHEETS, disable_math=True, **layout)


class Buttons(pn.viewable.Viewer):
    """A row of buttons, which takes no room while there are none. With `lead`, the first stands out."""

    def __init__(self, actions: Actions | None = None, *, lead: bool = False) -> None:
        super().__init__()
        self.actions: Actions = {}
        self._lead = lead
        self._row = pn.Row(styles={"flex-wrap": "wrap"}, margin=(0, 7), sizing_mode="stretch_width")
        self.show(actions or {})

    def show(self, actions: Actions) -> None:
        if list(actions) != list(self.actions):
            self._row.objects = [self._button(text, self._lead and not at) for at, text in enumerate(actions)]
        self.actions = actions

    def _button(self, text: str, stands_out: bool) -> pmui.Button:
        return pmui.Button(
            label=clipped(text, 90),
            variant="contained" if stands_out else "outlined",
            size="small",
            margin=(4, 3),
            sx={"textTransform": "none"},
            # A press on a button that has since gone must not reach the one that took its place.
            on_click=lambda _event: self.actions.get(text, lambda: None)(),
        )

    def __panel__(self) -> pn.viewable.Viewable:
        return self._row


class Pager(pn.viewable.Viewer):
    """Turns through a long list, of which an editor shows `size` entries at a time."""

    def __init__(self, things: str, size: int, turned: Callable[[], None]) -> None:
        super().__init__()
        self._things, self._size, self._turned = things, size, turned
        self._first = self._length = 0
        self._text, self._buttons = Text(style="hint", width=230, align="center"), Buttons()

    def positions(self, length: int) -> range:
        """Those in view, of a list that is now so long."""
        self._length, self._first = length, self._first if self._first < length else 0
        shown = range(self._first, min(self._first + self._size, length))
        is_long = length > self._size
        self._text.show(f"{self._things.capitalize()} {shown.start + 1:,}–{shown.stop:,} of {length:,}" * is_long)
        steps = {f"Previous {self._things}": -self._size, f"Next {self._things}": self._size} if is_long else {}
        self._buttons.show({text: lambda step=step: self.turn_to(self._first + step) for text, step in steps.items()})  # type: ignore[misc]
        return shown

    def turn_to(self, position: int) -> None:
        if 0 <= position < self._length:
            self._first = position - position % self._size
            self._turned()

    def __panel__(self) -> pn.viewable.Viewable:
        return pn.Row(self._text, self._buttons, sizing_mode="stretch_width")
