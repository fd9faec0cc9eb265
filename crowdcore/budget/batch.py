"""The next batch: which items need more labels, how many, and from whom."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crowdcore.analysis import Settings, fit_consensus
from crowdcore.arrays import IntArray
from crowdcore.budget.allocation import MOST_LABELS, allocate_labels
from crowdcore.budget.hiring import Hiring, name_annotators, rank_annotators
from crowdcore.data.annotations import Annotations, Answers
from crowdcore.errors import InputError
from crowdcore.models.classes.auto import AutoFit
from crowdcore.models.consensus import Consensus
from crowdcore.progress import Progress, silent, stage
from crowdcore.quality.verdicts import Assessment, assess_annotators


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NextBatch:
    n_more: IntArray
    """Per item, how many labels to buy."""
    hiring: Hiring
    fit: Consensus
    assessment: Assessment
    max_per_annotator: int | None = None

    @property
    def data(self) -> Annotations:
        return self.assessment.data

    @cached_property
    def items(self) -> IntArray:
        """The codes of the items that need labels, the neediest first."""
        items = np.flatnonzero(self.n_more)
        return items[np.lexsort((self.fit.confidence[items], -self.n_more[items]))]

    @cached_property
    def ask(self) -> IntArray:
        """For each of `items`, the codes of the best annotators who have not labelled it, padded with `UNKNOWN`."""
        return name_annotators(self.data, self.hiring, self.items, self.n_more[self.items], self.max_per_annotator)


def next_batch(
    data: Annotations,
    n_labels: int,
    *,
    max_per_item: int | None = None,
    max_per_annotator: int | None = None,
    sure: float | None = None,
    gold: Answers | None = None,
    settings: Settings | None = None,
    fit: Consensus | None = None,
    assessment: Assessment | None = None,
    progress: Progress = silent,
) -> NextBatch:
    """Spend at most `n_labels` where the consensus is least sure.

    `max_per_item` counts the labels that an item already has, and `max_per_annotator` only this batch's. Items with
    a `gold` answer get none, nor do those whose confidence is at least `sure`. Doubt must be calibrated, so the
    method is `auto` whatever `settings` say. Pass its `fit` and the `assessment` if they are at hand.
    """
    for unit, most in (("item", max_per_item), ("annotator", max_per_annotator)):
        if most is not None and most < 1:
            raise InputError(f"The most labels per {unit} must be at least 1, and it is {most}.")
    settings = replace(settings or Settings(), method="auto")
    codes = None if gold is None else data.encode_answers(gold)
    if fit is None or fit.method != "auto":
        fit = fit_consensus(data, settings, gold=codes, progress=stage(progress, 0, 0.6))
    room = None if max_per_item is None else min(max_per_item, MOST_LABELS) - data.labels_per_item
    n_more = allocate_labels(fit, n_labels, room=room, gold=codes, sure=sure, seed=settings.seed)
    if assessment is None:
        rings = fit.rings if isinstance(fit, AutoFit) and not settings.blocked else None
        assessment = assess_annotators(
            data, gold=codes, rings=rings, seed=settings.seed, progress=stage(progress, 0.6, 1)
        )
    hiring = rank_annotators(fit, assessment, blocked=settings.blocked, kept=settings.kept)
    return NextBatch(n_more=n_more, hiring=hiring, fit=fit, assessment=assessment, max_per_annotator=max_per_annotator)
