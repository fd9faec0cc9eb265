"""What every kind of question concludes about its annotators."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import BoolArray
from crowdcore.data.annotations import Annotations

VERDICTS = ("expert", "ordinary", "spammer", "adversary", "colluder", "undecided")
BAD_VERDICTS = ("spammer", "adversary", "colluder")
GOOD_VERDICTS = ("expert", "ordinary")
MODEL = "model"
"""Stands in the place of a verdict for an annotator that is a program."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Judgement(ABC):
    """A verdict on each annotator, in the order of `data.annotator_ids`."""

    data: Annotations
    verdict: NDArray[np.str_]
    """One of `VERDICTS`."""

    @cached_property
    def is_bad(self) -> BoolArray:
        return np.isin(self.verdict, BAD_VERDICTS)

    @abstractmethod
    def evidence(self, annotator: int) -> str:
        """Why the annotator with this code got their verdict. Each count in it can be checked in the labels."""

    def __repr__(self) -> str:
        counts = (f"{n:,} {verdict}" for verdict in VERDICTS if (n := np.count_nonzero(self.verdict == verdict)))
        return f"{type(self).__name__}({', '.join(counts)})"
