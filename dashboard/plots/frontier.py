"""Accuracy against money, with a line for each way of buying.

Its table has a row per option, cheapest first in each line: `line`, `cost`, `accuracy`, `low`, `high`, `buys`.
"""

from collections.abc import Sequence

import holoviews as hv
import pandas as pd
from bokeh.models import CustomJSTickFormatter, HoverTool, NumeralTickFormatter

from dashboard.plots.theme import GREY, SERIES, framed

_MARKERS = ("circle", "square", "hex", "dot", "triangle", "inverted_triangle", "diamond")
_TOOLTIPS = [
    ("Buys", "@buys"),
    ("Cost", "@cost{0,0.00}"),
    ("Accuracy", "@accuracy{0.0%} (@low{0.0%} to @high{0.0%})"),
]


def frontier_plot(
    table: pd.DataFrame, *, banded: Sequence[str], target: float, amount: float, measure: str, currency: str
) -> hv.Overlay:
    """The `banded` lines show their interval as a band, and the others as whiskers. `measure` names the y axis."""
    hover = HoverTool(tooltips=_TOOLTIPS)
    layers = []
    for (line, rows), colour, marker in zip(table.groupby("line", sort=False), SERIES, _MARKERS, strict=False):
        if line in banded:
            spread = hv.Area(rows, "cost", ["low", "high"], label=line).opts(color=colour, alpha=0.13, line_alpha=0)
        else:
            whiskers = (rows["cost"], rows["low"], rows["cost"], rows["high"])
            spread = hv.Segments(whiskers, ["cost", "accuracy", "to_cost", "to_accuracy"], label=line)
            spread = spread.opts(color=colour, alpha=0.3)
        layers += [
            spread.opts(show_legend=False),
            hv.Curve(rows, "cost", "accuracy", label=line).opts(color=colour, line_width=2 if line in banded else 1),
            hv.Scatter(rows, "cost", ["accuracy", "low", "high", "buys"], label=line).opts(
                color=colour, marker=marker, size=6, tools=[hover]
            ),
        ]
    left, right = table["cost"].min() / 1.1, table["cost"].max() * 1.1
    bottom = table["accuracy"].min() - 0.02
    guide = {"color": GREY, "line_width": 1.5}
    shown = [amount] * 2 if left <= amount <= right else [float("nan")] * 2
    layers += [
        hv.Curve(([left, right], [target] * 2), "cost", "accuracy", label="Target").opts(line_dash="dashed", **guide),
        hv.Curve((shown, [bottom, 1]), "cost", "accuracy", label="Sum to spend").opts(line_dash="dotted", **guide),
    ]
    return framed(
        hv.Overlay(layers),
        xlim=(left, right),
        ylim=(bottom, 1.005),
        logx=True,
        xlabel=f"Cost of the whole job, in {currency} (logarithmic scale)",
        ylabel=measure,
        xformatter=CustomJSTickFormatter(code="return tick.toLocaleString('en', {maximumSignificantDigits: 6})"),
        yformatter=NumeralTickFormatter(format="0.[0]%"),
        legend_position="right",
    )
