"""Groups of annotators who agree with each other where the rest of the crowd does not."""

from crowdcore.quality.rings.camps import Camps
from crowdcore.quality.rings.result import Ring, Rings
from crowdcore.quality.rings.search import find_rings

__all__ = ["Camps", "Ring", "Rings", "find_rings"]
