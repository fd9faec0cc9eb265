"""Who to trust: the verdicts, on the two plots and in a table, and the selection that links them."""

import time
from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as pmui

from crowdcore.analysis.findings import verdict_sentence
from crowdcore.progress import Progress
from dashboard.components.downloads import CsvDownload
from dashboard.components.frames import matching
from dashboard.components.lens import ExpertsLens
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.frames import as_frame
from dashboard.state.workspace import Workspace
from dashboard.views.annotators.scorecard import FORMATS, INTERVALS, experts_columns, scorecard

_PLOT_HEIGHT = 370
# The table costs the browser more than both plots, so it waits for a slider or the typing to come to rest.
_TABLE_DELAY_SECONDS = 0.4
_HOW_TO_READ = "Act on the verdicts: ExpertS only follows the sliders. Click a point, a bar or a row for the evidence."


class AnnotatorsView(View):
    tab = "annotators"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._table_job = workspace.job("Listing the annotators")
        self._listed = pd.DataFrame()
        self._lens = lens = ExpertsLens(self, _PLOT_HEIGHT)
        self._headline = Text(style="headline", min_height=33)
        self._hint = Text(_HOW_TO_READ, "hint", align="center")
        self._table = Table(formats=FORMATS, intervals=INTERVALS, on_select=self._select_row)
        self._find = pmui.TextInput(label="Find an annotator", size="small", width=240, margin=(8, 10))
        self._download = CsvDownload(workspace, "annotators.csv", self._full_table)
        self._layout = pn.Column(
            *(self._headline, lens.summary, lens.legend, lens.plots(), lens.warnings),
            pn.Row(self._hint, self._find, self._download, sizing_mode="stretch_width"),
            self._table,
            sizing_mode="stretch_width",
        )
        self.follow(self._table.hide, workspace.param.question)
        self.follow(self._show_verdicts, workspace.param.analysis)
        self.follow(self._list, workspace.param.analysis, lens.param.selection, self._find.param.value_input)
        self.follow(self._show_selected, workspace.param.selected, workspace.param.analysis)

    def controls(self) -> list[Any]:
        return self._lens.all_controls()

    def _show_verdicts(self) -> None:
        analysis = self.workspace.analysis
        self._download.button.disabled = analysis is None
        self._headline.show(verdict_sentence(analysis) if analysis else "Weighing the evidence on each annotator…")

    def _list(self) -> None:
        selection, analysis, sought = self._lens.selection, self.workspace.analysis, self._find.value_input
        if selection is None:
            return

        def build(progress: Progress) -> pd.DataFrame:
            time.sleep(_TABLE_DELAY_SECONDS)
            return matching(scorecard(selection, analysis), sought, ["Annotator"])

        def show(frame: pd.DataFrame) -> None:
            if selection is self._lens.selection:
                self._listed = frame
                self._table.show(frame)
                self._mark_row()

        self._table_job.start(build, show)

    def _full_table(self) -> pd.DataFrame:
        """Everyone whom the search leaves in the list."""
        table, selection = as_frame(self.workspace.analysis.annotator_table()), self._lens.selection
        table = table if selection is None else table.join(experts_columns(selection))
        return matching(table, self._find.value_input, ["annotator"])

    def _select_row(self, position: int | None) -> None:
        self.workspace.selected = None if position is None else int(self._listed.index[position])

    def _show_selected(self) -> None:
        analysis, code = self.workspace.analysis, self.workspace.selected
        if analysis is None or code is None:
            self._hint.show(_HOW_TO_READ, "hint")
        else:
            name, verdict = analysis.data.annotator_ids[code], analysis.verdict[code]
            self._hint.show(f"{name}: {verdict}. Their card is below the table.", "info")
        self._mark_row()

    def _mark_row(self) -> None:
        codes, selected = self._listed.index, self.workspace.selected
        self._table.highlight(codes.get_loc(selected) if selected in codes else None)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
