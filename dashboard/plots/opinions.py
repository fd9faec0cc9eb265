"""The map of annotators on a matter of opinion, and how sure it is that items divide people."""

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import HoverTool, NumeralTickFormatter

from crowdcore.arrays import FloatArray
from dashboard.plots.layers import layer
from dashboard.plots.outcomes import COLOURS, MARKERS
from dashboard.plots.theme import BLUE, GREY, VERMILION, framed

_MOST_MARKS = 3000


def tendency_map(people: pd.DataFrame, axis: str, *, percent: bool, selected: int | None) -> hv.Overlay:
    """`people` has the columns of annotators.csv, and their codes as its index."""
    people = people.dropna(subset=["tendency", "attention"]).nlargest(_MOST_MARKS, "n_labels")
    columns = {
        "x": people["tendency"].to_numpy(),
        "y": people["attention"].to_numpy(),
        **{
            name: people[name].tolist()
            for name in ("annotator", "verdict", "n_labels", "attention_low", "attention_high")
        },
        "code": people.index.to_numpy(),
        "colour": [COLOURS[verdict] for verdict in people["verdict"]],
        "marker": [MARKERS[verdict] for verdict in people["verdict"]],
    }
    attention = "@y{0%} (@attention_low{0%} to @attention_high{0%})"
    tips = [("Annotator", "@annotator"), ("Verdict", "@verdict"), ("Labels", "@n_labels"), ("Attention", attention)]
    marks = hv.Points([]).opts(size=11, fill_alpha=0.8, line_alpha=0, tools=[HoverTool(tooltips=tips), "tap"])
    one = people[people.index == selected]
    spans = [(x0, y, x1, y) for x0, x1, y in one[["tendency_low", "tendency_high", "attention"]].to_numpy()]
    spans += [(x, y0, x, y1) for x, y0, y1 in one[["tendency", "attention_low", "attention_high"]].to_numpy()]
    reach = 1.15 * np.abs(columns["x"]).max(initial=0.1)
    return framed(
        hv.Curve([(0, -1), (0, 2)]).opts(color=GREY, line_dash="dashed", line_width=1)
        * layer(marks, "annotators", columns, fill_color="colour", marker="marker")
        * hv.Segments(spans).opts(color=VERMILION, line_width=2),
        xlim=(-reach, reach),
        ylim=(-0.05, 1.1 * columns["y"].max(initial=1)),
        xlabel=axis,
        ylabel="Attention to the items",
        xformatter=NumeralTickFormatter(format="+0%" if percent else "+0.[00]"),
        yformatter=NumeralTickFormatter(format="0%"),
    )


def division_histogram(chance: FloatArray, cut: float) -> hv.Overlay:
    counts, edges = np.histogram(chance, bins=20, range=(0, 1))
    hover = HoverTool(tooltips=[("Chance", "@left{0%} to @right{0%}"), ("Items", "@top{0,0}")])
    top = 1.05 * max(counts.max(), 1)
    return framed(
        hv.Histogram((edges, counts)).opts(color=BLUE, line_alpha=0, tools=[hover])
        * hv.Curve([(cut, 0), (cut, top)]).opts(color=VERMILION, line_dash="dashed"),
        xlim=(0, 1.02),
        ylim=(0, top),
        xlabel="Chance that the item divides people",
        ylabel="Items",
        xformatter=NumeralTickFormatter(format="0%"),
        yformatter=NumeralTickFormatter(format="0,0.[0]"),
    )
