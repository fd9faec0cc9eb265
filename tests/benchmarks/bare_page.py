"""The yardstick of `feel`: a Panel page whose one slider redraws recorded plots through DynamicMaps.

It computes nothing. Its argument is a JSON file of the dashboard's own marks at each of two slider positions.
Without one it shows one small plot.
"""

import json
import sys
from functools import partial
from pathlib import Path

import holoviews as hv
import numpy as np
import panel as pn

hv.extension("bokeh")
hv.renderer("bokeh").webgl = False

ONE_PLOT = [{"glyph": "Scatter", "data": {"x": range(40), "y": range(40)}}]


def element(glyph, data):
    def columns(*names):
        return tuple(np.array(data.get(name, []), dtype=float) for name in names)

    if glyph == "Scatter":
        return hv.Points(columns("x", "y"))
    if glyph == "Quad":
        return hv.Rectangles(columns("left", "bottom", "right", "top"))
    if glyph == "Segment":
        return hv.Segments(columns("x0", "y0", "x1", "y1"))
    if glyph == "MultiLine":
        return hv.Path([np.array(line, dtype=float).T for line in zip(data["xs"], data["ys"], strict=True)])
    if glyph == "Text":
        return hv.Labels((*columns("x", "y"), data.get("text", data.get("Label", []))), vdims="text")
    return {"Line": hv.Curve, "Patch": hv.Area}[glyph](columns("x", "y"))


def redraw(states, position):
    return hv.Overlay([element(**layer) for layer in states[position]]).opts(width=480, height=350)


figures = json.loads(Path(sys.argv[1]).read_text()) if sys.argv[1:] else [[ONE_PLOT, ONE_PLOT]]
slider = pn.widgets.IntSlider(start=0, end=1, tags=["bare"])
plots = [hv.DynamicMap(pn.bind(partial(redraw, states), slider)) for states in figures]
pn.Column(slider, pn.Row(*(pn.pane.HoloViews(plot, linked_axes=False) for plot in plots))).servable()
