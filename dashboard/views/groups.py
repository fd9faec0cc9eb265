"""The answers in groups of annotators or of items, and which groups differ."""

from typing import Any

import pandas as pd
import panel as pn
import param

from crowdcore import Analysis, Study
from crowdcore.analysis.groups import MEAN, Groups, compare_groups, group_columns
from dashboard.components.controls import Choice
from dashboard.components.downloads import CsvDownload
from dashboard.components.frames import headed
from dashboard.components.item_list import ItemList
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.estimates import estimate_rows
from dashboard.state.workspace import Workspace

_MOST_DRAWN = 20
_NOTHING_TO_GROUP_BY = (
    "There is nothing to group by yet. On the Data page, add a file with the annotators' attributes, such as their "
    "age or team, or use labels with a column that groups the items, such as the system that wrote each."
)
_UNITS = {
    "annotator": "Groups are compared on the items that they share, and each annotator counts as one observation.",
    "item": "Each item counts as one observation, and the annotators are taken as given.",
}


class GroupsView(View):
    tab = "groups"
    kinds = ("class", "opinion", "rating")

    column = param.String(label="Group by", doc="An attribute of the annotators, or a column of the items.")
    measure = param.String(label="Compare", doc="Each class has a share of its own. The tests allow for all of them.")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Comparing the groups")
        self._groups: Groups | None = None
        self._rows = pd.DataFrame()
        self._columns, self._measures = Choice(self.param.column), Choice(self.param.measure)
        self.headline, self._caption = Text(style="headline"), Text(style="hint")
        self._plot = Plot(280)
        self.table = Table(
            formats={"Share": ".1%", "Mean": ".2f"},
            intervals={"Share": ("Low", "High"), "Mean": ("Low", "High")},
            on_select=self._list_items,
        )
        self.items = ItemList(workspace, formats=dict.fromkeys(("In the group", "Among the rest"), ".2f"))
        download = CsvDownload(workspace, "groups.csv", lambda: self._rows, "start")
        self._results = pn.Column(
            self._plot, self._caption, self.table, download, self.items, sizing_mode="stretch_width"
        )
        self._layout = pn.Column(self.headline, self._results, sizing_mode="stretch_width")
        self.follow(self._compare, workspace.param.analysis, self.param.column)
        self.follow(self._show, self.param.measure)

    def controls(self) -> list[Any]:
        return [self._columns, self._measures]

    def _compare(self) -> None:
        study, analysis, self._groups = self.workspace.dataset, self.workspace.analysis, None
        columns = group_columns(study, self.workspace.question)
        self._columns.visible = bool(columns)
        if analysis is None or not columns:
            self._job.withdraw()
            self._say_only("Waiting for the analysis." if columns else _NOTHING_TO_GROUP_BY)
            return
        self.column = column = self.column if self.column in columns else columns[0]
        self._columns.offer({name: name for name in columns})
        self._job.start(lambda _progress: _compared(study, analysis, column), self._keep, self._say_only)

    def _say_only(self, text: str) -> None:
        self.headline.show(text)
        self._results.visible = self._measures.visible = False

    def _keep(self, found: tuple[Groups, pd.DataFrame]) -> None:
        self._groups, self._rows = found
        measures = list(self._groups.measures)
        if self.measure not in measures:
            self.measure = measures[self._groups.differ.sum(axis=(1, 2)).argmax()]
        self._measures.offer({name: name for name in measures})
        self._measures.visible = len(measures) > 1
        self._show()

    def _show(self) -> None:
        groups = self._groups
        if groups is None:
            return
        self._results.visible = True
        self.headline.show(groups.finding)
        rows = self._rows[self._rows["measure"] == self.measure].sort_values("mean", ascending=False, kind="stable")
        value = "Mean" if self.measure == MEAN else "Share"
        headings = {"group": "Group", "n_annotators": "Annotators", "n_items": "Items", "n_labels": "Labels"}
        headings |= {"mean": value, "mean_low": "Low", "mean_high": "High"}
        self.table.show(headed(rows, headings | {"above": "Surely above", "below": "Surely below"}))
        names = {"group": "name", "mean": "value", "mean_low": "low", "mean_high": "high", "differs": "marked"}
        drawn = rows[rows.index.isin(rows["n_labels"].nlargest(_MOST_DRAWN).index)].rename(columns=names)
        drawn = drawn.dropna(subset="value")
        if drawn.empty:
            self._plot.hide()
        else:
            axis = (
                "Mean answer"
                if self.measure == MEAN
                else "Share of the answers"
                if groups.unit == "annotator"
                else "Share"
            )
            self._plot.show(estimate_rows(drawn, axis, percent=self.measure != MEAN), fresh=True)
        cut = f" The {_MOST_DRAWN} largest groups are drawn." * (len(rows) > _MOST_DRAWN)
        self._caption.show(
            f"The {self.measure} in each group, with its 95% interval. ◆ differs from another group beyond chance, "
            f"allowing for the number of comparisons. {_UNITS[groups.unit]}{cut}"
        )
        self._list_items(0)

    def _list_items(self, position: int | None) -> None:
        groups = self._groups
        if groups is None or position is None or groups.unit != "annotator":
            self.items.hide()
            return
        name = self.table.frame["Group"][position]
        headings = {"item": "Item", "text": "Text", "group": "In the group", "n_group": "Their labels"}
        headings |= {"rest": "Among the rest", "n_rest": "The rest's labels"}
        frame = headed(groups.items_apart(groups.names.index(name), self.measure), headings)
        hint = f"The {self.measure} on each item. These are examples: one item has too few labels for a test."
        self.table.highlight(position)
        self.items.show(f"Items on which '{name}' differs from the rest, the plainest first", frame, hint)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _compared(study: Study, analysis: Analysis, column: str) -> tuple[Groups, pd.DataFrame]:
    groups = compare_groups(study, analysis, column)
    return groups, pd.DataFrame(groups.table())
