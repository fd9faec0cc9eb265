"""Why a fit ended."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

_REASONS = ("direct", "converged", "max_iter")


@dataclass(frozen=True)
class Stop:
    """Why a fit ended: it needed no iterations ("direct"), it "converged", or it reached "max_iter"."""

    reason: Literal["direct", "converged", "max_iter"]
    iterations: int = 0
    moving: float = 0.0
    """If the fit was meant to settle and did not: how far its estimates moved in the last iteration."""
    fell: bool = False
    """Whether an iteration made the objective worse."""
    measured: str = "a probability by up to"
    """What `moving` is a movement of, in the warning's words."""

    @classmethod
    def of_stages(cls, stops: Sequence["Stop"]) -> "Stop":
        """Why a fit made of several ended. It has converged only if all of them have."""
        worst = max(stops, key=lambda stop: (_REASONS.index(stop.reason), stop.moving), default=cls("direct"))
        return replace(worst, iterations=sum(stop.iterations for stop in stops), fell=any(stop.fell for stop in stops))

    @property
    def warnings(self) -> tuple[str, ...]:
        found = []
        if self.moving:
            found.append(
                f"The fit had not quite settled after {self.iterations:,} iterations: the last one still moved "
                f"{self.measured} {self.moving:.1g}. Close calls may change with more iterations (max_iter)."
            )
        if self.fell:
            found.append(
                "The fit got worse during an iteration, so it may have missed the best answer. "
                "Compare it with another method."
            )
        return tuple(found)
