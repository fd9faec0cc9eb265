"""Who to trust with ratings or pairs: the map, the table, and the selected annotator's answers."""

from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui

from crowdcore.analysis.findings import verdict_sentence
from crowdcore.analysis.scales import ScaleAnalysis
from crowdcore.quality.judgement import BAD_VERDICTS
from dashboard.components.downloads import CsvDownload
from dashboard.components.frames import headed, matching
from dashboard.components.item_list import ItemList
from dashboard.components.lens.legend import Legend
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.frames import as_frame
from dashboard.plots.scales import annotator_map, answers_plot, axes_of, map_selection, placed
from dashboard.state.workspace import Workspace

_ESTIMATES = {
    "bias": ("Bias", ".2f"),
    "noise": ("Noise", ".2f"),
    "side_bias": ("Liking for the left", ".2f"),
    "tie_bias": ("Ties beyond the usual", ".0%"),
}
_FORMATS = {"Correlation": ".2f", **dict(_ESTIMATES.values())}
_INTERVALS = {title: (f"{title}, low", f"{title}, high") for title, _ in _ESTIMATES.values()}
_HEADINGS = {"annotator": "Annotator", "verdict": "Verdict", "n_labels": "Labels", "correlation": "Correlation"} | {
    f"{name}{end}": heading
    for name, (title, _) in _ESTIMATES.items()
    for end, heading in zip(("", "_low", "_high"), (title, *_INTERVALS[title]), strict=True)
}
_ABOUT = {
    "rating": "Bias is how far above the average rater someone rates the same items. Noise is how far their ratings "
    "scatter once that is taken out.",
    "pair": "Reliability is how sharply someone's choices follow the ranking. A liking for a side or for ties is "
    "measured on the same comparisons, and the ranking allows for it.",
}
_ABOUT_VERDICTS = (
    "A verdict rests on the correlation with the others, which no bias changes. A spammer's is surely far below what "
    "is typical on the same items, and an adversary's is negative. Pick someone for its 95% interval."
)


class ScaleAnnotatorsView(View):
    tab = "annotators"
    kinds = ("rating", "pair")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job, self._card_job = workspace.job("Listing the annotators"), workspace.job("Reading their answers")
        self._analysis: ScaleAnalysis | None = None
        self._people = self._placed = self._listed = pd.DataFrame()
        self.headline, self.evidence, self._warnings = Text(style="headline"), Text(style="info"), Text(style="warning")
        self._legend, self._caption, self._about = Legend(), Text(style="hint"), Text(style="hint")
        self._map = Plot(300, on_tap=lambda code: setattr(workspace, "selected", code))
        self._answers, self._whose = Plot(300, on_tap=self._open), Text(style="hint")
        self.table = Table(page_size=8, formats=_FORMATS, intervals=_INTERVALS, on_select=self._pick)
        self.answers = ItemList(workspace, page_size=6, formats={"The others": ".2f"})
        self._find = pmui.TextInput(label="Find an annotator", size="small", sizing_mode="stretch_width")
        self._download = CsvDownload(
            workspace, "annotators.csv", lambda: as_frame(workspace.analysis.annotator_table()), "start"
        )
        halves = ((self._map, self._caption), (self._answers, self._whose))
        plots = pn.Row(*(pn.Column(*half, sizing_mode="stretch_width") for half in halves), sizing_mode="stretch_width")
        self._layout = pn.Column(
            *(self.headline, self._legend, plots, self.evidence, self._warnings, self.table, self.answers),
            sizing_mode="stretch_width",
        )
        self.follow(self._refresh, workspace.param.analysis)
        self.follow(self._list, self._find.param.value_input)
        self.follow(self._show_selected, workspace.param.selected)

    def controls(self) -> list[Any]:
        return [self._find, self._download, Text("How to read this", "heading"), self._about]

    def _refresh(self) -> None:
        analysis, self._analysis = self.workspace.analysis, None
        self._layout.visible = self._download.button.visible = analysis is not None
        self._card_job.withdraw()
        if analysis is None:
            self._job.withdraw()
            return

        def read(_progress: object) -> tuple[pd.DataFrame, pd.DataFrame]:
            people = as_frame(analysis.annotator_table())
            if "tie_share" in people and not people["tie_share"].any():
                people = people.drop(columns=people.filter(like="tie_").columns)
            order = np.lexsort((people["correlation_high"], ~people["verdict"].isin(BAD_VERDICTS)))
            return people.iloc[order].dropna(axis="columns", how="all"), placed(analysis)

        self._job.start(read, lambda frames: self._show(analysis, *frames))

    def _show(self, analysis: ScaleAnalysis, people: pd.DataFrame, on_map: pd.DataFrame) -> None:
        self._analysis, self._people, self._placed, self._axes = analysis, people, on_map, axes_of(analysis)
        self.headline.show(verdict_sentence(analysis) if len(people) else "These answers came without annotators.")
        self._about.show(f"{_ABOUT[analysis.question.kind]}\n\n{_ABOUT_VERDICTS}")
        self._warnings.show("\n".join(analysis.warnings))
        self._legend.show(pd.DataFrame({"outcome": people.get("verdict", []), "solid": True}))
        if on_map.empty:
            self._map.hide()
            self._caption.show("There is no map, since nobody shares enough items with others to be measured.")
        else:
            self._map.draw(annotator_map(on_map, self._axes))
            missing = f" {len(people) - len(on_map):,} are not drawn." * (len(on_map) < len(people))
            self._caption.show(self._axes.caption + missing)
        self._list()

    def _list(self) -> None:
        if self._analysis is None or self._people.empty:
            self.table.hide()
            return
        self._listed = matching(self._people, self._find.value_input, ["annotator"])
        self.table.show(headed(self._listed, _HEADINGS))
        self._show_selected()

    def _show_selected(self) -> None:
        """With nobody selected, the card is that of the first in the list."""
        analysis, people, selected = self._analysis, self._people, self.workspace.selected
        if analysis is None or people.empty:
            return
        self.table.highlight(self._listed.index.get_loc(selected) if selected in self._listed.index else None)
        code = selected if selected in people.index else people.index[0]
        name = people["annotator"][code]
        self.evidence.show("{annotator} ({verdict}): {evidence}".format_map(people.loc[code]))
        if len(self._placed):
            self._map.update(map_selection(self._placed, self._axes, code))

        def show(answers: pd.DataFrame) -> None:
            if answers.empty:
                self._answers.hide()
            else:
                self._answers.show(answers_plot(answers, analysis), fresh=True)
            self._whose.show(f"The answers of {name}. Pick anyone on the map or in the table." * bool(len(answers)))
            frame = headed(answers, {"item": "Item", "text": "Text", "label": "Their answer", "others": "The others"})
            sides = "For the others, 1 is surely left and −1 surely right." * (analysis.question.kind == "pair")
            self.answers.show(f"The answers of {name}, the furthest from the others' first", frame, sides)

        self._card_job.start(lambda _progress: as_frame(analysis.answers_of(code)), show)

    def _pick(self, position: int | None) -> None:
        self.workspace.selected = None if position is None else int(self._listed.index[position])

    def _open(self, item: int) -> None:
        self.workspace.open_in_review(self.workspace.question.data.item_ids[item])

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
