"""One annotator's confusion matrix, and their agreement over time."""

from collections.abc import Sequence

import holoviews as hv
import numpy as np
from bokeh.models import HoverTool, NumeralTickFormatter

from crowdcore.arrays import IntArray, normalise
from crowdcore.quality.card import Drift
from dashboard.plots.theme import BLUE, GREY, as_tick, framed, shades

MOST_CLASSES = 8


def confusion_matrix(counts: IntArray, classes: Sequence[object]) -> hv.Overlay:
    """`counts` is the others' votes × the class given. Only the classes that they meet or use most are drawn."""
    shown = np.sort(np.argsort(-counts.sum(axis=0) - counts.sum(axis=1), kind="stable")[:MOST_CLASSES])
    row, column = np.indices((len(shown), len(shown))).reshape(2, -1)
    n = counts[shown[row], shown[column]]
    share = np.where(n > 0, normalise(counts)[shown[row], shown[column]], 0)
    names = np.array([str(classes[code]) for code in shown], dtype=object)
    fills, inks = shades(share)
    cells = hv.Rectangles(
        (column - 0.49, -row - 0.48, column + 0.49, -row + 0.48, share, n, names[row], names[column], fills),
        vdims=["share", "n", "answer", "given", "fill"],
    )
    hover = HoverTool(tooltips=[("The others say", "@answer"), ("They say", "@given"), ("Votes", "@n (@share{0%})")])
    texts = hv.Labels((column, -row, [f"{value:,}" for value in n], inks), vdims=["text", "ink"])
    ticks = [as_tick(name, 20) for name in names]
    return framed(
        cells.opts(color="fill", line_alpha=0, tools=[hover]) * texts.opts(text_color="ink", text_font_size="10pt"),
        xlim=(-0.5, len(shown) - 0.5),
        ylim=(0.5 - len(shown), 0.5),
        xticks=list(enumerate(ticks)),
        yticks=[(-place, tick) for place, tick in enumerate(ticks)],
        xrotation=40 if len(ticks) * max(map(len, ticks)) > 45 else 0,
        xlabel="This annotator's label",
        ylabel="The others' votes",
        show_grid=False,
    )


def drift_plot(drift: Drift) -> hv.Overlay:
    middle = np.cumsum(drift.n_labels) - drift.n_labels / 2
    began = np.char.replace(np.datetime_as_string(drift.start.astype("datetime64[s]"), unit="m"), "T", " ")
    hover = HoverTool(tooltips=[("From", "@began UTC"), ("Labels", "@n"), ("Agreement", "@agreement{0%}")])
    points = hv.Scatter((middle, drift.agreement, began, drift.n_labels), "order", ["agreement", "began", "n"])
    return framed(
        hv.Segments((middle, drift.low, middle, drift.high)).opts(color=GREY, line_width=2)
        * hv.Curve((middle, drift.agreement)).opts(color=BLUE, line_width=1.5)
        * points.opts(color=BLUE, size=9, tools=[hover]),
        xlim=(0, drift.n_labels.sum()),
        ylim=(-0.03, 1.03),
        xlabel="Their labels, in order of time",
        ylabel="Agreement with the others",
        yformatter=NumeralTickFormatter(format="0%"),
    )
