"""The tab on which annotators are blocked, kept and paid."""

from dashboard.views.overrides.page import OverridesView

__all__ = ["OverridesView"]
