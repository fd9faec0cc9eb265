"""Welinder's model in one dimension, which the BALEA paper calls BIAS. It is for two classes.

Model: item i carries a signal x[i], drawn from Normal(−1, 0.8²) or Normal(+1, 0.8²) by its class. Annotator j names
the second class with probability Φ(w[j] · x[i] − τ[j]). The skill w is Normal(1, 1), and the threshold τ, which is
their lean toward the first class, is Normal(0, 3²).

Steps toward the most probable x, w and τ, from signals set by the vote shares:
    posterior[i] = the chance that x[i] came from each of the two Normals, so the consensus is the sign of x[i].
    One Newton step on each x, and then one on each pair (w, τ).

One departure: the thresholds average 0, weighted by labels. Without that, the most probable answer on sparse data
squeezes nearly all the signals into one of the two Normals, and lets large skills and thresholds explain the labels.

Welinder, Branson, Belongie and Perona, "The multidimensional wisdom of crowds", NIPS 2010.
"""

from dataclasses import dataclass

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, IntArray, read_only
from crowdcore.consensus.kernels import Run, item_runs
from crowdcore.consensus.loop import FitOptions, Step, believe, maximise, within_reach
from crowdcore.consensus.result import Consensus
from crowdcore.consensus.special import log_probit
from crowdcore.consensus.start import first_belief

_CLASS_MEANS = np.array([-1.0, 1.0])
_SIGNAL_PRECISION = 1 / 0.8**2
_THRESHOLD_PRECISION = 1 / 3.0**2


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WelinderFit(Consensus):
    signal: FloatArray
    """Per item, x: below 0 it looks like the first class, and near 0 it is ambiguous."""
    skill: FloatArray
    """Per annotator, w: at 0 their labels ignore the item, and below 0 they are inverted."""
    threshold: FloatArray
    """Per annotator, τ: above 0 they lean toward the first class."""


def welinder(data: Annotations, options: FitOptions) -> WelinderFit:
    cuts = [data.n_annotators, 2 * data.n_annotators]

    def advance(state: FloatArray) -> Step:
        state = state.copy()
        skill, threshold, signal = np.split(state, cuts)
        posterior, log_density = _classify(signal, options.gold)
        objective = log_density.sum() - (((skill - 1) ** 2).sum() + _THRESHOLD_PRECISION * (threshold**2).sum()) / 2
        expected_signal = posterior @ _CLASS_MEANS
        sums = np.zeros((5, data.n_annotators))
        for run in item_runs(data):
            own = skill.take(run.annotator), threshold.take(run.annotator)
            objective += _refit_signals(run, signal[run.items], expected_signal[run.items], *own)
            x = signal[run.items].take(run.item)
            _, pull, firmness = _probit_terms(run, x, *own)
            for total, term in zip(sums, (pull * x, -pull, firmness * x**2, -firmness * x, firmness), strict=True):
                np.add.at(total, run.annotator, term)
        _refit_annotators(skill, threshold, sums, data.labels_per_annotator)
        return Step(state, _classify(signal, options.gold)[0], float(objective))

    first_signal = first_belief(data, options.gold) @ _CLASS_MEANS
    start = np.concatenate([np.ones(data.n_annotators), np.zeros(data.n_annotators), first_signal])
    last, stop = maximise(advance, start, options, "Welinder's model", within_reach)
    skill, threshold, signal = np.split(read_only(last.state), cuts)
    return WelinderFit(
        data=data,
        method="welinder",
        posterior=last.posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        signal=signal,
        skill=skill,
        threshold=threshold,
    )


def _classify(signal: FloatArray, gold: IntArray | None) -> tuple[FloatArray, FloatArray]:
    return believe((-_SIGNAL_PRECISION / 2 * (signal - _CLASS_MEANS[:, None]) ** 2).T, gold)


def _probit_terms(
    run: Run, signal: FloatArray, skill: FloatArray, threshold: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Per label: the log-likelihood, its slope in w·x − τ, and minus its curvature."""
    sign = 2.0 * run.label - 1
    margin = sign * (skill * signal - threshold)
    log_likelihood, slope = log_probit(margin)
    return log_likelihood, sign * slope, slope * (slope + margin)


def _refit_signals(
    run: Run, signal: FloatArray, expected: FloatArray, skill: FloatArray, threshold: FloatArray
) -> float:
    """Move the run's signals in place, and return its log-likelihood from before the move."""
    log_likelihood, pull, firmness = _probit_terms(run, signal.take(run.item), skill, threshold)
    gradient = np.bincount(run.item, pull * skill, len(signal)) - _SIGNAL_PRECISION * (signal - expected)
    signal += gradient / (np.bincount(run.item, firmness * skill**2, len(signal)) + _SIGNAL_PRECISION)
    return float(log_likelihood.sum())


def _refit_annotators(skill: FloatArray, threshold: FloatArray, sums: FloatArray, n_labels: IntArray) -> None:
    """Solve each annotator's 2 × 2 Newton system, in place, from the likelihood's first and second derivatives."""
    by_skill, by_threshold = sums[0] - (skill - 1), sums[1] - _THRESHOLD_PRECISION * threshold
    in_skill, across, in_threshold = sums[2] + 1, sums[3], sums[4] + _THRESHOLD_PRECISION
    determinant = in_skill * in_threshold - across**2
    # A Lagrange multiplier brings the thresholds' mean, weighted by labels, to 0.
    unconstrained = threshold + (in_skill * by_threshold - across * by_skill) / determinant
    by_threshold -= n_labels * (n_labels @ unconstrained) / (n_labels @ (n_labels * in_skill / determinant))
    skill += (in_threshold * by_skill - across * by_threshold) / determinant
    threshold += (in_skill * by_threshold - across * by_skill) / determinant
