"""The sliders, the two plots and the table, and the selection that links them."""

import time
from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param

from crowdcore import Question
from crowdcore.analysis.findings import verdict_sentence
from crowdcore.progress import Progress
from dashboard.components.controls import Choice, Slider, Toggle
from dashboard.components.downloads import CsvDownload
from dashboard.components.layered_plot import LayeredPlot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.frames import as_frame
from dashboard.plots.entropy_bars import entropy_bars, entropy_frame, entropy_layers, entropy_selection
from dashboard.plots.roc_map import WHOLE, roc_layers, roc_map, roc_selection
from dashboard.state.workspace import Workspace
from dashboard.views.annotators.legend import Legend
from dashboard.views.annotators.scorecard import FORMATS, experts_columns, scorecard
from dashboard.views.annotators.selection import Selection, about_colluders, select_experts, with_verdicts

_PLOT_HEIGHT = 370
# The table costs the browser more than both plots, so it waits for a slider to come to rest.
_TABLE_DELAY_SECONDS = 0.4
_HOW_TO_READ = "Act on the verdicts: ExpertS only follows the sliders. Click a point, a bar or a row for the evidence."


class AnnotatorsView(View):
    tab = "annotators"

    show_verdicts = param.Boolean(
        label="Colour by verdict",
        doc="ExpertS keeps or drops everyone, as the sliders say. Verdicts ignore the sliders and need evidence: "
        "they are what to act on.",
    )
    mapped_class = param.Integer(
        None, label="Class to map", doc="The map shows how well annotators tell this class from all the others."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection: Selection | None = None
        self._plotted = pd.DataFrame()
        self._drawn: Question | None = None
        self._table_codes = pd.Index([])
        self._experts_job = workspace.job("Running ExpertS")
        self._table_job = workspace.job("Listing the annotators")
        self._build_controls()
        self._build_layout()
        fit = workspace.fit.param
        self.follow(self._adapt_to_data, workspace.param.question)
        self.follow(
            self._refit,
            *(workspace.param.question, self.param.mapped_class, workspace.param.decisions),
            *(fit.phi, fit.lam, fit.k, fit.prevalence, fit.phi_as_published),
        )
        self.follow(self._show_verdicts, workspace.param.analysis, self.param.show_verdicts)
        self.follow(self._mark_selected, workspace.param.selected)
        self.follow(self._name_selected, workspace.param.selected, workspace.param.analysis)

    def _build_controls(self) -> None:
        fit = self.workspace.fit.param
        self._phi = Slider(fit.phi, log=True, start=1e-5, end=1)
        self._lam = Slider(fit.lam, end=2)
        self._k = Slider(fit.k, end=100)
        self._prevalence = Slider(fit.prevalence, start=0.01, end=0.99, percent=True)
        self._class = Choice(self.param.mapped_class)

    def controls(self) -> list[Any]:
        return [
            Text("ExpertS", "heading"),
            *(self._phi, self._lam, self._k, self._prevalence, Toggle(self.workspace.fit.param.phi_as_published)),
            Text("Plots", "heading"),
            *(Toggle(self.param.show_verdicts), self._class),
        ]

    def _build_layout(self) -> None:
        self._headline = Text(style="headline", min_height=33)
        self._summary = Text(min_height=29)
        self._ring_warning = Text(style="warning")
        self._legend = Legend()
        self._map = LayeredPlot(_PLOT_HEIGHT, on_tap=self._select, on_zoom=self._plot)
        self._bars = LayeredPlot(_PLOT_HEIGHT, on_tap=self._select, on_zoom=self._plot)
        self._map_caption = Text(style="hint")
        self._warnings = Text(style="warning")
        self._hint = Text(_HOW_TO_READ, "hint", align="center")
        self._table = Table(formats=FORMATS, on_select=self._select_row)
        self._find = pmui.TextInput(label="Find an annotator", size="small", width=240, margin=(8, 10))
        self._find.param.watch(lambda _event: self._list(delay=_TABLE_DELAY_SECONDS), "value_input")
        self._download = CsvDownload(self.workspace, "annotators.csv", self._full_table)
        bars_caption = "Entropy is highest for those who use each class as often as it occurs. ExpertS tries K of "
        self._layout = pn.Column(
            *(self._headline, self._summary, self._ring_warning, self._legend),
            pn.Row(
                pn.Column(self._map, self._map_caption, sizing_mode="stretch_width"),
                pn.Column(
                    self._bars,
                    Text(f"{bars_caption}them a round, and none below λ.", "hint"),
                    sizing_mode="stretch_width",
                ),
                sizing_mode="stretch_width",
            ),
            self._warnings,
            pn.Row(
                self._hint,
                self._find,
                self._download,
                sizing_mode="stretch_width",
            ),
            self._table,
            sizing_mode="stretch_width",
        )

    @property
    def _positive(self) -> int:
        question = self.workspace.question
        chosen = question.positive if self.mapped_class is None else self.mapped_class
        return chosen % question.data.n_classes

    def _adapt_to_data(self) -> None:
        question = self.workspace.question
        data = question.data
        self._selection = None
        self._layout.loading = True
        self.mapped_class = None
        default = question.positive % data.n_classes
        self._class.offer({name: None if code == default else code for code, name in enumerate(data.classes)})
        self._class.visible = data.n_classes > 2
        self._prevalence.label = f"Known share of “{data.classes[default]}” w"
        self._lam.end = data.n_classes
        self._k.end = data.n_annotators

    def _refit(self) -> None:
        workspace = self.workspace
        arguments = workspace.question, workspace.settings, workspace.rulings, self._positive
        self._experts_job.start(lambda progress: select_experts(*arguments, progress), self._show, self._fail)

    def _fail(self, message: str) -> None:
        self._layout.loading = False
        self._summary.show(message, "warning")

    def _show(self, selection: Selection) -> None:
        if selection.question is not self.workspace.question:
            return
        self._selection, fit = selection, selection.fit
        self._layout.loading = False
        if self.workspace.fit.phi is None:
            self._phi.show_automatic(fit.phi)
        if self.workspace.fit.k is None:
            self._k.show_automatic(fit.k)
        if self.workspace.fit.prevalence is None:
            self._prevalence.show_automatic(float(fit.reference[selection.question.positive]))
        self._summary.show(selection.summary, "body")
        self._warnings.show("\n".join(fit.warnings))
        self._map_caption.show(
            f"How often each says “{fit.data.classes[self._positive]}” when it is true (up) and when it is not "
            "(right), with 95% intervals. Larger marks gave more labels. φ cuts out the orange band, and luck "
            "alone reaches the grey one."
        )
        self._plot()
        self._list(delay=_TABLE_DELAY_SECONDS)

    def _show_verdicts(self) -> None:
        analysis = self.workspace.analysis
        self._download.button.disabled = analysis is None
        self._headline.show(verdict_sentence(analysis) if analysis else "Weighing the evidence on each annotator…")
        self._plot()
        self._list(delay=0)

    def _plot(self) -> None:
        if self._selection is None:
            return
        selection, analysis = self._selection, self.workspace.analysis
        table, fit = selection.table, selection.fit
        by_verdict = self.show_verdicts and analysis is not None
        self._plotted = table = with_verdicts(table, analysis, self._positive) if by_verdict else table
        self._ring_warning.show("" if by_verdict else about_colluders(selection, analysis))
        self._legend.show(table["outcome"], explained=not by_verdict)
        fresh, self._drawn = self._drawn is not selection.question, selection.question
        ceiling, selected = fit.data.n_classes, self.workspace.selected
        points = roc_layers(table, fit.phi, selection.luck, WHOLE if fresh else self._map.window or WHOLE)
        bars = entropy_layers(table, fit.lam, fit.k, len(fit.rounds), ceiling, None if fresh else self._bars.window)
        points |= roc_selection(table, selected)
        bars |= entropy_selection(table, selected)
        if fresh:
            self._map.draw(roc_map(points))
            self._bars.draw(entropy_bars(bars, entropy_frame(len(table), ceiling)))
        else:
            self._map.update(points)
            self._bars.update(bars)

    def _list(self, delay: float) -> None:
        selection, analysis, sought = self._selection, self.workspace.analysis, self._find.value_input.strip()
        if selection is None:
            return

        def build(progress: Progress) -> pd.DataFrame:
            time.sleep(delay)
            frame = scorecard(selection, analysis)
            return frame[frame["Annotator"].str.contains(sought, case=False, regex=False)] if sought else frame

        def show(frame: pd.DataFrame) -> None:
            if selection is self._selection:
                self._table_codes = frame.index
                self._table.show(frame)
                self._mark_row()

        self._table_job.start(build, show)

    def _full_table(self) -> pd.DataFrame:
        table = as_frame(self.workspace.analysis.annotator_table())
        return table if self._selection is None else table.join(experts_columns(self._selection))

    def _select(self, code: int | None) -> None:
        self.workspace.selected = code

    def _select_row(self, position: int | None) -> None:
        self._select(None if position is None else int(self._table_codes[position]))

    def _mark_selected(self) -> None:
        if self._selection is not None:
            self._map.update(roc_selection(self._plotted, self.workspace.selected))
            self._bars.update(entropy_selection(self._plotted, self.workspace.selected))
            self._mark_row()

    def _name_selected(self) -> None:
        analysis, code = self.workspace.analysis, self.workspace.selected
        if analysis is None or code is None:
            self._hint.show(_HOW_TO_READ, "hint")
        else:
            name, verdict = analysis.data.annotator_ids[code], analysis.assessment.verdict[code]
            self._hint.show(f"{name}: {verdict}. Their card is below the table.", "info")

    def _mark_row(self) -> None:
        selected = self.workspace.selected
        self._table.highlight(self._table_codes.get_loc(selected) if selected in self._table_codes else None)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
