"""Accuracy against coverage, and the reliability diagram."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import HoverTool, NumeralTickFormatter

from crowdcore.quality.calibration import Reliability
from dashboard.plots.layers import Layers, layer
from dashboard.plots.theme import BLUE, GREY, ORANGE, framed


def coverage_layers(expected: pd.DataFrame, measured: pd.DataFrame, chosen: int) -> Layers:
    """Both tables have `share`, `accuracy`, `low` and `high`. `chosen` is the index label of the marked row."""
    curves = [(rows, colour) for rows, colour in ((expected, BLUE), (measured, ORANGE)) if len(rows)]
    colours = [colour for _, colour in curves]
    marks = pd.concat([rows[rows.index == chosen].assign(colour=colour) for rows, colour in curves])
    share = float(expected.loc[chosen, "share"])
    return {
        "coverage intervals": {
            "xs": [[[[*rows["share"], *rows["share"][::-1]]]] for rows, _ in curves],
            "ys": [[[[*rows["low"], *rows["high"][::-1]]]] for rows, _ in curves],
            "colour": colours,
        },
        "coverage curves": {
            "xs": [rows["share"].tolist() for rows, _ in curves],
            "ys": [rows["accuracy"].tolist() for rows, _ in curves],
            "colour": colours,
        },
        "coverage cut": {"xs": [[share, share]], "ys": [[0, 1]]},
        "coverage marks": {
            "x": marks["share"].tolist(),
            "y": marks["accuracy"].tolist(),
            **{column: marks[column].tolist() for column in ("low", "high", "colour")},
        },
    }


def coverage_plot(layers: Layers, floor: float) -> hv.Overlay:
    """Draws what `coverage_layers` gave, on an accuracy axis that starts at `floor`."""
    hover = HoverTool(tooltips=[("Accepted", "@x{0%}"), ("Right", "@y{0.0%} (@low{0.0%} to @high{0.0%})")])
    styles = {
        "coverage intervals": (hv.Polygons([]).opts(fill_alpha=0.14, line_alpha=0), {"fill_color": "colour"}),
        "coverage curves": (hv.Path([]).opts(line_width=2.5), {"line_color": "colour"}),
        "coverage cut": (hv.Path([]).opts(color=GREY, line_dash="dotted"), {}),
        "coverage marks": (hv.Points([]).opts(size=10, line_alpha=0, tools=[hover]), {"fill_color": "colour"}),
    }
    return _in_percent(
        hv.Overlay([layer(element, name, layers[name], **fields) for name, (element, fields) in styles.items()]),
        xlim=(0, 1.02),
        ylim=(floor, 1 + 0.03 * (1 - floor)),
        xlabel="Labels accepted, the surest first",
        ylabel="Accepted labels that are right",
    )


def reliability_plot(bins: Reliability) -> hv.Overlay:
    start = max(0.0, min(bins.confidence.min(), bins.accuracy.min(), 0.5) - 0.05)
    size = 6 + 14 * np.sqrt(bins.n_items / bins.n_items.sum())
    columns = {"x": bins.confidence, "y": bins.accuracy, "items": bins.n_items, "size": size}
    hover = HoverTool(tooltips=[("Items", "@items{0,0}"), ("Confidence", "@x{0.0%}"), ("Right", "@y{0.0%}")])
    diagonal = hv.Curve([(0, 0), (1, 1)]).opts(color=GREY, line_dash="dashed", line_width=1.5)
    intervals = hv.Segments((bins.confidence, bins.low, bins.confidence, bins.high)).opts(color=ORANGE, line_width=1.5)
    points = layer(hv.Points([]).opts(color=ORANGE, tools=[hover]), "reliability", columns, size="size")
    return _in_percent(
        diagonal * intervals * points,
        xlim=(start, 1.03),
        ylim=(start, 1.03),
        xlabel="Confidence in the label",
        ylabel="Labels that were right",
    )


def _in_percent(plot: hv.Overlay, **options: Any) -> hv.Overlay:
    formats = {axis: NumeralTickFormatter(format="0.[0]%") for axis in ("xformatter", "yformatter")}
    return framed(plot, show_legend=False, **formats, **options)
