"""The page itself."""

from typing import Any

import pandas as pd
import panel as pn
import param

from crowdcore import METHODS, Estimate
from crowdcore.models.classes.registry import MAIN_METHODS
from crowdcore.progress import Progress
from crowdcore.wording import count, percent
from dashboard.components.controls import Toggle
from dashboard.components.downloads import CsvDownload
from dashboard.components.method_controls import method_controls
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.consensus import method_estimates
from dashboard.state.workspace import Workspace
from dashboard.views.comparison.results import Comparison

_SLOWEST = "ebcc"
_ESTIMATES = {"accuracy": "Accuracy", "auc": "AUC"}
_HEADINGS = {"mean_confidence": "Mean confidence", "labels_changed": "Labels changed", "ties": "Ties"}


class ComparisonView(View):
    tab = "methods"

    every_method = param.Boolean(
        label=f"Compare all {len(METHODS)} methods",
        doc="The other methods are from the literature. They take longer to run, and seldom change the picture.",
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Comparing the methods")
        self._so_far: Comparison | None = None
        self._saved_methods = pd.DataFrame()
        self._headline = Text(style="headline")
        self._note, self._legend, self._summaries = (Text(style="hint") for _ in range(3))
        self._plot = Plot(230)
        self._methods = Table(
            page_size=len(METHODS),
            formats={"Accuracy": ".1%", "AUC": ".3f", "Mean confidence": ".1%"},
            intervals={heading: (f"{name}_low", f"{name}_high") for name, heading in _ESTIMATES.items()},
        )
        self._disputed = Table(on_select=self._open_in_review)
        self._dispute = pn.Column(
            pn.Row(
                Text("Items on which the methods disagree", "heading", align="center"),
                CsvDownload(workspace, "disputed.csv", lambda: self._disputed.frame),
            ),
            Text("The most divided come first. Click one to open it in Review.", "hint"),
            self._disputed,
            sizing_mode="stretch_width",
        )
        self._results = pn.Column(
            *(self._note, self._plot, Toggle(self.param.every_method)),
            pn.Row(
                Text("Methods", "heading", align="center"),
                CsvDownload(workspace, "methods.csv", lambda: self._saved_methods),
                sizing_mode="stretch_width",
            ),
            *(self._methods, self._legend, self._summaries, self._dispute),
            sizing_mode="stretch_width",
        )
        self._layout = pn.Column(self._headline, self._results, sizing_mode="stretch_width")
        self.follow(self._compare, workspace.param.analysis, self.param.every_method)

    def controls(self) -> list[Any]:
        return method_controls(self.workspace)

    def _compare(self) -> None:
        workspace, analysis = self.workspace, self.workspace.analysis
        if analysis is None or analysis.question.anonymous:
            self._job.withdraw()
            self._so_far, self._results.visible = None, False
            self._headline.show(
                "The votes are anonymous. The methods differ in how they weigh annotators, so there is nothing to "
                "compare."
                if analysis
                else "There is no consensus yet."
            )
            return
        if self._so_far is None or self._so_far.analysis is not analysis:
            self._so_far = Comparison(analysis, workspace.review.within(analysis.data).rulings)
            self._results.visible = False
            self._headline.show("Running the methods on these labels…")
        listed = sorted(METHODS, key=_SLOWEST.__eq__) if self.every_method else MAIN_METHODS
        methods, before = list(dict.fromkeys((analysis.settings.method, *listed))), self._so_far

        def work(progress: Progress) -> tuple[Comparison, pd.DataFrame]:
            comparison = before.with_more(methods, progress)
            return comparison, comparison.only(methods).disputed_table()

        def done(outcome: tuple[Comparison, pd.DataFrame]) -> None:
            if analysis is workspace.analysis:
                self._so_far, disputed = outcome
                waiting = self._so_far.waiting(methods)
                self._show(self._so_far.only(methods), disputed, len(waiting))
                if waiting:
                    self._compare()

        self._job.start(work, done)

    def _show(self, comparison: Comparison, disputed: pd.DataFrame, n_waiting: int) -> None:
        table, measure, chosen = comparison.method_table(), comparison.measure, comparison.analysis.settings.method
        titles = table["method"].map(lambda name: METHODS[name].title)
        points = pd.DataFrame({"name": titles, "chosen": table["method"] == chosen})
        points[["value", "low", "high"]] = table[[measure, f"{measure}_low", f"{measure}_high"]]
        self._headline.show(
            f"{count(len(table), 'method')} disagree on {len(disputed):,} of "
            f"{count(comparison.analysis.data.n_items, 'item')}{_about_the_best(points) * (measure == 'accuracy')}."
            + f" Still to run: {n_waiting}."
            * bool(n_waiting)
        )
        self._note.show(
            "Accuracy is on known answers that were hidden from the method. Where intervals overlap widely, the "
            f"order may be luck. The orange point is your method, {METHODS[chosen].title}."
            if measure == "accuracy"
            else "With no known answers, nothing says which is right. The plot shows only how often each agrees with "
            f"your method, {METHODS[chosen].title}. Rule on some of the items below, or add known answers."
        )
        self._results.visible, self._saved_methods = True, table
        self._plot.show(method_estimates(points, measure.capitalize()), fresh=True)
        shown = table.drop(columns=["agreement", "agreement_low", "agreement_high"]).assign(method=titles)
        self._methods.show(shown.rename(columns={"method": "Method", **_ESTIMATES, **_HEADINGS}))
        self._legend.show(
            "AUC, the area under the ROC curve, is how well the probabilities rank the items: 0.5 is chance. "
            * ("auc" in table)
            + "Mean confidence is how sure the method says it is. Labels changed are those that differ from your "
            "method's. A tie between two classes counts as half right."
        )
        summaries = (f"{METHODS[name].title}: {METHODS[name].summary}" for name in table["method"])
        self._summaries.show("\n".join((*summaries, *comparison.refusals.values())))
        self._dispute.visible = not disputed.empty
        self._disputed.show(disputed)

    def _open_in_review(self, row: int | None) -> None:
        if row is not None:
            self.workspace.open_in_review(self._disputed.frame["Item"][row])

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _about_the_best(points: pd.DataFrame) -> str:
    best = points[points["value"] == points["value"].max()]
    accuracy = percent(Estimate(*best.iloc[0][["value", "low", "high"]]))
    who = f"{best['name'].iloc[0]} is" if len(best) == 1 else f"{len(best)} of them are"
    return f"; {who} right most often, on {accuracy}"
