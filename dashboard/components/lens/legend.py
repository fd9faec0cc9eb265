"""The key that the map and the bars share."""

from html import escape

import pandas as pd
import panel as pn

from dashboard.components.lens.selection import MEANINGS
from dashboard.plots.outcomes import COLOURS, mark

_STYLESHEET = """
div { display: flex; flex-wrap: wrap; gap: 0 16px; font-size: 14px; color: var(--mui-palette-text-primary); }
small { align-self: center; font-size: 13px; color: var(--mui-palette-text-secondary); }
span[title]:not([title=""]) { cursor: help; }
"""


class Legend(pn.viewable.Viewer):
    def __init__(self) -> None:
        super().__init__()
        self._pane = pn.pane.HTML(stylesheets=[_STYLESHEET], sizing_mode="stretch_width", min_height=22, margin=(0, 10))

    def show(self, table: pd.DataFrame) -> None:
        """The pointer brings up what each of ExpertS's outcomes means."""
        counts = table["outcome"].value_counts()
        entries = [
            f'<span title="{escape(MEANINGS.get(outcome, ""))}">{mark(outcome)}{outcome} '
            f"<b>{counts[outcome]:,}</b></span>"
            for outcome in COLOURS
            if outcome in counts
        ]
        if not table["solid"].all():
            entries.append("<small>Solid: ExpertS keeps them at these settings. Pale: it does not.</small>")
        self._pane.object = f"<div>{''.join(entries)}</div>"

    def __panel__(self) -> pn.viewable.Viewable:
        return self._pane
