"""Fitting the annotator model by EM, together with the prior of the items."""

from dataclasses import dataclass, replace

import numpy as np

from crowdcore.arrays import FloatArray, IntArray, normalise
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.kernels import LabelPasses
from crowdcore.engine.loop import Criterion, FitOptions, Step, bayes_rule, maximise, pin_gold
from crowdcore.engine.stop import Stop
from crowdcore.models.classes.auto.annotators import AnnotatorModel
from crowdcore.models.classes.auto.assignment import Assignment, find_assignment
from crowdcore.models.classes.auto.classifier import Classifier
from crowdcore.models.classes.auto.constants import Constants

# Waiting for the last item would take longer the more items there are.
_AVERAGE_CONFIDENCE = Criterion(lambda change: float(np.abs(change).mean()), "the average item's confidence by")
# The default `tol` then stops a fit once that moves by 0.0005 an iteration.
_TOLERANCE_SCALE = 50
# Iterations without the gold, after which a gold item's own answer has left its annotators' records.
_FORGETTING = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Parameters:
    """All that is learned from the labels."""

    annotators: AnnotatorModel
    prevalence: FloatArray
    assignment: Assignment | None
    hard_share: float
    classifier: Classifier | None
    confidence: FloatArray
    """Per item, the probability of its likeliest class if errors are independent, as the model takes them to be."""

    def by_class(self, evidence: FloatArray, items: IntArray | slice = slice(None)) -> FloatArray:
        """From the log-likelihood of the states to the log-probability of the classes, up to a constant."""
        if self.annotators.has_hard_items:
            clear, hard = np.hsplit(evidence, 2)
            evidence = np.logaddexp(clear + np.log1p(-self.hard_share), hard + np.log(self.hard_share))
        evidence += np.log(self.prevalence)
        if self.assignment is not None:
            evidence += self.assignment.evidence[items]
        return evidence


def fit_parameters(
    data: Annotations, options: FitOptions, constants: Constants, classifier: Classifier | None = None
) -> tuple[Parameters, Parameters | None, Stop]:
    """The parameters; the same once they have forgotten the gold, if there is any; and why the fit stopped."""
    passes, annotators = LabelPasses(data), AnnotatorModel.unfitted(data, constants)
    votes = passes.vote_shares()
    assignment = find_assignment(data, votes, constants)
    pin_gold(votes, options.gold)
    fitted = Parameters(
        annotators=annotators,
        prevalence=normalise(passes.total(votes) + 1),
        assignment=assignment,
        hard_share=constants.most_hard_share * annotators.has_hard_items,
        classifier=classifier,
        confidence=np.empty(0),
    )
    if annotators.has_hard_items:
        votes = np.hstack([(1 - fitted.hard_share) * votes, fitted.hard_share * votes])
    counts = annotators.count(votes)
    del votes

    def advance(counts: FloatArray, gold: IntArray | None = options.gold) -> Step:
        nonlocal fitted
        fitted, step = _iterate(fitted, counts, gold)
        return step

    settling = replace(options, tol=_TOLERANCE_SCALE * options.tol)
    step, stop = maximise(advance, counts, settling, "Weighing the annotators", until=_AVERAGE_CONFIDENCE)
    if options.gold is None or (options.gold == UNKNOWN).all():
        return fitted, None, stop
    with_gold = fitted
    for _ in range(_FORGETTING):
        step = advance(step.state, None)
    return with_gold, fitted, stop


def _iterate(last: Parameters, counts: FloatArray, gold: IntArray | None) -> tuple[Parameters, Step]:
    annotators, classifier = last.annotators.learn(counts), last.classifier
    passes, n_classes = LabelPasses(annotators.data), len(last.prevalence)
    kinds = np.array([1 - last.hard_share, last.hard_share][: 1 + annotators.has_hard_items])
    scores = annotators.evidence()
    scores += np.log(np.outer(kinds, last.prevalence)).ravel()
    if last.assignment is not None:
        for of_kind in np.hsplit(scores, len(kinds)):
            of_kind += last.assignment.evidence
    if classifier is not None:
        scores += np.tile(classifier.evidence(), len(kinds))
    states = bayes_rule(scores, gold, np.arange(scores.shape[1]) % n_classes)[0]
    clear, totals = states[:, :n_classes], passes.total(states).reshape(len(kinds), n_classes)
    posterior = clear + states[:, n_classes:] if annotators.has_hard_items else clear
    prevalence = normalise(totals.sum(axis=0) + 1)
    hard = (totals[1].sum() + 1) / (totals.sum() + 2) if annotators.has_hard_items else 0
    learned = Parameters(
        annotators=annotators,
        prevalence=prevalence,
        assignment=last.assignment,
        hard_share=min(float(hard), annotators.constants.most_hard_share),
        classifier=classifier and classifier.learn(posterior, prevalence),
        confidence=posterior.max(axis=1),
    )
    return learned, Step(annotators.count(states), learned.confidence)
