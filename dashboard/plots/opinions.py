"""The map of annotators on a matter of opinion, and how sure it is that items divide people."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import HoverTool, NumeralTickFormatter

from crowdcore.analysis.opinions import DIVIDED, OpinionAnalysis
from crowdcore.arrays import IntArray
from dashboard.plots.layers import layer
from dashboard.plots.outcomes import COLOURS, MARKERS
from dashboard.plots.shares import MOST_COLUMNS, share_grid
from dashboard.plots.theme import BLUE, GREY, VERMILION, as_tick, framed

_MOST_MARKS, _MOST_ITEMS = 3000, 8


def opinion_figures(analysis: OpinionAnalysis) -> list[tuple[Any, str, int, bool]]:
    """The fields of each `Figure`: the annotators, and then the items."""
    table, chance = analysis.annotator_table(), analysis.consensus.chance_divided
    people = pd.DataFrame(table, table.codes)
    labelled = np.flatnonzero(analysis.data.labels_per_item)
    about_map = "Up is attention to the items. Left or right is a harsher or milder view, which is no fault."
    has_map = people["attention"].notna().any()
    grid = spread_grid(analysis, labelled[np.argsort(-chance[labelled], kind="stable")])
    return [
        *([(tendency_map(people, analysis.data.n_classes), about_map, 360, True)] if has_map else []),
        (grid, "The estimated spread of opinion on the items that are likeliest to divide people.", 300, False),
        (division_histogram(analysis), f"An item is said to divide people from a chance of {DIVIDED:.0%}.", 240, False),
    ]


def spread_grid(analysis: OpinionAnalysis, items: IntArray) -> hv.Overlay:
    """The shares on the first few of these items."""
    data, items = analysis.data, items[:_MOST_ITEMS]
    shares = analysis.consensus.posterior[items]
    classes = np.sort(np.argsort(-shares.sum(axis=0))[:MOST_COLUMNS])
    names = [data.item_ids[item] for item in items], [data.classes[code] for code in classes]
    return share_grid(shares[:, classes], *names, down="The most divided items", across="Share of people who would say")


def tendency_map(people: pd.DataFrame, n_classes: int, selected: int | None = None) -> hv.Overlay:
    """`people` has the columns of annotators.csv, and their codes as its index."""
    axis, percent = "Tendency: points above the others, on the same items", "tendency_toward" in people
    if percent:
        which = "their most favoured class" if n_classes > 2 else f"'{as_tick(str(people['tendency_toward'].iloc[0]))}'"
        axis = f"Tendency: how much more often than the others they give {which}"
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


def division_histogram(analysis: OpinionAnalysis) -> hv.Overlay:
    chance = analysis.consensus.chance_divided[analysis.data.labels_per_item > 0]
    counts, edges = np.histogram(chance, bins=20, range=(0, 1))
    hover = HoverTool(tooltips=[("Chance", "@left{0%} to @right{0%}"), ("Items", "@top{0,0}")])
    top = 1.05 * max(counts.max(), 1)
    return framed(
        hv.Histogram((edges, counts)).opts(color=BLUE, line_alpha=0, tools=[hover])
        * hv.Curve([(DIVIDED, 0), (DIVIDED, top)]).opts(color=VERMILION, line_dash="dashed"),
        xlim=(0, 1.02),
        ylim=(0, top),
        xlabel="Chance that the item divides people",
        ylabel="Items",
        xformatter=NumeralTickFormatter(format="0%"),
        yformatter=NumeralTickFormatter(format="0,0.[0]"),
    )
