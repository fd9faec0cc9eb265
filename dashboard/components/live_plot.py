"""An earlier name of `Plot`."""

from dashboard.components.plot import Plot as LivePlot

__all__ = ["LivePlot"]
