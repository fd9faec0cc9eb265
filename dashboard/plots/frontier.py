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

_GUIDE_NAMES = {"text_color": GREY, "text_font_size": "12px", "text_align": "left", "text_baseline": "bottom"}
_MOST_MARKS = 15
_TOOLTIPS = [("Buys", "@buys"), ("Cost", "@x{0,0.00}"), ("Accuracy", "@y{0.0%} (@low{0.0%} to @high{0.0%})")]


def frontier_layers(table: pd.DataFrame, *, banded: Collection[str], target: float, amount: float) -> Layers:
    """The `banded` lines show their interval as a band. The others are dashed, and show it as whiskers."""
    colours = dict(zip(table["line"].unique(), SERIES, strict=False))
    bands: Columns = {"xs": [], "ys": [], "colour": []}
    lines = []
    for name, rows in table.groupby("line", sort=False):
        cost, accuracy, low, high = (rows[column].tolist() for column in ("cost", "accuracy", "low", "high"))
        if name in banded:
            lines.append((name, cost, accuracy, colours[name], "solid", 2.5))
            bands["xs"].append([[cost + cost[::-1]]])
            bands["ys"].append([[low + high[::-1]]])
            bands["colour"].append(colours[name])
        else:
            lines.append((name, cost, accuracy, colours[name], "dashed", 1.5))
            lines += [(name, [x, x], ys, colours[name], "solid", 0.6) for x, *ys in zip(cost, low, high, strict=True)]
    left, right, bottom = table["cost"].min(), table["cost"].max(), table["low"].min()
    guides = {"Target": ([left, right], [target] * 2)}
    if left <= amount <= right:
        guides["Sum to spend"] = [amount] * 2, [bottom, 1]
    xs, ys = map(list, zip(*guides.values(), strict=True))
    names = {"x": [x[0] for x in xs], "y": [y[0] for y in ys], "text": list(guides)}
    crowded = table.groupby("line")["cost"].transform("size") > _MOST_MARKS
    marks = {
        "x": table["cost"].to_numpy(),
        "y": table["accuracy"].to_numpy(),
        **{column: table[column].tolist() for column in ("low", "high", "buys")},
        "colour": table["line"].map(colours).tolist(),
        "size": np.where(crowded, 2, 6),
    }
    columns = zip(("name", "xs", "ys", "colour", "dash", "width"), zip(*lines, strict=True), strict=True)
    ways = {name: list(values) for name, values in columns}
    return {"intervals": bands, "guides": {"xs": xs, "ys": ys}, "guide names": names, "ways": ways, "options": marks}


def frontier_plot(layers: Layers, *, measure: str, currency: str) -> hv.Overlay:
    """Draws what `frontier_layers` gave. `measure` says what the accuracy axis holds."""
    bands = hv.Polygons([]).opts(fill_alpha=0.12, line_alpha=0)
    marks = hv.Points([]).opts(line_alpha=0, tools=[HoverTool(tooltips=_TOOLTIPS)])
    parts = [
        layer(bands, "intervals", layers["intervals"], fill_color="colour"),
        layer(hv.Path([]).opts(color=GREY, line_dash="dotted", line_width=1.5), "guides", layers["guides"]),
        layer(hv.Labels([], vdims="text").opts(**_GUIDE_NAMES), "guide names", layers["guide names"]),
        layer(hv.Path([]), "ways", layers["ways"], line_color="colour", line_dash="dash", line_width="width"),
        layer(marks, "options", layers["options"], fill_color="colour", size="size"),
    ]
    # What is free has no place on a logarithmic scale.
    is_log = bool(min(layers["options"]["x"]) > 0)
    return framed(
        hv.Overlay(parts),
        logx=is_log,
        xticks=[step * 10.0**power for power in range(-4, 16) for step in (1, 2, 5)] if is_log else None,
        xlabel=f"Cost of the whole job, in {currency}{' (logarithmic scale)' * is_log}",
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
