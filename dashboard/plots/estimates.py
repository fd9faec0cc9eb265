"""Estimates with their intervals: one to a row, or one to a period."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import HoverTool, NumeralTickFormatter

from dashboard.plots.layers import layer
from dashboard.plots.theme import BLUE, GREY, SKY, VERMILION, as_tick, framed

_MOST_TICKS = 8


def estimate_rows(
    rows: pd.DataFrame, axis: str, *, percent: bool, band: tuple[float, float] | None = None
) -> hv.Overlay:
    """`rows` has `name`, `value`, `low`, `high`, and `marked` for diamonds. `band` is a range to shade."""
    y = -np.arange(len(rows))
    shade = [] if band is None else [(band[0], 0.4 - len(rows), band[1], 0.6)]
    parts = [
        hv.Rectangles(shade).opts(color=SKY, fill_alpha=0.2, line_color=SKY),
        hv.Segments((rows["low"], y, rows["high"], y)).opts(color=GREY, line_width=2),
        _marks(rows, rows["value"], y, percent),
    ]
    return framed(
        hv.Overlay(parts),
        xlim=_span(rows["low"], rows["value"], rows["high"], band or ()),
        ylim=(0.4 - len(rows), 0.6),
        xlabel=axis,
        ylabel="",
        yticks=[(int(at), as_tick(str(name))) for at, name in zip(y, rows["name"], strict=True)],
        xformatter=_formatter(percent),
    )


def estimate_line(rows: pd.DataFrame, periods: Sequence[str], axis: str, *, percent: bool) -> hv.Overlay:
    """As `estimate_rows`, with the index giving each row's place among `periods`. `others` is drawn dashed."""
    x, others = rows.index.to_numpy(), rows.get("others", rows["value"] * np.nan)
    parts = [
        hv.Curve((x, others)).opts(color=GREY, line_dash="dashed", line_width=2),
        hv.Segments((x, rows["low"], x, rows["high"])).opts(color=BLUE, line_width=2, alpha=0.5),
        hv.Curve((x, rows["value"])).opts(color=BLUE, line_width=2),
        _marks(rows, x, rows["value"], percent),
    ]
    names = [name.removeprefix("week of ") for name in periods]
    step = 1 + (len(names) - 1) // (_MOST_TICKS if max(map(len, names)) < 8 else _MOST_TICKS // 2)
    return framed(
        hv.Overlay(parts),
        xlim=(-0.5, len(periods) - 0.5),
        ylim=_span(rows["low"], rows["value"], rows["high"], others),
        xlabel="",
        ylabel=axis,
        xticks=[(at, as_tick(names[at], 16)) for at in range(0, len(names), step)],
        yformatter=_formatter(percent),
    )


def _marks(rows: pd.DataFrame, x: Any, y: Any, percent: bool) -> hv.Element:
    pattern = "{0.0%}" if percent else "{0,0.00}"
    hover = HoverTool(tooltips=[("", "@title"), ("95% interval", f"@value{pattern} (@low{pattern} to @high{pattern})")])
    columns = {
        "x": np.asarray(x, dtype=float),
        "y": np.asarray(y, dtype=float),
        "title": list(map(str, rows["name"])),
        "code": rows.index.to_numpy(),
        **{name: rows[name].to_numpy(dtype=float) for name in ("value", "low", "high")},
        "colour": np.where(rows["marked"], VERMILION, BLUE).tolist(),
        "marker": np.where(rows["marked"], "diamond", "circle").tolist(),
        "size": np.where(rows["marked"], 16, 10),
    }
    points = hv.Points([]).opts(line_alpha=0, tools=[hover, "tap"])
    return layer(points, "estimates", columns, fill_color="colour", marker="marker", size="size")


def _span(*columns: Any) -> tuple[float, float]:
    values = np.concatenate([np.asarray(column, dtype=float) for column in columns])
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.array([0.0, 1.0])
    margin = 0.08 * max(np.ptp(values), 0.05)
    return values.min() - margin, values.max() + margin


def _formatter(percent: bool) -> NumeralTickFormatter:
    return NumeralTickFormatter(format="0.[0]%" if percent else "0,0.[00]")
