"""The Review page."""

from dashboard.views.review.page import ReviewView

__all__ = ["ReviewView"]
