"""The settings of the online policies."""

import param


class PolicyState(param.Parameterized):
    """Every parameter is a plain value, which is saved in projects and carried in links."""
