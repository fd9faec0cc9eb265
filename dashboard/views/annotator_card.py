"""The selected annotator's card: the verdict, and everything needed to defend it."""

from functools import cached_property

import numpy as np
import pandas as pd
import panel as pn

from crowdcore import Estimate, Question
from crowdcore.quality.card import AnnotatorCard, Drift, annotator_card
from crowdcore.quality.speed import in_seconds
from crowdcore.quality.verdicts import Assessment, SuspectLabels
from crowdcore.wording import count, percent
from dashboard.components.item_columns import item_columns
from dashboard.components.live_plot import LivePlot
from dashboard.components.table import Table
from dashboard.components.text import Style, Text
from dashboard.components.view import View
from dashboard.plots.annotator_card import MOST_CLASSES, confusion_matrix, drift_plot
from dashboard.state.workspace import Workspace

_PLOT_HEIGHT = 290
_MOST_MISTAKES = 200
_TONES: dict[str, Style] = {"expert": "success", "ordinary": "success", "undecided": "info"}


class AnnotatorCardView(View):
    tab = "annotators"
    order = 1

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Reading the annotator's record")
        self._layout = pn.Column(sizing_mode="stretch_width")
        self.follow(self._refresh, workspace.param.analysis, workspace.param.selected)

    @cached_property
    def _card(self) -> "_Card":
        """Built at the first selection, so that the first page need not wait for it."""
        return _Card()

    def _refresh(self) -> None:
        question, analysis, code = self.workspace.question, self.workspace.analysis, self.workspace.selected
        if analysis is None or code is None:
            self._job.withdraw()
            self._layout.objects = []
            return
        assessment = analysis.assessment

        def read(_progress: object) -> tuple[AnnotatorCard, str]:
            card = annotator_card(assessment, code, timestamps=question.timestamps)
            return card, _facts(assessment, code, card)

        def show(found: tuple[AnnotatorCard, str]) -> None:
            self._card.show(question, assessment, code, *found)
            if not self._layout.objects:
                self._layout.objects = [self._card]

        self._job.start(read, show)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


class _Card(pn.viewable.Viewer):
    def __init__(self) -> None:
        super().__init__()
        self._name, self._verdict, self._facts = Text(style="heading"), Text(), Text()
        self._confusion, self._confusion_note = LivePlot(_PLOT_HEIGHT), Text(style="hint")
        self._drift, self._drift_note = LivePlot(_PLOT_HEIGHT), Text(style="hint")
        self._mistakes_note = Text(style="hint")
        self._mistakes = Table(page_size=5, formats={"Chance it is wrong": ".0%"})
        self._record = pn.Column(
            pn.Row(
                _section("What they confuse", self._confusion, self._confusion_note),
                _section("Over time", self._drift, self._drift_note),
                sizing_mode="stretch_width",
            ),
            _section("Their clearest mistakes", self._mistakes_note, self._mistakes),
            sizing_mode="stretch_width",
        )
        self._layout = pn.Column(self._name, self._verdict, self._facts, self._record, sizing_mode="stretch_width")

    def show(self, question: Question, assessment: Assessment, code: int, card: AnnotatorCard, facts: str) -> None:
        data, verdict = question.data, str(assessment.verdict[code])
        self._name.show(f"Annotator {data.annotator_ids[code]}")
        self._verdict.show(f"{verdict.capitalize()}. {assessment.evidence(code)}", _TONES.get(verdict, "warning"))
        self._facts.show(facts)
        self._record.visible = bool(card.confusion.any())
        if not self._record.visible:
            return
        self._confusion.show(confusion_matrix(card.confusion, data.classes), fresh=True)
        left_out = f" Only the {MOST_CLASSES} classes that they meet most are shown." * (data.n_classes > MOST_CLASSES)
        self._confusion_note.show(
            f"Counts of items. Careful work fills the diagonal, and guessing makes the rows alike.{left_out}"
        )
        if card.drift:
            self._drift.show(drift_plot(card.drift), fresh=True)
        else:
            self._drift.hide()
        self._drift_note.show(_about_drift(card.drift, question.timestamps is not None))
        self._show_mistakes(question, card.mistakes)

    def _show_mistakes(self, question: Question, mistakes: SuspectLabels) -> None:
        n = len(mistakes.row)
        if not n:
            self._mistakes_note.show("The rest of the crowd contradicts none of their labels.")
            self._mistakes.hide()
            return
        listed = f" The first {_MOST_MISTAKES} are listed." * (n > _MOST_MISTAKES)
        self._mistakes_note.show(
            f"{count(n, 'label')} that the others contradict, judged without this annotator's vote.{listed}"
        )
        self._mistakes.show(_mistakes_table(question, mistakes))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _section(title: str, *parts: pn.viewable.Viewer) -> pn.Column:
    return pn.Column(Text(title, "heading"), *parts, sizing_mode="stretch_width")


def _facts(assessment: Assessment, code: int, card: AnnotatorCard) -> str:
    lines = [f"Labels: {assessment.data.labels_per_annotator[code]:,}"]
    if not np.isnan(assessment.accuracy[code]):
        accuracy = Estimate(assessment.accuracy[code], assessment.low[code], assessment.high[code])
        lines.append(f"Accuracy, as far as the rest of the crowd can tell: {percent(accuracy)}")
    if card.gold_accuracy:
        n_gold = count(int(assessment.on_gold.n_labels[code]), "item")
        lines.append(f"Accuracy on gold: {percent(card.gold_accuracy)}, from {n_gold}")
    speed = assessment.speed
    if speed is not None and speed.n_timed[code]:
        lines.append(
            f"Speed: {in_seconds(speed.median[code])} a label (median), against a usual {in_seconds(speed.usual)}"
        )
    return "\n".join(lines)


def _about_drift(drift: Drift | None, has_times: bool) -> str:
    if not has_times:
        return "The file does not say when the labels were made, so drift cannot be shown."
    if drift is None:
        return "Too few of their labels have a time of their own to show drift."
    finding = {"falling": "Their work got worse", "rising": "Their work got better", "steady": "No clear drift"}
    return (
        f"{finding[drift.trend]}: {drift.first_half:.0%} agreement in the first half of their labels, and "
        f"{drift.second_half:.0%} in the second. Bars are 95% intervals."
    )


def _mistakes_table(question: Question, mistakes: SuspectLabels) -> pd.DataFrame:
    data, rows = question.data, mistakes.row[:_MOST_MISTAKES]
    return item_columns(question, data.item[rows]).assign(
        **{
            "Their label": [data.classes[code] for code in data.label[rows]],
            "The others, or gold": [data.classes[code] for code in mistakes.suggested[: len(rows)]],
            "Chance it is wrong": mistakes.chance_wrong[: len(rows)],
        }
    )
