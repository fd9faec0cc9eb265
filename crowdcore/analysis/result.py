"""What is concluded about one question, whatever its kind. Each kind fills in the abstract parts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crowdcore import tables
from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.data.question import Question
from crowdcore.estimate import Estimate
from crowdcore.models.fit import Fit
from crowdcore.quality.agreement import Coefficient
from crowdcore.quality.held_out import Score
from crowdcore.quality.judgement import MODEL, VERDICTS, Judgement
from crowdcore.rings import Rings
from crowdcore.settings import Settings
from crowdcore.tables import Columns, Table

_MOST_LISTED_CLASSES = 1000
"""Ratings with decimals have a class for each value, and may have as many as they have labels."""


class Measure(NamedTuple):
    """How good each annotator is, by the one figure that suits the kind. Higher is better, and 1 is perfect."""

    name: str
    value: FloatArray
    low: FloatArray
    high: FloatArray


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(ABC):
    """Everything that is concluded from one question's labels. Arrays line up with the ids of `data`."""

    question: Question
    settings: Settings
    gold: IntArray | None
    """The answers that the fit was given: the gold, with the rulings laid over it."""
    consensus: Fit
    """Its `data` has the labels that counted, so none by a blocked annotator or a model."""
    rings: Rings
    assessment: Judgement
    """The verdicts, which rest on all the people's labels and depend on neither the method nor the blocking."""
    score: Score | None = None
    """For classes, the accuracy on answers that the fit did not see, where there are any."""
    warnings: tuple[str, ...] = ()
    withheld: str = ""
    """Why nobody is suggested for blocking until the user has answered a question, if that is so."""

    @property
    def data(self) -> Annotations:
        """All the labels."""
        return self.question.data

    @property
    def truth(self) -> IntArray | None:
        return self.question.truth

    @cached_property
    def is_model(self) -> BoolArray:
        return self.data.annotators_among(self.settings.models)

    @cached_property
    def verdict(self) -> NDArray[np.str_]:
        """Per annotator, the verdict on a person, or "model"."""
        return np.where(self.is_model, MODEL, self.assessment.verdict)

    def evidence(self, annotator: int) -> str:
        """Why the annotator with this code got their verdict."""
        if self.is_model[annotator]:
            return "Marked as a model: it is scored against the people, and has no say in their verdicts."
        return self.assessment.evidence(annotator)

    @property
    @abstractmethod
    def agreement(self) -> Coefficient:
        """How far the people agree beyond chance, by the coefficient that suits the kind."""

    @property
    @abstractmethod
    def skill(self) -> Measure: ...

    @property
    @abstractmethod
    def answer(self) -> IntArray:
        """Per item, the code of the class that is nearest to the result."""

    @property
    @abstractmethod
    def doubt(self) -> FloatArray:
        """Per item, from 0 to 1, how much another look at it would be worth."""

    @property
    def estimated_accuracy(self) -> Estimate | None:
        """The estimated share of right labels. None for a kind that has no right answers."""
        return None

    @abstractmethod
    def findings(self) -> list[str]:
        """The results in a few sentences, the one on the labels first."""

    @abstractmethod
    def item_columns(self) -> Columns:
        """The kind's columns of items.csv, with a value for every item."""

    @abstractmethod
    def annotator_columns(self) -> Columns:
        """The kind's columns of annotators.csv, with a value for every annotator."""

    def more_tables(self) -> dict[str, Callable[[], Table]]:
        """What builds each further table, by the name of its file: "ranking", "suspect_labels"."""
        return {}

    def kind_summary(self) -> dict[str, Any]:
        """The kind's entries of summary.json, as plain values."""
        return {}

    def item_table(self) -> Table:
        """The columns of items.csv. `pandas.DataFrame` and `polars.DataFrame` take it as it is."""
        return tables.item_table(self)

    def annotator_table(self) -> Table:
        """The columns of annotators.csv."""
        return tables.annotator_table(self)

    def summary(self) -> dict[str, Any]:
        """The contents of summary.json."""
        data, fit, agreement = self.data, self.consensus, self.agreement.estimate
        verdicts = Counter(self.verdict[data.labels_per_annotator > 0].tolist())
        return {
            "items": int(np.count_nonzero(data.labels_per_item)),
            "annotators": 0 if self.question.anonymous else int(np.count_nonzero(data.labels_per_annotator)),
            "labels": data.n_labels,
            "classes": list(data.classes) if data.n_classes <= _MOST_LISTED_CLASSES else None,
            "question": self.question.name,
            "kind": self.question.kind,
            "method": fit.method,
            "explanation": fit.explanation,
            "stopped": fit.stop.reason,
            "iterations": fit.stop.iterations,
            "seed": self.settings.seed,
            "verdicts": {verdict: 0 if self.question.anonymous else verdicts[verdict] for verdict in VERDICTS},
            "agreement": agreement and agreement.value,
            "agreement_interval": agreement and [agreement.low, agreement.high],
            "agreement_coefficient": self.agreement.name,
            "warnings": list(dict.fromkeys((*self.question.warnings, *self.warnings))),
            **self.kind_summary(),
        }

    def __repr__(self) -> str:
        heading = f"{self.question.name} ({self.question.kind}): {self.data.n_labels:,} labels"
        return "\n".join((heading, *self.findings(), *(f"Warning: {warning}" for warning in self.warnings)))
