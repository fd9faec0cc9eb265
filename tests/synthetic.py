"""Seeded crowds of any size as plain arrays, made without the product's own simulator."""

import numpy as np

from crowdcore import Annotations


def columns(n_items, n_annotators, n_classes=2, per_item=5, *, seed=0):
    """Item, annotator and label of each row, in item order, and each item's true class.

    An annotator knows the class on 30 to 90% of the items, and otherwise picks any class.
    """
    rng = np.random.default_rng(seed)
    truth = rng.integers(n_classes, size=n_items)
    # Gaps that cannot add up to a full turn keep an item's annotators distinct.
    gaps = rng.integers(1, n_annotators // per_item + 1, size=(n_items, per_item))
    annotator = (rng.integers(n_annotators, size=(n_items, 1)) + gaps.cumsum(axis=1)).ravel() % n_annotators
    item = np.repeat(np.arange(n_items), per_item)
    knows = rng.random(len(item)) < rng.uniform(0.3, 0.9, n_annotators)[annotator]
    return item, annotator, np.where(knows, truth[item], rng.integers(n_classes, size=len(item))), truth


def crowd(n_items, n_annotators, n_classes=2, per_item=5, *, seed=0, kept=1.0):
    """The same as a table and its truth. With `kept` below 1, items have unequal numbers of labels, or none."""
    item, annotator, label, truth = columns(n_items, n_annotators, n_classes, per_item, seed=seed)
    ids = (tuple(range(n)) for n in (n_items, n_annotators, n_classes))
    return Annotations(item, annotator, label, *ids).where(np.random.default_rng(seed).random(len(item)) < kept), truth
