"""ExpertS (Wolley and Quafafou): find the experts in a crowd of spammers, and let only them vote."""

from crowdcore.consensus.experts.result import OUTCOMES, ExpertsFit, Round
from crowdcore.consensus.experts.selection import experts

__all__ = ["OUTCOMES", "ExpertsFit", "Round", "experts"]
