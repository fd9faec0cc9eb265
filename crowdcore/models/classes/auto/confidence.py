"""From the model's evidence to probabilities that come true as often as they say, on real crowds and without gold."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import FloatArray, IntArray, normalise
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.cells import blocks, flat_index
from crowdcore.engine.kernels import LabelPasses
from crowdcore.engine.loop import bayes_rule
from crowdcore.engine.special import sigmoid
from crowdcore.engine.ties import leaders
from crowdcore.estimate import Z_95
from crowdcore.models.classes.auto.constants import Constants
from crowdcore.models.classes.auto.em import Parameters
from crowdcore.models.classes.auto.kappa import error_among_guessers, kappa_of_crowd
from crowdcore.models.classes.auto.others import second_opinions
from crowdcore.models.classes.auto.record import measure_skill
from crowdcore.rings.correlation import coherence

_TINY = 1e-300


@dataclass(frozen=True, kw_only=True)
class Signal:
    """How far the labels are from guesses. A fit finds somebody to follow even in noise, so this is tested apart."""

    standard_errors: float
    """By how many the whole crowd, or its best annotator, agrees with the rest beyond chance."""
    is_shown: bool
    trust: float
    """From 0 to 1, how far the fitted weights are used in place of equal ones."""
    skill: float
    highest_skill: float
    """The skill that the agreement suggests if all are alike, and the most that it allows."""

    @classmethod
    def of_agreement(cls, together: float, error: float, constants: Constants, best: float = 0) -> "Signal":
        """From the standard errors by which the crowd agrees, kappa's standard error, and the best annotator's."""
        z = max(together, best)
        trust, beyond_luck = np.interp([z, together], [constants.trust_from, constants.trust_to], [0, 1]).tolist()
        # Agreement beyond chance is the square of the skill.
        suggested = math.sqrt(error * (constants.agreement_prior + beyond_luck * together))
        return cls(
            standard_errors=z,
            is_shown=bool(z >= constants.chance_level),
            trust=trust,
            skill=min(suggested, max(constants.unmeasured_skill, beyond_luck * constants.most_skill)),
            highest_skill=min(math.sqrt(error * (together + Z_95)), constants.most_skill),
        )


def measure_signal(fitted: Parameters, gold: IntArray | None, anonymous: bool) -> Signal:
    data, constants = fitted.annotators.data, fitted.annotators.constants
    error = error_among_guessers(data)
    if anonymous:  # There are no habits to allow for.
        together = max(kappa_of_crowd(data) / error, 0)
        return replace(Signal.of_agreement(together, error, constants), trust=0.0)
    together = max(coherence(data), 0)
    # A few experts among guessers, or adversaries, leave no mark on mean agreement.
    best = float(best_records(fitted, gold).max()) if together < constants.trust_to else 0
    # Nor does agreement among those who were given one class, as it is measured against each one's habits.
    in_runs = fitted.assignment.agreement if fitted.assignment else 0
    return Signal.of_agreement(together, error, constants, max(best, in_runs))


def best_records(fitted: Parameters, gold: IntArray | None) -> FloatArray:
    """Per annotator, the standard errors by which they differ from a guesser, less what the fit alone can make up."""
    skill = measure_skill(fitted.annotators.data, second_opinions(fitted, gold))
    return np.abs(skill.above_guessing) - fitted.annotators.constants.best_of_many


def error_correlation(data: Annotations, answer: IntArray) -> float:
    """The correlation between two annotators matching one item's `answer`, beyond their own records on its class."""
    key = flat_index(data.annotator, answer.astype(np.int32)[data.item], (data.n_annotators, data.n_classes))
    right = data.label == answer.astype(np.int32)[data.item]
    met, hits = (np.bincount(cells, minlength=data.n_annotators * data.n_classes) for cells in (key, key[right]))
    recall, (surprise, squares) = hits / np.maximum(met, 1), np.zeros((2, data.n_items))
    for rows in blocks(data.n_labels):
        residual, item = right[rows] - recall[key[rows]], data.item[rows].astype(np.intp)
        np.add.at(surprise, item, residual)
        np.add.at(squares, item, residual**2)
    return float(np.clip((surprise**2 - squares).sum() / (squares @ (data.labels_per_item - 1.0) + 1), 0, 1))


class Calibrated(NamedTuple):
    posterior: FloatArray
    ceiling: FloatArray
    """Per item, what the confidence would be if the annotators shared no error."""
    error_correlation: float


def calibrated(fitted: Parameters, signal: Signal) -> Calibrated:
    """The probabilities to report, which allow for the errors that the annotators share."""
    model, trust = fitted.annotators, signal.trust
    data, constants = model.data, model.constants
    posterior = _weighed(fitted)
    ceiling = np.maximum(posterior.max(axis=1), fitted.confidence)
    if trust < 1:
        ceiling = trust * ceiling + (1 - trust) * _with_equal_votes(data, signal.highest_skill).max(axis=1)
        posterior *= trust
        # Guessers share no error, so the correlation grows with the skill.
        equal = _with_equal_votes(data, signal.skill, constants.correlation * signal.skill)
        equal *= 1 - trust
        posterior += equal
    skill = trust * model.mean_skill + (1 - trust) * signal.skill
    correlation = error_correlation(data, leaders(posterior).argmax(axis=1))
    depth = float(np.median(data.labels_per_item[data.labels_per_item > 0]))
    presumed = correlation + constants.hidden_correlation * min(constants.hiding_labels / depth, 1) ** 4
    shared = skill * (constants.shared_by_skill + constants.shared_by_correlation * math.sqrt(presumed))
    # On a short quiz with many takers, an item's winner and their weights mostly vouch for each other.
    record = data.labels_per_annotator + constants.prior_labels_per_class * data.n_classes
    influence = float((data.labels_per_annotator / record).sum()) / np.count_nonzero(data.labels_per_item)
    shared += constants.self_support * min(float(influence), constants.most_influence) ** 2
    # Equal votes at the skill that the agreement suggests are not too sure until that skill is high.
    temperature = 1 + max(trust, skill**2) * (constants.temperature - 1 + shared)
    posterior = temper(posterior, np.where(data.labels_per_item > 0, temperature, 1.0))
    if fitted.classifier is not None:
        np.log(np.maximum(posterior, _TINY, out=posterior), out=posterior)
        boost = fitted.classifier.boost(skill)
        posterior += boost * fitted.classifier.evidence()
        posterior = temper(bayes_rule(posterior, None)[0], np.where(fitted.classifier.seen, max(boost, 1), 1.0))
    return Calibrated(posterior, ceiling, correlation)


def _weighed(fitted: Parameters) -> FloatArray:
    """The more labels an item has, the less each adds, and the more the skill-weighted vote decides.

    Among many labels the likelihood would otherwise give a rare class to items on which few people chose it.
    """
    model, constants = fitted.annotators, fitted.annotators.constants
    votes, scores = model.weighted_votes(), model.evidence()
    n_effective = votes.sum(axis=1, keepdims=True) / model.typical_skill
    scores /= 1 + constants.correlation * np.maximum(n_effective - 1, 0)
    scores /= np.maximum(n_effective / constants.deep_votes, 1)
    scores = fitted.by_class(scores)
    enough = np.flatnonzero(votes.max(axis=1) >= constants.least_votes_for_ratio * model.typical_skill)
    outvoted = votes[enough] < constants.least_vote_ratio * votes[enough].max(axis=1, keepdims=True)
    votes += constants.vote_prior
    scores += np.log(votes, out=votes)
    best = np.where(outvoted, -np.inf, scores[enough]).max(axis=1, keepdims=True)
    scores[enough] = np.where(
        outvoted, np.minimum(scores[enough], best + np.log(constants.least_vote_ratio)), scores[enough]
    )
    return bayes_rule(scores, None)[0]


def _with_equal_votes(data: Annotations, skill: float, correlation: float = 0) -> FloatArray:
    passes = LabelPasses(data)
    scores = passes.cell_votes(np.full(len(passes.cells), math.log1p(data.n_classes * skill / (1 - skill))))
    scores /= 1 + correlation * np.maximum(data.labels_per_item[:, None] - 1, 0)
    return bayes_rule(scores, None)[0]


def temper(posterior: FloatArray, temperature: FloatArray) -> FloatArray:
    """Divide each winner's positive log-odds against all the rest, in place. No winner changes.

    Dividing every class's score instead would hand an item to the sheer number of its implausible classes.
    """
    winners = np.arange(len(posterior)), posterior.argmax(axis=1)
    top = posterior[winners]
    np.maximum(posterior, _TINY, out=posterior)
    posterior[winners] = 0
    log_odds = np.log(top / posterior.sum(axis=1))
    # An item without a majority is doubtful already, and flattening its other classes would break its ties.
    cooling = np.where(log_odds > 0, 1 / temperature, 1.0)
    np.power(posterior, cooling[:, None], out=posterior)
    posterior *= (sigmoid(-log_odds * cooling) / posterior.sum(axis=1))[:, None]
    posterior[winners] = sigmoid(log_odds * cooling)
    return posterior


def keep_unchallenged(data: Annotations, posterior: FloatArray, gold: IntArray | None, constants: Constants) -> None:
    """Let an item's only label win, in place, unless its annotator was outvoted or wrong somewhere else.

    With no such evidence only the prior speaks against them, and it would erase a rare class.
    """
    if not (data.labels_per_item == 1).any():
        return
    answer, is_lone = posterior.argmax(axis=1), data.labels_per_item == 1
    if gold is not None:
        answer, is_lone = np.where(gold == UNKNOWN, answer, gold), is_lone & (gold == UNKNOWN)
    overruled, alone = answer[data.item] != data.label, is_lone[data.item]
    was_wrong = np.bincount(data.annotator[overruled & ~alone], minlength=data.n_annotators) > 0
    rows = np.flatnonzero(overruled & alone & ~was_wrong[data.annotator])
    items, labels = data.item[rows], data.label[rows]
    posterior[items, labels] = 0
    posterior[items] = (1 - constants.lone_label_lead) * normalise(posterior[items])
    posterior[items, labels] = constants.lone_label_lead
