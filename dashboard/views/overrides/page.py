"""Blocking, keeping and paying annotators. Nothing takes effect before the user has seen its consequences."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui

from crowdcore.analysis import Settings, fit_consensus
from crowdcore.arrays import IntArray
from crowdcore.data.decisions import Decisions, Payment
from crowdcore.models.consensus import Consensus
from crowdcore.progress import Progress
from crowdcore.quality.judgement import BAD_VERDICTS
from dashboard.components.confirmation import Confirmation
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.state.workspace import Workspace
from dashboard.views.overrides import reports


class OverridesView(View):
    tab = "overrides"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Trying the change")
        self._listed: IntArray = np.zeros(0, dtype=np.intp)
        self._pending: Callable[[], Any] | None = None
        self._headline, self._chosen, self._consequence = Text(style="headline"), Text(), Text(style="info")
        self._search = pmui.TextInput(label="Find an annotator", size="small", sizing_mode="stretch_width")
        self._search.param.watch(lambda _: self._list(), "value_input")
        self._table = Table(page_size=8, formats={"Labels": ",.0f"}, on_select=self._select)
        self._changes = Table(page_size=10, formats={"Confidence now": ".0%", "Confidence after": ".0%"})
        self._actions = [
            _button(label, partial(self._for_selected, act, choice))
            for label, act, choice in (
                ("Block…", self._propose_standing, "blocked"),
                ("Keep…", self._propose_standing, "kept"),
                ("Leave to the method…", self._propose_standing, None),
                ("Approve pay…", self._propose_pay, "approve"),
                ("Reject pay…", self._propose_pay, "reject"),
                ("Clear pay decision", self._pay, None),
            )
        ]
        self._block_all = _button(
            "Block all with a bad verdict…", lambda: self._propose_standing(self._bad(), "blocked")
        )
        self._approve_all = _button(
            "Approve all with no bad verdict…", lambda: self._propose_pay(self._unpaid(), "approve")
        )
        self._confirm = Confirmation(self._apply, self._drop)
        self._proposal = pn.Column(
            pn.Row(self._consequence, self._confirm, sizing_mode="stretch_width"),
            self._changes,
            sizing_mode="stretch_width",
            visible=False,
        )
        self._choosing = pn.Column(
            self._table, self._chosen, pn.FlexBox(*self._actions, margin=(0, 6)), sizing_mode="stretch_width"
        )
        self._layout = pn.Column(self._headline, self._choosing, self._proposal, sizing_mode="stretch_width")
        self.follow(self._list, workspace.param.analysis, workspace.param.decisions)
        self.follow(self._show_selected, workspace.param.selected)
        self.follow(self._drop, workspace.param.question, self.param.shown)

    def controls(self) -> list[Any]:
        return [
            self._search,
            pn.FlexBox(self._block_all, self._approve_all, margin=(0, 6)),
            Text(
                "Block: their labels stop counting, and they go on the block list.\n\n"
                "Keep: their labels count, and they stay off the block list whatever their verdict.\n\n"
                "Pay: only what you confirm here fills Approve or Reject in the MTurk file on the Export page. "
                "Blocking someone does not reject their work.",
                "hint",
            ),
        ]

    def _list(self) -> None:
        analysis, review = self.workspace.analysis, self.workspace.decisions
        self._block_all.disabled = analysis is None or not self._bad()
        self._approve_all.disabled = analysis is None or not self._unpaid()
        if analysis is None:
            self._headline.show("Waiting for the verdicts.")
            self._table.hide()
        else:
            table = reports.annotator_table(analysis, review)
            wanted = self._search.value_input.strip()
            table = table[table["Annotator"].str.contains(wanted, case=False, regex=False)]
            self._listed = table.index.to_numpy()
            self._headline.show(reports.headline(analysis, review))
            self._table.show(table)
        self._show_selected()

    def _select(self, position: int | None) -> None:
        self.workspace.selected = None if position is None else int(self._listed[position])

    def _show_selected(self) -> None:
        analysis, code, review = self.workspace.analysis, self.workspace.selected, self.workspace.decisions
        if analysis is None or code is None:
            self._chosen.show("" if analysis is None else "Choose an annotator in the table to decide about them.")
            possible = [False] * len(self._actions)
        else:
            name, assessment = analysis.data.annotator_ids[code], analysis.assessment
            self._chosen.show(f"{name} ({assessment.verdict[code]}): {assessment.evidence(code)}")
            self._table.highlight(next(iter(np.flatnonzero(self._listed == code).tolist()), None))
            blocked, kept, pay = name in review.blocked, name in review.kept, review.payments.get(name)
            can_decide = [pay != choice or name in review.outdated_payments for choice in ("approve", "reject")]
            possible = [not blocked, not kept, blocked or kept, *can_decide, pay is not None]
        for button, is_possible in zip(self._actions, possible, strict=True):
            button.disabled = not is_possible

    def _for_selected(self, act: Callable[..., None], choice: str | None) -> None:
        if self.workspace.selected is not None:
            act([self.workspace.question.data.annotator_ids[self.workspace.selected]], choice)

    def _bad(self) -> list[str]:
        """Those with a bad verdict who are neither blocked nor kept."""
        review = self.workspace.decisions
        return [name for name in self._names(bad=True) if name not in review.blocked and name not in review.kept]

    def _unpaid(self) -> list[str]:
        """Those with no bad verdict, no block, no rejection and no approval that covers every batch."""
        review = self.workspace.decisions
        outdated = review.outdated_payments
        decided = {name for name, payment in review.payments.items() if payment == "reject" or name not in outdated}
        return [name for name in self._names(bad=False) if name not in decided and name not in review.blocked]

    def _names(self, *, bad: bool) -> list[str]:
        analysis = self.workspace.analysis
        if analysis is None:
            return []
        codes = np.flatnonzero(np.isin(analysis.assessment.verdict, BAD_VERDICTS) == bad)
        return [analysis.data.annotator_ids[code] for code in codes.tolist()]

    def _propose_standing(self, names: list[str], standing: str | None) -> None:
        analysis = self.workspace.analysis
        if analysis is None:
            return

        def moved(holder: Settings | Decisions) -> dict[str, Any]:
            rest = {role: getattr(holder, role).difference(names) for role in ("blocked", "kept")}
            return {role: members.union(names) if role == standing else members for role, members in rest.items()}

        current = self.workspace.settings
        verb = {"blocked": "Blocking", "kept": "Keeping", None: "Lifting your decision on"}[standing]

        def work(progress: Progress) -> tuple[Consensus, Consensus]:
            fit = partial(fit_consensus, analysis.data, gold=analysis.gold, progress=progress)
            before = analysis.consensus if analysis.settings == current else fit(current)
            return before, fit(replace(current, **moved(current)))

        def done(fits: tuple[Consensus, Consensus]) -> None:
            self._propose(
                f"{verb} {reports.some_of(names)} {reports.effect(*fits)}",
                lambda: self.workspace.param.update(
                    decisions=replace(self.workspace.decisions, **moved(self.workspace.decisions))
                ),
            )
            if len(changes := reports.changed_labels(*fits)):
                self._changes.show(changes)

        self._prepare("Working out which labels would change…", work, done)

    def _propose_pay(self, names: list[str], payment: Payment) -> None:
        analysis = self.workspace.analysis
        if analysis is None:
            return
        dataset, code = self.workspace.dataset, analysis.data.annotator_index[names[0]]
        if not dataset.mturk_files:
            outcome = "No file is from MTurk, so this is only kept in the project."
        elif payment == "approve":
            outcome = "They are paid once you upload the MTurk file."
        else:
            outcome = "They go unpaid, and a rejection lowers their rating on the platform."
        if payment == "reject":
            if (verdict := analysis.assessment.verdict[code]) not in BAD_VERDICTS:
                outcome += f" Their verdict is “{verdict}”, so the data does not support a rejection."
            outcome += f"\n{analysis.assessment.evidence(code)}"

        def done(work: str) -> None:
            pay = partial(self._pay, names, payment)
            self._propose(f"{payment.capitalize()} {work}? {outcome}", pay, warning=payment == "reject")

        self._prepare("Counting their work…", lambda _progress: reports.work_to_pay(dataset, names), done)

    def _pay(self, names: list[str], payment: Payment | None) -> None:
        self.workspace.decisions = self.workspace.decisions.with_payment(names, payment)

    def _prepare(self, meanwhile: str, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        """Work out a proposal in the background. Until it is ready, or if it fails, there is nothing to confirm."""
        self._propose(meanwhile, None)
        self._job.start(work, done, failed=lambda message: self._propose(message, None))

    def _propose(self, text: str, apply: Callable[[], Any] | None, *, warning: bool = False) -> None:
        self._job.withdraw()
        self._pending = apply
        self._consequence.show(text, "warning" if warning else "info")
        self._confirm.ready = apply is not None
        self._changes.hide()
        self._proposal.visible, self._choosing.visible = True, False

    def _apply(self) -> None:
        apply = self._pending
        self._drop()
        if apply:
            apply()

    def _drop(self) -> None:
        self._job.withdraw()
        self._pending = None
        self._proposal.visible, self._choosing.visible = False, True

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _button(label: str, press: Callable[[], None]) -> pmui.Button:
    return pmui.Button(
        label=label, variant="outlined", size="small", margin=4, align="center", on_click=lambda _: press()
    )
