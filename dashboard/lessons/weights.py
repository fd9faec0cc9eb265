"""Lesson 5: weights, η and regret."""

import numpy as np

from crowdcore.experiments.result import Chart, Series
from crowdcore.online import Policy, replay
from crowdcore.online.policy import Forecaster
from crowdcore.simulate import simulate_crowd
from dashboard.lessons.lesson import Lesson, Scene

_STREAM = 300
_N_STREAMS = 4


def scene(eta: float | None, forecaster: Forecaster, seed: int) -> Scene:
    crowd = simulate_crowd(
        _STREAM * _N_STREAMS,
        experts=1,
        ordinary=2,
        spammers=2,
        expert_accuracy=(0.86, 0.9),
        ordinary_accuracy=(0.68, 0.85),
        seed=seed,
    )
    data = crowd.data
    result = replay(data, crowd.truth, Policy(forecaster, eta=eta), folds=_N_STREAMS, seed=seed)
    trace, rate = result.trace, result.policy.learning_rate(data.n_annotators, _STREAM)
    steps = trace.steps.astype(float)
    accuracy = np.bincount(data.annotator, data.label == crowd.truth[data.item]) / data.labels_per_annotator
    ranked = np.argsort(-accuracy)
    weights = tuple(
        Series(f"{letter}: {accuracy[code]:.0%} right", steps, trace.weights[:, code])
        for letter, code in zip("ABCDE", ranked, strict=True)
    )
    regret = (Series.of_trials("Regret", steps, trace.regret.T), Series("Bound", steps, trace.bound, style="dashed"))
    top = 1.1 * max(trace.bound.max(), trace.regret.max())
    return Scene(
        f"With η = {rate:.2g}, the best annotator ends with {trace.weights[-1, ranked[0]]:.0%} of the weight. The "
        f"forecaster's regret is {trace.regret[:, -1].mean():.1f} mistakes, and the bound allows "
        f"{trace.bound[-1]:,.1f}.",
        (
            Chart(
                "Five annotators' weights",
                "Items seen T",
                "Share of the weight",
                weights,
                y_range=(-0.03, 1.03),
                shares="y",
            ),
            Chart(f"Regret, over {_N_STREAMS} streams", "Items seen T", "Mistakes", regret, y_range=(-2, top)),
        ),
        automatic={"eta": rate},
    )


LESSON = Lesson(
    tab="Weights",
    title="Weights, η and regret",
    idea="Items come one at a time, and the truth is revealed after each. Every mistake shrinks an annotator's "
    "weight. Regret is how much more the forecaster has lost than the best annotator, picked with hindsight.",
    formulas=(r"w_j ∝ e^{−η L_j}", r'"regret" ≤ \frac{"ln " N}{η} + \frac{η T}{8}'),
    symbols="L is annotator j's number of mistakes so far, N the number of annotators and T the number of items. "
    "The bound holds for any labels at all, as long as every label and every truth is seen.",
    to_try="Turn η down to 0.01 and then up to 5. The bound worsens both ways, but the regret only one way. What "
    "kind of annotators would punish a forecaster that jumps to the leader?",
    controls={"eta": "log", "forecaster": "choice"},
    scene=scene,
)
