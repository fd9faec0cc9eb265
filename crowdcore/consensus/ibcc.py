"""IBCC, independent Bayesian classifier combination: Dawid-Skene with priors, by variational Bayes.

Model: as in Dawid-Skene. Each row of a confusion matrix is Dirichlet, with `prior_right` on the diagonal and
`prior_wrong` off it, and the prevalence is Dirichlet with 1 for each class.

Steps, from the vote shares:
    Add the expected counts to the priors.
    posterior[i, k] ∝ exp(E ln p[k] + Σ E ln π[j, k, l]) over the item's labels.

Kim and Ghahramani, "Bayesian classifier combination", AISTATS 2012. The variational form is from Simpson, Roberts,
Psorakis and Smith, "Dynamic Bayesian combination of multiple imperfect classifiers", 2013.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdcore.annotations import Annotations
from crowdcore.arrays import FloatArray, IntArray, normalise, read_only
from crowdcore.consensus.checks import check_number
from crowdcore.consensus.kernels import LabelPasses
from crowdcore.consensus.loop import FitOptions, Step, as_shares, believe, maximise
from crowdcore.consensus.result import Consensus
from crowdcore.consensus.special import digamma, dirichlet_update, log_gamma
from crowdcore.consensus.start import first_belief


@dataclass(frozen=True)
class ConfusionPrior:
    """The labels credited to each annotator beforehand, for the true class and for each other class."""

    right: float
    wrong: float

    def __post_init__(self) -> None:
        check_number("prior_right", self.right)
        check_number("prior_wrong", self.wrong)

    def evidence(self, data: Annotations, belief: FloatArray) -> tuple[FloatArray, float]:
        """Items × states sums of E ln π, and the matrices' term in the bound. A class's states are consecutive.

        This is `dirichlet_update` on the cells alone: a class that an annotator never gave only adds a constant.
        """
        passes = LabelPasses(data)
        states_per_class = belief.shape[1] // data.n_classes

        def learn(counts: FloatArray, states: IntArray) -> tuple[FloatArray, float]:
            is_right = (states[:, None] // states_per_class == passes.cells.label).T
            cells = counts + np.where(is_right, self.right, self.wrong)
            rows = passes.annotator_totals(counts) + (self.right + (data.n_classes - 1) * self.wrong)
            mean_log = digamma(cells) - passes.at_cells(digamma(rows))
            return mean_log, float(log_gamma(cells).sum() - log_gamma(rows).sum() - (counts * mean_log).sum())

        return passes.reweigh(belief, learn)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class IbccFit(Consensus):
    prior: ConfusionPrior
    prevalence: FloatArray

    @cached_property
    def confusion(self) -> FloatArray:
        """Annotators × true class × given class: the posterior mean."""
        prior = np.where(np.eye(self.data.n_classes), self.prior.right, self.prior.wrong)
        return read_only(normalise(LabelPasses(self.data).tally(self.posterior) + prior))


def ibcc(
    data: Annotations,
    options: FitOptions,
    *,
    prior_right: float = 4.0,
    prior_wrong: float = 1.0,
    start: FloatArray | None = None,
) -> IbccFit:
    passes, prior = LabelPasses(data), ConfusionPrior(prior_right, prior_wrong)

    def advance(belief: FloatArray) -> Step:
        log_joint, confusion_term = prior.evidence(data, belief)
        log_prevalence, prevalence_term = dirichlet_update(passes.total(belief), 1.0)
        log_joint += log_prevalence
        posterior, log_evidence = believe(log_joint, options.gold)
        return Step(posterior, posterior, float(passes.total(log_evidence)) + confusion_term + prevalence_term)

    last, stop = maximise(advance, first_belief(data, options.gold, start), options, "IBCC", as_shares)
    return IbccFit(
        data=data,
        method="ibcc",
        posterior=last.posterior,
        used=np.ones(data.n_annotators, dtype=bool),
        stop=stop,
        prior=prior,
        prevalence=read_only(normalise(passes.total(last.posterior) + 1)),
    )
