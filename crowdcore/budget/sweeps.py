"""Accuracy against spending, for a policy with one of its settings turned from thrifty to lavish."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

import numpy as np

from crowdcore.arrays import FloatArray
from crowdcore.data.annotations import Annotations, Answers
from crowdcore.online.policy import Policy, as_policy
from crowdcore.online.replays import Outcome, replay_many
from crowdcore.progress import Progress, silent

Setting = Literal["sigma", "ask_rate", "delta", "beta", "query_rate"]

# Each setting's rule, and its values from the thrifty end to the lavish one.
_SPANS: dict[Setting, tuple[dict[str, Any], float, float]] = {
    "sigma": ({"who": "reliable"}, 1e-5, 3.0),
    "ask_rate": ({"who": "random"}, 0.03, 1.0),
    "delta": ({"when": "margin"}, 0.005, 10.0),
    "beta": ({"when": "difference"}, 0.5, 0.001),
    "query_rate": ({"when": "random"}, 0.01, 1.0),
}
SMALLEST_PUBLISHED_SIGMA = 1e-45
"""Eq. 5 as published takes the exponential of whole losses, so σ must go this low to leave out a fair annotator."""

MAJORITY_VOTE = Policy(when="random", query_rate=0.0)
"""A forecaster that never sees a truth keeps equal weights, which gives the baseline on the same folds."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The outcomes along one sweep. Each array has one entry per outcome."""

    outcomes: tuple[Outcome, ...]

    @property
    def fold_accuracy(self) -> FloatArray:
        """Outcomes × folds."""
        return np.array([outcome.fold_accuracy for outcome in self.outcomes])

    @property
    def accuracy(self) -> FloatArray:
        return self.fold_accuracy.mean(axis=1)

    @property
    def label_share(self) -> FloatArray:
        return np.array([outcome.label_share for outcome in self.outcomes])

    @property
    def query_share(self) -> FloatArray:
        return np.array([outcome.query_share for outcome in self.outcomes])

    @property
    def cost_share(self) -> FloatArray:
        return np.array([outcome.cost_share for outcome in self.outcomes])


def vary(policy: Policy | str, setting: Setting, points: int = 9) -> list[Policy]:
    """The policy under the rule that the setting belongs to, at values that span the budgets on a log scale.

    Args:
        policy: A `Policy`, or a name in `POLICIES`.
        setting: The one to turn.
        points: How many values to try.

    Returns:
        The policies, the thriftiest first.

    Example:
        >>> [policy.query_rate for policy in vary("EW", "query_rate", 3)]
        [0.01, 0.1, 1.0]
    """
    policy = as_policy(policy)
    rule, thrifty, lavish = _SPANS[setting]
    values = np.geomspace(thrifty, lavish, points)
    if setting == "sigma" and policy.charge_unasked:
        values = lavish * (SMALLEST_PUBLISHED_SIGMA / lavish) ** (np.linspace(1, 0, points) ** 2.5)
    return [replace(policy, **rule, **{setting: value}).essentials() for value in values.tolist()]


def sweep(
    data: Annotations,
    truth: Answers,
    lines: Mapping[str, Sequence[Policy]],
    *,
    folds: int = 10,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Curve]:
    """One curve for each named list of policies, with all settings and folds replayed as one batch.

    Args:
        data: The recorded labels. Only someone who labelled an item can be asked for it.
        truth: The true answers, as `{item id: class}` or class codes.
        lines: The policies along each curve, by the curve's name.
        folds: How many parts the items with a truth are dealt into.
        seed: Fixes the folds and every random draw.
        progress: Called as `progress(share, doing)`.

    Returns:
        Each curve, by its name.

    Example:
        >>> from crowdcore import simulate_crowd
        >>> crowd = simulate_crowd(100, experts=3)
        >>> sweep(crowd.data, crowd.truth, {"σ": vary("EW", "sigma", 3)})["σ"].fold_accuracy.shape
        (3, 10)
    """
    policies = [policy for line in lines.values() for policy in line]
    outcomes = iter(replay_many(data, truth, policies, folds=folds, seed=seed, progress=progress))
    return {name: Curve(tuple(islice(outcomes, len(line)))) for name, line in lines.items()}
