"""Why a fit ended."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Stop:
    """Why a fit ended: it needed no iterations ("direct"), it "converged", or it reached "max_iter"."""

    reason: Literal["direct", "converged", "max_iter"]
    iterations: int = 0
    moving: float = 0.0
    """If the fit was meant to settle and did not: the most that a probability moved in the last iteration."""
    fell: bool = False
    """Whether an iteration made the objective worse."""

    @property
    def warnings(self) -> tuple[str, ...]:
        found = []
        if self.moving:
            found.append(
                f"The fit had not quite settled after {self.iterations:,} iterations: the last one still moved a "
                f"probability by up to {self.moving:.1g}. Close calls may change with more iterations (max_iter)."
            )
        if self.fell:
            found.append(
                "The fit got worse during an iteration, so it may have missed the best answer. "
                "Compare it with another method."
            )
        return tuple(found)
