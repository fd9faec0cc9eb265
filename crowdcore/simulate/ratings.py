"""Simulated ratings, whose true scores and raters are known."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import FloatArray
from crowdcore.data.annotations import Annotations
from crowdcore.data.question import Question
from crowdcore.engine.checks import check_whole
from crowdcore.errors import InputError
from crowdcore.simulate.crowd import assign, numbered


@dataclass(frozen=True, eq=False)
class ScaleCrowd:
    """A question of ratings or pairs, which holds the true scores, and per annotator what a real crowd never tells."""

    question: Question
    kind: NDArray[np.str_]
    bias: FloatArray
    """For ratings, how far above the score they rate. For pairs, their log-odds for the left side."""


def simulate_ratings(
    n_items: int = 200,
    *,
    ordinary: int = 12,
    harsh: int = 0,
    spammers: int = 0,
    adversaries: int = 0,
    ratings_per_item: int | None = None,
    scale: tuple[float, float] = (1, 7),
    step: float = 1,
    bias: float = 0.05,
    noise: tuple[float, float] = (0.07, 0.14),
    seed: int = 0,
) -> ScaleCrowd:
    """Draw ratings: score + the rater's bias + the rater's noise, rounded to the scale.

    Args:
        n_items: How many items there are. Their scores lie evenly over the middle 70% of the scale.
        ordinary: How many raters follow the model.
        harsh: How many more are as careful, and rate lower by a fifth of the scale.
        spammers: How many rate at random.
        adversaries: How many read the scale the wrong way round.
        ratings_per_item: Left out, everyone rates everything.
        scale: The lowest and the highest rating.
        step: What ratings are rounded to. With 0 they are neither rounded nor kept within the scale.
        bias: The standard deviation of the biases, as a share of the scale.
        noise: The range of the raters' standard deviations, as shares of the scale.
        seed: The same seed gives the same ratings.

    Returns:
        The question, and each rater's kind and bias.

    Example:
        >>> simulate_ratings(50, ordinary=8, spammers=2, ratings_per_item=4).question.data.n_labels
        200
    """
    counts = {"ordinary": ordinary, "harsh": harsh, "spammer": spammers, "adversary": adversaries}
    rng, kind = draw_kinds(counts, seed)
    low, high = scale
    if not low < high:
        raise InputError(f"scale must be a range, low end first: not {scale}.")
    item, rater = assign(n_items, len(kind), ratings_per_item, rng)
    score = rng.uniform(0.15, 0.85, n_items)
    offset = rng.normal(0, bias, len(kind)) - 0.2 * (kind == "harsh")
    share = score[item] + offset[rater] + rng.normal(0, rng.uniform(*noise, len(kind))[rater])
    share = np.where((kind == "adversary")[rater], 1 - share, share)
    margin = step / (high - low) / 2
    share = np.where((kind == "spammer")[rater], rng.uniform(-margin, 1 + margin, len(item)), share)
    rating = low + (high - low) * share
    if step:
        rating = np.clip(low + step * np.rint((rating - low) / step), low, high).round(10)
    values, label = np.unique(rating, return_inverse=True)
    classes = tuple(int(value) if value.is_integer() else value for value in values.tolist())
    data = Annotations(item, rater, label, numbered("item", n_items), numbered("rater", len(kind)), classes)
    question = Question(data=data, kind="rating", kind_chosen=True, true_scores=low + (high - low) * score)
    return ScaleCrowd(question, kind, (high - low) * offset)


def draw_kinds(counts: dict[str, int], seed: int) -> tuple[np.random.Generator, NDArray[np.str_]]:
    """The random stream, and so many annotators of each kind in shuffled order."""
    for name, number in {**counts, "seed": seed}.items():
        check_whole(name, number, least=0)
    if not sum(counts.values()):
        raise InputError("The crowd needs at least one annotator.")
    rng = np.random.default_rng(seed)
    return rng, rng.permutation(np.repeat(list(counts), list(counts.values())))
