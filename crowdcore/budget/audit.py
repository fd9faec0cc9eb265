"""Accuracy from a random sample of the reviewer's rulings.

The seed and its id give each item a place in one random order. The audit walks down that order, and the sample is
its longest opening stretch in which every item has been ruled on or skipped, by way of the audit or of the queue.
The stretch ends just before an item that nobody has seen. That is inverse sampling without the last draw (Haldane's
estimator), so its mean is unbiased although the queue takes the hard items first. Nothing but the rulings is stored.
"""

import zlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdcore.analysis import Settings, fit_consensus
from crowdcore.arrays import BoolArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations, Answers
from crowdcore.estimate import Estimate, wilson_interval
from crowdcore.progress import Progress, silent


@dataclass(frozen=True, eq=False, kw_only=True)
class Audit:
    accuracy: Estimate | None
    """The share of all items that the consensus gets right without being told their answer. None with no sample."""
    items: IntArray
    """The codes of the sampled items that have a ruling."""
    n_skipped: int
    """Sampled items that were skipped. The interval allows that the consensus has all of them wrong, or none."""


def audit_order(data: Annotations, seed: int = 0, gold: IntArray | None = None) -> IntArray:
    """The items without a gold answer, in a random order that further items and labels do not disturb."""
    keys = np.fromiter(
        (zlib.crc32(str(item_id).encode(errors="surrogatepass")) for item_id in data.item_ids), np.uint64, data.n_items
    )
    # A checksum is linear, so similar ids get related keys until SplitMix64's finaliser has stirred them.
    keys += np.random.SeedSequence(seed).generate_state(1, np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    order = np.argsort(keys, kind="stable")
    return order if gold is None else order[gold[order] == UNKNOWN]


def seen_items(data: Annotations, rulings: IntArray, skipped: Collection[Any]) -> BoolArray:
    """Per item, whether it has been ruled on or skipped. Skipped ids that are not in the data are passed over."""
    seen = rulings != UNKNOWN
    seen[[data.item_index[item_id] for item_id in skipped if item_id in data.item_index]] = True
    return seen


def audit_accuracy(
    data: Annotations,
    rulings: Answers,
    *,
    skipped: Collection[Any] = (),
    gold: Answers | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Audit:
    """Estimate accuracy from answers that were given in the order of a `ReviewQueue`.

    The sample is scored against a fit that is given the gold and every ruling but the sample's own. Where it is known
    which answers were drawn at random, pass those to `analyze` as `audit`, which narrows every estimate.

    Args:
        data: The labels.
        rulings: The reviewer's answers, as `{item id: class}` or class codes.
        skipped: The ids of the items that the reviewer passed over.
        gold: Answers that were known before the review.
        settings: The method, and the seed that the queue was given.
        progress: Called as `progress(share, doing)`.

    Returns:
        The accuracy with its 95% interval, and the sample that it rests on.

    Example:
        >>> data = Annotations.from_columns("aabb", "xyxy", ["cat", "cat", "dog", "dog"])
        >>> audit_accuracy(data, {"a": "cat", "b": "cat"}, settings=Settings(method="majority")).accuracy.value
        0.5
    """
    settings = settings or Settings()
    ruled = data.encode_answers(rulings)
    known = data.encode_answers({} if gold is None else gold)
    order = audit_order(data, settings.seed, known)
    sample = order[np.logical_and.accumulate(seen_items(data, ruled, skipped)[order])]
    items = sample[ruled[sample] != UNKNOWN]
    n_skipped = len(sample) - len(items)
    if not len(items):
        return Audit(accuracy=None, items=items, n_skipped=n_skipped)
    allowed = np.where(ruled != UNKNOWN, ruled, known)
    allowed[items] = UNKNOWN
    fit = fit_consensus(data, settings, gold=allowed, progress=progress)
    hits = int(np.count_nonzero(fit.winner[items] == ruled[items]))
    low, _ = _interval(hits, len(sample), len(order))
    _, high = _interval(hits + n_skipped, len(sample), len(order))
    return Audit(accuracy=Estimate(hits / len(items), low, high), items=items, n_skipped=n_skipped)


def _interval(hits: int, n_sampled: int, n_items: int) -> tuple[float, float]:
    """Wilson's interval for a sample drawn without replacement, which closes as the sample becomes everything."""
    if n_sampled == n_items:
        return hits / n_items, hits / n_items
    worth = (n_items - 1) / (n_items - n_sampled)
    low, high = wilson_interval(hits * worth, n_sampled * worth)
    return float(low), float(high)
