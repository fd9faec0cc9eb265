"""One annotator in detail: what they confuse, their clearest mistakes, and how their work changed over time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN
from crowdcore.errors import InputError
from crowdcore.estimate import Estimate, wilson_interval
from crowdcore.quality.verdicts import Assessment, SuspectLabels

_MOST_SPELLS, _SHORTEST_SPELL = 10, 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Drift:
    """Agreement with the rest of the crowd in consecutive spells of equally many labels."""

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
    """Counts of the others' answer (or gold) × the class that they gave."""
    mistakes: SuspectLabels
    gold_accuracy: Estimate | None
    drift: Drift | None
    """None without enough labels of known time."""


def annotator_card(assessment: Assessment, annotator: int, *, timestamps: FloatArray | None = None) -> AnnotatorCard:
    """`timestamps` gives per label when it was made, NaN where unknown."""
    data, opinions = assessment.data, assessment.opinions
    if not 0 <= annotator < data.n_annotators:
        raise InputError(f"The annotator must be a code from 0 to {data.n_annotators - 1}, and it is {annotator}.")
    rows = np.flatnonzero(data.annotator == annotator)
    rows = rows[opinions.answer[rows] != UNKNOWN]
    answer, label = opinions.answer[rows], data.label[rows]
    confusion = np.bincount(answer * data.n_classes + label, minlength=data.n_classes**2)
    n_gold, n_right = assessment.on_gold.n_labels[annotator], assessment.on_gold.n_right[annotator]
    return AnnotatorCard(
        confusion=confusion.reshape(data.n_classes, -1),
        mistakes=assessment.suspect_labels(annotator=annotator),
        gold_accuracy=Estimate.of_share(float(n_right), float(n_gold)) if n_gold else None,
        drift=None if timestamps is None else _drift(timestamps[rows], answer == label, opinions.sure[rows]),
    )


def _drift(times: FloatArray, agreed: BoolArray, ease: FloatArray) -> Drift | None:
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
        trend="falling" if max(slopes) < -2.576 else "rising" if min(slopes) > 2.576 else "steady",
    )


def _trend(values: FloatArray) -> float:
    """The correlation with position, in standard errors."""
    position, centred = np.linspace(-1, 1, len(values)), values - values.mean()
    return float(position @ centred / np.sqrt((position @ position) * centred.var() + 1e-12))
