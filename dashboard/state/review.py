"""What the user has decided about items and annotators."""

from collections.abc import Iterable
from typing import Literal

import param

Payment = Literal["approve", "reject"]


class ReviewState(param.Parameterized):
    """Values are replaced and never changed in place, so that watchers see every change."""

    rulings = param.Dict({}, doc="The class that the user chose for each item id, in the order of ruling.")
    skipped = param.ClassSelector(class_=frozenset, default=frozenset(), doc="Item ids that the user passed over.")
    blocked = param.ClassSelector(class_=frozenset, default=frozenset(), doc="Annotator ids that must not count.")
    kept = param.ClassSelector(class_=frozenset, default=frozenset(), doc="Annotator ids that must count.")
    payments = param.Dict({}, doc='"approve" or "reject" for each annotator id on whose pay the user has decided.')
    unconfirmed = param.Dict({}, doc="By an MTurk file's checksum, the ids whose pay was decided before it came.")

    def clear(self) -> None:
        self.param.update({name: spec.default for name, spec in self.param.objects().items() if name != "name"})

    def rule(self, item: str, answer: str) -> None:
        self.param.update(rulings={**self._rulings_without(item), item: answer}, skipped=self.skipped - {item})

    def skip(self, item: str) -> None:
        self.param.update(rulings=self._rulings_without(item), skipped=self.skipped | {item})

    def reopen(self, item: str) -> None:
        """Take back the item's ruling or skip."""
        self.param.update(rulings=self._rulings_without(item), skipped=self.skipped - {item})

    def pay(self, annotators: Iterable[str], payment: Payment | None) -> None:
        """Record a decision that the user has confirmed for all the files, or with None take it back."""
        decided = dict.fromkeys(annotators, payment)
        self.param.update(
            payments={name: decision for name, decision in (self.payments | decided).items() if decision},
            unconfirmed={
                batch: rest for batch, names in self.unconfirmed.items() if (rest := names.difference(decided))
            },
        )

    @property
    def outdated_payments(self) -> frozenset[str]:
        """The annotators whose pay was decided before the latest MTurk file was added."""
        return frozenset().union(*self.unconfirmed.values())

    def _rulings_without(self, item: str) -> dict[str, str]:
        return {other: answer for other, answer in self.rulings.items() if other != item}
