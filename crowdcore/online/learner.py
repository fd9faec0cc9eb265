"""A policy run one item at a time, for a live labelling pipeline."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.errors import InputError
from crowdcore.online import forecasters, when, who
from crowdcore.online.batch import Batch
from crowdcore.online.policy import Policy, as_policy
from crowdcore.online.record import Record, blank_records


@dataclass(frozen=True)
class Forecast:
    """A learner's answer for one item."""

    label: Any
    """The most probable class. A tie goes to the first."""
    probabilities: Mapping[Any, float]
    labels: Mapping[Any, Any]
    """The labels that it rests on, by annotator."""


class Learner:
    """Call `whom_to_ask`, `predict` and `should_query` for each item, and `update` when a truth comes back.

    A forecast carries its own labels, so many items can be under way at once and truths can come back late.
    An annotator who was not named at the start joins with a clean record.

    Args:
        annotators: The ids of those known at the start.
        classes: The possible answers.
        policy: A `Policy`, or a name in `POLICIES`.
        n_items: How many items the learner expects to learn from. It only sets the default learning rate.
        seed: Fixes every random draw.

    Example:
        >>> learner = Learner(["ann", "bob"], ["cat", "dog"], "EW")
        >>> learner.update(learner.predict({"ann": "cat", "bob": "dog"}), truth="dog")
        >>> learner.predict({"ann": "cat", "bob": "dog"}).label
        'dog'
    """

    def __init__(
        self,
        annotators: Iterable[Any],
        classes: Iterable[Any],
        policy: Policy | str = "EW-All",
        *,
        n_items: int = 400,
        seed: int | np.random.Generator = 0,
    ) -> None:
        self.policy = as_policy(policy)
        if self.policy.deliberate() != self.policy:
            raise InputError(
                f"Outside a replay, {self.policy.name} has no twin whose spending it can match. "
                "Give each of its random rules a rate: `ask_rate`, `query_rate`."
            )
        self.classes = tuple(dict.fromkeys(classes))
        self.n_seen = 0
        self.n_queried = 0
        self._position = {annotator: code for code, annotator in enumerate(dict.fromkeys(annotators))}
        self._batch = Batch([self.policy], len(self.classes), len(self._position), n_items)
        self._records = blank_records(1, len(self._position))
        self._rng = np.random.default_rng(seed)

    @property
    def weights(self) -> dict[Any, float]:
        """Each annotator's share of the weight."""
        if not self._position:
            return {}
        shares = forecasters.weight_shares(self._batch, self._record_of(self._position))
        return dict(zip(self._position, shares.ravel().tolist(), strict=True))

    def whom_to_ask(self, available: Iterable[Any] | None = None, *, explore: bool = True) -> list[Any]:
        """Choose who should label the next item.

        Args:
            available: The ids of those at work now. By default all are.
            explore: Whether to try out people whose record is short. Pass False once you buy no more truths.

        Returns:
            The ids of at least one of them.

        Example:
            >>> Learner("abc", [0, 1]).whom_to_ask(["b"])
            ['b']
        """
        candidates = list(dict.fromkeys(self._position if available is None else available))
        if not candidates:
            raise InputError("Nobody is available to label the item.")
        record = self._record_of(candidates)
        draws = self._rng.random(len(candidates))[:, None]
        trial = who.on_trial(self._batch, record, draws) if explore else None
        asked = who.ask(self._batch, who.risk(self._batch, record), draws, trial=trial)
        return [candidates[seat] for seat in np.flatnonzero(asked)]

    def predict(self, labels: Mapping[Any, Any]) -> Forecast:
        """Combine the labels that came back. It does not matter if some of those asked never answered.

        Args:
            labels: The class that each annotator gave, by their id.

        Returns:
            The likeliest class, and the probability of each.

        Example:
            >>> Learner("ab", ["no", "yes"]).predict({"a": "no", "b": "yes"}).probabilities
            {'no': 0.5, 'yes': 0.5}
        """
        if not labels:
            raise InputError("A forecast needs at least one label.")
        codes = self._encode(labels.values())
        say = forecasters.log_weights(self._batch, self._record_of(labels))
        chances = forecasters.forecast(self._batch, say, codes, np.ones(codes.shape, dtype=bool)).ravel()
        probabilities = dict(zip(self.classes, chances.tolist(), strict=True))
        return Forecast(self.classes[chances.argmax()], probabilities, dict(labels))

    def should_query(self, forecast: Forecast) -> bool:
        """Decide whether an item is worth the reviewer's time. Call it once an item: it counts the items seen.

        Args:
            forecast: What `predict` gave for the item.

        Returns:
            Whether to ask for the truth. A rule that draws at random may answer differently another time.

        Example:
            >>> learner = Learner("ab", ["no", "yes"], "MAEW")
            >>> learner.should_query(learner.predict({"a": "no", "b": "yes"}))
            True
        """
        codes = self._encode(forecast.labels.values())
        chance = when.query_chance(
            self._batch,
            self._record_of(forecast.labels),
            codes,
            np.ones(codes.shape, dtype=bool),
            np.reshape(list(forecast.probabilities.values()), (1, -1, 1)),
            self.n_seen,
            np.array(self.n_queried),
        )
        self.n_seen += 1
        return bool(self._rng.random() < chance.item())

    def update(self, forecast: Forecast, truth: Any, *, unasked: Mapping[Any, Any] | None = None) -> None:
        """Learn from the reviewer's answer.

        Args:
            forecast: What `predict` gave for the item. Its labels are scored.
            truth: The reviewer's answer.
            unasked: Further labels for the same item, by annotator, to be scored as well.

        Example:
            >>> learner = Learner("ab", ["no", "yes"])
            >>> learner.update(learner.predict({"a": "no", "b": "yes"}), "yes")
            >>> learner.weights["b"] > learner.weights["a"]
            True
        """
        labels = {**(unasked or {}), **forecast.labels}
        wrong = self._encode(labels.values()) != self._encode([truth])
        slots = self._slots(labels)
        seated = self._records.take(slots, axis=-1)
        forecasters.charge(self._batch, Record(*seated), wrong, np.ones_like(wrong), np.array(True))
        self._records[..., slots] = seated
        self.n_queried += 1

    def _record_of(self, annotators: Iterable[Any]) -> Record:
        slots = self._slots(annotators)
        seated: FloatArray = self._records.take(slots, axis=-1)
        return Record(*seated)

    def _slots(self, annotators: Iterable[Any]) -> IntArray:
        slots = [[self._position.setdefault(annotator, len(self._position))] for annotator in annotators]
        if joined := len(self._position) - self._records.shape[-1]:
            self._records = np.concatenate([self._records, blank_records(1, joined)], axis=-1)
        return np.array(slots)

    def _encode(self, labels: Iterable[Any]) -> IntArray:
        given = list(labels)
        if strays := [label for label in given if label not in self.classes]:
            raise InputError(f"The label {strays[0]!r} is not among the classes {list(self.classes)!r}.")
        return np.array([[self.classes.index(label)] for label in given])
