"""Every consensus method on the user's data, and the items on which they disagree."""

import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import panel as pn

from crowdcore import METHODS, UNKNOWN, Consensus, Estimate, InputError, Question
from crowdcore.analysis import ClassAnalysis, fit_and_score
from crowdcore.arrays import IntArray
from crowdcore.data.ids import as_array
from crowdcore.progress import Progress, stage
from crowdcore.quality.held_out import Score
from crowdcore.wording import count, decimal, percent
from dashboard.components.downloads import CsvDownload
from dashboard.components.live_plot import LivePlot
from dashboard.components.method_controls import method_controls
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.consensus import method_estimates
from dashboard.state.workspace import Workspace

_SHOW_EVERY_SECONDS = 4
_SLOWEST = "ebcc"


@dataclass(frozen=True, eq=False)
class _Result:
    winner: IntArray
    accuracy: Estimate | None
    auc: Estimate | None
    confidence: float

    @classmethod
    def of(cls, fit: Consensus, score: Score | None) -> "_Result":
        accuracy, auc = (score.accuracy, score.auc) if score else (None, None)
        return cls(fit.winner, accuracy, auc, float(fit.confidence.mean()))


@dataclass(frozen=True, eq=False)
class _Comparison:
    chosen: str
    results: dict[str, _Result]
    refusals: list[str]
    waiting: list[str]
    disputed: pd.DataFrame

    def agreement(self, method: str) -> Estimate:
        same = self.results[method].winner == self.results[self.chosen].winner
        return Estimate.of_share(int(same.sum()), len(same))


class ComparisonView(View):
    tab = "methods"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Comparing the methods")
        self._frames = {"methods": pd.DataFrame(), "disputed": pd.DataFrame()}
        self._headline, self._note, self._refusals = Text(style="headline"), Text(style="hint"), Text(style="hint")
        self._plot = LivePlot(330)
        self._methods = Table(page_size=len(METHODS), formats={"Mean confidence": ".1%", "Labels changed": ",.0f"})
        self._disputed = Table()
        self._results = pn.Column(
            *(self._note, self._plot),
            self._titled("Methods", "methods"),
            *(self._methods, self._refusals),
            self._titled("Items on which the methods disagree, most divided first", "disputed"),
            self._disputed,
            sizing_mode="stretch_width",
        )
        self._layout = pn.Column(self._headline, self._results, sizing_mode="stretch_width")
        self.follow(self._compare, workspace.param.analysis)

    def _titled(self, title: str, name: str) -> pn.Row:
        download = CsvDownload(self.workspace, f"{name}.csv", lambda: self._frames[name])
        return pn.Row(Text(title, "heading", align="center"), download, sizing_mode="stretch_width")

    def controls(self) -> list[Any]:
        return method_controls(self.workspace)

    def _compare(self) -> None:
        analysis = self.workspace.analysis
        self._results.visible = False
        self._headline.show("Running every method on these labels…" if analysis else "There is no consensus yet.")
        if analysis is None:
            self._job.withdraw()
            return
        chosen = analysis.settings.method
        others = sorted((name for name in METHODS if name != chosen), key=_SLOWEST.__eq__)
        results = {chosen: _Result.of(analysis.consensus, analysis.score)}
        self._go_on(analysis, _Comparison(chosen, results, [], others, pd.DataFrame()))

    def _go_on(self, analysis: ClassAnalysis, so_far: _Comparison) -> None:
        def done(comparison: _Comparison) -> None:
            if analysis is self.workspace.analysis:
                self._show(comparison)
                if comparison.waiting:
                    self._go_on(analysis, comparison)

        self._job.start(partial(_compare_more, self.workspace.question, analysis, self.workspace.rulings, so_far), done)

    def _show(self, comparison: _Comparison) -> None:
        results, chosen = comparison.results, METHODS[comparison.chosen].title
        accuracies = {name: result.accuracy for name, result in results.items() if result.accuracy}
        estimates = accuracies or {name: comparison.agreement(name) for name in results}
        ranked = sorted(estimates, key=lambda name: -estimates[name].value)
        best = f"; {METHODS[ranked[0]].title} is right most often, on {percent(estimates[ranked[0]])}"
        self._headline.show(
            f"{count(len(results), 'method')} disagree on {len(comparison.disputed):,} of "
            f"{count(self.workspace.question.data.n_items, 'item')}{best if accuracies else ''}."
            + (f" Still to run: {len(comparison.waiting)}." if comparison.waiting else "")
        )
        self._note.show(
            f"Accuracy is on known answers that the fit did not see. Where intervals overlap widely, the order may "
            f"be luck. The orange point is your method, {chosen}."
            if accuracies
            else f"With no known answers, nothing says which is right. The plot shows only how often each agrees with "
            f"your method, {chosen}. Rule on some of the disputed items on the Review page, or add known answers."
        )
        rows = [
            {"name": METHODS[name].title, "chosen": name == comparison.chosen, **vars(estimates[name])}
            for name in ranked
        ]
        self._results.visible = True
        self._plot.show(method_estimates(pd.DataFrame(rows), "Accuracy" if accuracies else "Agreement"), fresh=True)
        self._methods.show(pd.DataFrame([_shown_row(comparison, name) for name in ranked]))
        self._refusals.show("\n".join(comparison.refusals))
        self._disputed.show(comparison.disputed)
        self._frames = {
            "methods": pd.DataFrame([_saved_row(comparison, name) for name in ranked]),
            "disputed": comparison.disputed,
        }

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _compare_more(
    question: Question, analysis: ClassAnalysis, rulings: dict[str, str], so_far: _Comparison, progress: Progress
) -> _Comparison:
    """Run further methods, until none is left or it is time to show what there is."""
    results, refusals, waiting = dict(so_far.results), list(so_far.refusals), list(so_far.waiting)
    began = time.monotonic()
    while waiting and time.monotonic() - began < _SHOW_EVERY_SECONDS:
        done = 1 - len(waiting) / len(METHODS)
        name = waiting.pop(0)
        try:
            results[name] = _Result.of(
                *fit_and_score(
                    question.data,
                    replace(analysis.settings, method=name),
                    gold=question.gold,
                    truth=question.truth,
                    rulings=rulings,
                    progress=stage(progress, done, done + 1 / len(METHODS), METHODS[name].title),
                )
            )
        except InputError as error:
            refusals.append(f"Left out: {str(error).split('. ')[0]}.")
    return _Comparison(so_far.chosen, results, refusals, waiting, _disputed_items(question, results))


def _disputed_items(question: Question, results: dict[str, _Result]) -> pd.DataFrame:
    winners = np.array([result.winner for result in results.values()], dtype=np.int32)
    items = np.flatnonzero((winners != winners[0]).any(axis=0))
    largest_camp = np.max([(winners[:, items] == row[items]).sum(axis=0) for row in winners], axis=0)
    items = items[np.argsort(largest_camp, kind="stable")]
    names = as_array((*question.data.classes, ""))
    columns = {"Item": as_array(question.data.item_ids)[items]}
    if question.truth is not None and (question.truth != UNKNOWN).any():
        columns["Known answer"] = names[question.truth[items]]
    return pd.DataFrame(
        columns | {METHODS[name].title: names[result.winner[items]] for name, result in results.items()}
    )


def _n_changed(comparison: _Comparison, name: str) -> int:
    return int(np.count_nonzero(comparison.results[name].winner != comparison.results[comparison.chosen].winner))


def _shown_row(comparison: _Comparison, name: str) -> dict[str, Any]:
    result = comparison.results[name]
    return {
        "Method": METHODS[name].title,
        **({"Accuracy": percent(result.accuracy)} if result.accuracy else {}),
        **({"Area under ROC (AUC)": decimal(result.auc)} if result.auc else {}),
        "Mean confidence": result.confidence,
        "Labels changed": _n_changed(comparison, name),
    }


def _saved_row(comparison: _Comparison, name: str) -> dict[str, Any]:
    result, row = comparison.results[name], dict[str, Any](method=name)
    for measure, estimate in (("accuracy", result.accuracy), ("auc", result.auc)):
        if estimate:
            row |= {measure: estimate.value, f"{measure}_low": estimate.low, f"{measure}_high": estimate.high}
    return row | {"mean_confidence": result.confidence, "labels_changed": _n_changed(comparison, name)}
