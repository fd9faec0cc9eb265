"""A grid of shares in which each row sums to 1: a confusion matrix, or the spread of opinion on some items."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np
from bokeh.models import HoverTool

from crowdcore.arrays import FloatArray
from dashboard.plots.layers import layer
from dashboard.plots.theme import as_tick, framed, shades

MOST_COLUMNS = 12
_LETTERS_ACROSS = 48


def share_grid(
    shares: FloatArray, rows: Sequence[Any], columns: Sequence[Any], *, down: str, across: str
) -> hv.Overlay:
    """`down` and `across` name the axes. A cell's `code` is its position in the flattened `shares`."""
    row, column = np.indices(shares.shape).reshape(2, -1)
    share = shares.ravel()
    fills, inks = shades(np.sqrt(share))  # small shares are the ones to be found
    cells = {
        "left": column - 0.48,
        "right": column + 0.48,
        "bottom": -row - 0.46,
        "top": -row + 0.46,
        "colour": fills,
        "row": [str(rows[at]) for at in row],
        "column": [str(columns[at]) for at in column],
        "share": share,
        "code": np.arange(share.size),
    }
    texts = {
        "x": column,
        "y": -row,
        "text": [f"{value:.0%}" if value >= 0.005 else "" for value in share],
        "ink": inks,
    }
    hover = HoverTool(tooltips=[(down, "@row"), (across, "@column"), ("Share", "@share{0.0%}")])
    boxes = hv.Rectangles([(0, 0, 0, 0)]).opts(line_alpha=0, tools=[hover, "tap"])
    numbers = hv.Labels([(0, 0, "")]).opts(text_font_size="12px")
    names = [as_tick(str(name), 16) for name in columns]
    return framed(
        layer(boxes, "shares", cells, fill_color="colour")
        * layer(numbers, "numbers", texts, text="text", text_color="ink"),
        xlim=(-0.5, len(columns) - 0.5),
        ylim=(0.5 - len(rows), 0.5),
        xlabel=across,
        ylabel=down,
        xticks=list(enumerate(names)),
        yticks=[(-at, as_tick(str(name), 16)) for at, name in enumerate(rows)],
        xrotation=35 * (max(map(len, names)) * len(names) > _LETTERS_ACROSS),
        show_grid=False,
    )
