"""The next batch: its settings, its two tables and their downloads."""

import pandas as pd
import panel as pn

from crowdcore.budget import NextBatch, next_batch
from crowdcore.progress import Progress
from dashboard.components.controls import NumberField, Slider
from dashboard.components.downloads import CsvDownload
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.exports.next_batch import ANNOTATORS_FILE, ITEMS_FILE, annotators_to_ask, describe_batch, items_to_label
from dashboard.state.workspace import Workspace
from dashboard.views.plan.answers import money

_ITEM_HEADINGS = {
    "item": "Item",
    "n_more": "Labels to buy",
    "n_labels": "Labels held",
    "label": "Consensus",
    "confidence": "Confidence",
    "ask": "Best to ask",
}
_ANNOTATOR_HEADINGS = {
    "annotator": "Annotator",
    "advice": "Advice",
    "verdict": "Verdict",
    "accuracy": "Accuracy",
    "accuracy_low": "95% from",
    "accuracy_high": "95% to",
    "n_labels": "Labels",
}


class BatchSection(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._job = workspace.job("Choosing the next batch")
        self._items = self._annotators = pd.DataFrame()
        self._advice = ""
        self._summary = Text()
        self._item_table = Table(page_size=6, formats={"Confidence": ".1%"})
        self._annotator_table = Table(page_size=6, formats=dict.fromkeys(("Accuracy", "95% from", "95% to"), ".0%"))
        settings = workspace.plan.param
        self._size = NumberField(settings.batch_labels)
        self._results = pn.Column(
            self._summary,
            self._item_table,
            CsvDownload(workspace, ITEMS_FILE, lambda: self._items, align="start"),
            Text("Whom to ask or avoid", "heading"),
            self._annotator_table,
            CsvDownload(workspace, ANNOTATORS_FILE, lambda: self._annotators, align="start"),
            sizing_mode="stretch_width",
            visible=False,
        )
        self._layout = pn.Column(
            Text("The next batch", "heading"),
            pn.Row(
                self._size,
                NumberField(settings.max_per_item),
                NumberField(settings.max_per_annotator),
                Slider(settings.sure_enough, step=0.005, percent=True),
                sizing_mode="stretch_width",
            ),
            self._results,
            sizing_mode="stretch_width",
        )

    def refresh(self) -> None:
        analysis, state = self._workspace.analysis, self._workspace.plan
        if analysis is None:
            self._job.withdraw()
            self._results.visible = False
            return
        usual = max(analysis.data.n_labels // 10, 1)
        self._size.show_automatic(usual)
        n_labels, sure = state.batch_labels or usual, state.sure_enough
        max_per_item, max_per_annotator = state.max_per_item, state.max_per_annotator

        def work(progress: Progress) -> tuple[NextBatch, pd.DataFrame, pd.DataFrame]:
            batch = next_batch(
                analysis.data,
                n_labels,
                max_per_item=max_per_item,
                max_per_annotator=max_per_annotator,
                sure=sure,
                gold=analysis.gold,
                settings=analysis.settings,
                fit=analysis.consensus,
                assessment=analysis.assessment,
                progress=progress,
            )
            return batch, items_to_label(batch), annotators_to_ask(batch)

        def done(result: tuple[NextBatch, pd.DataFrame, pd.DataFrame]) -> None:
            batch, self._items, self._annotators = result
            self._advice = describe_batch(batch, n_labels)
            self.show_cost()
            self._item_table.show(self._items.rename(columns=_ITEM_HEADINGS))
            self._annotator_table.show(self._annotators[list(_ANNOTATOR_HEADINGS)].rename(columns=_ANNOTATOR_HEADINGS))
            self._results.visible = True

        self._job.start(work, done)

    def show_cost(self) -> None:
        state = self._workspace.plan
        cost = state.label_price * self._items["n_more"].sum() if len(self._items) else 0
        self._summary.show(f"{self._advice} The batch costs {money(cost, state.currency)}." if cost else self._advice)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
