"""Crowd annotation quality on numpy alone: consensus labels, verdicts on annotators, and label budgets.

What is named here, and what `crowdcore.online`, `.budget`, `.simulate` and `.experiments` export, is public.
"""

from crowdcore.analysis import Analysis, Settings, analyze
from crowdcore.annotations import UNKNOWN, Annotations
from crowdcore.budget import next_batch
from crowdcore.consensus.registry import METHODS, aggregate
from crowdcore.consensus.result import Consensus
from crowdcore.errors import Cancelled, InputError, NeedsTwoClasses
from crowdcore.estimate import Estimate
from crowdcore.online import POLICIES, Learner, Policy, replay
from crowdcore.quality.agreement import Agreement, measure_agreement
from crowdcore.quality.rings import Rings, find_rings
from crowdcore.quality.verdicts import VERDICTS, Assessment, assess_annotators
from crowdcore.simulate import simulate_crowd

__version__ = "0.1.0"

__all__ = [
    "METHODS",
    "POLICIES",
    "UNKNOWN",
    "VERDICTS",
    "Agreement",
    "Analysis",
    "Annotations",
    "Assessment",
    "Cancelled",
    "Consensus",
    "Estimate",
    "InputError",
    "Learner",
    "NeedsTwoClasses",
    "Policy",
    "Rings",
    "Settings",
    "aggregate",
    "analyze",
    "assess_annotators",
    "find_rings",
    "measure_agreement",
    "next_batch",
    "replay",
    "simulate_crowd",
]
