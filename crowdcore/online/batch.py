"""Several policies side by side, so that one array operation steps them all.

The forecasters and the rules work on arrays shaped policies × seats × items. A seat is one annotator's place
at an item, so an item with three labels needs three seats however large the crowd. Forecasts are shaped
policies × classes × items. A live `Learner` is the case of one policy and one item.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdcore.online.policy import Policy

SEATS = CLASSES = -2
"""The axis of seats, or of classes in a forecast."""


def family(policy: Policy) -> tuple[str, bool]:
    """What the policies of one batch must share. Their rules and all their settings may differ."""
    return policy.forecaster, policy.charge_unasked


class Batch:
    """The settings of policies of one family, each as a column that broadcasts over seats and items."""

    def __init__(self, policies: Sequence[Policy], n_classes: int, n_annotators: int, n_items: int) -> None:
        for policy in policies:
            policy.check_classes(n_classes)
        self.size = len(policies)
        self.n_classes = n_classes
        self.forecaster, self.charge_unasked = family(policies[0])
        self.who_rules = {policy.who for policy in policies}
        self.when_rules = {policy.when for policy in policies}
        self.follows_who = {rule: _column(policy.who == rule for policy in policies) for rule in self.who_rules}
        self.follows_when = {rule: _column(policy.when == rule for policy in policies) for rule in self.when_rules}
        self.eta = _column(policy.learning_rate(n_annotators, n_items) for policy in policies)
        self.decay = np.exp(-self.eta)
        self.sigma = _column(policy.sigma for policy in policies)
        self.delta = _column(policy.delta for policy in policies)
        self.beta = _column(policy.beta for policy in policies)
        self.ask_rate = _column(policy.ask_rate if policy.who == "random" else 1.0 for policy in policies)
        self.query_rate = _column(policy.query_rate if policy.when == "random" else 1.0 for policy in policies)
        published = _column(policy.published_margin for policy in policies)
        self.published_margin = published if published.any() else None


def _column(values: Iterable[Any]) -> NDArray[Any]:
    return np.array(list(values)).reshape(-1, 1, 1)
