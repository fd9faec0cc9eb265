"""What labels cost and what they buy, at the user's prices."""

from typing import Any

import numpy as np
import panel as pn

from crowdcore.analysis import Settings, known_answers
from crowdcore.budget import Frontier, Plan, measure_frontier
from crowdcore.data.question import KINDS
from dashboard.components.controls import NumberField, Slider
from dashboard.components.plot import Plot
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.frontier import frontier_layers, frontier_plot
from dashboard.state.workspace import Workspace
from dashboard.views.plan import answers


class NoPlanView(View):
    tab = "plan"
    kinds = tuple(kind for kind in KINDS if kind != "class")

    def __panel__(self) -> pn.viewable.Viewable:
        return Text(
            "This kind of question has no accuracy to put a price on, so there is no plan. The next batch goes where "
            "most is still unknown.",
            "headline",
        )


class PlanView(View):
    tab = "plan"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._frontier: Frontier | None = None
        self._measured: object = None
        self._drawn: object = None
        self._job = workspace.job("Planning")
        state = workspace.plan.param
        self._items = NumberField(state.job_items)
        self._headline, self._basis = Text(style="headline"), Text(style="hint")
        self._ring_warning = Text(style="warning")
        self._titles = [Text(style="heading") for _ in range(3)]
        self._answers = [Text() for _ in range(3)]
        self._plot = Plot(height=300)
        columns = [
            pn.Column(*pair, sizing_mode="stretch_width") for pair in zip(self._titles, self._answers, strict=True)
        ]
        self._results = pn.Column(
            pn.Row(*columns, sizing_mode="stretch_width"),
            self._ring_warning,
            self._plot,
            self._basis,
            sizing_mode="stretch_width",
            visible=False,
        )
        self._layout = pn.Column(self._headline, self._results, sizing_mode="stretch_width")
        self.follow(self._measure, workspace.param.question, workspace.param.analysis)
        prices = (state.currency, state.label_price, state.expert_price)
        self.follow(self._price, *prices, state.job_items, state.target_accuracy, state.sum_to_spend)

    def controls(self) -> list[Any]:
        state = self.workspace.plan.param
        return [
            NumberField(state.expert_price),
            self._items,
            Slider(state.target_accuracy, step=0.005, percent=True),
        ]

    def _measure(self) -> None:
        """The plan waits for the analysis, which matters more. Rulings and the choice of method do not change it."""
        question, analysis = self.workspace.question, self.workspace.analysis
        if analysis is None:
            self._job.withdraw()
            self._measured = None
            self._clear("Waiting for the consensus.")
            return
        chosen, audit = analysis.settings, analysis.question.audit
        settings = Settings(blocked=chosen.blocked, models=chosen.models, seed=chosen.seed)
        truth = known_answers(question.data, audit, question.truth)
        request = question, settings, None if truth is None else truth.tobytes()
        if self._measured == request:
            return
        self._measured = request
        self._clear("Buying your labels again in each way, to see what each would have achieved…")
        self._job.start(
            lambda progress: measure_frontier(
                question.data, truth=truth, gold=question.gold, settings=settings, progress=progress
            ),
            done=self._take,
            failed=self._clear,
        )

    def _clear(self, message: str) -> None:
        self._frontier = None
        self._headline.show(message)
        self._results.visible = False

    def _take(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._basis.show(answers.about_basis(frontier), "hint" if frontier.basis == "truth" else "warning")
        self._ring_warning.show(answers.about_rings(self.workspace.analysis))
        self._price()

    def _price(self) -> None:
        if self._frontier is None:
            return
        state, data = self.workspace.plan, self.workspace.question.data
        n_labelled = int(np.count_nonzero(data.labels_per_item))
        plan = Plan(self._frontier, state.label_price, state.expert_price, state.job_items or n_labelled)
        usual_cost = plan.n_items * state.label_price * data.n_labels / n_labelled
        amount, target = usual_cost if state.sum_to_spend is None else state.sum_to_spend, state.target_accuracy
        self._items.show_automatic(n_labelled)
        self._headline.show(answers.headline(plan, target, state.currency))
        replies = {
            "How many labels are enough?": answers.how_many(plan, state.currency),
            "What does the target cost?": answers.what_it_costs(plan, target, state.currency),
            f"How to split {answers.money(amount, state.currency)}?": answers.how_to_split(
                plan, amount, state.currency
            ),
        }
        for title, answer, (question, reply) in zip(self._titles, self._answers, replies.items(), strict=True):
            title.show(question)
            answer.show(reply)
        layers = frontier_layers(
            answers.frontier_table(plan), banded=answers.BANDED_LINES, target=target, amount=amount
        )
        drawing = self._frontier, state.currency, state.label_price > 0 and state.expert_price > 0
        if self._drawn == drawing:
            self._plot.update(layers)
        else:
            self._drawn = drawing
            self._plot.draw(frontier_plot(layers, measure=answers.measure(self._frontier), currency=state.currency))
        self._results.visible = True

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
