"""What the consensus says at a glance, and how methods compare."""

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import HoverTool, NumeralTickFormatter

from crowdcore.arrays import FloatArray
from dashboard.plots.theme import BLUE, GREY, ORANGE, as_tick, framed

_MOST_CLASSES = 10
_LONGEST_NAME = 22


def class_shares(table: pd.DataFrame) -> hv.Overlay:
    """`table` has `name`, and each class's share of the `consensus` and of the `votes`. The commonest are drawn."""
    shown = table.loc[sorted(table["consensus"].nlargest(_MOST_CLASSES).index)]
    rows = -np.arange(len(shown))
    hover = HoverTool(tooltips=[("Class", "@class"), ("Of the items", "@right{0.0%}")])
    bars = hv.Rectangles((0 * rows, rows - 0.35, shown["consensus"], rows + 0.35, shown["name"]), vdims="class")
    votes = hv.Scatter((shown["votes"], rows))
    return framed(
        bars.opts(color=BLUE, line_alpha=0, tools=[hover]) * votes.opts(color=ORANGE, marker="diamond", size=13),
        xlim=(0, 1.02),
        ylim=(0.4 - len(shown), 0.6),
        xlabel="Share of the items (bars) and of the votes (◆)",
        ylabel="",
        xformatter=NumeralTickFormatter(format="0%"),
        yticks=_ticks(rows, shown["name"]),
    )


def confidence_histogram(confidence: FloatArray) -> hv.Histogram:
    counts, edges = np.histogram(np.minimum(confidence, 1), bins=20, range=(0, 1))
    hover = HoverTool(tooltips=[("Confidence", "@left{0%} to @right{0%}"), ("Items", "@top{0,0}")])
    return framed(
        hv.Histogram((edges, counts)).opts(color=BLUE, line_alpha=0, tools=[hover]),
        xlim=(0, 1.02),
        ylim=(0, 1.05 * max(counts.max(), 1)),
        xlabel="Confidence in the label",
        ylabel="Items",
        xformatter=NumeralTickFormatter(format="0%"),
        yformatter=NumeralTickFormatter(format="0,0.[0]"),
    )


def method_estimates(table: pd.DataFrame, measure: str) -> hv.Overlay:
    """`table` has a row per method: `name`, `value`, `low`, `high`, and whether it is the `chosen` one."""
    rows = -np.arange(len(table))
    intervals = hv.Segments((table["low"], rows, table["high"], rows)).opts(color=GREY, line_width=2)
    colours = np.where(table["chosen"], ORANGE, BLUE)
    points = hv.Scatter((table["value"], rows, colours, table["name"]), "value", ["row", "colour", "method"])
    hover = HoverTool(tooltips=[("Method", "@method"), (measure, "@value{0.0%}")])
    margin = 0.05 * max(table["high"].max() - table["low"].min(), 0.02)
    return framed(
        intervals * points.opts(color="colour", size=11, tools=[hover]),
        xlim=(table["low"].min() - margin, table["high"].max() + margin),
        ylim=(0.4 - len(table), 0.6),
        xlabel=f"{measure}, with its 95% interval",
        ylabel="",
        xformatter=NumeralTickFormatter(format="0.[0]%"),
        yticks=_ticks(rows, table["name"]),
    )


def _ticks(rows: np.ndarray, names: pd.Series) -> list[tuple[int, str]]:
    return [(int(row), as_tick(str(name), _LONGEST_NAME)) for row, name in zip(rows, names, strict=True)]
