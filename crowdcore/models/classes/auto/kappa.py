"""Fleiss's kappa over all the pairs of labels that share an item. For equal annotators it is their skill squared."""

import numpy as np

from crowdcore.arrays import FloatArray, IntArray, normalise
from crowdcore.data.annotations import Annotations
from crowdcore.engine.cells import item_cells
from crowdcore.engine.linear import sum_by


def error_among_guessers(data: Annotations) -> float:
    """The standard error that the whole crowd's kappa would have if nobody looked at the items."""
    return float(_error(_by_chance(data.class_counts.sum(axis=0)), _pairs(data.labels_per_item).sum() + 1e-9))


def kappa_of_crowd(data: Annotations) -> float:
    everyone = np.zeros(data.n_annotators, dtype=np.intp), np.zeros(data.n_items, dtype=np.intp)
    return float(kappa_of_teams(data, *everyone)[0][0])


def kappa_of_teams(data: Annotations, team: IntArray, of_item: IntArray) -> tuple[FloatArray, FloatArray]:
    """Per team, kappa and its standard error among guessers, from the team of each annotator and of each item."""
    n_teams, votes = int(team.max()) + 1, item_cells(data)
    counts = np.zeros((n_teams, data.n_classes))
    np.add.at(counts, team, data.class_counts)
    by_chance, n_pairs = _by_chance(counts), sum_by(of_item, _pairs(data.labels_per_item), n_teams) + 1e-9
    agreeing = sum_by(of_item[votes.owner], _pairs(votes.size), n_teams) / n_pairs
    return (agreeing - by_chance) / (1 - by_chance), _error(by_chance, n_pairs)


def _error(by_chance: FloatArray, n_pairs: FloatArray | float) -> FloatArray:
    return np.sqrt(by_chance / (1 - by_chance) / n_pairs)


def _by_chance(counts: FloatArray | IntArray) -> FloatArray:
    shares = normalise(counts + 1.0)
    return np.einsum("...k,...k->...", shares, shares)


def _pairs(n: FloatArray | IntArray) -> FloatArray:
    return n * (n - 1.0) / 2
