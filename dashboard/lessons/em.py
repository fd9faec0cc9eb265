"""Lesson 2: EM, one iteration at a time."""

from functools import lru_cache

import numpy as np

from crowdcore.arrays import FloatArray, normalise, softmax
from crowdcore.engine.kernels import LabelPasses
from crowdcore.experiments.result import Chart, Series
from crowdcore.models.classes.experts.spammer_score import roc_point
from crowdcore.simulate import Crowd, simulate_crowd
from crowdcore.wording import count
from dashboard.lessons.lesson import Lesson, Scene, now, roc_chart

_LAST_ITERATION = 12
_KINDS = {"Experts": "expert", "Spammers": "spammer", "Adversaries": "adversary"}


def scene(iteration: int, adversaries: int, seed: int) -> Scene:
    crowd, posteriors = _history(adversaries, seed)
    steps = np.arange(len(posteriors), dtype=float)
    accuracy = (posteriors.argmax(axis=2) == crowd.truth).mean(axis=1)
    confidence = posteriors.max(axis=2).mean(axis=1)
    roc = roc_point(LabelPasses(crowd.data).tally(posteriors[iteration]), 1)
    curves = (
        Series("Items right", steps[: iteration + 1], accuracy[: iteration + 1]),
        Series("How sure EM is", steps[: iteration + 1], confidence[: iteration + 1]),
        Series("Majority vote", steps, np.full(len(steps), accuracy[0]), style="dashed"),
    )
    if iteration:
        headline = (
            f"After {count(iteration, 'iteration')}, EM gets {accuracy[iteration]:.0%} of the items right, where "
            f"majority vote got {accuracy[0]:.0%}. It is {confidence[iteration]:.0%} sure on average."
        )
    else:
        headline = f"EM starts from the plain vote, which gets {accuracy[0]:.0%} of the items right. Press Play."
    members = {name: crowd.kind == kind for name, kind in _KINDS.items()}
    progress = (*curves, now(iteration, accuracy[iteration]))
    return Scene(
        headline,
        (
            roc_chart("The annotators as EM sees them, marked with what they really are", roc, members),
            Chart("The labels", "Iteration", "Share", progress, y_range=(-0.04, 1.04), shares="y"),
        ),
        last_step=_LAST_ITERATION,
    )


@lru_cache(maxsize=32)
def _history(adversaries: int, seed: int) -> tuple[Crowd, FloatArray]:
    """The crowd, and the posterior after each plain EM step, exactly as the formulas give it."""
    crowd = simulate_crowd(
        300,
        experts=5,
        spammers=30,
        adversaries=adversaries,
        expert_accuracy=(0.7, 0.85),
        adversary_accuracy=(0.15, 0.3),
        seed=seed,
    )
    passes = LabelPasses(crowd.data)
    posteriors = [normalise(crowd.data.votes)]
    for _ in range(_LAST_ITERATION):
        confusion = normalise(passes.tally(posteriors[-1]) + 1e-9)
        posteriors.append(softmax(passes.evidence(np.log(confusion)) + np.log(posteriors[-1].mean(axis=0))))
    return crowd, np.array(posteriors)


LESSON = Lesson(
    tab="EM",
    title="EM, one iteration at a time",
    idea="If we knew the answers we could grade the annotators, and if we knew the annotators we could weigh their "
    "votes. EM takes turns at the two. Here 5 experts hide among 30 spammers.",
    formulas=(
        r"μ_i = \frac{a_i p}{a_i p + b_i (1 − p)}",
        r"α = \frac{Σ μ_i y_i}{Σ μ_i}",
        r"β = \frac{Σ (1 − μ_i)(1 − y_i)}{Σ (1 − μ_i)}",
    ),
    symbols="μ is the belief that item i is positive, p the share of positives, and a and b the chance of the item's "
    "labels if it is or is not. An annotator's labels y give their hit rate α and specificity β.",
    to_try="Play it, and watch the experts leave the diagonal. Then raise the adversaries to 8 and play again. "
    "EM is just as sure: could anything in the labels tell it which camp is right?",
    controls={"iteration": "player", "adversaries": "slider"},
    scene=scene,
)
