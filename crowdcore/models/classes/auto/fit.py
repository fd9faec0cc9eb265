"""The default method, from labels to calibrated probabilities. docs/auto.md has the model and its figures.

Steps:
    Count each ring of copiers once.
    Fit the skill model, which needs few labels.
    From it and the votes, fit the model with confusion matrices and hard items, where that is affordable.
    Lower the confidence for errors that go together.
    Correct it by the gold, as far as the gold is a fair sample.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray, normalise
from crowdcore.data.annotations import UNKNOWN, Annotations
from crowdcore.engine.kernels import LabelPasses
from crowdcore.engine.loop import FitOptions, pin_gold
from crowdcore.engine.stop import Stop
from crowdcore.models.classes.auto import explanation
from crowdcore.models.classes.auto.caution import divisors, error_correlation, soften
from crowdcore.models.classes.auto.constants import Constants
from crowdcore.models.classes.auto.difficulty import ItemKinds, affordable_rivals, fit_difficulty
from crowdcore.models.classes.auto.gold import GoldCheck, check_gold
from crowdcore.models.classes.auto.skill import fit_skill
from crowdcore.models.consensus import Consensus
from crowdcore.progress import stage
from crowdcore.rings import Rings, find_rings

# The skill model is mostly a starting point, and need not settle.
_SKILL_ITERATIONS = 30
_BARE_LEAD = 0.55


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AutoFit(Consensus):
    rings: Rings
    item_kinds: ItemKinds | None = None
    """None where only the skill model was fitted."""
    error_correlation: float = 0.0
    """Between two annotators on one item. It cannot be measured with fewer than about four labels an item."""
    gold_check: GoldCheck | None = None


class Findings(NamedTuple):
    """What the models make of labels in which each ring already counts once."""

    posterior: FloatArray
    stop: Stop
    item_kinds: ItemKinds | None
    error_correlation: float
    gold_check: GoldCheck | None


def auto(
    data: Annotations, options: FitOptions, *, keep: BoolArray | None = None, rings: Rings | None = None
) -> AutoFit:
    """`keep` marks annotators who count on their own even in a ring. `rings` saves searching for them again."""
    if rings is None:
        rings = find_rings(data, gold=options.gold, seed=options.seed, progress=stage(options.progress, 0, 0.2))
    counted = rings.counted_once(data, keep)
    used = (counted.labels_per_annotator > 0) | (data.labels_per_annotator == 0)
    if data.n_classes == 1:
        certain, nothing_to_choose = np.ones((data.n_items, 1)), "There is only one class, so every item has it."
        return AutoFit(
            data=data, method="auto", posterior=certain, used=used, stop=Stop("direct"), rings=rings,
            explanation=nothing_to_choose,
        )  # fmt: skip
    constants = Constants()
    found = estimate(counted, replace(options, progress=stage(options.progress, 0.2, 1)), constants)
    sentences = (
        explanation.about_rings(data, counted),
        explanation.about_model(counted, found.item_kinds, _thinness(counted, constants), found.error_correlation),
        explanation.about_caution(counted, found.error_correlation),
        explanation.about_gold(found.gold_check, data.classes),
    )
    return AutoFit(
        data=data,
        method="auto",
        used=used,
        rings=rings,
        explanation=" ".join(filter(None, sentences)),
        warnings=(*rings.warnings, *explanation.gold_warnings(found.gold_check)),
        **found._asdict(),
    )


def estimate(data: Annotations, options: FitOptions, constants: Constants) -> Findings:
    """Everything after the rings, for two or more classes."""
    posterior, stop, item_kinds = _fit_models(data, options, constants)
    correlation = error_correlation(data, posterior)
    posterior = soften(posterior, divisors(data, correlation, constants))
    _keep_unchallenged(data, posterior, options.gold)
    check = _check_gold(data, posterior, options, constants)
    if check is not None:
        posterior = check.correct(posterior)
    return Findings(pin_gold(posterior, options.gold), stop, item_kinds, correlation, check)


def _fit_models(
    data: Annotations, options: FitOptions, constants: Constants
) -> tuple[FloatArray, Stop, ItemKinds | None]:
    """The posterior is what the labels say, also for the gold items."""
    n_rivals = affordable_rivals(data, constants)
    if n_rivals is None:
        return *fit_skill(data, options, constants), None
    first, second = stage(options.progress, 0, 0.1), stage(options.progress, 0.1, 1)
    brief = replace(options, max_iter=min(options.max_iter, _SKILL_ITERATIONS), progress=first)
    # A few experts among guessers are found only from the skill model. With long records the votes are the better
    # start, since the skill model has by then taken sides on every hard item.
    thinness = _thinness(data, constants)
    start = thinness * fit_skill(data, brief, constants)[0] + (1 - thinness) * LabelPasses(data).vote_shares()
    return fit_difficulty(data, start, n_rivals, replace(options, progress=second), constants)


def _keep_unchallenged(data: Annotations, posterior: FloatArray, gold: IntArray | None) -> None:
    """Let an item's only label win, in place, unless its annotator was outvoted or wrong somewhere else.

    With no such evidence only the prior speaks against them, and it would erase a rare class.
    """
    if not (data.labels_per_item == 1).any():
        return
    answer, is_lone = posterior.argmax(axis=1), data.labels_per_item == 1
    if gold is not None:
        answer, is_lone = np.where(gold == UNKNOWN, answer, gold), is_lone & (gold == UNKNOWN)
    overruled, alone = answer[data.item] != data.label, is_lone[data.item]
    was_wrong = np.bincount(data.annotator[overruled & ~alone], minlength=data.n_annotators) > 0
    rows = np.flatnonzero(overruled & alone & ~was_wrong[data.annotator])
    items, labels = data.item[rows], data.label[rows]
    posterior[items, labels] = 0
    posterior[items] = (1 - _BARE_LEAD) * normalise(posterior[items])
    posterior[items, labels] = _BARE_LEAD


def _thinness(data: Annotations, constants: Constants) -> float:
    """From 0 to 1: how short the record is, per class, of the annotator behind a typical label."""
    record = (data.labels_per_annotator.astype(float) ** 2).sum() / data.n_labels / data.n_classes
    return float(constants.thin_record / (constants.thin_record + record))


def _check_gold(
    data: Annotations, posterior: FloatArray, options: FitOptions, constants: Constants
) -> GoldCheck | None:
    if options.gold is None:
        return None
    labelled = data.labels_per_item > 0
    gold = options.gold[labelled]
    items = np.flatnonzero(gold != UNKNOWN)
    if not len(items):
        return None
    return check_gold(posterior if labelled.all() else posterior[labelled], items, gold[items], constants)
