"""Which item a reviewer should rule on next."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import numpy as np

from crowdcore.annotations import UNKNOWN, Answers
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.budget.audit import audit_order, seen_items
from crowdcore.consensus.result import Consensus
from crowdcore.errors import InputError
from crowdcore.quality.rings import Rings

Reason = Literal["camps", "doubt", "audit"]
AUDIT_SHARE = 0.25


@dataclass(frozen=True)
class Question:
    """An item to rule on, and why: to settle two "camps", because of the fit's "doubt", or for the random "audit"."""

    item: int
    reason: Reason


class ReviewQueue:
    """The order of review under one fit. Build another whenever the fit has learned from new rulings."""

    def __init__(
        self, fit: Consensus, *, rings: Rings | None = None, gold: IntArray | None = None, seed: int = 0
    ) -> None:
        """`gold` has the answers that were known before the review. Their items are never asked about."""
        self._data = fit.data
        self._audit = audit_order(fit.data, seed, gold)
        by_worth = self._audit[np.argsort(-teaching_value(fit)[self._audit], kind="stable")]
        camps = rings.camps if rings else None
        self._settling = by_worth[:0] if camps is None or camps.settled else camps.items[np.isin(camps.items, by_worth)]
        self._by_worth = by_worth

    def questions(
        self, rulings: Answers, skipped: Collection[Any] = (), audit_share: float = AUDIT_SHARE
    ) -> Iterator[Question]:
        """The items not yet ruled on or skipped, with audit items evenly spaced among them."""
        if not 0 <= audit_share <= 1:
            raise InputError(f"The audit share must lie between 0 and 1, and it is {audit_share}.")
        seen = seen_items(self._data, self._data.encode_answers(rulings), skipped)

        def unseen(*lists: tuple[IntArray, Reason]) -> Iterator[Question]:
            return (Question(int(item), reason) for items, reason in lists for item in items if not seen[item])

        audits = unseen((self._audit, "audit"))
        lessons = unseen((self._settling, "camps"), (self._by_worth, "doubt"))
        for turn in count(np.count_nonzero(seen)):
            question = next(audits if int((turn + 1) * audit_share) > int(turn * audit_share) else lessons, None)
            if question is None:
                return
            seen[question.item] = True
            yield question


def teaching_value(fit: Consensus) -> FloatArray:
    return 1 - fit.confidence
