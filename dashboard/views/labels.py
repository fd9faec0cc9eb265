"""The Labels page: each item's consensus and its votes."""

from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param

from crowdcore import UNKNOWN, Question
from crowdcore.analysis import ClassAnalysis, known_answers
from crowdcore.analysis.findings import accuracy_sentence, consensus_sentence
from crowdcore.data.ids import as_array
from dashboard.components.controls import Choice
from dashboard.components.downloads import CsvDownload
from dashboard.components.frames import matching
from dashboard.components.method_controls import method_controls
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.frames import as_frame
from dashboard.plots.consensus import class_shares, confidence_histogram
from dashboard.state.workspace import Workspace

_MOST_VOTE_COLUMNS = 8


class LabelsView(View):
    tab = "labels"

    listed = param.Selector(
        objects={"All items": "all", "Tied items": "tied", "Against the majority": "overruled", "Known wrong": "wrong"},
        label="Items to list",
        doc="“Against the majority” lists the items whose consensus did not get the most votes. “Known wrong” "
        "lists those whose consensus differs from a known answer.",
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Listing the items")
        self._headline, self._score = Text(style="headline"), Text()
        self._explanation, self._warnings = Text(style="hint"), Text(style="warning")
        self._classes, self._confidence = Plot(230), Plot(230)
        self._count = Text(style="heading", align="center")
        self._table = Table(formats={"Confidence": ".1%"}, on_select=self._open)
        self._find = pmui.TextInput(label="Find an item", size="small", width=240, margin=(8, 10))
        download = CsvDownload(workspace, "items.csv", lambda: as_frame(workspace.analysis.item_table()))
        self._results = pn.Column(
            *(self._score, self._explanation, self._warnings),
            pn.Row(self._classes, self._confidence, sizing_mode="stretch_width"),
            pn.Row(self._count, self._find, download, sizing_mode="stretch_width"),
            self._table,
            sizing_mode="stretch_width",
        )
        self._layout = pn.Column(self._headline, self._results, sizing_mode="stretch_width")
        self.follow(self._summarise, workspace.param.analysis)
        self.follow(self._list, workspace.param.analysis, self.param.listed, self._find.param.value_input)

    def controls(self) -> list[Any]:
        return [*method_controls(self.workspace), Choice(self.param.listed)]

    def _summarise(self) -> None:
        analysis = self.workspace.analysis
        self._results.visible = analysis is not None
        if analysis is None:
            self._headline.show("There is no consensus yet.")
            return
        data, fit = analysis.consensus.data, analysis.consensus
        self._headline.show(consensus_sentence(analysis))
        self._score.show(accuracy_sentence(analysis))
        self._explanation.show(fit.explanation)
        self._warnings.show("\n".join(analysis.warnings))
        labelled = data.labels_per_item > 0
        shares = {
            "name": data.classes,
            "consensus": np.bincount(fit.winner[labelled], minlength=data.n_classes) / labelled.sum(),
            "votes": data.class_counts.sum(axis=0) / data.n_labels,
        }
        self._classes.show(class_shares(pd.DataFrame(shares)), fresh=True)
        self._confidence.show(confidence_histogram(fit.confidence[labelled]), fresh=True)

    def _open(self, row: int | None) -> None:
        if row is not None:
            self.workspace.open_in_review(self._table.frame["Item"][row])

    def _list(self) -> None:
        question, analysis = self.workspace.question, self.workspace.analysis
        listed, sought = self.listed, self._find.value_input.strip()
        if analysis is None:
            self._job.withdraw()
            return

        def show(frame: pd.DataFrame) -> None:
            self._count.show(f"Items, least sure first: {len(frame):,}")
            self._table.show(frame)

        self._job.start(lambda _progress: _item_list(question, analysis, listed, sought), show)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _item_list(question: Question, analysis: ClassAnalysis, listed: str, sought: str) -> pd.DataFrame:
    data, fit = analysis.consensus.data, analysis.consensus
    left_out = analysis.data.labels_per_item - data.labels_per_item
    agreeing = data.votes[np.arange(data.n_items), fit.winner]
    answers = known_answers(data, analysis.truth, analysis.gold)
    known = np.full(data.n_items, UNKNOWN) if answers is None else answers
    columns = {
        "Item": pd.Series(data.item_ids, dtype=object),
        "Consensus": as_array(tuple(map(str, data.classes))).astype(object)[fit.winner]
        + np.where(fit.tied, " (tied)", "").astype(object),
        "Confidence": fit.confidence,
    }
    if answers is not None:
        columns["Known answer"] = as_array((*data.classes, ""))[known]
    if data.n_classes <= _MOST_VOTE_COLUMNS:
        columns |= {f"Votes: {name}": data.votes[:, code] for code, name in enumerate(data.classes)}
    else:
        columns |= {"Votes for it": agreeing, "Votes against": data.labels_per_item - agreeing}
    if left_out.any():
        columns["Not counted"] = left_out
    if question.item_text:
        columns["Text"] = pd.Series(question.item_text, dtype=object)
    frame = pd.DataFrame(columns)
    wanted = {
        "all": analysis.data.labels_per_item > 0,
        "tied": fit.tied & (analysis.data.labels_per_item > 0),
        "overruled": agreeing < data.votes.max(axis=1),
        "wrong": (known != UNKNOWN) & (known != fit.winner),
    }[listed]
    return matching(frame[wanted], sought).sort_values("Confidence", kind="stable")
