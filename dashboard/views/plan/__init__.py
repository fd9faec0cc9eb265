"""The Budget page's tab that answers in money, and gives the next batch."""

from dashboard.views.plan.batch import BatchView
from dashboard.views.plan.page import PlanView

__all__ = ["BatchView", "PlanView"]
