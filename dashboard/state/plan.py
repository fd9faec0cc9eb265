"""Prices, targets and the size of the next batch."""

import param


class PlanState(param.Parameterized):
    """Every parameter is a plain value, which is saved in projects and carried in links."""
