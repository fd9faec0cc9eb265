"""An earlier name of `Plot`."""

from dashboard.components.plot import Plot as LayeredPlot

__all__ = ["LayeredPlot"]
