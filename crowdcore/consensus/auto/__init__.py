"""The default method, which needs no tuning."""

from crowdcore.consensus.auto.fit import AutoFit, auto

__all__ = ["AutoFit", "auto"]
