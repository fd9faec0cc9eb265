"""Whom to ask for the next labels, and whom to avoid."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.models.consensus import Consensus
from crowdcore.quality.judgement import BAD_VERDICTS
from crowdcore.quality.verdicts import Assessment

# Each record starts with this many labels at the crowd's accuracy, so that three lucky answers do not top the list.
_PRIOR_LABELS = 5
MOST_NAMED = 10


@dataclass(frozen=True, eq=False)
class Hiring:
    """Arrays per annotator, in the order of `data.annotator_ids`."""

    advice: NDArray[np.str_]
    """"ask" (good, and better than the crowd's average), "neutral", or "avoid" (a bad verdict, or blocked)."""
    rank: IntArray
    """0 for the first to ask. Those to avoid come last."""

    @property
    def order(self) -> IntArray:
        """The annotators' codes, the first to ask first."""
        return np.argsort(self.rank)


def rank_annotators(
    fit: Consensus, assessment: Assessment, *, blocked: Collection[Any] = (), kept: Collection[Any] = ()
) -> Hiring:
    """Rank by the accuracy to expect of the next label. The user's `blocked` and `kept` ids overrule a verdict."""
    data = assessment.data
    edge = edge_over_crowd(fit)
    avoid = (np.isin(assessment.verdict, BAD_VERDICTS) & ~_among(data, kept)) | _among(data, blocked)
    good = (assessment.verdict == "expert") | ((assessment.verdict == "ordinary") & (edge >= 0))
    order = np.lexsort((-edge, avoid))
    return Hiring(np.select([avoid, good], ["avoid", "ask"], "neutral"), np.argsort(order))


def edge_over_crowd(fit: Consensus) -> FloatArray:
    """Per annotator, how much likelier their next label is to be right than one from the whole crowd.

    An item's only label agrees with the fit whoever gave it, so it does not count.
    """
    data = fit.data
    compared = data.labels_per_item[data.item] > 1
    annotator, right = data.annotator[compared], fit.posterior[data.item[compared], data.label[compared]]
    excess = np.bincount(annotator, right - right.sum() / max(len(right), 1), data.n_annotators)
    return excess / (np.bincount(annotator, minlength=data.n_annotators) + _PRIOR_LABELS)


def name_annotators(
    data: Annotations, hiring: Hiring, items: IntArray, n_more: IntArray, most_each: int | None = None
) -> IntArray:
    """For each of `items`, the best annotators who have not labelled it, padded with `UNKNOWN`.

    An item gets as many names as its `n_more`, and at most `MOST_NAMED`. Nobody who should be avoided is named, and
    nobody more than `most_each` times: the earlier items then get the better annotators.
    """
    wanted = np.minimum(n_more, MOST_NAMED)
    named = np.full((len(items), wanted.max(initial=0)), UNKNOWN, dtype=np.int32)
    n_named = np.zeros(len(items), dtype=np.intp)
    most = len(items) if most_each is None else most_each
    rows = np.flatnonzero(np.isin(data.item, items))
    rows = rows[np.argsort(data.annotator[rows])]
    starts = np.searchsorted(data.annotator[rows], np.arange(data.n_annotators + 1))
    waiting = np.flatnonzero(wanted)
    for annotator in hiring.order[: np.count_nonzero(hiring.advice != "avoid")]:
        if not len(waiting):
            break
        labelled = data.item[rows[starts[annotator] : starts[annotator + 1]]]
        # Only the head of the line is touched, so that many small shares cost no more than a few large ones.
        head = waiting[: most + len(labelled)]
        taken = head[~np.isin(items[head], labelled)][:most]
        named[taken, n_named[taken]] = annotator
        n_named[taken] += 1
        unfilled = head[n_named[head] < wanted[head]]
        waiting = waiting[len(head) - len(unfilled) :]
        waiting[: len(unfilled)] = unfilled
    return named


def _among(data: Annotations, annotator_ids: Collection[Any]) -> BoolArray:
    return np.isin(np.arange(data.n_annotators), [data.annotator_index[name] for name in annotator_ids])
