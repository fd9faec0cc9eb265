"""The map of annotators in ROC space.

Its table has a row per annotator, indexed by code: `annotator`, `outcome`, `n_labels`, and `false_alarm` and
`sensitivity`, each with `_low` and `_high`.
"""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import HoverTool, NumeralTickFormatter

from dashboard.plots.layers import Columns, Layers, Window, layer
from dashboard.plots.outcomes import MARKERS, annotator_columns, compact, styled, tooltips
from dashboard.plots.theme import GREEN, GREY, ORANGE, framed

WHOLE: Window = (-0.04, 1.04, -0.07, 1.07)

_MOST_POINTS = 1000
_MOST_INTERVALS = 60
_CELLS_ACROSS = 70  # About one small marker's width each.


def roc_layers(table: pd.DataFrame, phi: float, luck: float = 0, window: Window = WHOLE) -> Layers:
    """`luck` is the score that a typical annotator must also exceed; its band shows where it is the wider."""
    shown = _distinguishable(table.dropna(subset=["false_alarm", "sensitivity"]), window)
    largest = 17 if len(table) <= 200 else 9
    share = shown["n_labels"].to_numpy() / max(table["n_labels"].max(), 1)
    even = table["n_labels"].min() > 0.7 * table["n_labels"].max()
    size = 4 + (largest - 4) * np.sqrt(share) * (0.6 if even else 1)
    markers = styled(shown["outcome"], MARKERS)
    return {
        "luck band": _band(max(phi, luck)),
        "spammer band": _band(phi),
        "intervals": _crosses(shown if len(shown) <= _MOST_INTERVALS else shown[:0]),
        "annotators": {
            "x": compact(shown["false_alarm"]),
            "y": compact(shown["sensitivity"]),
            "size": np.where(np.array(markers) == "star", 1.3 * size, size).astype(np.float32),
            "marker": markers,
            "n_labels": shown["n_labels"].to_numpy(dtype=np.int32),
            **annotator_columns(shown),
        },
    }


def roc_selection(table: pd.DataFrame, selected: int | None) -> Layers:
    row = table.loc[[] if selected is None else [selected]].dropna(subset=["false_alarm", "sensitivity"])
    return {
        "selected interval": _crosses(row),
        "selected point": {"x": compact(row["false_alarm"]), "y": compact(row["sensitivity"])},
    }


def roc_map(layers: Layers) -> hv.Overlay:
    """Draws the layers of `roc_layers` and `roc_selection`."""

    def named(element: hv.Element, name: str, **fields: str) -> hv.Element:
        return layer(element, name, layers[name], **fields)

    rates = ("Labels", "@n_labels{0,0}"), ("Hit rate", "@y{0%}"), ("False alarms", "@x{0%}")
    hover = HoverTool(tooltips=tooltips(layers["annotators"], *rates))
    corners = hv.Labels([(0.12, 1.035, "always right"), (0.87, -0.035, "always wrong")]).opts(
        text_color=GREY, text_font_size="11px", text_baseline="middle"
    )
    plot = hv.Overlay(
        [
            named(hv.Area([]).opts(fill_color=GREY, fill_alpha=0.1, line_alpha=0), "luck band"),
            named(hv.Area([]).opts(fill_color=ORANGE, fill_alpha=0.18, line_alpha=0), "spammer band"),
            hv.Curve([(0, 0), (1, 1)]).opts(color=GREY, line_dash="dashed", line_width=1),
            corners,
            named(hv.Segments([]).opts(color=GREY, alpha=0.45), "intervals"),
            named(
                hv.Points([]).opts(line_width=1.5, tools=[hover, "tap"]),
                "annotators",
                size="size",
                fill_color="colour",
                fill_alpha="alpha",
                line_color="colour",
                marker="marker",
            ),
            named(hv.Segments([]).opts(color=GREEN, line_width=2), "selected interval"),
            named(hv.Points([]).opts(size=24, fill_alpha=0, line_color=GREEN, line_width=3), "selected point"),
        ]
    )
    return framed(
        plot,
        xlim=WHOLE[:2],
        ylim=WHOLE[2:],
        xlabel="False alarms, 1 − β",
        ylabel="Hit rate (sensitivity), α",
        xformatter=NumeralTickFormatter(format="0%"),
        yformatter=NumeralTickFormatter(format="0%"),
    )


def _band(threshold: float) -> Columns:
    """Where (α + β − 1)² is at most the threshold."""
    reach = min(threshold, 1) ** 0.5
    return {"x": [0, 0, 1 - reach, 1, 1, reach], "y": [0, reach, 1, 1, 1 - reach, 0]}


def _crosses(rows: pd.DataFrame) -> Columns:
    def ends(across: str, upright: str) -> Any:
        return np.concatenate([compact(rows[across]), compact(rows[upright])])

    return {
        "x0": ends("false_alarm_low", "false_alarm"),
        "x1": ends("false_alarm_high", "false_alarm"),
        "y0": ends("sensitivity", "sensitivity_low"),
        "y1": ends("sensitivity", "sensitivity_high"),
    }


def _distinguishable(table: pd.DataFrame, window: Window) -> pd.DataFrame:
    """Of a crowded map, the points in view, and only one of each outcome where they would hide each other."""
    if len(table) <= _MOST_POINTS:
        return table
    left, right, bottom, top = window
    x = (table["false_alarm"].to_numpy() - left) / (right - left)
    y = (table["sensitivity"].to_numpy() - bottom) / (top - bottom)
    in_view = np.flatnonzero((x >= 0) & (x <= 1) & (y >= 0) & (y <= 1))
    if len(in_view) <= _MOST_POINTS:
        return table.iloc[in_view]
    column, row = ((share[in_view] * (_CELLS_ACROSS - 1)).astype(np.int64) for share in (x, y))
    outcome = pd.factorize(table["outcome"])[0][in_view]
    cell = (outcome * _CELLS_ACROSS + column) * _CELLS_ACROSS + row
    return table.iloc[in_view[np.unique(cell, return_index=True)[1]]]
