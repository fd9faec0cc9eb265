"""When to pay the reviewer for the truth: always, by margin (Eq. 7), by weighted difference (Theorems 2 and 3), or
at random."""

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.online.batch import CLASSES, SEATS, Batch
from crowdcore.online.forecasters import forecast, log_weights
from crowdcore.online.record import Record

WARM_UP = 10
"""The weighted difference is 0 while nothing is known, so that rule first queries this many disputed items.

Unanimous ones would leave the weights equal, and the rule would never query again.
"""


def query_chance(
    batch: Batch,
    record: Record,
    labels: IntArray,
    asked: BoolArray,
    probabilities: FloatArray,
    n_seen: int,
    n_queried: IntArray,
) -> FloatArray:
    """The chance of querying each item, after `n_seen` earlier items of which `n_queried` were queried."""
    chance = batch.query_rate
    if "margin" in batch.when_rules:
        by_margin = batch.delta / (batch.delta + _margin(batch, probabilities))
        chance = np.where(batch.follows_when["margin"], by_margin, chance)
    if "difference" in batch.when_rules:
        # The losses on the items that were not queried are taken to be in proportion to those that were.
        growth = np.maximum(n_seen / np.maximum(n_queried, 1), 1)
        projected = forecast(batch, log_weights(batch, Record(*(field * growth for field in record))), labels, asked)
        gap = np.maximum.reduce(np.abs(projected - probabilities), CLASSES, keepdims=True)
        wanted = gap > batch.beta
        if n_queried.min() < WARM_UP:
            wanted |= (n_queried < WARM_UP) & _disputed(labels, asked)
        chance = np.where(batch.follows_when["difference"], wanted, chance)
    return chance


def _margin(batch: Batch, probabilities: FloatArray) -> FloatArray:
    """The leading class's probability less the runner-up's, which is |2p − 1| for two classes."""
    if batch.n_classes > 2:
        ranked = np.sort(probabilities, CLASSES)
        return ranked[:, -1:] - ranked[:, -2:-1]
    second = probabilities[:, 1:]
    margin = np.abs(second - probabilities[:, :1])
    return margin if batch.published_margin is None else np.where(batch.published_margin, second, margin)


def _disputed(labels: IntArray, asked: BoolArray) -> BoolArray:
    highest = np.maximum.reduce(labels * asked, SEATS, keepdims=True)
    return np.logical_or.reduce(asked & (labels != highest), SEATS, keepdims=True)
