"""Running the methods, and the tables that compare them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from crowdcore import METHODS, UNKNOWN, Consensus, Estimate, InputError
from crowdcore.analysis import ClassAnalysis, fit_and_score
from crowdcore.arrays import BoolArray, IntArray
from crowdcore.data.ids import as_array
from crowdcore.engine.ties import leaders
from crowdcore.progress import Progress, stage
from crowdcore.quality.held_out import Score
from dashboard.components.item_columns import item_columns

_SHOW_EVERY_SECONDS = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """What is kept of one method's fit. Items that have no vote take no part."""

    winner: IntArray
    tied: BoolArray
    changed: BoolArray
    """The items on which none of its leading classes leads under the user's method."""
    estimates: dict[str, Estimate]
    """Its "agreement" with the user's method and, where there are known answers, its "accuracy" and "auc"."""
    confidence: float

    @classmethod
    def of(cls, fit: Consensus, score: Score | None, chosen: Consensus) -> "Result":
        voted = fit.data.labels_per_item > 0
        ours, theirs = leaders(fit.posterior)[voted], leaders(chosen.posterior)[voted]
        same = (ours & theirs).sum(axis=1) / (ours | theirs).sum(axis=1)
        estimates = {"agreement": Estimate.of_share(same.sum(), len(same))}
        if score:
            estimates["accuracy"] = score.accuracy_with_ties_split
            estimates |= {"auc": score.auc} if score.auc else {}
        changed = voted.copy()
        changed[voted] = same == 0
        confidence = float(fit.confidence[voted].mean())
        return cls(
            winner=fit.winner, tied=fit.tied & voted, changed=changed, estimates=estimates, confidence=confidence
        )


@dataclass(frozen=True, eq=False)
class Comparison:
    """The methods that have been run so far on the labels of one analysis."""

    analysis: ClassAnalysis
    rulings: Mapping[str, str]
    results: dict[str, Result] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)

    def waiting(self, methods: Sequence[str]) -> list[str]:
        return [name for name in methods if name not in self.results and name not in self.refusals]

    def with_more(self, methods: Sequence[str], progress: Progress) -> "Comparison":
        """Run further methods, until none is left or it is time to show what there is."""
        results, refusals, began = dict(self.results), dict(self.refusals), time.monotonic()
        for name in self.waiting(methods):
            done = methods.index(name) / len(methods)
            try:
                fit, score = self._run(name, stage(progress, done, done + 1 / len(methods), METHODS[name].title))
                results[name] = Result.of(fit, score, self.analysis.consensus)
            except InputError as error:
                refusals[name] = f"Left out: {str(error).split('. ')[0]}."
            if time.monotonic() - began > _SHOW_EVERY_SECONDS:
                break
        return replace(self, results=results, refusals=refusals)

    def only(self, methods: Sequence[str]) -> "Comparison":
        results = {name: self.results[name] for name in methods if name in self.results}
        return replace(self, results=results, refusals={n: why for n, why in self.refusals.items() if n in methods})

    def _run(self, method: str, progress: Progress) -> tuple[Consensus, Score | None]:
        analysis, question = self.analysis, self.analysis.question
        if method == analysis.settings.method:
            return analysis.consensus, analysis.score
        given: dict[str, Any] = {"gold": question.gold, "truth": question.truth, "rulings": self.rulings}
        settings = replace(analysis.settings, method=method)
        return fit_and_score(question.data, settings, progress=progress, probabilities=question.probabilities, **given)

    @property
    def measure(self) -> str:
        """What the methods are ranked by."""
        return "accuracy" if all("accuracy" in one.estimates for one in self.results.values()) else "agreement"

    def method_table(self) -> pd.DataFrame:
        """The columns of methods.csv, with the best method first."""
        rows = []
        for name, result in self.results.items():
            row: dict[str, Any] = {"method": name}
            for measure in ("accuracy", "auc", "agreement"):
                if found := result.estimates.get(measure):
                    row |= {measure: found.value, f"{measure}_low": found.low, f"{measure}_high": found.high}
            counts = {"labels_changed": int(result.changed.sum()), "ties": int(result.tied.sum())}
            rows.append(row | {"mean_confidence": result.confidence} | counts)
        return pd.DataFrame(rows).sort_values(self.measure, ascending=False, kind="stable")

    def disputed_table(self) -> pd.DataFrame:
        """The items to which the methods give different labels, most divided first. A tie alone is no dispute."""
        question, results = self.analysis.question, self.results.values()
        tie = question.data.n_classes
        answers = np.array([np.where(one.tied, tie, one.winner) for one in results], dtype=np.int32)
        differ = np.where(answers == tie, -1, answers).max(axis=0) > answers.min(axis=0)
        items = np.flatnonzero(differ | np.any([one.changed for one in results], axis=0))
        most_alike = np.max([(answers[:, items] == row[items]).sum(axis=0) for row in answers], axis=0)
        items = items[np.argsort(most_alike, kind="stable")]
        names, table = as_array((*question.data.classes, "(tie)", "")), item_columns(question, items)
        if question.truth is not None and (question.truth != UNKNOWN).any():
            table["Known answer"] = names[question.truth[items]]
        return table.assign(
            **{METHODS[name].title: names[row[items]] for name, row in zip(self.results, answers, strict=True)}
        )
