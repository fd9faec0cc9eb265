"""The key that the map and the bars share."""

from html import escape

import pandas as pd
import panel as pn

from crowdcore.models.classes.experts import OUTCOMES
from dashboard.plots.outcomes import COLOURS, MARKERS, SYMBOLS

# ExpertS's "expert" is anyone whom it keeps, which is less than the verdict of that name.
EXPERTS_WORDS = {"expert": "kept", "inverted": "kept, votes inverted", "spammer": "dropped"}

_STYLESHEET = """
div { display: flex; flex-wrap: wrap; gap: 0 16px; font-size: 14px; color: var(--mui-palette-text-primary); }
span[title]:not([title=""]) { cursor: help; }
"""


class Legend(pn.viewable.Viewer):
    def __init__(self) -> None:
        super().__init__()
        self._pane = pn.pane.HTML(stylesheets=[_STYLESHEET], sizing_mode="stretch_width", height=22, margin=(0, 10))

    def show(self, outcomes: pd.Series, *, explained: bool) -> None:
        """`explained` adds ExpertS's meaning of each outcome, for the pointer to bring up."""
        counts = outcomes.value_counts()
        entries = (
            f'<span title="{escape(OUTCOMES.get(outcome, "") if explained else "")}">'
            f'<span style="color: {COLOURS[outcome]}">{SYMBOLS[MARKERS[outcome]]}</span> '
            f"{EXPERTS_WORDS.get(outcome, outcome) if explained else outcome} <b>{counts[outcome]:,}</b></span>"
            for outcome in COLOURS
            if outcome in counts
        )
        self._pane.object = f"<div>{''.join(entries)}</div>"

    def __panel__(self) -> pn.viewable.Viewable:
        return self._pane
