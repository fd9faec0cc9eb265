"""The next batch, for a question of any kind: its size, its two tables and their downloads."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import panel as pn

from crowdcore import Analysis, InputError
from crowdcore.budget import NextBatch, next_batch
from crowdcore.budget.allocation import labels_for
from crowdcore.data.question import KINDS
from crowdcore.progress import Progress, silent
from dashboard.components.controls import Choice, NumberField, Slider
from dashboard.components.downloads import CsvDownload
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.next_batch import ANNOTATORS_FILE, ITEMS_FILE, annotators_to_ask, describe_batch, items_to_label
from dashboard.state.workspace import Workspace
from dashboard.views.plan.answers import money

_ITEM_HEADINGS = {
    "item": "Item",
    "n_more": "Labels to buy",
    "n_labels": "Labels held",
    "label": "Result so far",
    "doubt": "Doubt",
    "ask": "Best to ask",
}
_ANNOTATOR_HEADINGS = {
    "annotator": "Annotator",
    "advice": "Advice",
    "verdict": "Verdict",
    "n_labels": "Labels given",
    "n_more": "Labels to ask for",
}


class PricesView(View):
    """The settings that the plan and the batch share. They head the sidebar."""

    tab = "plan"
    kinds = KINDS
    order = -1

    def controls(self) -> list[Any]:
        state = self.workspace.plan.param
        return [NumberField(state.label_price), NumberField(state.sum_to_spend), Choice(state.currency)]

    def __panel__(self) -> pn.viewable.Viewable:
        return pn.Spacer(height=0)


class BatchView(View):
    tab = "plan"
    kinds = KINDS
    order = 1

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Choosing the next batch")
        self._summary, self._hiring_title = Text(), Text(style="heading")
        self._items = Table(page_size=6, formats={"Doubt": ".1%"}, on_select=self._review)
        self._annotators, self._measure = Table(), ""
        self._annotator_box = pn.Column(sizing_mode="stretch_width")
        state = workspace.plan.param
        self._size, self._sum = NumberField(state.batch_labels), NumberField(state.batch_sum)
        fields = self._size, self._sum, NumberField(state.max_per_item), NumberField(state.max_per_annotator)
        downloads = {ITEMS_FILE: items_to_label, ANNOTATORS_FILE: annotators_to_ask}
        self._layout = pn.Column(
            Text("The next batch", "heading"),
            pn.Row(*fields, Slider(state.sure_enough, step=0.005, percent=True), sizing_mode="stretch_width"),
            # Above the summary, whose length changes while the button is being clicked.
            pn.Row(*(CsvDownload(workspace, name, partial(self._now, table)) for name, table in downloads.items())),
            self._summary,
            self._items,
            self._hiring_title,
            self._annotator_box,
            sizing_mode="stretch_width",
        )
        sizes = state.batch_labels, state.batch_sum, state.sum_to_spend, state.label_price, state.currency
        limits = state.max_per_item, state.max_per_annotator, state.sure_enough
        self.follow(self._refresh, workspace.param.analysis, *sizes, *limits)

    def _size_of(self, analysis: Analysis) -> tuple[int, str]:
        """The most labels that all the limits allow, and a sentence on the limit that cut the batch short."""
        state, usual = self.workspace.plan, max(analysis.data.n_labels // 10, 1)
        by_money = state.batch_sum is not None and state.label_price > 0
        wanted = state.batch_labels or (labels_for(state.batch_sum, state.label_price) if by_money else usual)
        why = ""
        for amount, name in ((state.batch_sum, "this batch's money"), (state.sum_to_spend, "your sum to spend")):
            if amount is not None and (affordable := labels_for(amount, state.label_price)) < wanted:
                wanted, why = affordable, f" That is all that {name}, {money(amount, state.currency)}, pays for."
        return wanted, why

    def _work_for(self, analysis: Analysis) -> Callable[..., NextBatch]:
        state = self.workspace.plan
        return partial(
            next_batch,
            analysis,
            self._size_of(analysis)[0],
            max_per_item=state.max_per_item,
            max_per_annotator=state.max_per_annotator or "auto",
            sure=state.sure_enough,
        )

    def _now(self, table: Callable[[NextBatch], pd.DataFrame]) -> pd.DataFrame:
        """A download follows the settings as they stand, also while the page has yet to catch up with them."""
        if self.workspace.analysis is None:
            raise InputError("The next batch is not ready. Download it when the analysis has ended.")
        return table(self._work_for(self.workspace.analysis)(progress=silent))

    def _refresh(self) -> None:
        analysis, state = self.workspace.analysis, self.workspace.plan
        if analysis is None:
            self._job.withdraw()
            self._summary.show("Waiting for the analysis.")
            self._show_tables(pd.DataFrame(), pd.DataFrame(), self._measure)
            return
        choose, (n_labels, why) = self._work_for(analysis), self._size_of(analysis)
        self._size.show_automatic(n_labels)
        self._sum.show_automatic(round(n_labels * state.label_price, 2))

        def work(progress: Progress) -> tuple[NextBatch, pd.DataFrame, pd.DataFrame]:
            batch = choose(progress=progress)
            return batch, items_to_label(batch), annotators_to_ask(batch)

        def done(result: tuple[NextBatch, pd.DataFrame, pd.DataFrame]) -> None:
            batch, items, annotators = result
            total = int(batch.n_more.sum())
            cost = state.label_price * total
            price = f" The batch costs {money(cost, state.currency)}." * bool(total) + why * (total == n_labels)
            self._summary.show(describe_batch(batch, n_labels) + price)
            self._show_tables(
                items.assign(doubt=batch.analysis.doubt[batch.items]), annotators, batch.analysis.skill.name
            )

        self._job.start(work, done)

    def _show_tables(self, items: pd.DataFrame, annotators: pd.DataFrame, measure: str) -> None:
        if measure != self._measure:
            self._measure = measure
            self._annotators = Table(
                page_size=6,
                formats={measure: ".0%" if measure == "Accuracy" else ".2f"},
                intervals={measure: ("low", "high")},
            )
            self._annotator_box.objects = [self._annotators]
        skill = [name for name in annotators if name not in (*_ANNOTATOR_HEADINGS, "rank")]
        headings = _ANNOTATOR_HEADINGS | dict(zip(skill, (measure, "low", "high"), strict=False))
        self._hiring_title.show("Whom to ask or avoid" * (not annotators.empty))
        for table, frame, names in ((self._items, items, _ITEM_HEADINGS), (self._annotators, annotators, headings)):
            if frame.empty:
                table.hide()
            else:
                table.show(frame[list(names)].rename(columns=names))

    def _review(self, position: int | None) -> None:
        if position is not None:
            self.workspace.open_in_review(self._items.frame["Item"][position])

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
