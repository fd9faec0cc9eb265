"""The next batch: which items need more labels, how many, and from whom."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from crowdcore.analysis import Analysis, Settings, analyze
from crowdcore.arrays import IntArray
from crowdcore.budget.allocation import MOST_LABELS, allocate_labels
from crowdcore.budget.hiring import Hiring, name_annotators, rank_annotators, usual_load
from crowdcore.data.annotations import UNKNOWN, Annotations, Answers
from crowdcore.errors import InputError
from crowdcore.models.consensus import Consensus
from crowdcore.progress import Progress, silent
from crowdcore.quality.verdicts import Assessment


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NextBatch:
    """The labels to buy, and from whom. Arrays line up with the ids of `data`."""

    analysis: Analysis
    """What the advice rests on."""
    hiring: Hiring
    n_more: IntArray
    """Per item, how many labels to buy."""
    max_per_annotator: int | None = None
    """The cap on one person's load that `ask` keeps to."""

    @property
    def data(self) -> Annotations:
        return self.analysis.data

    @property
    def fit(self) -> Any:
        """For classes, a `Consensus`."""
        return self.analysis.consensus

    @property
    def assessment(self) -> Any:
        """For classes, an `Assessment`."""
        return self.analysis.assessment

    @cached_property
    def items(self) -> IntArray:
        """The codes of the items that need labels, the neediest first."""
        items = np.flatnonzero(self.n_more)
        return items[np.lexsort((-self.analysis.doubt[items], -self.n_more[items]))]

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
        fit: An `auto` fit of these labels, to go by in place of a new one.
        assessment: Verdicts to go by in place of new ones.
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
        analysis: Analysis = analyze(data, replace(settings or Settings(), method="auto"), gold=gold, progress=progress)
        fit = fit if fit and fit.method == "auto" else None
        analysis = replace(analysis, consensus=fit or analysis.consensus, assessment=assessment or analysis.assessment)
    elif all(given is None for given in (gold, settings, fit, assessment)):
        analysis = data if data.settings.method == "auto" else _by_auto(data, progress)
    else:
        raise InputError("An analysis brings its own gold, settings, fit and assessment. Pass them to analyze.")
    data, held, seed = analysis.data, analysis.consensus.data.labels_per_item, analysis.settings.seed
    # A blocked annotator's label was paid for, and a model's was not.
    bought = np.bincount(data.item[~analysis.is_model[data.annotator]], minlength=data.n_items)
    room = None if max_per_item is None else min(max_per_item, MOST_LABELS) - bought
    n_more = allocate_labels(analysis.doubt, held, n_labels, room=room, gold=analysis.gold, sure=sure, seed=seed)
    hiring = rank_annotators(analysis)
    if max_per_annotator == "auto":
        max_per_annotator = usual_load(data, hiring, int(n_more.sum()))
    return NextBatch(analysis=analysis, hiring=hiring, n_more=n_more, max_per_annotator=max_per_annotator)


def _by_auto(analysis: Analysis, progress: Progress) -> Analysis:
    known, gold = analysis.gold, analysis.question.gold
    rulings = known if known is None or gold is None else np.where(known == gold, UNKNOWN, known)
    return analyze(analysis.question, replace(analysis.settings, method="auto"), rulings=rulings, progress=progress)
