"""Ruling on one item after another, while the fit, the verdicts and the audit follow."""

from typing import Any

import pandas as pd
import panel as pn
import param

from crowdcore.analysis import ClassAnalysis, analyze
from crowdcore.budget import Audit, ReviewQueue, audit_accuracy
from crowdcore.budget import Question as Asked
from crowdcore.data.decisions import Step
from crowdcore.progress import Progress, stage
from dashboard.components.controls import Slider, Toggle
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.state.workspace import Workspace
from dashboard.views.review import findings
from dashboard.views.review.card import RulingCard


class ReviewView(View):
    tab = "review"

    # Not in the workspace, so that no link or project file can give this consent for the user.
    images = param.Boolean(
        label="Load outside images",
        doc="Your browser fetches each item's image from the address in the file, so that server sees the request. "
        "This is the only outside request that the page can make, and it is off again for other data.",
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._queue: ReviewQueue | None = None
        self._question: Asked | None = None
        self._unruled: ClassAnalysis | None = None
        self._listed: list[str] = []
        self._queue_job = workspace.job("Ordering the queue")
        self._audit_job = workspace.job("Scoring the audit")
        self._headline, self._changes, self._audit = Text(style="headline"), Text(), Text()
        self._card = RulingCard(self._act)
        self._history_title = Text(style="heading")
        self._history = Table(page_size=8, on_select=self._revisit)
        self._layout = pn.Column(
            self._headline,
            self._card,
            pn.Row(
                pn.Column(Text("What your rulings changed", "heading"), self._changes, sizing_mode="stretch_width"),
                pn.Column(Text("Random audit", "heading"), self._audit, sizing_mode="stretch_width"),
                sizing_mode="stretch_width",
            ),
            self._history_title,
            self._history,
            sizing_mode="stretch_width",
        )
        workspace.param.watch(self._forget, "question")
        workspace.param.watch(lambda _: self.param.update(images=False), "opened")
        self.follow(self._reorder, workspace.param.analysis, workspace.param.question)
        self.follow(self._measure, workspace.param.analysis, workspace.param.question, workspace.param.decisions)
        self.follow(self._show_question, self.param.images)

    def controls(self) -> list[Any]:
        return [
            Slider(self.workspace.plan.param.audit_share, step=0.05, percent=True),
            Toggle(self.param.images),
            Text("Keys: the one beside a class rules for it, S skips, and U or Ctrl+Z undoes.", "hint"),
        ]

    def _forget(self, _event: Any) -> None:
        self._queue_job.withdraw()
        self._audit_job.withdraw()
        self._queue = self._question = self._unruled = None

    def _reorder(self) -> None:
        analysis, gold = self.workspace.analysis, self.workspace.question.gold
        if analysis is None:
            self._card.rest("Waiting for the consensus.")
            return
        self._queue_job.start(
            lambda _: ReviewQueue(analysis.consensus, rings=analysis.rings, gold=gold, seed=analysis.settings.seed),
            self._take_queue,
        )

    def _take_queue(self, queue: ReviewQueue) -> None:
        """The item on screen stays: the user may be about to rule on it."""
        self._queue = queue
        self._question = self._question or self._next_question()
        self._show_question()

    def _next_question(self) -> Asked | None:
        workspace = self.workspace
        if self._queue is None:
            return None
        return next(
            self._queue.questions(workspace.rulings, workspace.review.skipped, workspace.plan.audit_share), None
        )

    def _show_question(self) -> None:
        workspace = self.workspace
        can_undo = bool(workspace.review.steps)
        if workspace.analysis is None or self._queue is None:
            return
        if self._question is None:
            self._card.rest("Every item has a ruling or a known answer, or was skipped.", can_undo=can_undo)
        else:
            self._card.ask(
                workspace.question, workspace.analysis, self._question, images=self.images, can_undo=can_undo
            )

    def _act(self, action: str, code: int | None) -> None:
        if not self.shown or self.workspace.analysis is None:
            return
        data, review, asked = self.workspace.question.data, self.workspace.review, self._question
        if action == "undo":
            self._undo()
        elif asked and (action == "skip" or code in range(data.n_classes)):
            item = data.item_ids[asked.item]
            if code is None:
                self.workspace.record(review.then(Step(item, None)))
            else:
                self.workspace.record(review.then(Step(item, data.classes[code])))
            self._question = self._next_question()
        self._show_question()

    def _undo(self) -> None:
        """Take back the last step of this visit or, with none left, the last ruling that was saved."""
        workspace = self.workspace
        data = workspace.question.data
        if steps := workspace.review.within(data).steps:
            self._question = Asked(data.item_index[steps[-1].item], "again")
            workspace.record(workspace.review.undone())

    def _revisit(self, position: int | None) -> None:
        if position is not None:
            self._question = Asked(self.workspace.question.data.item_index[self._listed[position]], "again")
            self._show_question()

    def _measure(self) -> None:
        workspace = self.workspace
        analysis, question, rulings, known = workspace.analysis, workspace.question, workspace.rulings, self._unruled
        if analysis is None:
            for text in (self._headline, self._changes, self._audit, self._history_title):
                text.show("")
            self._history.hide()
            return
        if workspace.analysis_job.running:
            return  # The analysis that is on its way brings us back here.
        data, settings = question.data, analysis.settings
        skipped = sorted(item for item in workspace.review.skipped if item in data.item_index)

        def work(progress: Progress) -> tuple[ClassAnalysis, Audit]:
            unruled = known if rulings else analysis
            if unruled is None or unruled.settings != settings:
                unruled = analyze(data, settings, gold=question.gold, progress=stage(progress, 0, 0.7))
            return unruled, audit_accuracy(
                data, rulings, skipped=skipped, gold=question.gold, settings=settings, progress=stage(progress, 0.7, 1)
            )

        def done(result: tuple[ClassAnalysis, Audit]) -> None:
            self._unruled, audit = result
            self._headline.show(findings.headline(analysis, audit))
            self._changes.show(findings.about_changes(self._unruled, analysis, rulings))
            self._audit.show(findings.about_audit(audit))
            self._list(findings.history(self._unruled, rulings, skipped, audit))

        if not self._headline.text:
            self._headline.show(findings.headline(analysis, None))
        self._audit_job.start(work, done)

    def _list(self, history: pd.DataFrame) -> None:
        self._listed = list(history["Item"])
        self._history_title.show("Your rulings: choose one to rule on it again" if self._listed else "")
        if self._listed:
            self._history.show(history)
        else:
            self._history.hide()

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
