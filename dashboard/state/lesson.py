"""The settings of the lessons."""

import param


class LessonState(param.Parameterized):
    """Every parameter is a plain value, which is carried in links."""
