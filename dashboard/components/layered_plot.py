"""A plot that is drawn once, and from then on is sent only the data that changed."""

from collections.abc import Callable
from typing import Any

import holoviews as hv
import numpy as np
import panel as pn
from bokeh.events import RangesUpdate
from bokeh.models import GlyphRenderer

from dashboard.plots.layers import Columns, Layers, Window


class LayeredPlot(pn.viewable.Viewer):
    """For plots behind sliders: swapping a layer's columns takes a fraction of the time of a HoloViews update.

    `on_tap` is given the `code` of the mark that the user clicks. `on_zoom` is called after `window` has changed.
    """

    def __init__(
        self, height: int, on_tap: Callable[[int], None] | None = None, on_zoom: Callable[[], None] | None = None
    ) -> None:
        super().__init__()
        self.window: Window | None = None
        self._height, self._on_tap, self._on_zoom = height, on_tap, on_zoom
        self._sources: dict[str, Any] = {}
        self._pane = pn.pane.Bokeh(height=height, sizing_mode="stretch_width", margin=(0, 10))

    def draw(self, plot: hv.Overlay) -> None:
        """Start again, with a plot whose layers were named by `layer`."""
        figure = hv.render(plot.opts(height=self._height, responsive=True), backend="bokeh")
        renderers = [each for each in figure.renderers if isinstance(each, GlyphRenderer) and each.name]
        self._sources = {renderer.name: renderer.data_source for renderer in renderers}
        for source in self._sources.values():
            if self._on_tap and "code" in source.data:
                self._report_taps(source, self._on_tap)
        if self._on_zoom:
            figure.on_event(RangesUpdate, self._zoomed)
        self.window = None
        self._pane.object = figure

    def update(self, layers: Layers) -> None:
        for name, columns in layers.items():
            source = self._sources[name]
            if not _same(source.data, columns):
                source.data = columns

    def _report_taps(self, source: Any, on_tap: Callable[[int], None]) -> None:
        def tapped(_attribute: str, _old: Any, indices: list[int]) -> None:
            if indices:
                source.selected.indices = []
                if indices[-1] < len(source.data["code"]):
                    on_tap(int(source.data["code"][indices[-1]]))

        source.selected.on_change("indices", tapped)

    def _zoomed(self, event: RangesUpdate) -> None:
        self.window = event.x0, event.x1, event.y0, event.y1
        if self._on_zoom:
            self._on_zoom()

    def __panel__(self) -> pn.viewable.Viewable:
        return self._pane


def _same(old: Columns, new: Columns) -> bool:
    def equal(first: Any, second: Any) -> bool:
        return (
            first == second if isinstance(first, list) and isinstance(second, list) else np.array_equal(first, second)
        )

    return old.keys() == new.keys() and all(equal(old[name], new[name]) for name in new)
