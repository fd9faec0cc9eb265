"""The Crowdcore application. What is named here is public, for notebooks and scripts; its modules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dashboard.notebook.files import read
    from dashboard.notebook.page import show
    from dashboard.notebook.plots import budget_curve, entropy_bars, plot, regret_curve, roc_map

__all__ = ["budget_curve", "entropy_bars", "plot", "read", "regret_curve", "roc_map", "show"]


def __getattr__(name: str) -> Any:
    """Each is loaded at its first use, so that the command and `read` do not wait for the plotting libraries."""
    if name not in __all__:
        raise AttributeError(f"module 'dashboard' has no attribute {name!r}")
    module = {"read": "files", "show": "page"}.get(name, "plots")
    return getattr(import_module(f"dashboard.notebook.{module}"), name)


def __dir__() -> list[str]:
    return __all__
