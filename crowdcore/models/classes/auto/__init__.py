"""The default method, which needs no tuning."""

from crowdcore.models.classes.auto.fit import AutoFit, auto

__all__ = ["AutoFit", "auto"]
