"""The answers of the crowd outside a cluster, by a vote in which each annotator's weights are fitted by EM.

A label adds log P(label | it is right) / P(label | it is wrong) to its own class and nothing to the others. With two
classes that is Dawid and Skene's model. With more, a pass costs the same however many classes there are.
"""

from typing import NamedTuple

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.cells import Cells, annotator_cells, sum_into
from crowdcore.engine.loop import FitOptions, Step, maximise

_TINY = 1e-9


class _Tuning(NamedTuple):
    """The vote need only be good enough to tell which items are disputed."""

    prior_labels: int = 3  # at the crowd's rates, added to each annotator's own
    shared_error: float = 0.05  # the correlation assumed between errors on one item
    tolerance: float = 2e-3  # in any probability
    fewest_iterations: int = 5  # however many labels there are
    most_iterations: int = 40  # however few
    label_visits: int = 4_000_000  # in all iterations, between those two limits


_TUNED = _Tuning()


def weighted_answers(data: Annotations) -> tuple[IntArray, FloatArray]:
    """Per item, the likeliest class (`UNKNOWN` if it has no label), and its probability."""
    # A common class can be the likeliest for an item on which nobody chose it.
    common = np.argsort(-data.class_counts.sum(axis=0), kind="stable")[:2].tolist()
    options, habits = Cells(data.item, data.label, data.n_items, data.n_classes, common), annotator_cells(data)
    n_votes = data.labels_per_item[options.owner]
    prevalence: FloatArray = np.empty(0)
    weight: FloatArray = np.empty(0)

    def advance(posterior: FloatArray) -> Step:
        nonlocal prevalence, weight
        counts = np.bincount(options.label, posterior * (n_votes > 0), data.n_classes) + 1
        prevalence, right = counts / counts.sum(), sum_into(habits.of_row, len(habits), posterior, options.of_row)
        weight = _log_likelihood_ratios(habits, right, prevalence)
        posterior = expect(1.0)
        return Step(posterior, posterior)

    def expect(temperature: FloatArray | float) -> FloatArray:
        score = sum_into(options.of_row, len(options), weight, habits.of_row) / temperature
        prior, shift = prevalence[options.label], options.largest(score)
        mass = prior * np.exp(score - shift[options.owner])
        unchosen = (1 - options.total(prior)) * np.exp(np.minimum(-shift, 50))
        has_all = np.bincount(options.owner) == data.n_classes
        return mass / (options.total(mass) + np.where(has_all, 0, unchosen))[options.owner]

    affordable = _TUNED.label_visits // max(data.n_labels, 1)
    n_iterations = int(np.clip(affordable, _TUNED.fewest_iterations, _TUNED.most_iterations))
    shares = options.size / np.maximum(n_votes, 1)
    maximise(advance, shares, FitOptions(max_iter=n_iterations, tol=_TUNED.tolerance), "Voting")
    posterior = expect(_temperatures(data, weight)[options.owner])
    best = options.leader(posterior)
    return np.where(data.labels_per_item > 0, options.label[best], UNKNOWN), posterior[best]


def _log_likelihood_ratios(habits: Cells, right: FloatArray, prevalence: FloatArray) -> FloatArray:
    """Per annotator and class given, from the expected number of right labels."""
    n_classes, label, prior = len(prevalence), habits.label, _TUNED.prior_labels
    wrong = np.maximum(habits.size - right, 0)
    # The items behind wrong labels are shared among the other classes by prevalence: exact for two classes.
    spread = wrong / np.maximum(1 - prevalence[label], _TINY)
    met = right + prevalence[label] * (habits.total(spread)[habits.owner] - spread)
    not_met = np.maximum(habits.total(habits.size)[habits.owner] - met, wrong)

    all_right, all_wrong, all_spread = (np.bincount(label, x, n_classes) for x in (right, wrong, spread))
    all_met = all_right + prevalence * (all_spread.sum() - all_spread)
    usual_hit = (all_right + 1) / (all_met + 2)
    usual_alarm = (all_wrong + 1 / n_classes) / (np.maximum(habits.size.sum() - all_met, all_wrong) + 2)
    hit = (right + prior * usual_hit[label]) / (met + prior)
    alarm = (wrong + prior * usual_alarm[label]) / (not_met + prior)
    return np.log(hit / alarm)


def _temperatures(data: Annotations, weight: FloatArray) -> FloatArray:
    """Per item. It grows with the number of votes that carry weight, so that spammers do not raise it."""
    habits, n_labels = annotator_cells(data), data.labels_per_annotator
    strength = (habits.total(habits.size * weight) / np.maximum(n_labels, 1)) ** 2
    typical = (n_labels @ strength**2 + _TINY) / (n_labels @ strength + _TINY)
    n_effective = sum_into(data.item, data.n_items, np.minimum(strength / typical, 1), data.annotator)
    return 1 + _TUNED.shared_error * np.maximum(n_effective - 1, 0)
