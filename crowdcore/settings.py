"""The user's choices for an analysis."""

from dataclasses import dataclass
from typing import Any

from crowdcore.models.classes.registry import DEFAULT_METHOD, METHODS


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The user's choices. Each method takes those that it has an option for, and None leaves its default."""

    method: str = DEFAULT_METHOD
    phi: float | None = None
    """ExpertS's spammer threshold φ."""
    lam: float | None = None
    """ExpertS's entropy threshold λ."""
    k: int | None = None
    """The number of annotators K that ExpertS adds in a round."""
    prevalence: float | tuple[float, ...] | None = None
    """The known share of the second of two classes, or of each class."""
    as_published: bool = False
    """Whether ExpertS applies φ alone, without asking that the score be significant."""
    smoothing: float | None = None
    """Dawid-Skene's count added to each confusion cell."""
    blocked: frozenset[Any] = frozenset()
    """The ids of annotators whose labels must not count."""
    kept: frozenset[Any] = frozenset()
    """The ids of annotators whose labels must count, also where the method would drop them."""
    models: frozenset[Any] = frozenset()
    """The ids of annotators that are programs. They are scored against the people, and have no say in verdicts."""
    models_vote: bool = False
    """Whether the models' labels count in the consensus."""
    seed: int = 0

    def method_options(self) -> dict[str, Any]:
        """The keywords that `aggregate` takes for this method."""
        names = ("phi", "lam", "k", "prevalence", "as_published", "smoothing")
        return {name: getattr(self, name) for name in names if self.offers(name) and getattr(self, name) is not None}

    def offers(self, option: str) -> bool:
        return self.method in METHODS and option in METHODS[self.method].options
