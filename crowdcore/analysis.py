"""Settings in, Analysis out: the one call that the dashboard and the command share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crowdcore.annotations import UNKNOWN, Annotations, Answers
from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.consensus.registry import DEFAULT_METHOD, METHODS, aggregate
from crowdcore.consensus.result import Consensus
from crowdcore.errors import InputError
from crowdcore.progress import Progress, silent, stage
from crowdcore.quality.held_out import Score, cross_validate, score_on_truth
from crowdcore.quality.limits import what_cannot_be_known
from crowdcore.quality.rings import Rings, find_rings
from crowdcore.quality.verdicts import Assessment, assess_annotators


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The user's choices. Each method takes those that it has an option for, and None leaves its default."""

    method: str = DEFAULT_METHOD
    phi: float | None = None
    """ExpertS's spammer threshold φ."""
    lam: float | None = None
    """ExpertS's entropy threshold λ."""
    k: int | None = None
    """The number of annotators K that ExpertS adds in a round."""
    prevalence: float | tuple[float, ...] | None = None
    """The known share of the second of two classes, or of each class."""
    as_published: bool = False
    """Whether ExpertS applies φ alone, without asking that the score be significant."""
    smoothing: float | None = None
    """Dawid-Skene's count added to each confusion cell."""
    blocked: frozenset[Any] = frozenset()
    """The ids of annotators whose labels must not count."""
    kept: frozenset[Any] = frozenset()
    """The ids of annotators whose labels must count, also where the method would drop them."""
    seed: int = 0

    def method_options(self) -> dict[str, Any]:
        """The keywords that `aggregate` takes for this method."""
        names = ("phi", "lam", "k", "prevalence", "as_published", "smoothing")
        return {name: getattr(self, name) for name in names if self.offers(name) and getattr(self, name) is not None}

    def offers(self, option: str) -> bool:
        return self.method in METHODS and option in METHODS[self.method].options


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis:
    """Everything that is concluded from one set of labels. Arrays line up with the ids of `data`."""

    data: Annotations
    """All the labels. `consensus.data` has those that counted: the same without the blocked annotators'."""
    settings: Settings
    gold: IntArray | None
    """The answers that the fit was given: the gold, with the rulings laid over it."""
    truth: IntArray | None
    consensus: Consensus
    rings: Rings
    assessment: Assessment
    """The verdicts, which rest on all the labels and depend on neither the method nor the blocking."""
    score: Score | None
    """The accuracy on answers that the fit did not see, where there are any."""
    warnings: tuple[str, ...]


def analyze(
    data: Annotations,
    settings: Settings | None = None,
    *,
    gold: Answers | None = None,
    truth: Answers | None = None,
    rulings: Answers | None = None,
    seconds: FloatArray | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Fit the consensus, judge the annotators, and score the result where that can be done honestly.

    The fit may use `gold` and `rulings`, and never sees `truth`. Rulings are a reviewer's answers; being picked
    for their difficulty, they never score a fit. `seconds` is the time spent on each label.
    """
    settings = settings or Settings()
    known = known_answers(data, gold, rulings)
    consensus, score = fit_and_score(
        data, settings, gold=gold, truth=truth, rulings=rulings, progress=stage(progress, 0, 0.7)
    )
    # The default method searches for rings itself, and the search is worth sharing.
    rings = None if settings.blocked else getattr(consensus, "rings", None)
    if rings is None:
        rings = find_rings(data, gold=known, seed=settings.seed, progress=stage(progress, 0.7, 0.8))
    assessment = assess_annotators(
        data, gold=known, rings=rings, seconds=seconds, seed=settings.seed, progress=stage(progress, 0.8, 1)
    )
    warnings = (*what_cannot_be_known(data), *_blocking_warnings(data, consensus), *consensus.warnings, *rings.warnings)
    return Analysis(
        data=data,
        settings=settings,
        gold=known,
        truth=_codes(data, truth),
        consensus=consensus,
        rings=rings,
        assessment=assessment,
        score=score,
        warnings=tuple(dict.fromkeys(warnings)),
    )


def fit_consensus(
    data: Annotations, settings: Settings, *, gold: Answers | None = None, progress: Progress = silent
) -> Consensus:
    """The consensus alone, with the settings' blocking and keeping applied."""
    blocked = _mask(data, settings.blocked, "blocked")
    counted = data.where(~blocked[data.annotator]) if blocked.any() else data
    if data.n_labels and not counted.n_labels:
        raise InputError("Every annotator is blocked, so no label is left. Unblock at least one.")
    options = settings.method_options()
    if settings.kept and settings.offers("keep"):
        options["keep"] = _mask(data, settings.kept, "kept")
    fit = aggregate(counted, settings.method, gold=gold, seed=settings.seed, progress=progress, **options)
    return replace(fit, used=fit.used & ~blocked) if blocked.any() else fit


def fit_and_score(
    data: Annotations,
    settings: Settings,
    *,
    gold: Answers | None = None,
    truth: Answers | None = None,
    rulings: Answers | None = None,
    progress: Progress = silent,
) -> tuple[Consensus, Score | None]:
    """The consensus and its score: on truth that it did not see, or else on gold, by cross-validation."""
    gold_codes, truth_codes, ruling_codes = (_codes(data, answers) for answers in (gold, truth, rulings))
    known = known_answers(data, gold_codes, ruling_codes)
    may_need_folds = gold_codes is not None
    fit = fit_consensus(data, settings, gold=known, progress=stage(progress, 0, 0.2 if may_need_folds else 1))
    score = None if truth_codes is None else score_on_truth(fit, truth_codes, seen=_is_known(data, known))
    if score is not None or known is None:
        return fit, score
    scorable = _is_known(data, gold_codes) & ~_is_known(data, ruling_codes) & (fit.data.labels_per_item > 0)
    if not scorable.any():
        return fit, None
    return fit, cross_validate(
        lambda rest, report: fit_consensus(data, settings, gold=rest, progress=report),
        known,
        np.flatnonzero(scorable),
        settings.seed,
        stage(progress, 0.2, 1),
    )


def known_answers(data: Annotations, gold: Answers | None, rulings: Answers | None) -> IntArray | None:
    """The answers that a fit may use: the gold, with the rulings laid over it. None if there are none."""
    below, above = _codes(data, gold), _codes(data, rulings)
    if below is None or above is None:
        return above if below is None else below
    return np.where(above != UNKNOWN, above, below)


def _codes(data: Annotations, answers: Answers | None) -> IntArray | None:
    """The answers as class codes, or None where they say nothing."""
    codes = None if answers is None else data.encode_answers(answers)
    return codes if _is_known(data, codes).any() else None


def _is_known(data: Annotations, codes: IntArray | None) -> BoolArray:
    return np.zeros(data.n_items, dtype=bool) if codes is None else codes != UNKNOWN


def _mask(data: Annotations, annotator_ids: frozenset[Any], role: str) -> BoolArray:
    mask = np.zeros(data.n_annotators, dtype=bool)
    for annotator_id in annotator_ids:
        if annotator_id not in data.annotator_index:
            raise InputError(f"The {role} annotator {annotator_id!r} is not in the data. Check the spelling.")
        mask[data.annotator_index[annotator_id]] = True
    return mask


def _blocking_warnings(data: Annotations, consensus: Consensus) -> list[str]:
    emptied = np.count_nonzero((data.labels_per_item > 0) & (consensus.data.labels_per_item == 0))
    if not emptied:
        return []
    return [f"Only blocked annotators labelled {emptied:,} of the items, so their consensus rests on no vote."]
