"""What a user adds to a dataset: settings and decisions. It is small, and changes often."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dashboard.files.dataset import Dataset, Source
from dashboard.files.project.checks import Damaged, take, take_pairs, take_texts
from dashboard.wording import count


@dataclass(frozen=True, kw_only=True)
class Decisions:
    """All are kept by id and class name, which a later batch leaves as they are, and never by code."""

    rulings: dict[str, str] = field(default_factory=dict)
    """The class of each item that the user ruled on, in the order of ruling."""
    skipped: frozenset[str] = frozenset()
    blocked: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()
    payments: dict[str, str] = field(default_factory=dict)
    """Either "approve" or "reject", for each annotator whose pay the user has confirmed."""
    unconfirmed: dict[str, frozenset[str]] = field(default_factory=dict)
    """By the checksum of an MTurk file, the annotators whose pay was decided before that file was added."""

    def payments_in(self, batch: Source) -> dict[str, str]:
        """The pay decisions that were confirmed with this file in view."""
        earlier = self.unconfirmed.get(batch.checksum, frozenset())
        return {name: payment for name, payment in self.payments.items() if name not in earlier}

    def __len__(self) -> int:
        return sum(map(len, vars(self).values()))

    @property
    def summary(self) -> str:
        """Such as "3 items ruled on, 1 annotator blocked"."""
        payments = list(self.payments.values())
        tallies = (
            (len(self.rulings), "item", "ruled on"),
            (len(self.blocked), "annotator", "blocked"),
            (len(self.kept), "annotator", "kept"),
            (payments.count("approve"), "annotator", "approved for pay"),
            (payments.count("reject"), "annotator", "refused pay"),
        )
        return ", ".join(f"{count(number, noun)} {verb}" for number, noun, verb in tallies if number) or "no decisions"


@dataclass(frozen=True)
class Work:
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Plain values, by group and by name."""
    decisions: Decisions = field(default_factory=Decisions)

    def to_json(self) -> dict[str, Any]:
        decisions = self.decisions
        return {
            "settings": self.settings,
            "decisions": {
                "rulings": list(decisions.rulings.items()),
                "skipped": sorted(decisions.skipped),
                "blocked": sorted(decisions.blocked),
                "kept": sorted(decisions.kept),
                "payments": sorted(decisions.payments.items()),
                "unconfirmed": {checksum: sorted(names) for checksum, names in sorted(decisions.unconfirmed.items())},
            },
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Work:
        groups, decided = take(stored, "settings", dict), take(stored, "decisions", dict)
        settings = {group: take(groups, group, dict) for group in groups}
        if not all(_is_plain(value) for group in settings.values() for value in group.values()):
            raise Damaged("a setting is not a plain value")
        unconfirmed = take(decided, "unconfirmed", dict) if "unconfirmed" in decided else {}
        if not all(re.fullmatch("[0-9a-f]{64}", checksum) for checksum in unconfirmed):
            raise Damaged("'unconfirmed' has a key that is no checksum")
        decisions = Decisions(
            rulings=take_pairs(decided, "rulings"),
            skipped=frozenset(take_texts(decided, "skipped")),
            blocked=frozenset(take_texts(decided, "blocked")),
            kept=frozenset(take_texts(decided, "kept")),
            payments=take_pairs(decided, "payments"),
            unconfirmed={checksum: frozenset(take_texts(unconfirmed, checksum)) for checksum in unconfirmed},
        )
        if not set(decisions.payments.values()) <= {"approve", "reject"}:
            raise Damaged("a pay decision is neither 'approve' nor 'reject'")
        return cls(settings, decisions)


@dataclass(frozen=True)
class Project:
    dataset: Dataset
    work: Work = field(default_factory=Work)


def _is_plain(value: Any) -> bool:
    return math.isfinite(value) if isinstance(value, float) else value is None or isinstance(value, str | int)
