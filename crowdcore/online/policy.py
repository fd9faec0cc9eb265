"""A policy is a forecaster, a who-rule and a when-rule. The paper's names are presets."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from crowdcore.errors import InputError, NeedsTwoClasses

Forecaster = Literal["ew", "gf", "log-odds"]
WhoRule = Literal["all", "reliable", "random"]
WhenRule = Literal["always", "margin", "difference", "random"]

_INITIALS: dict[Forecaster, str] = {"ew": "EW", "gf": "GF", "log-odds": "LO"}
_PATTERNS: dict[tuple[WhoRule, WhenRule], str] = {
    ("all", "always"): "{}",
    ("all", "margin"): "MA{}",
    ("all", "difference"): "WA{}",
    ("all", "random"): "R{}",
    ("reliable", "always"): "{}-Who",
    ("random", "always"): "R{}-Who",
    ("reliable", "margin"): "{}-All",
    ("random", "random"): "R{}-All",
}
# Outside this range exp(−η) is 1 or 0 in floating point, and the losses can no longer be recovered from it.
_ETA_RANGE = (1e-9, 500.0)


@dataclass(frozen=True)
class Policy:
    """How to combine labels, whom to ask for them, and when to pay the reviewer for the truth.

    Example:
        >>> Policy("gf", who="reliable", when="margin").name
        'GF-All'
    """

    forecaster: Forecaster = "ew"
    who: WhoRule = "all"
    when: WhenRule = "always"
    eta: float | None = None
    """The learning rate η. None gives √(8 ln N / T), for N annotators and T training items."""
    sigma: float = 0.03
    """σ of the "reliable" who-rule: the larger, the more annotators are asked."""
    delta: float = 0.2
    """δ of the "margin" when-rule: the larger, the more truths are queried."""
    beta: float = 0.1
    """β of the "difference" when-rule: the smaller, the more truths are queried."""
    ask_rate: float | None = None
    """The "random" who-rule's chance of asking an annotator. None lets a replay match what σ would spend."""
    query_rate: float | None = None
    """The "random" when-rule's chance of a query. None lets a replay match what δ would spend."""
    published_margin: bool = False
    """As published: take |p| as the margin, where p is the forecast for the second of two classes."""
    charge_unasked: bool = False
    """As published: score annotators who were not asked, which reads labels that nobody paid for."""

    def __post_init__(self) -> None:
        for field, kind in (("forecaster", Forecaster), ("who", WhoRule), ("when", WhenRule)):
            if getattr(self, field) not in get_args(kind):
                raise InputError(f"`{field}` must be one of {get_args(kind)}, and it is {getattr(self, field)!r}.")
        if self.eta is not None and not _ETA_RANGE[0] <= self.eta <= _ETA_RANGE[1]:
            raise InputError(f"The learning rate eta must lie between 1e-9 and 500, and it is {self.eta}.")
        for field in ("sigma", "delta", "beta"):
            if not 0 < getattr(self, field) < math.inf:
                raise InputError(f"The setting {field} must be a number above 0, and it is {getattr(self, field)}.")
        for field in ("ask_rate", "query_rate"):
            if getattr(self, field) is not None and not 0 <= getattr(self, field) <= 1:
                raise InputError(f"The {field} must lie between 0 and 1, and it is {getattr(self, field)}.")

    @classmethod
    def named(cls, name: str, **settings: Any) -> Policy:
        """The preset with one of the names in `POLICIES`, in any case, and with any other settings given.

        Args:
            name: Such as "EW-All".
            settings: Any of a policy's fields.

        Returns:
            The policy.

        Example:
            >>> Policy.named("maew", delta=0.05).when
            'margin'
        """
        for known, preset in POLICIES.items():
            if known.lower() == name.strip().lower().replace("log-odds", "lo"):
                return replace(preset, **settings)
        raise InputError(f"There is no policy {name!r}. Choose one of {', '.join(POLICIES)}.")

    @property
    def name(self) -> str:
        """The preset's name, or the three parts where no preset combines them."""
        pattern = _PATTERNS.get((self.who, self.when), f"{{}} (who: {self.who}, when: {self.when})")
        return pattern.format(_INITIALS[self.forecaster])

    @property
    def keeps_bound(self) -> bool:
        """Whether Theorem 1 promises its bound: only for EW and GF, and when they see every label and truth."""
        return self.forecaster != "log-odds" and self.who == "all" and self.when == "always"

    def essentials(self) -> Policy:
        """The policy with the settings that it never reads at their defaults, so that equal policies compare equal."""
        model = self.deliberate()
        is_read = {
            "sigma": model.who == "reliable",
            "delta": model.when == "margin",
            "published_margin": model.when == "margin",
            "beta": self.when == "difference",
            "ask_rate": self.who == "random",
            "query_rate": self.when == "random",
        }
        return replace(self, **{field: getattr(Policy, field) for field, read in is_read.items() if not read})

    def deliberate(self) -> Policy:
        """The policy whose spending this one matches: itself, unless it has a random rule with no rate."""
        who = "reliable" if self.who == "random" and self.ask_rate is None else self.who
        when = "margin" if self.when == "random" and self.query_rate is None else self.when
        return replace(self, who=who, when=when)

    def learning_rate(self, n_annotators: int, n_items: int) -> float:
        """η as set, or else the value that makes Theorem 1's bound least."""
        return self.eta or math.sqrt(8 * math.log(max(n_annotators, 2)) / max(n_items, 1))

    def check_classes(self, n_classes: int) -> None:
        if n_classes < 2:
            raise InputError("Every label is of one class, so no annotator can be told from another.")
        if n_classes > 2 and self.forecaster == "gf":
            remedy = f"Use {replace(self, forecaster='ew').name}, which takes any number."
            raise NeedsTwoClasses(f"The greedy forecaster of {self.name}", n_classes, remedy)
        if n_classes > 2 and self.published_margin and self.when == "margin":
            raise NeedsTwoClasses("The margin as published, |p|,", n_classes, "Switch it off to use any number.")


POLICIES: dict[str, Policy] = {
    pattern.format(initials): Policy(forecaster, who, when)
    for forecaster, initials in _INITIALS.items()
    for (who, when), pattern in _PATTERNS.items()
}
"""The paper's sixteen policies, and the same eight for the log-odds forecaster, LO."""


def as_policy(policy: Policy | str) -> Policy:
    return Policy.named(policy) if isinstance(policy, str) else policy
