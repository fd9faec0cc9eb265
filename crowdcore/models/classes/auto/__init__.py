"""The default method, which needs no tuning, and the annotator model behind it."""

from crowdcore.models.classes.auto.fit import METHOD, AutoFit, auto

__all__ = ["METHOD", "AutoFit", "auto"]
