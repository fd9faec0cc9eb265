"""BALEA's policies, replayed on the question that is shown. The Overview and the Budget page share them."""

from dashboard.components.policy.plots import PolicyPlots

__all__ = ["PolicyPlots"]
