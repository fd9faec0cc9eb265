"""The pages of a matter of opinion: the spread on each item, and who attends to the items."""

from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui

from crowdcore.analysis.opinions import OpinionAnalysis
from crowdcore.quality.judgement import BAD_VERDICTS
from dashboard.components.downloads import CsvDownload
from dashboard.components.frames import headed, matching
from dashboard.components.item_list import ItemList
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.frames import as_frame
from dashboard.plots.opinions import division_histogram, spread_grid, tendency_map
from dashboard.plots.outcomes import MARKERS, SYMBOLS
from dashboard.state.workspace import Workspace

_MOST_VOTE_COLUMNS = 7
_ITEM_HEADINGS = {
    "item": "Item",
    "text": "Text",
    "chance_divided": "Chance that it divides",
    "label": "Commonest opinion",
    "share": "Held by",
    "share_low": "Low",
    "share_high": "High",
}
_ANNOTATOR_HEADINGS = {
    "annotator": "Annotator",
    "verdict": "Verdict",
    "n_labels": "Labels",
    "attention": "Attention",
    "attention_low": "Low",
    "attention_high": "High",
    "tendency_toward": "Class",
    "tendency": "Tendency",
    "tendency_low": "From",
    "tendency_high": "To",
}
_ABOUT_VERDICTS = (
    "Attention is how closely someone's answers follow the items, given their own mix of answers: 0 is random, and "
    "100% is a typical annotator. Tendency is how far their answers lie from the others' on the same items.\n\n"
    "Only a low attention, or contradicting oneself, makes a spammer. Left or right on the map is no fault."
)


class OpinionLabelsView(View):
    tab = "labels"
    kinds = ("opinion",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Listing the items")
        self.headline, self._warnings, self._method = Text(style="headline"), Text(style="warning"), Text(style="hint")
        self._grid, self._histogram = Plot(250), Plot(250)
        self._find = pmui.TextInput(label="Find an item", size="small", sizing_mode="stretch_width")
        formats = {"Chance that it divides": ".0%", "Held by": ".0%"}
        self.items = ItemList(workspace, formats=formats, intervals={"Held by": ("Low", "High")})
        self._download = CsvDownload(workspace, "items.csv", lambda: as_frame(workspace.analysis.item_table()), "start")
        plots = pn.Row(self._grid, self._histogram, sizing_mode="stretch_width")
        self._layout = pn.Column(self.headline, self._warnings, plots, self.items, sizing_mode="stretch_width")
        self.follow(self._refresh, workspace.param.analysis, self._find.param.value_input)

    def controls(self) -> list[Any]:
        return [self._find, self._download, Text("How the shares are found", "heading"), self._method]

    def _refresh(self) -> None:
        analysis, sought = self.workspace.analysis, self._find.value_input.strip()
        self._layout.visible = self._download.button.visible = analysis is not None
        if analysis is None:
            self._job.withdraw()
            return
        self._job.start(lambda _progress: _items(analysis, sought), lambda frame: self._show(analysis, frame))

    def _show(self, analysis: OpinionAnalysis, frame: pd.DataFrame) -> None:
        self.headline.show(analysis.findings()[0])
        self._warnings.show("\n".join(analysis.warnings))
        self._method.show(f"A share is of people like these. {analysis.consensus.explanation}")
        self._histogram.show(division_histogram(analysis), fresh=True)
        if frame.empty:
            self._grid.hide()
        else:
            self._grid.show(spread_grid(analysis, frame.index.to_numpy()), fresh=True)
        self.items.show("Items, the likeliest to divide people first", frame)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _items(analysis: OpinionAnalysis, sought: str) -> pd.DataFrame:
    table, counted = analysis.item_table(), analysis.consensus.data
    frame = headed(table, _ITEM_HEADINGS).set_axis(table.codes)
    if counted.n_classes <= _MOST_VOTE_COLUMNS:
        votes = pd.DataFrame(counted.votes[table.codes], table.codes).astype("string[pyarrow]")
        frame[f"Votes for {' · '.join(map(str, counted.classes))}"] = votes[0].str.cat(votes.iloc[:, 1:], " · ")
    return matching(frame, sought).sort_values("Chance that it divides", ascending=False, kind="stable")


class OpinionAnnotatorsView(View):
    tab = "annotators"
    kinds = ("opinion",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Listing the annotators")
        self._people: pd.DataFrame | None = None
        self.headline, self._key, self.evidence = Text(style="headline"), Text(style="hint"), Text(style="info")
        self._map = Plot(280, on_tap=lambda code: setattr(workspace, "selected", code))
        intervals = {"Attention": ("Low", "High"), "Tendency": ("From", "To")}
        self.table = Table(formats={"Attention": ".0%", "Tendency": "+.2f"}, intervals=intervals, on_select=self._pick)
        parts = self.headline, self._map, self._key, self.table
        self._layout = pn.Column(*parts, sizing_mode="stretch_width")
        self.follow(self._refresh, workspace.param.analysis)
        self.follow(self._show_selected, workspace.param.selected)

    def controls(self) -> list[Any]:
        return [self.evidence, Text("Verdicts on opinions", "heading"), Text(_ABOUT_VERDICTS, "hint")]

    def _refresh(self) -> None:
        analysis, self._people = self.workspace.analysis, None
        self._layout.visible = analysis is not None
        if analysis is None:
            self._job.withdraw()
            return

        def show(people: pd.DataFrame) -> None:
            self._people = people.iloc[np.lexsort((people["attention_high"], ~people["verdict"].isin(BAD_VERDICTS)))]
            self.headline.show(analysis.findings()[1] if len(people) else "These votes came without annotators.")
            self.table.show(headed(self._people, _ANNOTATOR_HEADINGS))
            self._show_selected(fresh=True)

        self._job.start(lambda _progress: as_frame(analysis.annotator_table()), show)

    def _show_selected(self, fresh: bool = False) -> None:
        people, selected = self._people, self.workspace.selected
        if people is None:
            return
        if selected in people.index:
            self.evidence.show("{annotator} ({verdict}): {evidence}".format_map(people.loc[selected]))
        else:
            self.evidence.show("")
        self.table.highlight(people.index.get_loc(selected) if selected in people.index else None)
        drawn = people.dropna(subset=["tendency", "attention"])
        if drawn.empty:
            self._map.hide()
            self._key.show(
                "Nobody's attention can be measured: the annotators share too few items, or agree too little."
            )
            return
        self._map.show(tendency_map(drawn, self.workspace.question.data.n_classes, selected), fresh=fresh)
        key = ", ".join(f"{SYMBOLS[MARKERS[verdict]]} {verdict}" for verdict in sorted(set(drawn["verdict"])))
        unknown = f" {len(people) - len(drawn):,} cannot be placed." * (len(drawn) < len(people))
        self._key.show(f"{key}.{unknown} Pick someone for their evidence and their 95% intervals.")

    def _pick(self, position: int | None) -> None:
        if self._people is not None:
            self.workspace.selected = None if position is None else int(self._people.index[position])

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
