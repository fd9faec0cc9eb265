"""A ranking with its intervals, and who beats whom."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import HoverTool

from crowdcore.analysis.pairs import PairAnalysis
from crowdcore.arrays import IntArray
from dashboard.plots.estimates import estimate_rows
from dashboard.plots.layers import layer
from dashboard.plots.scales import map_figures
from dashboard.plots.theme import BLUE, GREY, ORANGE, as_tick, framed

MOST_THINGS = 12
GRID_CAPTION = (
    "How often the row's thing would beat the column's, ties apart. Grey: the two cannot be told apart at 95%."
)


def pair_figures(analysis: PairAnalysis) -> list[tuple[Any, str, int, bool]]:
    things = things_around(analysis, None)
    height, top = 110 + 22 * len(things), "The top of the ranking" if len(things) == MOST_THINGS else "The ranking"
    return [
        *map_figures(analysis),
        (ranking_plot(analysis, things), f"{top}, with 95% intervals.", height, False),
        (win_grid(analysis, things), GRID_CAPTION, height, False),
    ]


def things_around(analysis: PairAnalysis, thing: int | None) -> IntArray:
    """As many as a plot holds, in their order and from one group: the best, or those that rank next to `thing`."""
    order, group = analysis.ranking.order, analysis.consensus.graph.group
    if thing is None or np.isnan(analysis.consensus.score[thing]):
        thing = int(order[0])
    members = order[group[order] == group[thing]]
    first = np.clip(np.argmax(members == thing) - MOST_THINGS // 2, 0, max(len(members) - MOST_THINGS, 0))
    return members[first : first + MOST_THINGS]


def _names(analysis: PairAnalysis, things: IntArray) -> list[str]:
    return [f"{analysis.ranking.rank[thing]}. {analysis.pairs.thing_ids[thing]}" for thing in things]


def ranking_plot(analysis: PairAnalysis, things: IntArray, marked: int | None = None) -> hv.Overlay:
    fit = analysis.consensus
    rows = {
        "name": _names(analysis, things),
        "value": fit.score[things],
        "low": fit.low[things],
        "high": fit.high[things],
    }
    frame = pd.DataFrame({**rows, "marked": things == marked}, index=things)
    return estimate_rows(frame, "Score in log-odds, with its 95% interval", percent=False)


def win_grid(analysis: PairAnalysis, things: IntArray) -> hv.Overlay:
    row, column = np.nonzero(~np.eye(len(things), dtype=bool))
    chance, low, high = analysis.ranking.chance_to_win(things[row], things[column])
    names, sure = _names(analysis, things), (low > 0.5) | (high < 0.5)
    cells = {
        "left": column - 0.48,
        "right": column + 0.48,
        "bottom": -row - 0.46,
        "top": -row + 0.46,
        "colour": np.select([~sure, chance > 0.5], [GREY, BLUE], ORANGE).tolist(),
        "row": [names[at] for at in row],
        "column": [names[at] for at in column],
        "code": things[row],
        "chance": chance,
        "low": low,
        "high": high,
        "record": [
            f"{won:,} won, {lost:,} lost, {tied:,} tied"
            for won, lost, tied in analysis.ranking.record(things[row], things[column])
        ],
    }
    texts = {
        "x": column,
        "y": -row,
        "text": [f"{value:.0f}" for value in (100 * chance).clip(1, 99)],
        "ink": np.where(sure & (chance > 0.5), "#FFFFFF", "#10202C").tolist(),
    }
    chances = ("Chance to win", "@chance{0%} (@low{0%} to @high{0%})")
    hover = HoverTool(tooltips=[("Thing", "@row"), ("Against", "@column"), chances, ("Their record", "@record")])
    boxes = hv.Rectangles([(0, 0, 0, 0)]).opts(line_alpha=0, tools=[hover, "tap"])
    numbers = hv.Labels([(0, 0, "")]).opts(text_font_size="11px")
    return framed(
        layer(boxes, "wins", cells, fill_color="colour")
        * layer(numbers, "numbers", texts, text="text", text_color="ink"),
        xlim=(-0.5, len(things) - 0.5),
        ylim=(0.4 - len(things), 0.6),
        xlabel="Chance to win, in %, against the thing of this rank",
        ylabel="",
        xticks=[(at, str(analysis.ranking.rank[thing])) for at, thing in enumerate(things)],
        yticks=[(-at, as_tick(name, 16)) for at, name in enumerate(names)],
        show_grid=False,
    )
