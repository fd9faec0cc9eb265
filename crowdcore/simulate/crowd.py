"""Simulated crowds whose truth, and the kind of each annotator, are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import Annotations
from crowdcore.data.prevalence import Prevalence, class_shares
from crowdcore.engine.checks import check_whole
from crowdcore.errors import InputError

KINDS = ("expert", "ordinary", "spammer", "adversary", "colluder")
MAX_LABELS = 20_000_000


@dataclass(frozen=True, eq=False)
class Crowd:
    """Labels, with what a real crowd never tells."""

    data: Annotations
    truth: IntArray
    """Per item, its class code."""
    kind: NDArray[np.str_]
    """Per annotator, one of `KINDS`, or "original" for one who was there before others were planted."""


def simulate_crowd(
    n_items: int = 200,
    *,
    experts: int = 0,
    ordinary: int = 0,
    spammers: int = 0,
    adversaries: int = 0,
    colluders: int = 0,
    classes: int | Sequence[Any] = 2,
    prevalence: Prevalence | None = None,
    labels_per_item: int | None = None,
    expert_accuracy: tuple[float, float] = (0.75, 0.95),
    ordinary_accuracy: tuple[float, float] = (0.6, 0.75),
    adversary_accuracy: tuple[float, float] = (0.05, 0.25),
    colluder_noise: float = 0.0,
    seed: int = 0,
) -> Crowd:
    """Draw a crowd with so many annotators of each kind, in shuffled order.

    Experts, ordinary annotators and adversaries get an accuracy for each class, uniform in their range, and
    spread their mistakes evenly. A spammer ignores the item and has favourite classes of their own. Colluders
    share one sheet of random answers, and each changes the share `colluder_noise` of it.

    `classes` is their number or their names; items fall into them as exactly as `prevalence` allows, evenly by
    default. Everyone labels everything unless `labels_per_item` is given.
    """
    names = tuple(range(classes)) if isinstance(classes, int | np.integer) else tuple(dict.fromkeys(classes))
    counts = (experts, ordinary, spammers, adversaries, colluders)
    _check_sizes(n_items, counts, len(names), labels_per_item)
    check_whole("seed", seed, least=0)
    ranges = {"expert": expert_accuracy, "ordinary": ordinary_accuracy, "adversary": adversary_accuracy}
    for name, (low, high) in ranges.items():
        if not 0 <= low <= high <= 1:
            raise InputError(f"{name}_accuracy must be a range within 0 to 1, low end first: not {(low, high)}.")

    rng = np.random.default_rng(seed)
    shares = np.full(len(names), 1 / len(names)) if prevalence is None else class_shares(prevalence, names)
    truth = rng.permutation(np.searchsorted(np.cumsum(shares)[:-1], (np.arange(n_items) + 0.5) / n_items))
    kind = rng.permutation(np.repeat(KINDS, counts))
    item, annotator = assign(n_items, len(kind), labels_per_item, rng)

    accuracy = np.zeros((len(kind), len(names)), dtype=np.float32)
    for name, (low, high) in ranges.items():
        accuracy[kind == name] = rng.uniform(low, high, (np.count_nonzero(kind == name), len(names)))
    label = np.empty(len(item), dtype=np.int32)
    rows = np.isin(kind, list(ranges))[annotator]
    true = truth[item[rows]]
    label[rows] = with_mistakes(true, 1 - accuracy[annotator[rows], true], len(names), rng)
    rows = (kind == "spammer")[annotator]
    label[rows] = spam(annotator[rows], len(kind), len(names), rng)
    rows = (kind == "colluder")[annotator]
    label[rows] = with_mistakes(rng.integers(len(names), size=n_items)[item[rows]], colluder_noise, len(names), rng)

    data = Annotations(item, annotator, label, numbered("item", n_items), numbered("sim", len(kind)), names)
    return Crowd(data, truth.astype(np.int32), kind)


def with_mistakes(answers: IntArray, chance: float | FloatArray, n_classes: int, rng: np.random.Generator) -> IntArray:
    """Change each answer, with the given chance, to one of the other classes."""
    if not isinstance(chance, np.ndarray) and not 0 <= chance <= 1:
        raise InputError(f"The noise is a share of the answers, from 0 to 1, and it is {chance}.")
    changed = rng.random(len(answers)) < chance
    return (answers + changed * rng.integers(1, max(n_classes, 2), len(answers))) % n_classes


def spam(annotator: IntArray, n_annotators: int, n_classes: int, rng: np.random.Generator) -> IntArray:
    """Labels that ignore the item. With two classes the spammers spread evenly along the ROC diagonal."""
    habits = np.cumsum(rng.dirichlet(np.ones(n_classes), n_annotators), axis=1)
    draw = rng.random(len(annotator))
    label = np.zeros(len(annotator), dtype=np.int32)
    for bound in habits.T[:-1]:
        label += draw > bound[annotator]
    return label


def numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}-{number:0{len(str(count))}}" for number in range(1, count + 1))


def distinct_draws(n_rows: int, n_choices: int, per_row: int, rng: np.random.Generator) -> IntArray:
    """Rows × `per_row` numbers below `n_choices`, distinct within each row, in memory that suits the result."""
    if per_row * 4 >= n_choices:
        return rng.permuted(np.tile(np.arange(n_choices, dtype=np.int32), (n_rows, 1)), axis=1)[:, :per_row]
    draws = rng.integers(n_choices, size=(n_rows, per_row), dtype=np.int32)
    unchecked = np.arange(n_rows)
    while len(unchecked):
        rows = np.sort(draws[unchecked], axis=1)
        repeated = rows[:, 1:] == rows[:, :-1]
        rows[:, 1:][repeated] = rng.integers(n_choices, size=np.count_nonzero(repeated))
        draws[unchecked] = rows
        unchecked = unchecked[repeated.any(axis=1)]
    return rng.permuted(draws, axis=1)


def assign(n_items: int, n_annotators: int, per_item: int | None, rng: np.random.Generator) -> tuple[IntArray, ...]:
    """Each label's item and annotator: `per_item` people drawn at random for each item, or everyone."""
    if per_item is None or per_item >= n_annotators:
        annotator: IntArray = np.tile(np.arange(n_annotators, dtype=np.int32), n_items)
    else:
        annotator = distinct_draws(n_items, n_annotators, per_item, rng).ravel()
    return np.repeat(np.arange(n_items, dtype=np.int32), len(annotator) // n_items), annotator


def _check_sizes(n_items: int, counts: tuple[int, ...], n_classes: int, per_item: int | None) -> None:
    check_whole("The number of items", n_items, least=1)
    check_whole("The number of classes", n_classes, least=2)
    for kind, count in zip(KINDS, counts, strict=True):
        check_whole(f"The number of {kind} annotators", count, least=0)
    if not sum(counts):
        raise InputError("A crowd needs at least one annotator. Add some experts or spammers.")
    if per_item is not None:
        check_whole("The number of labels per item", per_item, least=1)
    n_labels = n_items * min(sum(counts), per_item or sum(counts))
    if n_labels > MAX_LABELS:
        raise InputError(
            f"That crowd would give {n_labels:,} labels, and the limit is {MAX_LABELS:,}. "
            "Ask for fewer items, or fewer labels per item."
        )
