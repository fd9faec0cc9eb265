"""Accuracy against money, with a line for each way of buying.

Its table has a row per option, cheapest first in each line: `line`, `cost`, `accuracy`, `low`, `high`, `buys`.
"""

from collections.abc import Collection
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import CustomJSTickFormatter, DataRange1d, HoverTool, Legend, LegendItem, NumeralTickFormatter

from dashboard.plots.layers import Columns, Layers, layer
from dashboard.plots.theme import GREY, SERIES, framed

_DASHES = ("dashed", "dotdash", "dotted")
_MOST_MARKS = 15
_TOOLTIPS = [("Buys", "@buys"), ("Cost", "@x{0,0.00}"), ("Accuracy", "@y{0.0%} (@low{0.0%} to @high{0.0%})")]


def frontier_layers(table: pd.DataFrame, *, banded: Collection[str], target: float, amount: float) -> Layers:
    """The `banded` lines show their interval as a band. The others are dashed, and show it as whiskers."""
    colours = dict(zip(table["line"].unique(), SERIES, strict=False))
    bands: Columns = {"xs": [], "ys": [], "colour": []}
    lines = []
    for position, (name, rows) in enumerate(table.groupby("line", sort=False)):
        cost, accuracy, low, high = (rows[column].tolist() for column in ("cost", "accuracy", "low", "high"))
        if name in banded:
            lines.append((name, cost, accuracy, colours[name], "solid", 2.5))
            bands["xs"].append([[cost + cost[::-1]]])
            bands["ys"].append([[low + high[::-1]]])
            bands["colour"].append(colours[name])
        else:
            lines.append((name, cost, accuracy, colours[name], _DASHES[position % len(_DASHES)], 1.5))
            lines += [(name, [x, x], ys, colours[name], "solid", 0.6) for x, *ys in zip(cost, low, high, strict=True)]
    left, right = table["cost"].min(), table["cost"].max()
    lines.append(("Target", [left, right], [target] * 2, GREY, "dashed", 1.5))
    if left <= amount <= right:
        lines.append(("Sum to spend", [amount] * 2, [table["low"].min(), 1], GREY, "dotted", 1.5))
    crowded = table.groupby("line")["cost"].transform("size") > _MOST_MARKS
    marks = {
        "x": table["cost"].to_numpy(),
        "y": table["accuracy"].to_numpy(),
        **{column: table[column].tolist() for column in ("low", "high", "buys")},
        "colour": table["line"].map(colours).tolist(),
        "size": np.where(crowded, 2, 6),
    }
    columns = zip(("name", "xs", "ys", "colour", "dash", "width"), zip(*lines, strict=True), strict=True)
    return {"intervals": bands, "ways": {name: list(values) for name, values in columns}, "options": marks}


def frontier_plot(layers: Layers, *, measure: str, currency: str) -> hv.Overlay:
    """Draws what `frontier_layers` gave. `measure` says what the accuracy axis holds."""
    bands = hv.Polygons([]).opts(fill_alpha=0.12, line_alpha=0)
    marks = hv.Points([]).opts(line_alpha=0, tools=[HoverTool(tooltips=_TOOLTIPS)])
    parts = [
        layer(bands, "intervals", layers["intervals"], fill_color="colour"),
        layer(hv.Path([]), "ways", layers["ways"], line_color="colour", line_dash="dash", line_width="width"),
        layer(marks, "options", layers["options"], fill_color="colour", size="size"),
    ]
    return framed(
        hv.Overlay(parts),
        logx=True,
        xticks=[step * 10.0**power for power in range(-4, 16) for step in (1, 2, 5)],
        xlabel=f"Cost of the whole job, in {currency} (logarithmic scale)",
        ylabel=measure,
        xformatter=CustomJSTickFormatter(code="return tick.toLocaleString('en', {maximumSignificantDigits: 6})"),
        yformatter=NumeralTickFormatter(format="0.[0]%"),
        show_legend=False,
        hooks=[_add_legend_and_follow_data],
    )


def _add_legend_and_follow_data(plot: Any, _element: Any) -> None:
    figure = plot.state
    if isinstance(figure.x_range, DataRange1d):
        return
    figure.update(x_range=DataRange1d(range_padding=0.04), y_range=DataRange1d(range_padding=0.05))
    entries = LegendItem(label={"field": "name"}, renderers=[figure.select_one({"name": "ways"})])
    style = {
        "label_text_color": GREY,
        "label_text_font_size": "12px",
        "border_line_alpha": 0,
        "background_fill_alpha": 0,
    }
    figure.add_layout(Legend(items=[entries], glyph_width=28, **style), "right")
