"""ExpertS (Wolley and Quafafou): find the experts in a crowd of spammers, and let only them vote."""

from crowdcore.models.classes.experts.result import OUTCOMES, ExpertsFit, Round
from crowdcore.models.classes.experts.selection import METHOD, experts

__all__ = ["METHOD", "OUTCOMES", "ExpertsFit", "Round", "experts"]
