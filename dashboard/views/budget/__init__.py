"""The Budget page's first tab: BALEA's policies, replayed on the open data."""

from dashboard.views.budget.policies import BudgetView

__all__ = ["BudgetView"]
