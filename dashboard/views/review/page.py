"""Answering one item after another, while the fit, the verdicts and the estimates follow."""

from dataclasses import replace
from typing import Any

import panel as pn
import param

from crowdcore import Analysis, analyze
from crowdcore.budget import Prompt, ReviewQueue
from crowdcore.data.decisions import Review, Step
from crowdcore.data.question import KINDS
from dashboard.components.controls import Slider, Toggle
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.state.workspace import Workspace
from dashboard.views.review import findings
from dashboard.views.review.card import RulingCard


class ReviewView(View):
    tab = "review"
    kinds = KINDS

    # Not in the workspace, so that no link or project file can give this consent for the user.
    images = param.Boolean(
        label="Load outside images",
        doc="Your browser fetches each item's image from the address in the file, so that server sees the request. "
        "This is the only outside request that the page can make, and it is off again for other data.",
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._queue: ReviewQueue | None = None
        self._prompt: Prompt | None = None
        self._can_audit = False
        self._unaided: Analysis | None = None
        self._queue_job = workspace.job("Ordering the queue")
        self._unaided_job = workspace.job("Comparing with the crowd alone")
        self._headline, self._changes, self._audit = Text(style="headline"), Text(), Text()
        self._share = Slider(workspace.plan.param.audit_share, step=0.05, percent=True)
        self._card = RulingCard(self._answer, self._undo)
        self._history_title = Text(style="heading")
        self._history = Table(page_size=8, on_select=self._revisit)
        self._layout = pn.Column(
            self._headline,
            self._card,
            pn.Row(
                pn.Column(Text("What your answers changed", "heading"), self._changes, sizing_mode="stretch_width"),
                pn.Column(Text("The blind audit", "heading"), self._audit, sizing_mode="stretch_width"),
                sizing_mode="stretch_width",
            ),
            self._history_title,
            self._history,
            sizing_mode="stretch_width",
        )
        state = workspace.param
        state.watch(lambda _event: self.param.update(images=False), "opened")
        self.follow(self._forget, state.question)
        self.follow(self._draw_again, workspace.plan.param.audit_share)
        self.follow(self._open_chosen, state.item_to_review)
        self.follow(self._reorder, state.analysis, state.question)
        self.follow(self._show_prompt, self.param.images)
        self.follow(self._compare, state.analysis, state.question, state.results, state.decisions)

    def controls(self) -> list[Any]:
        return [
            self._share,
            Toggle(self.param.images),
            Text("Keys: the one beside a class answers with it, S skips, and U or Ctrl+Z undoes.", "hint"),
        ]

    @property
    def _review(self) -> Review:
        return self.workspace.review.within(self.workspace.question.data)

    def _forget(self) -> None:
        self._queue_job.withdraw()
        self._unaided_job.withdraw()
        self._queue = self._prompt = self._unaided = None
        self._card.prepare(self.workspace.question)
        self._card.rest("Waiting for the analysis.")

    def _draw_again(self) -> None:
        if not (self._prompt and self._prompt.reason == "again"):
            self._turn_to(self._next_prompt())

    def _open_chosen(self) -> None:
        workspace = self.workspace
        item, workspace.item_to_review = workspace.item_to_review, None
        if item in workspace.question.data.item_index:
            self._turn_to(Prompt(workspace.question.data.item_index[item], "again"))

    def _revisit(self, position: int | None) -> None:
        if position is not None:
            self.workspace.open_in_review(self._history.frame["Item"][position])

    def _reorder(self) -> None:
        analysis = self.workspace.analysis
        if analysis is None:
            self._card.rest("Waiting for the analysis.")
            return

        def done(queue: ReviewQueue) -> None:
            self._queue, self._can_audit = queue, analysis.estimated_accuracy is not None
            self._share.disabled = not self._can_audit
            # The item on screen stays: the user may be about to answer it.
            self._turn_to(self._prompt or self._next_prompt())

        self._queue_job.start(lambda _progress: ReviewQueue(analysis), done)

    def _next_prompt(self) -> Prompt | None:
        if self._queue is None:
            return None
        review, share = self._review, self.workspace.plan.audit_share * self._can_audit
        return next(self._queue.questions(review.answers, review.skipped, share), None)

    def _turn_to(self, prompt: Prompt | None) -> None:
        self._prompt = prompt
        self._show_prompt()

    def _show_prompt(self) -> None:
        analysis, prompt, review = self.workspace.analysis, self._prompt, self._review
        if analysis is None or self._queue is None:
            return
        if prompt is None:
            self._card.rest("Every item has an answer, or was skipped.", can_undo=bool(review.steps))
        else:
            ruling = review.answers.get(analysis.data.item_ids[prompt.item])
            self._card.ask(analysis, prompt, ruling, images=self.images, can_undo=bool(review.steps))

    def _answer(self, code: int | None) -> None:
        workspace, prompt = self.workspace, self._prompt
        if not self.shown or workspace.analysis is None or prompt is None:
            return
        data = workspace.question.data
        step = Step(data.item_ids[prompt.item], None if code is None else data.classes[code], prompt.reason == "audit")
        self._prompt = None
        workspace.record(workspace.review.then(step))
        self._turn_to(self._next_prompt())

    def _undo(self) -> None:
        """Take back the last step, whenever it was taken. Steps that lie dormant are out of sight, and so stay."""
        workspace, live = self.workspace, self._review.steps
        if not self.shown or workspace.analysis is None or not live:
            return
        steps, last = workspace.review.steps, live[-1]
        at = len(steps) - 1 - steps[::-1].index(last)
        self._prompt = Prompt(workspace.question.data.item_index[last.item], "audit" if last.blind else "again")
        workspace.record(replace(workspace.review, steps=steps[:at] + steps[at + 1 :]))
        self._show_prompt()

    def _compare(self) -> None:
        """Set the analysis beside the one without the reviewer's answers, which is fitted once."""
        workspace, review = self.workspace, self._review
        analysis, question = workspace.analysis, workspace.question
        if analysis is None:
            for text in (self._headline, self._changes, self._audit, self._history_title):
                text.show("")
            self._history.hide()
            return
        is_current = not workspace.analysis_job.running
        if is_current and not review.answers:
            self._unaided = analysis
        self._headline.show(findings.headline(analysis))
        if self._unaided is None or self._unaided.settings != analysis.settings:
            self._unaided_job.start(
                lambda progress: analyze(question, analysis.settings, progress=progress), self._take
            )
            return
        if is_current:
            self._changes.show(findings.about_changes(self._unaided, analysis, review))
        self._audit.show(findings.about_audit(self._unaided, analysis, review))
        self._history_title.show("Your answers: choose one to see its votes, or to change it" * bool(review.steps))
        history = findings.history(self._unaided, review)
        if history.empty:
            self._history.hide()
        elif not history.equals(self._history.frame):
            self._history.show(history)

    def _take(self, unaided: Analysis) -> None:
        self._unaided = unaided
        self._compare()

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
