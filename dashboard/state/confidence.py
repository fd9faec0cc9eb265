"""The trade of coverage for accuracy."""

import param


class ConfidenceState(param.Parameterized):
    """Every parameter is a plain value, which is saved in projects and carried in links."""
