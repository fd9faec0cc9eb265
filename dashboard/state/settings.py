"""From what the user set and decided to what the core takes. The command uses it too, so Panel stays out."""

from crowdcore.analysis import Settings
from crowdcore.arrays import normalise
from dashboard.files.dataset import Dataset
from dashboard.state.fit import FitState
from dashboard.state.review import ReviewState


def settings_for(dataset: Dataset, fit: FitState, review: ReviewState) -> Settings:
    """The core's settings. Decisions on annotators who are not in this reading of the data lie dormant."""
    present = dataset.data.annotator_ids
    return Settings(
        method=fit.method,
        phi=fit.phi,
        lam=fit.lam,
        k=fit.k,
        prevalence=class_shares(dataset, fit.prevalence),
        as_published=fit.phi_as_published,
        smoothing=fit.smoothing,
        blocked=review.blocked.intersection(present) if review.blocked else frozenset(),
        kept=review.kept.intersection(present) if review.kept else frozenset(),
        seed=fit.seed,
    )


def rulings_for(dataset: Dataset, review: ReviewState) -> dict[str, str]:
    """The rulings whose item and class are in this reading of the data. The others lie dormant."""
    data = dataset.data
    return {
        item: answer for item, answer in review.rulings.items() if item in data.item_index and answer in data.classes
    }


def class_shares(dataset: Dataset, positive_share: float | None) -> tuple[float, ...] | None:
    """The positive class's known share, with the rest split among the others as their labels are."""
    if positive_share is None:
        return None
    others = dataset.data.class_counts.sum(axis=0) + 1.0
    others[dataset.positive] = 0
    shares = (1 - positive_share) * normalise(others)
    shares[dataset.positive] = positive_share
    return tuple(shares.tolist())
