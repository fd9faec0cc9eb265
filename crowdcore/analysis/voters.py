"""Whose labels count, and which answers a fit may use. Every kind asks the same."""

from typing import Any

import numpy as np

from crowdcore.arrays import BoolArray, IntArray
from crowdcore.data.annotations import UNKNOWN, Annotations, Answers
from crowdcore.data.question import Question
from crowdcore.errors import InputError
from crowdcore.settings import Settings


def people_only(question: Question, settings: Settings) -> Question:
    """The labels on which verdicts, rings and agreement rest: a model has no say in them."""
    is_model = annotator_mask(question.data, settings.models, "model")
    if not is_model.any():
        return question
    people = question.where(~is_model[question.data.annotator])
    if not people.data.n_labels:
        raise InputError("Every annotator is marked as a model, and a model is scored against people. Unmark one.")
    return people


def has_no_vote(data: Annotations, settings: Settings) -> BoolArray:
    """Per annotator, whether the consensus leaves them out: they are blocked, or a model."""
    left_out = annotator_mask(data, settings.blocked, "blocked")
    return left_out if settings.models_vote else left_out | annotator_mask(data, settings.models, "model")


def counted_labels(data: Annotations, settings: Settings) -> Annotations:
    """The labels that vote in the consensus."""
    left_out = has_no_vote(data, settings)
    counted = data.where(~left_out[data.annotator]) if left_out.any() else data
    if data.n_labels and not counted.n_labels:
        raise InputError("Every annotator is blocked, so no label is left. Unblock at least one.")
    return counted


def blocking_warnings(data: Annotations, counted: Annotations) -> list[str]:
    emptied = np.count_nonzero((data.labels_per_item > 0) & (counted.labels_per_item == 0))
    if not emptied:
        return []
    return [f"Only blocked annotators or models labelled {emptied:,} of the items, so their result rests on no vote."]


def annotator_mask(data: Annotations, annotator_ids: frozenset[Any], role: str) -> BoolArray:
    if strangers := [name for name in annotator_ids if name not in data.annotator_index]:
        raise InputError(f"The {role} annotator {strangers[0]!r} is not in the data. Check the spelling.")
    return data.annotators_among(annotator_ids)


def known_answers(data: Annotations, gold: Answers | None, rulings: Answers | None) -> IntArray | None:
    """The answers that a fit may use: the gold, with the rulings laid over it. None if there are none."""
    below, above = answer_codes(data, gold), answer_codes(data, rulings)
    if below is None or above is None:
        return above if below is None else below
    return np.where(above != UNKNOWN, above, below)


def answer_codes(data: Annotations, answers: Answers | None) -> IntArray | None:
    """The answers as class codes, or None where they say nothing."""
    codes = None if answers is None else data.encode_answers(answers)
    return codes if is_known(data, codes).any() else None


def is_known(data: Annotations, codes: IntArray | None) -> BoolArray:
    return np.zeros(data.n_items, dtype=bool) if codes is None else codes != UNKNOWN
