"""Simulated crowds, each with its truth, and bad actors to plant in any labels."""

from crowdcore.simulate.crowd import KINDS, Crowd, simulate_crowd
from crowdcore.simulate.planting import add_colluders, add_copiers, add_spammers
from crowdcore.simulate.scenarios import UCI_SHAPES, balea_scenario, experts_scenario

__all__ = [
    "KINDS",
    "UCI_SHAPES",
    "Crowd",
    "add_colluders",
    "add_copiers",
    "add_spammers",
    "balea_scenario",
    "experts_scenario",
    "simulate_crowd",
]
