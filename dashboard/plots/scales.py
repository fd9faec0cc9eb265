"""The map of annotators for ratings and for pairs, and one annotator's answers against the others'."""

from typing import NamedTuple

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import HoverTool

from crowdcore.analysis.scales import ScaleAnalysis
from crowdcore.quality.judgement import BAD_VERDICTS
from dashboard.plots.layers import Columns, Layers, layer
from dashboard.plots.outcomes import MARKERS, annotator_columns, styled, tooltips
from dashboard.plots.theme import BLUE, GREEN, GREY, framed

_MOST_MARKS, _MOST_INTERVALS = 2000, 40


class Axes(NamedTuple):
    """Two columns of annotators.csv, each with the name of its axis."""

    x: str
    x_label: str
    y: str
    y_label: str
    caption: str


_RATINGS = Axes(
    *("bias", "← harsh      Bias, in points      lenient →", "noise", "Noise, in points"),
    "A bias is no fault, and is taken out. The careless are at the top.",
)
_PAIRS = Axes(
    *("side_bias", "← right      Liking for a side, in log-odds      left →", "reliability", "Reliability"),
    "A reliability of 1 is typical, 0 is guessing, and under 0 is picking the worse one.",
)
_PAIRS_WITHOUT_SIDES = _PAIRS._replace(x="n_labels", x_label="Answers")


def axes_of(analysis: ScaleAnalysis) -> Axes:
    if analysis.question.kind == "rating":
        return _RATINGS
    return _PAIRS_WITHOUT_SIDES if np.isnan(analysis.annotator_columns()["side_bias"]).all() else _PAIRS


def placed(analysis: ScaleAnalysis) -> pd.DataFrame:
    """Those who have a place on the map, indexed by code. Of very many, the accused and the busiest."""
    data, axes = analysis.data, axes_of(analysis)
    columns = {"annotator": list(map(str, data.annotator_ids)), "outcome": analysis.verdict}
    people = pd.DataFrame({**columns, "n_labels": data.labels_per_annotator, **analysis.annotator_columns()})
    people = people.dropna(subset=[axes.x, axes.y])
    return people.iloc[np.lexsort((people["n_labels"], people["outcome"].isin(BAD_VERDICTS)))[-_MOST_MARKS:]]


def map_selection(people: pd.DataFrame, axes: Axes, selected: int | None) -> Layers:
    one = people[people.index == selected]
    point = {"x": one[axes.x].to_numpy(), "y": one[axes.y].to_numpy()}
    return {"selected interval": _crosses(one, axes), "selected point": point}


def annotator_map(people: pd.DataFrame, axes: Axes) -> hv.Overlay:
    """`people` is what `placed` gives."""
    x, y = people[axes.x].to_numpy(dtype=float), people[axes.y].to_numpy(dtype=float)
    share = people["n_labels"].to_numpy() / people["n_labels"].max()
    marks = {
        "x": x,
        "y": y,
        "size": 5 + (8 if len(people) <= 200 else 5) * np.sqrt(share),
        "marker": styled(people["outcome"], MARKERS),
        "n_labels": people["n_labels"].to_numpy(),
        **annotator_columns(people),
    }
    figures = [(name.replace("_", " ").capitalize(), f"@{at}{{0,0.00}}") for at, name in (("x", axes.x), ("y", axes.y))]
    hover = HoverTool(tooltips=tooltips(marks, ("Labels", "@n_labels{0,0}"), *figures[axes.x == "n_labels" :]))
    crosses, chosen = (
        _crosses(people[: len(people) * (len(people) <= _MOST_INTERVALS)], axes),
        map_selection(people, axes, None),
    )
    reach = 1.12 * np.abs(np.concatenate([x, crosses["x0"], crosses["x1"]])).max() + 1e-6
    heights = np.concatenate([y, crosses["y0"], crosses["y1"], [0]])
    bottom, top = heights.min() - 0.06 * np.ptp(heights), heights.max() + 0.08 * np.ptp(heights) + 1e-6
    parts = [
        hv.Segments([(0, bottom, 0, top), (-reach, 0, reach, 0)]).opts(color=GREY, line_dash="dashed"),
        layer(hv.Segments([]).opts(color=GREY, alpha=0.45), "intervals", crosses),
        layer(
            hv.Points([]).opts(line_width=1.5, fill_alpha=0.8, tools=[hover, "tap"]),
            *("annotators", marks),
            size="size",
            fill_color="colour",
            line_color="colour",
            marker="marker",
        ),
        layer(hv.Segments([]).opts(color=GREEN, line_width=2), "selected interval", chosen["selected interval"]),
        layer(
            hv.Points([]).opts(size=24, fill_alpha=0, line_color=GREEN, line_width=3),
            *("selected point", chosen["selected point"]),
        ),
    ]
    across = (0, reach) if axes.x == "n_labels" else (-reach, reach)
    return framed(hv.Overlay(parts), xlim=across, ylim=(bottom, top), xlabel=axes.x_label, ylabel=axes.y_label)


def map_figures(analysis: ScaleAnalysis) -> list[tuple[hv.Overlay, str, int, bool]]:
    """The map for the report, if anyone has a place on it."""
    people, axes = placed(analysis), axes_of(analysis)
    if people.empty:
        return []
    return [(annotator_map(people, axes), f"Each annotator. {axes.caption}", 400, True)]


def _crosses(rows: pd.DataFrame, axes: Axes) -> Columns:
    def ends(*names: str) -> np.ndarray:
        return np.concatenate([rows.get(name, rows[axes.x]).to_numpy(dtype=float) for name in names])

    return {
        "x0": ends(f"{axes.x}_low", axes.x),
        "x1": ends(f"{axes.x}_high", axes.x),
        "y0": ends(axes.y, f"{axes.y}_low"),
        "y1": ends(axes.y, f"{axes.y}_high"),
    }


def answers_plot(answers: pd.DataFrame, analysis: ScaleAnalysis) -> hv.Overlay:
    """`answers` is a frame of `answers_of`. A mark's code is its item's."""
    shown = answers.iloc[:: 1 + len(answers) // _MOST_MARKS]
    values = np.unique(analysis.scale[np.unique(analysis.on_scale.label)])
    is_pair = analysis.question.kind == "pair"
    low, high = (-1, 1) if is_pair else (min(values[0], shown["others"].min()), max(values[-1], shown["others"].max()))
    jitter = 0.15 * (1 if is_pair else np.diff(values).min(initial=high - low))
    marks = {
        "x": shown["others"].to_numpy(),
        "y": shown["number"].to_numpy() + np.random.default_rng(0).uniform(-jitter, jitter, len(shown)),
        **{name: list(map(str, shown[name])) for name in ("item", "label")},
        "code": shown.index.to_numpy(),
    }
    hover = HoverTool(tooltips=[("Item", "@item"), ("Their answer", "@label"), ("The others", "@x{0,0.00}")])
    points = hv.Points([]).opts(color=BLUE, size=7, alpha=0.55, line_alpha=0, tools=[hover, "tap"])
    span = (low - 0.05 * (high - low) - jitter, high + 0.05 * (high - low) + jitter + 1e-6)
    names = {"xlabel": "The others' score for the item", "ylabel": "Their rating"}
    sides = {
        "xlabel": "What the others lead one to expect",
        "ylabel": "Their answer",
        "xticks": [(-1, "right"), (0, "even"), (1, "left")],
        "yticks": [(-1, "right"), (0, "tie"), (1, "left")],
    }
    return framed(
        hv.Curve([(low, low), (high, high)]).opts(color=GREY, line_dash="dashed", line_width=1)
        * layer(points, "answers", marks),
        **{"xlim": span, "ylim": span, **(sides if is_pair else names)},
    )
