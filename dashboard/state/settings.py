"""From what the user set to what the core takes. The command uses it too, so Panel stays out."""

from dataclasses import replace

from crowdcore import Question, Settings
from crowdcore.arrays import normalise
from dashboard.state.fit import FitState


def settings_for(question: Question, fit: FitState) -> Settings:
    """The core's settings for one question, before any decision on an annotator."""
    settings = Settings(
        method=fit.method,
        phi=fit.phi,
        lam=fit.lam,
        k=fit.k,
        as_published=fit.phi_as_published,
        smoothing=fit.smoothing,
        models_vote=fit.models_vote,
        seed=fit.seed,
    )
    return settings if fit.prevalence is None else replace(settings, prevalence=class_shares(question, fit.prevalence))


def class_shares(question: Question, positive_share: float) -> tuple[float, ...]:
    """The positive class's known share, with the rest split among the others as their labels are."""
    others = question.data.class_counts.sum(axis=0) + 1.0
    others[question.positive] = 0
    shares = (1 - positive_share) * normalise(others)
    shares[question.positive] = positive_share
    return tuple(shares.tolist())
