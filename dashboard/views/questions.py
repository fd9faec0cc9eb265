"""Each annotator's record on each question, and the verdict over all of them."""

from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as pmui

from crowdcore.analysis.findings import verdict_sentence
from crowdcore.data.question import KINDS
from crowdcore.quality.judgement import VERDICTS
from crowdcore.wording import count
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.by_question import MOST_QUESTIONS, MOST_WITH_WORDS, most_worrying_first, question_heatmap
from dashboard.plots.outcomes import MARKERS, SYMBOLS
from dashboard.state.workspace import Workspace

_MOST_DRAWN = 24
_HOW_COMBINED = (
    "Each question counts by the labels that the person gave in it. A bad verdict stands if it covers at least half of "
    "their labels, and more than the good verdicts do. So one unlucky question among many accuses nobody."
)


class QuestionsView(View):
    tab = "questions"
    kinds = KINDS

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Comparing the questions")
        self._listed: list[int] = []
        self._headline, self._caption, self._set_aside = Text(style="headline"), Text(style="hint"), Text(style="hint")
        self._plot, self._table = Plot(430), Table(on_select=self._open)
        self._find = pmui.TextInput(label="Find an annotator", size="small", sizing_mode="stretch_width")
        self._layout = pn.Column(
            self._headline, self._plot, self._caption, self._set_aside, self._table, sizing_mode="stretch_width"
        )
        self.follow(self._refresh, workspace.param.results, self._find.param.value_input)

    def controls(self) -> list[Any]:
        return [self._find, Text("The verdict over all questions", "heading"), Text(_HOW_COMBINED, "hint")]

    def _refresh(self) -> None:
        results, sought = self.workspace.results, self._find.value_input.strip().casefold()
        if results is None:
            self._job.withdraw()
            self._headline.show("Waiting for the verdicts on every question.")
            self._plot.hide()
            self._table.hide()
            return
        ids = results.study.annotator_ids
        order = [at for at in most_worrying_first(results) if sought in ids[at].casefold()]

        def work(_progress: Any) -> pd.DataFrame:
            columns = {
                "Annotator": [ids[at] for at in order],
                "Verdict": results.verdict[order],
                "Labels": results.n_labels.sum(axis=0)[order],
                "Evidence": [results.evidence(at) for at in order],
            }
            return pd.DataFrame(columns)

        def show(frame: pd.DataFrame) -> None:
            self._listed = order
            self._table.show(frame)

        self._headline.show(f"{verdict_sentence(results)} That is over {count(len(results), 'question')}.")
        self._set_aside.show("\n".join(f"“{name}” was not analysed. {why}" for name, why in results.set_aside.items()))
        measures = " or ".join(dict.fromkeys(analysis.skill.name.lower() for analysis in results.values()))
        key = ", ".join(f"{SYMBOLS[MARKERS[verdict]]} {verdict}" for verdict in VERDICTS)
        key = f": {key}" * (len(results) > MOST_WITH_WORDS)
        cut = f" The first {_MOST_DRAWN} of {len(order):,} annotators are drawn." * (len(order) > _MOST_DRAWN)
        cut += f" So are the first {MOST_QUESTIONS} questions." * (len(results) > MOST_QUESTIONS)
        self._caption.show(
            f"Darker is better: each cell gives their estimated {measures}, and pointing at it gives the interval. "
            f"Beside it is the verdict on that question{key}. Bad verdicts come first.{cut}"
            if order
            else "No annotator matches."
        )
        if order:
            self._plot.show(question_heatmap(results, order[:_MOST_DRAWN]), fresh=True)
        else:
            self._plot.hide()
        self._job.start(work, show)

    def _open(self, position: int | None) -> None:
        """Show the annotator on the question that their verdict rests on most."""
        workspace = self.workspace
        if position is not None and (results := workspace.results):
            at = self._listed[position]
            workspace.show_question(results.telling_question(at))
            workspace.param.update(
                selected=workspace.question.data.annotator_index[results.study.annotator_ids[at]], page="annotators"
            )

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
