"""The map of annotators and the entropy bars: the verdicts, with ExpertS as a lens over them."""

from dashboard.components.lens.plots import ExpertsLens

__all__ = ["ExpertsLens"]
