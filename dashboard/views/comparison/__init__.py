"""The consensus methods side by side on the user's data, and the items on which they disagree."""

from dashboard.views.comparison.view import ComparisonView

__all__ = ["ComparisonView"]
