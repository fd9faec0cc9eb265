"""Verdicts where nobody is wrong. Only inattention and self-contradiction are faults, and both are called "spammer".

Being harsh is no fault, since every test keeps the annotator's own mix of answers. Being in a minority is none either:
answers that run against the crowd's follow the items too, and so do answers that only a few others share.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray, normalise, read_only
from crowdcore.data.annotations import Annotations
from crowdcore.data.question import Question
from crowdcore.estimate import Z_95, wilson_interval
from crowdcore.progress import Progress, silent, stage
from crowdcore.quality.attention import Attention, measure_attention
from crowdcore.quality.judgement import Judgement
from crowdcore.quality.witnesses import lacks_witnesses
from crowdcore.rings import find_rings
from crowdcore.wording import count


@dataclass(frozen=True)
class _Rules:
    z: float = 2.326
    """A finding must be significant at 1%, one-sided."""
    crowd_z: float = 4.0
    """Nobody is measured against a crowd whose own agreement is less sure than this many standard errors."""
    minority_z: float = 1.0
    """So slight a sign that someone agrees with the others who stand apart is enough to spare them."""
    odds: float = 20.0
    """A record must be this many times likelier from random answers than from an attentive person."""
    attention_spread: float = 0.25
    """The standard deviation of attention among attentive people, whose mean is 1."""
    contrary_share: float = 0.1
    """The share of attentive people who are expected to see the items the other way round."""
    fewest_labels: int = 20
    """Nobody is faulted on fewer shared items, or on fewer repeats."""
    same_answer: float = 0.98
    """Someone who gives one answer this often, even on `fewest_labels` items where nobody else does, is not reading."""
    copying: float = 0.95
    """Those who agree this often against the rest may be copying, so they vouch for nobody."""
    self_agreement: float = 0.4
    """A κ with oneself that is surely below both this and the κ between strangers is self-contradiction."""


_RULES = _Rules()


class Tendency(NamedTuple):
    """Per annotator, how their answers differ from the others' mean on the same items, with the 95% interval.

    On a scale it is in points. Otherwise it is the difference in the share of the class `toward`.
    """

    value: FloatArray
    low: FloatArray
    high: FloatArray
    toward: IntArray | None


class _Record(NamedTuple):
    """Per annotator, counts that can be checked in the labels."""

    n_shared: IntArray
    n_comparisons: FloatArray
    n_matches: FloatArray
    n_matches_shuffled: FloatArray
    n_alone: FloatArray
    """The items on which two or more others answered, and none of them as this annotator did."""
    n_repeats: FloatArray
    n_contradictions: FloatArray


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OpinionJudgement(Judgement):
    scale: FloatArray | None
    attention: Attention
    tendency: Tendency
    record: _Record
    reason: IntArray
    """Per annotator, the position in `_REASONS` of the rule that gave the verdict."""

    @cached_property
    def attention_estimate(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """0 for random answers and 1 for a typical annotator's, with the 95% interval; NaN where unknown."""
        z, attentive = np.abs(self.attention.z), self.attention.attentive_z
        follows = self.reason == _REASONS.index("follows")
        typical = attentive * max(z[follows].sum() / max(attentive[follows].sum(), 1e-9), 1)
        known = np.where((attentive > 1) & (self.reason != _REASONS.index("own view")), typical, np.nan)
        value, low, high = (np.maximum((z + side * Z_95) / known, 0) for side in (0, -1, 1))
        return value, low, high

    @property
    def warnings(self) -> list[str]:
        n_copying = np.count_nonzero(self.reason == _REASONS.index("copies"))
        said = (
            f"{n_copying:,} annotators give almost exactly the same answers as each other, unlike the rest. That may "
            "be a shared view, so they are undecided and not accused. Look at their answers: it may be copying."
        )
        return [said] * bool(n_copying)

    def evidence(self, annotator: int) -> str:
        record = _Record(*(column[annotator] for column in self.record))
        reason = _REASONS[self.reason[annotator]]
        if reason == "one answer":
            given = self.data.class_counts[annotator]
            return (
                f"Says '{self.data.classes[given.argmax()]}' on {given.max():,} of {count(given.sum(), 'item')}. "
                f"On {record.n_alone:,.0f} of them two or more others answered, and none as they did."
            )
        parts = [_FINDINGS[reason] if record.n_shared or reason == "contradicts" else "Shares no item with anyone."]
        if record.n_shared:
            parts.append(
                f"Gives the same answer as another annotator in {record.n_matches:,.0f} of "
                f"{count(int(record.n_comparisons), 'comparison')} on {count(int(record.n_shared), 'item')}, where "
                f"their own answers in random order would match in about {record.n_matches_shuffled:,.0f}."
            )
        if record.n_repeats:
            far = " by more than one step" * _allows_a_step(self.scale)
            repeats = count(int(record.n_repeats), "repeat")
            parts.append(f"Changed their answer{far} in {record.n_contradictions:,.0f} of {repeats}.")
        return " ".join([*parts, self._about_tendency(annotator)]).strip()

    def _about_tendency(self, annotator: int) -> str:
        value, low, high, toward = self.tendency
        if self.is_bad[annotator] or not low[annotator] * high[annotator] > 0:
            return ""
        size, is_up = abs(value[annotator]), value[annotator] > 0
        if toward is None:
            how = f"Answers {size:.1f} points {'higher' if is_up else 'lower'}"
        else:
            name = self.data.classes[toward[annotator]]
            how = f"Says '{name}' {100 * size:.0f} percentage points {'more' if is_up else 'less'} often"
        return f"{how} than the others do on the same items, which is no fault."


_FINDINGS = {
    "contradicts": "Agrees with their own earlier answers less than strangers agree with each other.",
    "one answer": "",
    "copies": "The answers are almost exactly those of a few others and unlike the rest's: a shared view, or copying.",
    "follows": "The answers follow the items.",
    "contrary": "The answers follow the items, the other way round from most people's. A minority view is no fault.",
    "own view": "The answers do not follow the majority's, but hold together with others' or with their own repeats.",
    "random": "The answers seem unrelated to the items: they follow neither the majority nor a minority.",
    "thin": "There is too little to tell an opinion from inattention.",
}
_REASONS = tuple(_FINDINGS)
_VERDICTS = np.array(["spammer", "spammer", "undecided", "ordinary", "ordinary", "ordinary", "spammer", "undecided"])


def judge_opinions(
    question: Question, scale: FloatArray | None, seed: int = 0, progress: Progress = silent
) -> OpinionJudgement:
    """A verdict on each annotator. `scale` has the classes' numbers, if three or more have an order."""
    data = question.data
    copies = np.zeros(data.n_annotators, dtype=bool)
    for ring in find_rings(data, seed=seed, progress=stage(progress, 0, 0.4)).rings:
        copies[ring.members] = ring.agreement >= _RULES.copying
    attention = measure_attention(data.where(~copies[data.annotator]), scale, stage(progress, 0.4, 0.8))
    record, tendency = _compare_with_others(question, scale)
    odds = _odds_of_random(attention) * (attention.crowd_z >= _RULES.crowd_z)
    is_random = (odds >= _RULES.odds) & (record.n_shared >= _RULES.fewest_labels)
    is_random &= ~lacks_witnesses(data, np.abs(attention.z) >= _RULES.z)
    contradicts, is_consistent = _judge_repeats(data, scale, record)
    has_own_view = is_consistent.copy()
    if is_random.any():
        # Those who do not follow the majority may follow each other.
        apart = measure_attention(
            data.where((np.abs(attention.z) < attention.attentive_z / 2)[data.annotator]),
            scale,
            stage(progress, 0.8, 1),
        )
        has_own_view |= apart.z >= _RULES.z
        is_random &= apart.z < _RULES.minority_z
        if apart.crowd_z >= _RULES.minority_z:
            is_random &= _odds_of_random(apart) >= _RULES.odds
    one_answer = data.class_counts.max(axis=1) >= _RULES.same_answer * data.labels_per_annotator
    rules = [
        contradicts,
        one_answer & (record.n_alone >= _RULES.fewest_labels) & (attention.z < _RULES.z),
        copies,
        attention.z >= _RULES.z,
        attention.z <= -_RULES.z,
        has_own_view,
        is_random,
    ]
    reason = np.select(rules, range(len(rules)), len(rules))
    verdict = read_only(_VERDICTS[reason])
    return OpinionJudgement(
        data=data, verdict=verdict, scale=scale, attention=attention, tendency=tendency, record=record, reason=reason
    )


def _odds_of_random(attention: Attention) -> FloatArray:
    """The likelihood of each z from random answers, over that from an attentive person."""
    z, attentive = attention.z, attention.attentive_z
    variance = 1 + (_RULES.attention_spread * attentive) ** 2
    usual, contrary = (
        np.log(share) - (z - side * attentive) ** 2 / (2 * variance)
        for side, share in ((1, 1 - _RULES.contrary_share), (-1, _RULES.contrary_share))
    )
    return np.exp(np.log(variance) / 2 - z**2 / 2 - np.logaddexp(usual, contrary))


def _allows_a_step(scale: FloatArray | None) -> bool:
    return scale is not None and len(scale) > 3


def _contradictory(n_classes: int, scale: FloatArray | None) -> BoolArray:
    """Classes × classes: which two answers by one person contradict each other."""
    rank = np.arange(n_classes) if scale is None else np.argsort(np.argsort(scale))
    return np.abs(rank[:, None] - rank) > _allows_a_step(scale)


def _judge_repeats(data: Annotations, scale: FloatArray | None, record: _Record) -> tuple[BoolArray, BoolArray]:
    """Who contradicts themselves, and who repeats their answers beyond chance."""
    if not record.n_repeats.any():
        return np.zeros(data.n_annotators, dtype=bool), np.zeros(data.n_annotators, dtype=bool)
    differ, mix = _contradictory(data.n_classes, scale), normalise(data.class_counts)
    by_chance = ((mix @ differ) * mix).sum(axis=1)
    overall, n = normalise(data.class_counts.sum(axis=0)), data.labels_per_item
    between = ((data.votes @ differ.astype(float)) * data.votes).sum() / max(n @ (n - 1), 1)
    bar = np.clip(1 - between / max(overall @ differ @ overall, 1e-9), 0, _RULES.self_agreement)
    low, high = wilson_interval(record.n_contradictions, record.n_repeats, _RULES.z)
    # Repeats that nearly all differ, more than chance would have them, are corrections.
    are_corrections = (low > by_chance) & (record.n_contradictions >= 0.95 * record.n_repeats)
    enough = record.n_repeats >= _RULES.fewest_labels
    return enough & (low > (1 - bar) * by_chance) & ~are_corrections, high < by_chance


def _compare_with_others(question: Question, scale: FloatArray | None) -> tuple[_Record, Tendency]:
    data = question.data
    shared = data.where(data.labels_per_item[data.item] > 1)
    others, n = data.labels_per_item[shared.item] - 1, shared.labels_per_annotator

    def total(values: FloatArray | IntArray | BoolArray) -> FloatArray:
        return np.bincount(shared.annotator, values, data.n_annotators).astype(float)

    def others_for(code: int | IntArray) -> IntArray:
        return data.votes[shared.item, code] - (shared.label == code)

    classes, matches = range(data.n_classes), others_for(shared.label)
    shuffled = sum(shared.class_counts[:, code] * total(others_for(code)) for code in classes) / np.maximum(n, 1)
    n_repeats: FloatArray = np.zeros(data.n_annotators)
    n_contradictions = n_repeats
    if (repeats := question.repeats) is not None:
        changed = _contradictory(data.n_classes, scale)[data.label[repeats.row], repeats.label]
        n_repeats, n_contradictions = (
            np.bincount(data.annotator[repeats.row], weights, data.n_annotators) * 1.0 for weights in (None, changed)
        )
    alone = total((matches == 0) & (others > 1))
    record = _Record(n, total(others), total(matches), shuffled, alone, n_repeats, n_contradictions)

    toward = None
    if scale is not None:
        gap = scale[shared.label] - ((data.votes @ scale)[shared.item] - scale[shared.label]) / others
    else:
        toward = np.full(data.n_annotators, question.positive % data.n_classes)
        if data.n_classes > 2:
            toward = np.argmax([shared.class_counts[:, code] - total(others_for(code) / others) for code in classes], 0)
        gap = (shared.label == toward[shared.annotator]) - others_for(toward[shared.annotator]) / others
    size = np.where(n > 0, n, np.nan)
    mean = total(gap) / size
    # Two gaps of the usual size keep a short record from looking exact.
    variance = (total(gap**2) - n * mean**2 + 2 * (gap @ gap) / max(len(gap), 1)) / (size + 1)
    margin = Z_95 * np.sqrt(np.maximum(variance, 0) / size)
    return record, Tendency(mean, mean - margin, mean + margin, toward)
