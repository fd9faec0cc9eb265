"""The ROC map and the entropy bars, with the sliders that drive them."""

from typing import Any

import pandas as pd
import panel as pn
import param

from crowdcore import Question
from dashboard.components.controls import Choice, Slider, Toggle
from dashboard.components.lens.legend import Legend
from dashboard.components.lens.selection import Selection, about_colluders, as_plotted, select_experts, verdict_points
from dashboard.components.plot import Plot
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.entropy_bars import entropy_bars, entropy_frame, entropy_layers, entropy_selection
from dashboard.plots.roc_map import WHOLE, roc_layers, roc_map, roc_selection


class ExpertsLens(param.Parameterized):
    """The verdicts on a map and as bars, and over them what ExpertS keeps at the sliders' settings.

    It works while `view` is shown, and the view lays out the parts that it wants: `map`, `bars`, `legend`, `summary`,
    `warnings`, the captions, and `sliders` (φ, λ and K). A click on a mark selects the annotator in the workspace.
    """

    selection = param.ClassSelector(class_=Selection, doc="ExpertS's latest run on the question shown, or None.")

    def __init__(self, view: View, height: int) -> None:
        super().__init__()
        self._workspace = workspace = view.workspace
        self._job = workspace.job("Running ExpertS")
        self._plotted = pd.DataFrame()
        self._drawn: Question | None = None
        self._verdicts: tuple[object, pd.DataFrame | None] = None, None
        fit, lens = workspace.fit.param, workspace.lens.param
        self.sliders = [Slider(fit.phi, log=True, start=1e-5, end=1), Slider(fit.lam, end=2), Slider(fit.k, end=100)]
        self._more: dict[str, Any] = {}
        self.map, self.bars = (Plot(height, on_tap=self._select, on_zoom=self._plot) for _ in range(2))
        self.legend, self.summary, self.warnings = Legend(), Text(min_height=29), Text(style="warning")
        self.map_caption = Text(style="hint")
        self.bars_caption = Text(
            "Entropy is highest for those who use each class as often as it occurs. ExpertS tries K of them a round, "
            "and none below λ.",
            "hint",
        )
        view.follow(self._adapt_to_data, workspace.param.question)
        view.follow(
            self._refit,
            *(workspace.param.question, workspace.param.decisions, lens.mapped_class),
            *(fit.phi, fit.lam, fit.k, fit.prevalence, fit.phi_as_published),
        )
        view.follow(self._plot, workspace.param.analysis, lens.show_verdicts, self.param.selection)
        view.follow(self._mark_selected, workspace.param.selected)

    def all_controls(self) -> list[Any]:
        """The sliders, with the options of ExpertS and of the plots."""
        fit, lens = self._workspace.fit.param, self._workspace.lens.param
        self._more = {
            "prevalence": Slider(fit.prevalence, start=0.01, end=0.99, percent=True),
            "class": Choice(lens.mapped_class),
        }
        self._label_controls()
        return [
            Text("ExpertS, a lens on the plots", "heading"),
            *(*self.sliders, self._more["prevalence"], Toggle(fit.phi_as_published)),
            *(Toggle(lens.show_verdicts), self._more["class"]),
        ]

    def plots(self) -> pn.Row:
        """The two plots side by side, with their captions."""
        pairs = (self.map, self.map_caption), (self.bars, self.bars_caption)
        return pn.Row(*(pn.Column(*pair, sizing_mode="stretch_width") for pair in pairs), sizing_mode="stretch_width")

    def _adapt_to_data(self) -> None:
        self.selection = None
        self.summary.show("Running ExpertS…", "body")
        self._label_controls()

    def _label_controls(self) -> None:
        question = self._workspace.question
        data, default = question.data, question.positive % question.data.n_classes
        phi, lam, k = self.sliders
        lam.end, k.end = data.n_classes, data.n_annotators
        automatic: list[tuple[Slider | None, str, float]] = []
        if self.selection:
            fit = self.selection.fit
            automatic = [(phi, "phi", fit.phi), (k, "k", fit.k)]
            automatic += [(self._more.get("prevalence"), "prevalence", float(fit.reference[default]))]
        for slider, name, value in automatic:
            if slider and getattr(self._workspace.fit, name) is None:
                slider.show_automatic(value)
        if self._more:
            names = list(map(str, data.classes))
            self._more["class"].offer({name: "" if name == names[default] else name for name in names})
            self._more["class"].visible = data.n_classes > 2
            self._more["prevalence"].label = f"Share of “{names[default]}” w"

    def _refit(self) -> None:
        workspace, question = self._workspace, self._workspace.question
        names, mapped = list(map(str, question.data.classes)), workspace.lens.mapped_class
        if mapped and mapped not in names:
            workspace.lens.mapped_class = ""
        positive = names.index(mapped) if mapped and mapped in names else question.positive % len(names)
        arguments = question, workspace.settings, workspace.rulings, positive
        self._job.start(lambda progress: select_experts(*arguments, progress), self._show, self._fail)

    def _fail(self, message: str) -> None:
        self.summary.show(message, "warning")
        self.selection, self._drawn = None, None
        self.map.hide()
        self.bars.hide()

    def _show(self, selection: Selection) -> None:
        if selection.question is not self._workspace.question:
            return
        self.selection = selection
        self._label_controls()
        self.summary.show(selection.summary, "body")
        self.map_caption.show(
            f"How often each says “{selection.fit.data.classes[selection.positive]}” when it is true (up) and when it "
            "is not (right), with 95% intervals. Larger marks gave more labels. φ cuts out the orange band"
            + (", and luck alone reaches the grey one." if selection.luck > selection.fit.phi else ".")
        )

    def _verdict_points(self) -> pd.DataFrame | None:
        analysis, positive = self._workspace.analysis, self.selection.positive
        if analysis is None:
            return None
        if self._verdicts[0] != (analysis, positive):
            self._verdicts = (analysis, positive), verdict_points(analysis, positive)
        return self._verdicts[1]

    def _plot(self) -> None:
        selection, workspace = self.selection, self._workspace
        if selection is None:
            return
        fit, selected = selection.fit, workspace.selected
        table = self._plotted = as_plotted(selection, self._verdict_points(), by_verdict=workspace.lens.show_verdicts)
        self.warnings.show("\n".join(filter(None, (about_colluders(selection, workspace.analysis), *fit.warnings))))
        self.legend.show(table)
        fresh, self._drawn = self._drawn is not selection.question, selection.question
        ceiling, luck = fit.data.n_classes, selection.luck
        points = roc_layers(table, fit.phi, luck, WHOLE if fresh else self.map.window or WHOLE)
        bars = entropy_layers(table, fit.lam, fit.k, len(fit.rounds), ceiling, None if fresh else self.bars.window)
        points |= roc_selection(table, selected)
        bars |= entropy_selection(table, selected)
        if fresh:
            self.map.draw(roc_map(points))
            self.bars.draw(entropy_bars(bars, entropy_frame(len(table), ceiling)))
        else:
            self.map.update(points)
            self.bars.update(bars)

    def _select(self, code: int) -> None:
        if self.selection is not None:  # Or else the marks are still those of other data.
            self._workspace.selected = code

    def _mark_selected(self) -> None:
        if self.selection is not None:
            self.map.update(roc_selection(self._plotted, self._workspace.selected))
            self.bars.update(entropy_selection(self._plotted, self._workspace.selected))
