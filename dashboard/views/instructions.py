"""Where the instructions fail, and a feedback sheet for each annotator."""

from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param

from crowdcore import Analysis
from crowdcore.analysis.instructions import Confusions, find_confusions
from crowdcore.arrays import IntArray
from dashboard.components.controls import Choice
from dashboard.components.downloads import FileSaver
from dashboard.components.frames import headed
from dashboard.components.item_list import ItemList
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.feedback import FeedbackSheets, sheet_stem
from dashboard.plots.estimates import estimate_rows
from dashboard.plots.shares import MOST_COLUMNS, share_grid
from dashboard.state.workspace import Workspace

_PAIR_HEADINGS = {
    "first": "One class",
    "second": "The other",
    "n_items": "Items with both",
    "share": "Share of the disagreement",
    "share_low": "Low",
    "share_high": "High",
    "by_size": "Expected from their sizes",
}
_CLASS_COLUMNS = {"class": "name", "agreement": "value", "agreement_low": "low", "agreement_high": "high"}
_ABOUT_SHEETS = (
    "A page for each annotator, over all questions: what they do well, what they confuse, and examples. It opens "
    "offline, names nobody else, and shows no verdict and no gold item."
)


class InstructionsView(View):
    tab = "instructions"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Counting confusions")
        self._confusions: Confusions | None = None
        self._drawn: IntArray = np.arange(0)
        self.headline, self._caption = Text(style="headline"), Text(style="hint")
        self._matrix, self._classes = Plot(270, on_tap=self._tap), Plot(270)
        self.pairs = Table(
            page_size=4,
            formats={"Share of the disagreement": ".0%", "Expected from their sizes": ".0%"},
            intervals={"Share of the disagreement": ("Low", "High")},
            on_select=self._pick,
        )
        self.items = ItemList(workspace, page_size=8)
        self._results = pn.Column(
            pn.Row(self._matrix, self._classes, sizing_mode="stretch_width"),
            *(self._caption, Text("The most confused pairs", "heading"), self.pairs, self.items),
            sizing_mode="stretch_width",
        )
        self._layout = pn.Column(self.headline, self._results, sizing_mode="stretch_width")
        self.follow(self._refresh, workspace.param.analysis)

    def _refresh(self) -> None:
        analysis, self._confusions = self.workspace.analysis, None
        if analysis is None:
            self._job.withdraw()
            self._results.visible = False
            self.headline.show("Waiting for the analysis.")
        else:
            self._job.start(lambda _progress: _count(analysis), lambda found: self._show(*found))

    def _show(self, confusions: Confusions, finding: str, classes: pd.DataFrame, pairs: pd.DataFrame) -> None:
        self._confusions, self._results.visible = confusions, not pairs.empty
        self.headline.show(finding)
        if pairs.empty:
            return
        # Of many classes, those in the worst pairs are drawn.
        codes = dict.fromkeys([*confusions.pairs.ravel().tolist(), *classes.index])
        self._drawn = np.sort(list(codes)[:MOST_COLUMNS])
        names = [confusions.labels.classes[code] for code in self._drawn]
        shares = (confusions.matrix / confusions.matrix.sum(axis=1, keepdims=True).clip(1))[
            np.ix_(self._drawn, self._drawn)
        ]
        self._matrix.show(share_grid(shares, names, names, down="Consensus", across="Answer given"), fresh=True)
        weakest = classes.head(MOST_COLUMNS).rename(columns=_CLASS_COLUMNS).assign(marked=False).sort_values("value")
        self._classes.show(estimate_rows(weakest, "A second person gives the class too", percent=True), fresh=True)
        cut = f" The {MOST_COLUMNS} most confused classes are drawn." * (len(classes) > MOST_COLUMNS)
        self._caption.show(
            f"From {confusions.labels.n_labels:,} labels by people who have no bad verdict and are not blocked. Pick a "
            f"cell or a pair for its items. Bars are 95% intervals.{cut}"
        )
        self.pairs.show(pairs)
        self.pairs.pick(0)

    def _pick(self, position: int | None) -> None:
        if self._confusions and position is not None:
            self._list_items(self._confusions, *self._confusions.pairs[position])

    def _tap(self, cell: int) -> None:
        first, second = sorted(self._drawn[list(divmod(cell, len(self._drawn)))])
        if self._confusions and first != second:
            listed = self._confusions.pairs.tolist()
            self.pairs.highlight(listed.index([first, second]) if [first, second] in listed else None)
            self._list_items(self._confusions, first, second)

    def _list_items(self, confusions: Confusions, first: int, second: int) -> None:
        one, other = (confusions.labels.classes[code] for code in (first, second))
        headings = {"item": "Item", "text": "Text", "n_first": f"Votes: {one}", "n_second": f"Votes: {other}"}
        frame = headed(confusions.items_of(first, second), headings | {"label": "Consensus"})
        hint = "The most evenly split come first, and make good examples for the instructions."
        self.items.show(f"Items with votes for both '{one}' and '{other}'", frame, hint)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _count(analysis: Analysis) -> tuple[Confusions, str, pd.DataFrame, pd.DataFrame]:
    confusions = find_confusions(analysis)
    classes = confusions.class_table()
    pairs = headed(confusions.pair_table(), _PAIR_HEADINGS)
    return confusions, confusions.finding, pd.DataFrame(classes, classes.codes), pairs


class FeedbackView(View):
    """It has only controls, which stand beside the confusions."""

    tab = "instructions"
    order = 1

    annotator = param.String(label="Annotator", doc="The one whose sheet is downloaded.")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._saver, self._choice = FileSaver(workspace), Choice(self.param.annotator)
        self._buttons = [
            pmui.Button(label=label, variant="outlined", margin=(4, 10), on_click=save)
            for label, save in (("Download their sheet", self._save_one), ("Download all sheets", self._save_all))
        ]
        self.follow(self._offer, workspace.param.results, workspace.param.selected)

    def controls(self) -> list[Any]:
        return [Text("Feedback sheets", "heading"), Text(_ABOUT_SHEETS, "hint"), self._choice, *self._buttons]

    def _offer(self) -> None:
        workspace = self.workspace
        names = FeedbackSheets(workspace.results).annotators if workspace.results else ()
        selected = None if workspace.selected is None else workspace.question.data.annotator_ids[workspace.selected]
        self.annotator = next((name for name in (selected, self.annotator, *names[:1]) if name in names), "")
        self._choice.offer({name: name for name in names})
        for control in (self._choice, *self._buttons):
            control.disabled = not names

    def _save_one(self, _event: Any) -> None:
        if results := self.workspace.results:
            name = self.annotator
            self._saver.save(f"{sheet_stem(name)}.html", lambda _progress: FeedbackSheets(results).html(name).encode())

    def _save_all(self, _event: Any) -> None:
        if results := self.workspace.results:
            self._saver.save("feedback.zip", lambda progress: FeedbackSheets(results).archive(progress))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._saver
