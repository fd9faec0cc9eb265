"""Which item a reviewer should answer next."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import numpy as np

from crowdcore.analysis import Analysis, known_answers
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.budget.audit import audit_order, seen_items
from crowdcore.data.annotations import Annotations, Answers
from crowdcore.errors import InputError
from crowdcore.models.consensus import Consensus
from crowdcore.rings import Rings

Reason = Literal["camps", "doubt", "audit", "again"]
AUDIT_SHARE = 0.25


@dataclass(frozen=True)
class _Queue:
    most_settling: int = 20
    """Camps that this many answers have not settled are each right in part, and must not keep the queue."""
    dissent: float = 0.3
    """The weight of the share of votes against the answer, which shows the mistakes of a fit that is too sure."""
    passed_on: float = 2.0
    """The weight of what an answer teaches about other items, against its worth for its own."""
    prior_labels: int = 5
    """An annotator's record starts with this many labels, which an answer must also outweigh."""


@dataclass(frozen=True)
class Prompt:
    """One item to put before the reviewer."""

    item: int
    reason: Reason
    """To settle two "camps", for the fit's "doubt", for the random "audit", or "again" at the reviewer's wish."""


class ReviewQueue:
    """The order of review under one fit. Build another whenever the fit has learned from new rulings.

    Args:
        fit: A consensus on classes, or the `Analysis` of a question of any kind, which brings its own rings, known
            answers and seed.
        rings: Where they show two camps, the items that would settle them come first.
        gold: The class codes of the answers that were known before the review. Their items are never asked about.
        seed: Fixes the order of the audit.

    Example:
        >>> from crowdcore import analyze
        >>> data = Annotations.from_columns("aaabbb", "xyzxyz", ["cat", "cat", "cat", "dog", "dog", "cat"])
        >>> next(ReviewQueue(analyze(data)).questions({}))
        Prompt(item=1, reason='doubt')
    """

    def __init__(
        self, fit: Consensus | Analysis, *, rings: Rings | None = None, gold: IntArray | None = None, seed: int = 0
    ) -> None:
        if isinstance(fit, Analysis):
            self._data, doubt, answer = fit.consensus.data, fit.doubt, fit.answer
            rings, seed = fit.rings, fit.settings.seed
            gold = known_answers(fit.data, fit.question.gold, fit.question.audit)
        else:
            self._data, doubt, answer = fit.data, 1 - fit.confidence, fit.winner
        self._audit = audit_order(self._data, seed, gold)
        worth = teaching_value(self._data, doubt, answer)
        self._by_worth = self._audit[np.argsort(-worth[self._audit], kind="stable")]
        self._settling = self._by_worth[:0]
        if rings and rings.camps and not rings.camps.settled:
            disputed = rings.camps.items[np.isin(rings.camps.items, self._by_worth)]
            self._settling = disputed[: max(_Queue.most_settling - sum(rings.camps.gold_wins), 0)]

    def questions(
        self, rulings: Answers, skipped: Collection[Any] = (), audit_share: float = AUDIT_SHARE
    ) -> Iterator[Prompt]:
        """The items not yet answered or skipped, with audit items evenly spaced among them.

        Args:
            rulings: All of the reviewer's answers so far, as `{item id: class}` or class codes.
            skipped: The ids of the items that they passed over.
            audit_share: The share of the items that are drawn at random.

        Returns:
            Each item's code, with the reason for asking about it.
        """
        if not 0 <= audit_share <= 1:
            raise InputError(f"The audit share must lie between 0 and 1, and it is {audit_share}.")
        seen = seen_items(self._data, self._data.encode_answers(rulings), skipped)

        def unseen(*lists: tuple[IntArray, Reason]) -> Iterator[Prompt]:
            return (Prompt(int(item), reason) for items, reason in lists for item in items if not seen[item])

        audits = unseen((self._audit, "audit"))
        chosen = unseen((self._settling, "camps"), (self._by_worth, "doubt"))
        for turn in count(int(seen.sum())):
            prompt = next(audits if int((turn + 1) * audit_share) > int(turn * audit_share) else chosen, None)
            if prompt is None:
                return
            seen[prompt.item] = True
            yield prompt


def teaching_value(data: Annotations, doubt: FloatArray, answer: IntArray) -> FloatArray:
    """Per item, roughly how many results a ruling would correct: its own, and others through its annotators.

    A ruling moves an annotator's record by one part in their count of labels, and that move touches each of their
    other items. So what it passes on follows the mean doubt of those items.
    """
    n_labels = np.maximum(data.labels_per_item, 1)
    dissent = 1 - np.bincount(data.item, data.label == answer[data.item], data.n_items) / n_labels
    own = doubt[data.item]
    elsewhere = np.bincount(data.annotator, own, data.n_annotators)[data.annotator] - own
    record = data.labels_per_annotator[data.annotator] + _Queue.prior_labels
    passed_on = np.bincount(data.item, elsewhere / record, data.n_items) / np.sqrt(n_labels)
    return ((1 - _Queue.dissent) * doubt + _Queue.dissent * dissent) * (1 + _Queue.passed_on * passed_on)
