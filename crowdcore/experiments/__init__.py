"""The two papers' tables and figures, as numbers."""

from crowdcore.experiments.registry import EXPERIMENTS, reproduce
from crowdcore.experiments.result import Chart, Claim, Reproduction, Series, Table

__all__ = ["EXPERIMENTS", "Chart", "Claim", "Reproduction", "Series", "Table", "reproduce"]
