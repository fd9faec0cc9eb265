"""The next batch: which items need more labels, how many, and from whom."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from crowdcore.analysis import Analysis, Settings, analyze, fit_consensus
from crowdcore.analysis.result import Measure
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.budget.allocation import MOST_LABELS, allocate_labels
from crowdcore.budget.hiring import Hiring, name_annotators, rank_annotators, usual_load
from crowdcore.data.annotations import UNKNOWN, Annotations, Answers
from crowdcore.errors import InputError
from crowdcore.models.consensus import Consensus
from crowdcore.models.fit import Fit
from crowdcore.progress import Progress, silent, stage
from crowdcore.quality.judgement import Judgement
from crowdcore.quality.verdicts import Assessment, assess_annotators


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Grounds:
    """What the advice rests on. Every kind of question has these."""

    data: Annotations
    fit: Fit
    assessment: Judgement
    answer: IntArray
    """Per item, the class code of the result so far."""
    doubt: FloatArray
    """Per item, from 0 to 1. For classes it is the chance that the answer is wrong."""
    skill: Measure
    hiring: Hiring
    gold: IntArray | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NextBatch(_Grounds):
    """The labels to buy, and from whom. Arrays line up with the ids of `data`."""

    n_more: IntArray
    """Per item, how many labels to buy."""
    max_per_annotator: int | None = None
    """The cap on one person's load that `ask` keeps to."""

    @cached_property
    def items(self) -> IntArray:
        """The codes of the items that need labels, the neediest first."""
        items = np.flatnonzero(self.n_more)
        return items[np.lexsort((-self.doubt[items], -self.n_more[items]))]

    @cached_property
    def ask(self) -> IntArray:
        """For each of `items`, the codes of the best annotators who have not labelled it, padded with `UNKNOWN`."""
        return name_annotators(self.data, self.hiring, self.items, self.n_more[self.items], self.max_per_annotator)

    @property
    def load(self) -> IntArray:
        """Per annotator, how many labels `ask` names them for."""
        return np.bincount(self.ask[self.ask != UNKNOWN], minlength=self.data.n_annotators)

    def __repr__(self) -> str:
        return f"NextBatch({self.n_more.sum():,} labels for {len(self.items):,} items)"


def next_batch(
    data: Annotations | Analysis,
    n_labels: int,
    *,
    max_per_item: int | None = None,
    max_per_annotator: int | Literal["auto"] | None = "auto",
    sure: float | None = None,
    gold: Answers | None = None,
    settings: Settings | None = None,
    fit: Consensus | None = None,
    assessment: Assessment | None = None,
    progress: Progress = silent,
) -> NextBatch:
    """Spend at most `n_labels` where the result is least sure.

    Doubt must be calibrated, so classes are fitted by `auto` whatever the settings say.

    Args:
        data: Labels of classes, or the `Analysis` of a question of any kind. An analysis brings its own gold,
            settings, fit and assessment.
        n_labels: The most labels to buy.
        max_per_item: No item is taken past this many labels, counting those that it has.
        max_per_annotator: Nobody is named for more of this batch's labels. "auto" is a tenth of the batch, or more
            where the annotators are few. None sets no cap.
        sure: Items whose confidence is at least this get no labels.
        gold: Known answers, whose items get no labels.
        settings: Who is blocked, kept or a model, and the seed.
        fit: The `auto` fit of these labels, if it is at hand.
        assessment: Their verdicts, if they are at hand.
        progress: Called as `progress(share, doing)`.

    Returns:
        The number of labels for each item, and the advice on each annotator.

    Example:
        >>> data = Annotations.from_columns("aaabbb", "xyzxyz", ["cat", "cat", "cat", "dog", "dog", "cat"])
        >>> next_batch(data, 1).n_more.tolist()
        [0, 1]
    """
    for unit, most in (("item", max_per_item), ("annotator", max_per_annotator)):
        if most is not None and most != "auto" and most < 1:
            raise InputError(f"The most labels per {unit} must be at least 1, and it is {most}.")
    if isinstance(data, Annotations):
        settings = settings or Settings()
        grounds = _from_labels(data, settings, gold, fit, assessment, progress)
    elif all(given is None for given in (gold, settings, fit, assessment)):
        settings, grounds = data.settings, _from_analysis(data, progress)
    else:
        raise InputError("An analysis brings its own gold, settings, fit and assessment. Pass them to analyze.")
    # A model's label is not bought, but a blocked annotator's was.
    bought = np.bincount(
        grounds.data.item[~grounds.data.annotators_among(settings.models)[grounds.data.annotator]],
        minlength=grounds.data.n_items,
    )
    room = None if max_per_item is None else min(max_per_item, MOST_LABELS) - bought
    held = grounds.fit.data.labels_per_item
    n_more = allocate_labels(grounds.doubt, held, n_labels, room=room, gold=grounds.gold, sure=sure, seed=settings.seed)
    if max_per_annotator == "auto":
        max_per_annotator = usual_load(grounds.data, grounds.hiring, int(n_more.sum()))
    return NextBatch(**vars(grounds), n_more=n_more, max_per_annotator=max_per_annotator)


def _from_analysis(analysis: Analysis, progress: Progress) -> _Grounds:
    if analysis.settings.method != "auto":
        settings = replace(analysis.settings, method="auto")
        analysis = analyze(replace(analysis.question, gold=None), settings, rulings=analysis.gold, progress=progress)
    # A verdict that waits for an answer from the user costs nobody any work.
    verdict = np.where(analysis.assessment.is_bad & bool(analysis.withheld), "undecided", analysis.verdict)
    return _Grounds(
        data=analysis.data,
        fit=analysis.consensus,
        assessment=analysis.assessment,
        answer=analysis.answer,
        doubt=analysis.doubt,
        skill=analysis.skill,
        hiring=rank_annotators(
            analysis.data, analysis.skill.value, verdict, analysis.settings, anonymous=analysis.question.anonymous
        ),
        gold=analysis.gold,
    )


def _from_labels(
    data: Annotations,
    settings: Settings,
    gold: Answers | None,
    fit: Consensus | None,
    assessment: Assessment | None,
    progress: Progress,
) -> _Grounds:
    codes = None if gold is None else data.encode_answers(gold)
    if fit is None or fit.method != "auto":
        fit = fit_consensus(data, replace(settings, method="auto"), gold=codes, progress=stage(progress, 0, 0.6))
    if assessment is None:
        rings = getattr(fit, "rings", None) if fit.data is data else None
        assessment = assess_annotators(
            data, gold=codes, rings=rings, seed=settings.seed, progress=stage(progress, 0.6, 1)
        )
    return _Grounds(
        data=data,
        fit=fit,
        assessment=assessment,
        answer=fit.winner,
        doubt=1 - fit.confidence,
        skill=Measure("Accuracy", assessment.accuracy, assessment.low, assessment.high),
        hiring=rank_annotators(data, assessment.accuracy, assessment.verdict, settings),
        gold=codes,
    )
