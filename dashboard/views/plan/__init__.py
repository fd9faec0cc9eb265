"""The Budget page's tab that answers in money, and gives the next batch."""

from dashboard.views.plan.page import PlanView

__all__ = ["PlanView"]
