"""The tab on which files are dropped, and which shows how they were read."""

from dashboard.views.data.page import DataView

__all__ = ["DataView"]
