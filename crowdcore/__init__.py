"""Crowd annotation quality on numpy alone: consensus labels, verdicts on annotators, and label budgets."""

from crowdcore.annotations import UNKNOWN, Annotations
from crowdcore.consensus.registry import METHODS, aggregate
from crowdcore.consensus.result import Consensus
from crowdcore.errors import Cancelled, InputError, NeedsTwoClasses
from crowdcore.estimate import Estimate

__all__ = [
    "METHODS",
    "UNKNOWN",
    "Annotations",
    "Cancelled",
    "Consensus",
    "Estimate",
    "InputError",
    "NeedsTwoClasses",
    "aggregate",
]
