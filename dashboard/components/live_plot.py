"""A plot that is updated in place."""

from typing import Any

import holoviews as hv
import panel as pn


class LivePlot(pn.viewable.Viewer):
    """Shows one HoloViews object after another in the same figure, which keeps the user's zoom.

    The figure is rebuilt, and the zoom reset, when the layers or axes differ from the last or `fresh` is set.
    """

    def __init__(self, height: int = 320, **layout: Any) -> None:
        super().__init__()
        self._height = height
        self._structure: object = None
        self._pipe = hv.streams.Pipe()
        defaults = {"sizing_mode": "stretch_width", "margin": (4, 10)}
        self._pane = pn.pane.HoloViews(height=height, linked_axes=False, visible=False, **{**defaults, **layout})

    def show(self, plot: hv.core.Dimensioned, *, fresh: bool = False) -> None:
        plot = plot.opts(height=self._height, responsive=True)
        structure = plot.traverse(lambda part: (type(part), part.group, part.label, part.kdims, part.vdims))
        if fresh or structure != self._structure:
            self._structure = structure
            self._pipe = hv.streams.Pipe(plot)
            self._pane.param.update(object=hv.DynamicMap(lambda data: data, streams=[self._pipe]), visible=True)
        else:
            self._pipe.send(plot)

    def hide(self) -> None:
        self._structure = None
        self._pane.param.update(object=None, visible=False)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._pane
