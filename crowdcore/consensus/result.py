"""What every consensus method returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from crowdcore.annotations import Annotations
from crowdcore.arrays import BoolArray, FloatArray, IntArray, read_only
from crowdcore.ids import as_array

# Wide enough for the rounding of methods that work in single precision.
_TIE_TOLERANCE = 1e-7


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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Consensus:
    """A method's belief about each item's class. Methods that learn more return a subclass."""

    data: Annotations
    method: str
    posterior: FloatArray
    """Items × classes, in the order of `data.item_ids` and `data.classes`. Each row sums to 1."""
    used: BoolArray
    """Per annotator, whether the method kept their labels."""
    stop: Stop
    explanation: str = ""
    """What the method chose on this data and why, where it had a choice."""
    warnings: tuple[str, ...] = ()
    """The method's own, followed by those of `stop`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "posterior", read_only(self.posterior))
        object.__setattr__(self, "used", read_only(self.used))
        object.__setattr__(self, "warnings", tuple(dict.fromkeys((*self.warnings, *self.stop.warnings))))

    @cached_property
    def winner(self) -> IntArray:
        """Each item's most probable class, as a position in `data.classes`. A tie goes to the first."""
        return read_only(self._leaders.argmax(axis=1))

    @cached_property
    def labels(self) -> NDArray[Any]:
        """Each item's most probable class, as it was in the input."""
        return read_only(as_array(self.data.classes)[self.winner])

    @cached_property
    def confidence(self) -> FloatArray:
        """The probability of each item's winning class."""
        return read_only(self.posterior.max(axis=1))

    @cached_property
    def tied(self) -> BoolArray:
        """The items on which two or more classes share the lead."""
        return read_only(np.count_nonzero(self._leaders, axis=1) > 1)

    @property
    def _leaders(self) -> BoolArray:
        return self.posterior >= self.confidence[:, None] - _TIE_TOLERANCE

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.method!r}, {self.data!r}, {self.stop!r})"
