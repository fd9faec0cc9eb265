"""The current policy's replay comes first, and the sweeps fill in behind it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import panel as pn

from crowdcore import UNKNOWN
from crowdcore.analysis import known_answers
from crowdcore.budget.sweeps import SMALLEST_PUBLISHED_SIGMA, Curve
from crowdcore.online import Outcome, Policy, Replay
from crowdcore.wording import count
from dashboard.components.controls import Choice, Slider, Toggle
from dashboard.components.layered_plot import LayeredPlot
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.layers import Layers
from dashboard.plots.online import (
    Budget,
    budget_layers,
    budget_plot,
    regret_layers,
    regret_plot,
    weights_layers,
    weights_plot,
)
from dashboard.state.policy import RULES
from dashboard.state.workspace import Workspace
from dashboard.views.budget import findings
from dashboard.views.budget.learners import LearnerCrowd
from dashboard.views.budget.stream import Plan, Stream, plans_for

_PLOT_HEIGHT = 232
_FEW_ANSWERS = 20
"""With fewer known answers than this, two to a fold, the consensus is offered in their place."""


@dataclass(frozen=True, eq=False)
class _Shown:
    stream: Stream
    replay: Replay
    majority: float
    plans: dict[Budget, Plan]

    @property
    def swept(self) -> list[Policy]:
        return [policy for plan in self.plans.values() for policy in plan.policies]


class BudgetView(View):
    tab = "budget"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = state = workspace.policy
        self._run_job = workspace.job("Replaying the policy")
        self._sweep_job = workspace.job("Sweeping the budgets")
        self._stream: Stream | None = None
        self._stream_key: tuple[Any, ...] = ()
        self._drawn: _Shown | None = None
        self._curves: dict[Budget, dict[str, Curve]] = {}
        self._rules = Choice(state.param.rules)
        self._eta = Slider(state.param.eta, log=True)
        self._sigma = Slider(state.param.sigma, log=True)
        self._stand_in = Toggle(state.param.stand_in, width=400)
        self._headline, self._notice, self._effects = Text(style="headline"), Text(style="info"), Text(style="info")
        self._protocol, self._regret_note = Text(style="hint"), Text(style="hint")
        self._budgets: dict[Budget, LayeredPlot] = {
            budget: LayeredPlot(_PLOT_HEIGHT) for budget in ("label_share", "query_share")
        }
        self._regret, self._weights = LayeredPlot(_PLOT_HEIGHT), LayeredPlot(_PLOT_HEIGHT)
        self._plots = self._arrange_plots()
        self._layout = pn.Column(
            self._headline,
            self._notice,
            self._stand_in,
            self._effects,
            self._plots,
            LearnerCrowd(workspace),
            sizing_mode="stretch_width",
        )
        settings = [state.param[name] for name in state.param if name != "name"]
        self.follow(self._refresh, workspace.param.question, workspace.fit.param.seed, *settings)
        self.follow(self._refresh_stand_in, workspace.param.analysis)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def controls(self) -> list[Any]:
        state = self._state
        return [
            Choice(state.param.forecaster),
            self._rules,
            self._eta,
            self._sigma,
            Slider(state.param.delta, log=True),
            Slider(state.param.beta, log=True),
            Slider(state.param.cheaters),
            Toggle(state.param.published_margin),
            Toggle(state.param.charge_unasked),
        ]

    def _arrange_plots(self) -> pn.Column:
        def titled(title: str, plot: LayeredPlot) -> pn.Column:
            return pn.Column(Text(title, "heading", margin=(0, 10)), plot, sizing_mode="stretch_width")

        labels = titled("Whom to ask: what more labels buy", self._budgets["label_share"])
        queries = titled("When to ask the expert: what more truths buy", self._budgets["query_share"])
        regret, weights = (
            titled("Regret: mistakes beyond the best annotator's", self._regret),
            titled("Annotators' weights, first fold", self._weights),
        )
        rows = (pn.Row(*pair, sizing_mode="stretch_width") for pair in ((labels, queries), (regret, weights)))
        return pn.Column(*rows, self._protocol, self._regret_note, sizing_mode="stretch_width", visible=False)

    def _refresh(self) -> None:
        self._sweep_job.withdraw()
        self._adapt_controls()
        stream, policy = self._current_stream(), self._state.as_policy()
        if stream is None:
            self._run_job.withdraw()
            return
        if not (self._drawn and self._drawn.stream.shares_axes_with(stream)):
            self._say_instead("Replaying the labels…")
        self._run_job.start(
            lambda progress: stream.replay(policy, progress),
            done=lambda result: self._show_run(_Shown(stream, *result, plans_for(policy, result[0].policy))),
            failed=self._say_instead,
        )

    def _refresh_stand_in(self) -> None:
        if self._state.stand_in and self._stand_in.visible:
            self._refresh()

    def _adapt_controls(self) -> None:
        state = self._state
        names = {rules: state.as_policy(rules).name for rules in RULES}
        presets = {f"{name}: {RULES[rules]}": rules for rules, name in names.items() if " " not in name}
        others = {words.capitalize(): rules for rules, words in RULES.items() if rules not in presets.values()}
        self._rules.offer(presets | others)
        self._sigma.start = SMALLEST_PUBLISHED_SIGMA if state.charge_unasked else state.param.sigma.softbounds[0]
        self._eta.disabled = state.forecaster == "log-odds" and not state.charge_unasked

    def _current_stream(self) -> Stream | None:
        """What to replay. If there is nothing, the page is made to say why."""
        workspace, state = self.workspace, self._state
        question, analysis = workspace.question, workspace.analysis
        # Gold serves as well as truth: a replay never scores an item whose answer it has seen.
        answers = known_answers(question.data, question.gold, question.truth)
        answers = np.full(question.data.n_items, UNKNOWN) if answers is None else answers
        n_known = int(np.count_nonzero(answers != UNKNOWN))
        self._stand_in.visible = n_known < _FEW_ANSWERS
        is_stand_in = self._stand_in.visible and state.stand_in
        advice = findings.STAND_IN if is_stand_in else findings.NO_TRUTH if self._stand_in.visible else ""
        self._notice.show(advice, "warning" if is_stand_in else "info")
        if is_stand_in and analysis is None:
            self._say_instead("The replay starts when the consensus is ready.")
            return None
        if not is_stand_in and n_known < 2:
            self._say_instead(f"This data has {count(n_known, 'true label')}, so no policy can be scored on it yet.")
            return None
        key = question, analysis if is_stand_in else None, state.cheaters, workspace.fit.seed
        if key != self._stream_key:
            answers = np.where(answers == UNKNOWN, analysis.consensus.winner, answers) if is_stand_in else answers
            self._stream = Stream(question.data, answers, is_stand_in, state.cheaters, workspace.fit.seed)
            self._stream_key = key
        return self._stream

    def _say_instead(self, message: str) -> None:
        self._headline.show(message)
        self._effects.show("")
        self._plots.visible = False
        self._drawn, self._curves = None, {}

    def _show_run(self, shown: _Shown) -> None:
        stream, replay = shown.stream, shown.replay
        self._headline.show(findings.headline(replay, shown.majority, stream))
        self._effects.show(findings.published_effects(replay, stream.answers))
        self._protocol.show(findings.protocol(replay))
        self._regret_note.show(findings.regret_note(replay))
        if self._state.eta is None:
            self._eta.show_automatic(replay.policy.eta or 0)
        if self._drawn:
            self._regret.update(regret_layers(replay))
            self._weights.update(weights_layers(replay))
            self._update_budgets(shown)
        else:
            self._draw(shown)
        self._drawn = shown
        if lacking := stream.lacks(shown.swept):
            self._sweep_job.start(
                lambda progress: stream.sweep(lacking, progress), done=lambda found: self._show_sweep(shown, found)
            )

    def _draw(self, shown: _Shown) -> None:
        measure = "Agreement (stand-in)" if shown.stream.is_stand_in else "Held-out accuracy"
        self._regret.draw(regret_plot(shown.replay))
        self._weights.draw(weights_plot(shown.replay))
        for budget, plot in self._budgets.items():
            plot.draw(budget_plot(self._budget_layers(shown, budget), budget, measure))
        self._plots.visible = True

    def _show_sweep(self, shown: _Shown, outcomes: dict[Policy, Outcome]) -> None:
        if shown is self._drawn:  # A cancelled sweep can be resumed after the settings have moved on.
            shown.stream.remember(outcomes, shown.swept)
            self._update_budgets(shown)

    def _update_budgets(self, shown: _Shown) -> None:
        for budget, plot in self._budgets.items():
            plot.update(self._budget_layers(shown, budget))

    def _budget_layers(self, shown: _Shown, budget: Budget) -> Layers:
        """Until a sweep is done, the last one stays in view, faded."""
        plan = shown.plans[budget]
        curves = shown.stream.curves(plan)
        self._curves[budget] = curves or self._curves.get(budget, {})
        return budget_layers(
            self._curves[budget],
            budget,
            current=shown.replay,
            settings=shown.stream.marks(plan),
            majority=shown.majority,
            outdated=curves is None,
        )
