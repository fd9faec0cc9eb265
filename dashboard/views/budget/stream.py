"""The labels that the page replays, and the sweeps that it draws for a policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from crowdcore import Annotations, aggregate
from crowdcore.arrays import IntArray
from crowdcore.budget.sweeps import Curve, Setting, vary
from crowdcore.online import Outcome, Policy, Replay, replay, replay_many
from crowdcore.progress import Progress
from crowdcore.quality.scores import accuracy
from crowdcore.simulate import add_colluders
from dashboard.plots.online import Budget

_POINTS = 8
_MAX_REMEMBERED = 400
_RULE_NAMES: dict[Setting, str] = {
    "sigma": "Trusted people (σ)",
    "ask_rate": "Random people",
    "delta": "Close calls (δ)",
    "beta": "Weight gap (β)",
    "query_rate": "Random",
}


@dataclass(frozen=True)
class Plan:
    """The policies behind one budget plot: its curves, and the places on them where the sliders stand."""

    lines: Mapping[str, list[Policy]]
    marks: Mapping[str, Policy]

    @property
    def policies(self) -> list[Policy]:
        return [*(policy for line in self.lines.values() for policy in line), *self.marks.values()]


def plans_for(chosen: Policy, ran: Policy) -> dict[Budget, Plan]:
    """Each plot turns one rule and leaves the other as it is, so the current run lies on a curve of both."""
    # A random rule stays at the rate that the run was matched to, which spares the sweep a matching pass.
    policy = replace(chosen, ask_rate=ran.ask_rate, query_rate=ran.query_rate)
    by_labels = {"σ": replace(policy, who="reliable")}
    by_queries = {"δ": replace(policy, when="margin"), "β": replace(policy, when="difference")}
    return {
        "label_share": _plan(policy, ("sigma", "ask_rate"), by_labels),
        "query_share": _plan(policy, ("delta", "beta", "query_rate"), by_queries),
    }


def _plan(policy: Policy, settings: tuple[Setting, ...], marks: Mapping[str, Policy]) -> Plan:
    return Plan(
        {_RULE_NAMES[setting]: vary(policy, setting, _POINTS) for setting in settings},
        {f"{marked.name} at this {symbol}": marked.essentials() for symbol, marked in marks.items()},
    )


@dataclass(frozen=True, eq=False)
class Stream:
    """Labels with the answers to score them on. It remembers outcomes, so a slider reruns only what it changes."""

    recorded: Annotations
    answers: IntArray
    is_stand_in: bool
    cheaters: int
    seed: int
    _outcomes: dict[Policy, Outcome] = field(default_factory=dict)

    @cached_property
    def data(self) -> Annotations:
        return add_colluders(self.recorded, self.cheaters, seed=self.seed).data if self.cheaters else self.recorded

    @cached_property
    def majority(self) -> float:
        return accuracy(aggregate(self.data, "majority").winner, self.answers)

    def shares_axes_with(self, other: "Stream") -> bool:
        return self.recorded is other.recorded and self.is_stand_in == other.is_stand_in

    def replay(self, policy: Policy, progress: Progress) -> tuple[Replay, float]:
        """The policy's run, and majority vote's accuracy to set beside it."""
        return replay(self.data, self.answers, policy, seed=self.seed, progress=progress), self.majority

    def lacks(self, policies: list[Policy]) -> list[Policy]:
        return [policy for policy in policies if policy not in self._outcomes]

    def sweep(self, policies: list[Policy], progress: Progress) -> dict[Policy, Outcome]:
        outcomes = replay_many(self.data, self.answers, policies, seed=self.seed, progress=progress)
        return dict(zip(policies, outcomes, strict=True))

    def remember(self, outcomes: Mapping[Policy, Outcome], needed: list[Policy]) -> None:
        self._outcomes.update(outcomes)
        if len(self._outcomes) > _MAX_REMEMBERED:
            for policy in self._outcomes.keys() - set(needed):
                del self._outcomes[policy]

    def curves(self, plan: Plan) -> dict[str, Curve] | None:
        """None until all of them have been swept."""
        if any(self.lacks(line) for line in plan.lines.values()):
            return None
        return {name: Curve(tuple(self._outcomes[policy] for policy in line)) for name, line in plan.lines.items()}

    def marks(self, plan: Plan) -> dict[str, Outcome]:
        return {name: self._outcomes[policy] for name, policy in plan.marks.items() if policy in self._outcomes}
