"""The results of a pair question: the ranking, who beats whom, and what would settle more of it."""

from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui

from crowdcore.analysis.pairs import PairAnalysis
from crowdcore.wording import count, decimal
from dashboard.components.downloads import CsvDownload
from dashboard.components.frames import headed, matching
from dashboard.components.item_list import ItemList
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.frames import as_frame
from dashboard.plots.pairs import GRID_CAPTION, ranking_plot, things_around, win_grid
from dashboard.state.workspace import Workspace

_RANKING_HEADINGS = {
    "item": "Thing",
    "group": "Group",
    "rank": "Rank",
    "ranks": "Could be",
    "score": "Score",
    "score_low": "Low",
    "score_high": "High",
    "wins": "Wins",
    "losses": "Losses",
    "ties": "Ties",
}
_ITEM_HEADINGS = {
    "item": "Item",
    "text": "Text",
    "winner": "Likely winner",
    "n_agreeing": "Answers for that",
    "n_labels": "Answers",
}
_NEXT_HEADINGS = {"left": "Left", "right": "Right", "worth": "Worth", "n_labels": "Answers so far"}
_ABOUT_SCORES = (
    "Scores are Bradley and Terry's, with ties. A thing that is one point ahead wins 73% of a typical annotator's "
    "decisive answers. Each annotator counts by their reliability.\n\n“Could be” gives the ranks that are "
    "left if only the gaps that are 95% sure count."
)
_ABOUT_WORTH = (
    "A pair is worth most when the order of its two things is in doubt and one more answer would move it. Each row "
    "allows for the answers to the rows above it. The Budget page writes a whole batch."
)
_NEXT_SHOWN = 20


class RankingView(View):
    tab = "labels"
    kinds = ("pair",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job, self._thing_job = workspace.job("Listing the ranking"), workspace.job("Listing the comparisons")
        self._analysis: PairAnalysis | None = None
        self._ranking = self._listed = pd.DataFrame()
        self.headline, self._more, self._warnings = Text(style="headline"), Text(), Text(style="warning")
        self._plot, self._grid = Plot(300, on_tap=self._choose), Plot(300, on_tap=self._choose)
        self.table = Table(
            page_size=8, formats={"Score": ".2f"}, intervals={"Score": ("Low", "High")}, on_select=self._pick
        )
        self.items = ItemList(workspace, page_size=6)
        self._find = pmui.TextInput(label="Find a thing", size="small", sizing_mode="stretch_width")
        self._downloads = pn.Column(*(self._download(name) for name in ("ranking", "head_to_head")))
        plots = pn.Row(self._plot, self._grid, sizing_mode="stretch_width")
        hint = Text(f"{GRID_CAPTION} Pick a thing for its neighbours in the ranking, and its comparisons.", "hint")
        parts = self.headline, self._more, self._warnings, plots, hint, self.table, self.items
        self._layout = pn.Column(*parts, sizing_mode="stretch_width")
        self.follow(self._refresh, workspace.param.analysis)
        self.follow(self._list, self._find.param.value_input)

    def _download(self, name: str) -> CsvDownload:
        workspace = self.workspace
        return CsvDownload(
            workspace, f"{name}.csv", lambda: as_frame(workspace.analysis.more_tables()[name]()), "start"
        )

    def controls(self) -> list[Any]:
        return [self._find, self._downloads, Text("How the ranking is found", "heading"), Text(_ABOUT_SCORES, "hint")]

    def _refresh(self) -> None:
        analysis, self._analysis = self.workspace.analysis, None
        self._layout.visible = self._downloads.visible = analysis is not None
        self._thing_job.withdraw()
        if analysis is None:
            self._job.withdraw()
            return

        def show(found: tuple[pd.DataFrame, list[str]]) -> None:
            ranking, (headline, *more, _verdicts) = found
            self._analysis = analysis
            self._ranking = ranking
            self.headline.show(headline)
            self._more.show(" ".join(more))
            self._warnings.show("\n".join(analysis.warnings))
            self._list()
            self._choose(None)

        self._job.start(lambda _progress: (_ranking(analysis), analysis.findings()), show)

    def _list(self) -> None:
        if self._analysis is not None:
            self._listed = matching(self._ranking, self._find.value_input, ["item"])
            self.table.show(headed(self._listed, _RANKING_HEADINGS))

    def _pick(self, position: int | None) -> None:
        self._choose(None if position is None else int(self._listed.index[position]))

    def _choose(self, thing: int | None) -> None:
        analysis = self._analysis
        if analysis is None:
            return
        self.table.highlight(self._listed.index.get_loc(thing) if thing in self._listed.index else None)

        def read(_progress: object) -> tuple[Any, ...]:
            things, table, pairs = things_around(analysis, thing), analysis.item_table(), analysis.pairs
            if thing is not None:
                table = table.take(np.flatnonzero(((pairs.left == thing) | (pairs.right == thing))[table.codes]))
            return ranking_plot(analysis, things, thing), win_grid(analysis, things), headed(table, _ITEM_HEADINGS)

        def show(found: tuple[Any, ...]) -> None:
            self._plot.show(found[0], fresh=True)
            self._grid.show(found[1], fresh=True)
            whose = "" if thing is None else f" of {analysis.pairs.thing_ids[thing]}"
            self.items.show(f"Comparisons{whose}", found[2])

        self._thing_job.start(read, show)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _ranking(analysis: PairAnalysis) -> pd.DataFrame:
    frame = as_frame(analysis.ranking_table())
    ends = zip(frame["rank_best"], frame["rank_worst"], strict=True)
    frame["ranks"] = [str(best or "") if best == worst else f"{best}–{worst}" for best, worst in ends]
    return frame if analysis.ranking.n_groups > 1 else frame.drop(columns="group")


class PairConfidenceView(View):
    tab = "confidence"
    kinds = ("pair",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Finding the pairs that would settle most")
        self.headline, self._agreement = Text(style="headline"), Text()
        self.table = Table(formats={"Worth": ".3f"})
        heading = Text("The pairs whose answers would settle the most", "heading")
        parts = self.headline, self._agreement, heading, Text(_ABOUT_WORTH, "hint"), self.table
        self._layout = pn.Column(*parts, sizing_mode="stretch_width")
        self.follow(self._refresh, workspace.param.analysis)

    def _refresh(self) -> None:
        analysis = self.workspace.analysis
        self._layout.visible = analysis is not None
        if analysis is None:
            self._job.withdraw()
            return

        def read(_progress: object) -> tuple[str, str, pd.DataFrame]:
            frame = headed(analysis.next_pairs(_NEXT_SHOWN, distinct=True), _NEXT_HEADINGS)
            return _settled_sentence(analysis), _agreement_sentence(analysis), frame

        def show(found: tuple[str, str, pd.DataFrame]) -> None:
            self.headline.show(found[0])
            self._agreement.show(found[1])
            self.table.show(found[2])

        self._job.start(read, show)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _settled_sentence(analysis: PairAnalysis) -> str:
    ranking, n = analysis.ranking, len(analysis.pairs.thing_ids)
    places = int(np.median((ranking.worst - ranking.best)[~np.isnan(analysis.consensus.score)])) + 1
    return (
        f"The order is 95% sure for {int((ranking.best - 1).sum()):,} of the {count(n * (n - 1) // 2, 'pair')} of "
        f"things, and a typical thing could be in {count(places, 'place')}."
    )


def _agreement_sentence(analysis: PairAnalysis) -> str:
    alpha = analysis.agreement
    if alpha.estimate is None:
        return f"Agreement on single comparisons is {alpha.reading}."
    return (
        f"On single comparisons, agreement is α = {decimal(alpha.estimate, 2)}, which is {alpha.reading}. "
        "Close things split people however careful they are, so a ranking can be sure where α is low."
    )
