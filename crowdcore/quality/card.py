"""One annotator in detail: what they confuse, their clearest mistakes, and how their work changed over time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN
from crowdcore.errors import InputError
from crowdcore.estimate import Estimate, wilson_interval
from crowdcore.quality.verdicts import Assessment, SuspectLabels
from crowdcore.quality.votes import votes_for

_MOST_SPELLS, _SHORTEST_SPELL = 10, 10
_Z_TREND = 2.576


@dataclass(frozen=True, eq=False, kw_only=True)
class Drift:
    """The mean share of the others' votes that a label matches, in consecutive spells of equally many labels."""

    n_labels: IntArray
    start: FloatArray
    """When each spell began, in seconds since 1970."""
    agreement: FloatArray
    low: FloatArray
    high: FloatArray
    first_half: float
    second_half: float
    trend: Literal["falling", "steady", "rising"]
    """Steady unless a change is significant at 1%, also after allowing for how hard the items were."""


@dataclass(frozen=True, eq=False, kw_only=True)
class AnnotatorCard:
    confusion: IntArray
    """Counts of the votes that others gave to their items, by the class of that vote × the class that they gave."""
    mistakes: SuspectLabels
    gold_accuracy: Estimate | None
    audit_accuracy: Estimate | None
    self_agreement: Estimate | None
    drift: Drift | None
    """None without enough labels of known time."""


def annotator_card(assessment: Assessment, annotator: int, *, timestamps: FloatArray | None = None) -> AnnotatorCard:
    """`timestamps` gives per label when it was made, NaN where unknown."""
    data, opinions = assessment.data, assessment.opinions
    if not 0 <= annotator < data.n_annotators:
        raise InputError(f"The annotator must be a code from 0 to {data.n_annotators - 1}, and it is {annotator}.")
    rows = np.flatnonzero(data.annotator == annotator)
    rows = rows[data.labels_per_item[data.item[rows]] > 1]
    item, label = data.item[rows], data.label[rows]
    theirs = np.full(data.n_items, UNKNOWN)
    theirs[item] = label
    others = (theirs != UNKNOWN)[data.item] & (data.annotator != annotator)
    confusion = np.bincount(
        data.label[others] * data.n_classes + theirs[data.item[others]], minlength=data.n_classes**2
    )
    matched = (votes_for(data, item, label) - 1) / (data.labels_per_item[item] - 1)
    on_gold, on_audit, repeats = assessment.on_gold, assessment.on_audit, assessment.self_agreement
    return AnnotatorCard(
        confusion=confusion.reshape(data.n_classes, -1),
        mistakes=assessment.suspect_labels(annotator=annotator),
        gold_accuracy=_share(on_gold.n_right[annotator], on_gold.n_labels[annotator]),
        audit_accuracy=_share(on_audit.n_right[annotator], on_audit.n_labels[annotator]),
        self_agreement=_share(repeats.n_same[annotator], repeats.n_repeats[annotator]),
        drift=None if timestamps is None else _drift(timestamps[rows], matched, opinions.sure[rows]),
    )


def _share(hits: float, trials: float) -> Estimate | None:
    return Estimate.of_share(float(hits), float(trials)) if trials else None


def _drift(times: FloatArray, agreed: FloatArray, ease: FloatArray) -> Drift | None:
    order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    times, hits, n = times[order], agreed[order].astype(float), len(order)
    if n < 2 * _SHORTEST_SPELL or times[0] == times[-1]:
        return None
    n_spells = min(_MOST_SPELLS, n // _SHORTEST_SPELL)
    starts = np.arange(n_spells) * n // n_spells
    sizes, spell_hits = np.diff(starts, append=n), np.add.reduceat(hits, starts)
    low, high = wilson_interval(spell_hits, sizes)
    slopes = [_trend(values) for values in (hits, hits - ease[order])]
    return Drift(
        n_labels=sizes,
        start=times[starts],
        agreement=spell_hits / sizes,
        low=low,
        high=high,
        first_half=float(hits[: n // 2].mean()),
        second_half=float(hits[n // 2 :].mean()),
        trend="falling" if max(slopes) < -_Z_TREND else "rising" if min(slopes) > _Z_TREND else "steady",
    )


def _trend(values: FloatArray) -> float:
    """The correlation with position, in standard errors."""
    position, centred = np.linspace(-1, 1, len(values)), values - values.mean()
    return float(position @ centred / np.sqrt((position @ position) * centred.var() + 1e-12))
