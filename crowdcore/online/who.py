"""Whom to ask for a label: everybody, the reliable (Eq. 5 and 6 of the paper), or a random few."""

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray
from crowdcore.online.batch import SEATS, Batch
from crowdcore.online.record import Record

HORIZON = 20
"""Eq. 5 is given the loss expected over this many labels. It then sets the same scale for σ on any stream."""

TRIAL_LABELS = 10
"""An annotator is always asked until this many of their labels have been scored, and ever more rarely after."""

_TIE_BREAK = 1e-7


def risk(batch: Batch, record: Record) -> FloatArray:
    """The loss by which Eq. 5 ranks annotators."""
    if batch.charge_unasked:
        return record.loss
    # Capped at a guess, or one adversary would take all the unreliability and make guessers look sound.
    return HORIZON * np.minimum(record.error_rate(batch.n_classes), 1 - 1 / batch.n_classes)


def on_trial(batch: Batch, record: Record, draws: FloatArray) -> BoolArray | None:
    """Who is asked for the sake of learning about them, so that an unlucky start is never final."""
    if batch.charge_unasked:
        return None
    return draws * record.answered**2 < TRIAL_LABELS**2


def ask(
    batch: Batch, risks: FloatArray, draws: FloatArray, present: BoolArray | None = None, trial: BoolArray | None = None
) -> BoolArray:
    """Which seats are asked, given a uniform draw for each. At least one is, at every item."""
    if batch.who_rules == {"reliable"}:
        asked = _reliable(batch, risks, draws, present, trial)
    else:
        asked = (draws < batch.ask_rate) | _least(draws, present)
        if "reliable" in batch.who_rules:
            asked = np.where(batch.follows_who["reliable"], _reliable(batch, risks, draws, present, trial), asked)
    return asked if present is None else asked & present


def _reliable(
    batch: Batch, risks: FloatArray, draws: FloatArray, present: BoolArray | None, trial: BoolArray | None
) -> BoolArray:
    unreliability = risks if present is None else np.where(present, risks, -np.inf)
    unreliability = np.exp(unreliability - np.maximum.reduce(unreliability, SEATS, keepdims=True))
    sigma = batch.sigma * np.add.reduce(unreliability, SEATS, keepdims=True)
    asked = draws * (sigma + unreliability) < sigma
    asked |= _least(risks + _TIE_BREAK * draws, present)
    return asked if trial is None else asked | trial


def _least(values: FloatArray, present: BoolArray | None) -> BoolArray:
    if present is not None:
        values = np.where(present, values, np.inf)
    return values == np.minimum.reduce(values, SEATS, keepdims=True)
