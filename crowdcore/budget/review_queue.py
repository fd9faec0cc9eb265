"""Which item a reviewer should rule on next."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.budget.audit import audit_order, seen_items
from crowdcore.data.annotations import Answers
from crowdcore.errors import InputError
from crowdcore.models.consensus import Consensus
from crowdcore.rings import Rings

Reason = Literal["camps", "doubt", "audit", "again"]
AUDIT_SHARE = 0.25
# Camps that this many answers have not settled are each right in part, and must not keep the queue to themselves.
_MOST_SETTLING = 20
# A fit that is too sure hides its mistakes, so the share of votes against its label counts as doubt too.
_DISSENT = 0.3
_PASSED_ON = 2.0


@dataclass(frozen=True)
class Question:
    item: int
    reason: Reason
    """To settle two "camps", for the fit's "doubt", for the random "audit", or "again" at the reviewer's wish."""


class ReviewQueue:
    """The order of review under one fit. Build another whenever the fit has learned from new rulings."""

    def __init__(
        self, fit: Consensus, *, rings: Rings | None = None, gold: IntArray | None = None, seed: int = 0
    ) -> None:
        """`gold` has the answers that were known before the review. Their items are never asked about."""
        self._data = fit.data
        self._audit = audit_order(fit.data, seed, gold)
        by_worth = self._audit[np.argsort(-teaching_value(fit)[self._audit], kind="stable")]
        self._by_worth = by_worth
        self._settling = by_worth[:0]
        if rings and rings.camps and not rings.camps.settled:
            disputed = rings.camps.items[np.isin(rings.camps.items, by_worth)]
            self._settling = disputed[: max(_MOST_SETTLING - sum(rings.camps.gold_wins), 0)]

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
        for turn in count(int(seen.sum())):
            question = next(audits if int((turn + 1) * audit_share) > int(turn * audit_share) else lessons, None)
            if question is None:
                return
            seen[question.item] = True
            yield question


def teaching_value(fit: Consensus) -> FloatArray:
    """Per item, roughly how many labels its answer would correct: its own, and others through its annotators.

    An answer moves an annotator's record by one part in their count of labels, and that move touches each of their
    other items. So what it passes on follows the mean doubt of those items.
    """
    data = fit.data
    n_labels = np.maximum(data.labels_per_item, 1)
    doubt = 1 - fit.confidence
    dissent = 1 - data.votes[np.arange(data.n_items), fit.winner] / n_labels
    own = doubt[data.item]
    elsewhere = np.bincount(data.annotator, own, data.n_annotators)[data.annotator] - own
    passed_on = np.bincount(data.item, elsewhere / (data.labels_per_annotator[data.annotator] + 5), data.n_items)
    return ((1 - _DISSENT) * doubt + _DISSENT * dissent) * (1 + _PASSED_ON * passed_on / np.sqrt(n_labels))
