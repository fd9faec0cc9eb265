"""The results of a rating question: the scores, the ratings that stand out, and the reliability."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param

from crowdcore.analysis.ratings import OUTLYING, RatingAnalysis
from dashboard.components.controls import Toggle
from dashboard.components.downloads import CsvDownload
from dashboard.components.frames import headed, matching
from dashboard.components.item_list import ItemList
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.frames import as_frame
from dashboard.plots.ratings import rating_histogram, reliability_curve, score_ladder
from dashboard.state.workspace import Workspace

_ITEM_HEADINGS = {
    "item": "Item",
    "text": "Text",
    "score": "Score",
    "score_low": "Low",
    "score_high": "High",
    "mean": "Plain mean",
    "n_labels": "Ratings",
}
_OUTLIER_HEADINGS = {
    "item": "Item",
    "text": "Text",
    "annotator": "Rater",
    "label": "Their rating",
    "score_of_others": "The others' score",
    "deviations": "Standard deviations off",
}
_COEFFICIENT_HEADINGS = {
    "coefficient": "Coefficient",
    "value": "Value",
    "low": "Low",
    "high": "High",
    "reading": "Reading",
    "reliability_of": "The reliability of",
}
_ABOUT_SCORES = (
    "A score is the rating that the average rater would give. Each rater's bias is taken out, a noisy rater counts "
    "for less, and one who ignores the items does not count.\n\nThe interval covers the luck of who rated the item "
    "and how. It cannot cover a mistake that all raters share."
)
_ABOUT_NAMES = (
    "Each intraclass correlation (ICC) has Shrout and Fleiss's name first, and McGraw and Wong's second. ★ marks the "
    "two that suit this design. All the coefficients use every rating, whatever the gaps. Intervals hold 95%."
)


class RatingScoresView(View):
    tab = "labels"
    kinds = ("rating",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Listing the items")
        self.headline, self._truth, self._warnings = Text(style="headline"), Text(), Text(style="warning")
        self._ladder = Plot(250, on_tap=lambda item: workspace.open_in_review(workspace.question.data.item_ids[item]))
        self._given = Plot(250)
        self.items = ItemList(
            workspace, formats={"Score": ".2f", "Plain mean": ".2f"}, intervals={"Score": ("Low", "High")}
        )
        self.outliers = ItemList(
            workspace, page_size=6, formats={"The others' score": ".2f", "Standard deviations off": ".1f"}
        )
        self._find = pmui.TextInput(label="Find an item", size="small", sizing_mode="stretch_width")
        self._download = CsvDownload(workspace, "items.csv", lambda: as_frame(workspace.analysis.item_table()), "start")
        plots = pn.Row(self._ladder, self._given, sizing_mode="stretch_width")
        parts = self.headline, self._truth, self._warnings, plots, self.items, self.outliers
        self._layout = pn.Column(*parts, sizing_mode="stretch_width")
        self.follow(self._refresh, workspace.param.analysis, self._find.param.value_input)

    def controls(self) -> list[Any]:
        return [self._find, self._download, Text("How the scores are found", "heading"), Text(_ABOUT_SCORES, "hint")]

    def _refresh(self) -> None:
        analysis, sought = self.workspace.analysis, self._find.value_input.strip()
        self._layout.visible = self._download.button.visible = analysis is not None
        if analysis is None:
            self._job.withdraw()
            return

        def read(_progress: object) -> tuple[Any, ...]:
            table = analysis.item_table()
            items = headed(table.take(np.argsort(-analysis.doubt[table.codes], kind="stable")), _ITEM_HEADINGS)
            frames = (matching(frame, sought) for frame in (items, headed(analysis.outlier_table(), _OUTLIER_HEADINGS)))
            return *frames, score_ladder(analysis), rating_histogram(analysis)

        def show(found: tuple[Any, ...]) -> None:
            items, outliers, ladder, histogram = found
            self.headline.show(analysis.score_sentence())
            self._truth.show(analysis.truth_sentence())
            self._warnings.show("\n".join(analysis.warnings))
            self._ladder.show(ladder, fresh=True)
            self._given.show(histogram, fresh=True)
            self.items.show("Items, the least sure first", items)
            hint = f"Each lies {OUTLYING:g} standard deviations or more from the others', once its rater's bias is out."
            self.outliers.show("Ratings that stand out", outliers, hint * bool(len(outliers)))

        self._job.start(read, show)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


class RatingAgreementView(View):
    tab = "agreement"
    kinds = ("rating",)

    trusted_only = param.Boolean(
        label="Leave out bad and blocked raters",
        doc="Shows the reliability that is left once they are gone. If you report it, say that they were left out.",
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Measuring reliability")
        self.headline, self.design, self._rings = Text(style="headline"), Text(), Text()
        self._curve = Plot(200)
        self.table = Table(page_size=11, formats={"Value": ".3f"}, intervals={"Value": ("Low", "High")})
        self._download = CsvDownload(
            workspace,
            "reliability.csv",
            lambda: as_frame(self._chosen(workspace.analysis).reliability_table()),
            "start",
        )
        parts = self.headline, self.design, self._curve, self.table, Text("Rings", "heading"), self._rings
        self._layout = pn.Column(*parts, sizing_mode="stretch_width")
        self.follow(self._refresh, workspace.param.analysis, self.param.trusted_only)

    def controls(self) -> list[Any]:
        return [Toggle(self.param.trusted_only), self._download, Text(_ABOUT_NAMES, "hint")]

    def _chosen(self, analysis: RatingAnalysis) -> RatingAnalysis:
        """The analysis, with its agreement resting on the raters who are chosen. If none is left, on all."""
        judged, settings = analysis.assessment, analysis.settings
        data = judged.data
        left_out = (judged.is_bad & ~data.annotators_among(settings.kept)) | data.annotators_among(settings.blocked)
        rows = ~left_out[data.annotator]
        if not self.trusted_only or not rows.any():
            return analysis
        return replace(analysis, assessment=replace(judged, data=data.where(rows)))

    def _refresh(self) -> None:
        whole = self.workspace.analysis
        self._layout.visible = self._download.button.visible = whole is not None
        if whole is None:
            self._job.withdraw()
            return

        def read(_progress: object) -> tuple[RatingAnalysis, pd.DataFrame]:
            analysis = self._chosen(whole)
            table = analysis.reliability_table()
            frame = headed(table, _COEFFICIENT_HEADINGS)
            frame["Coefficient"] += np.where(table["suits_design"], " ★", "")
            return analysis, frame

        self._job.start(read, lambda found: self._show(*found))

    def _show(self, analysis: RatingAnalysis, frame: pd.DataFrame) -> None:
        icc, data = analysis.intraclass, analysis.assessment.data
        self.headline.show(analysis.reliability_sentence())
        basis = f"From {data.n_labels:,} ratings; {analysis.reliability.n_items:,} of the items have two or more."
        self.design.show(basis if analysis.reliability.why_undefined else f"{icc.design} {basis}")
        if (curve := reliability_curve(icc)) is None:
            self._curve.hide()
        else:
            self._curve.show(curve, fresh=True)
        self.table.show(frame)
        rings = [
            f"{ring.evidence}: {', '.join(str(data.annotator_ids[code]) for code in ring.members)}."
            for ring in analysis.rings.rings
        ]
        self._rings.show("\n".join(rings) or "No group was found to copy ratings that go against the rest.")

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
