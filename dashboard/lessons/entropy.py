"""Lesson 3: why Shannon's entropy misleads and the asymmetric one does not."""

from collections.abc import Callable

import numpy as np

from crowdcore.arrays import FloatArray
from crowdcore.experiments.result import Chart, Series
from crowdcore.models.classes.experts.entropy import asymmetric_entropy, shannon_entropy
from crowdcore.simulate import Crowd, simulate_crowd
from dashboard.lessons.lesson import Lesson, Scene, groups

_N_ITEMS = 300
_N_EXPERTS = 15
_BATCH = 30


def scene(prevalence: float, accuracy: float, seed: int) -> Scene:
    crowd = simulate_crowd(
        _N_ITEMS, experts=_N_EXPERTS, spammers=85, prevalence=prevalence, expert_accuracy=(accuracy,) * 2, seed=seed
    )
    reference = np.array([1 - prevalence, prevalence])
    shannon, by_shannon = _ranking("Shannon's entropy", shannon_entropy, crowd, prevalence)
    asymmetric, by_asymmetric = _ranking(
        "The asymmetric entropy", lambda counts: asymmetric_entropy(counts, reference), crowd, prevalence
    )
    return Scene(
        f"When {prevalence:.0%} of the items are positive, the top {_BATCH} of 100 annotators by Shannon's entropy "
        f"include {by_shannon} of the {_N_EXPERTS} experts, and by the asymmetric entropy {by_asymmetric}.",
        (shannon, asymmetric),
    )


def _ranking(
    title: str, entropy_of: Callable[[FloatArray], FloatArray], crowd: Crowd, prevalence: float
) -> tuple[Chart, int]:
    """The chart of one entropy, and how many experts it puts in the first batch."""
    counts, is_expert = crowd.data.class_counts.astype(float), crowd.kind == "expert"
    entropy = entropy_of(counts)
    first = np.argsort(-entropy, kind="stable")[:_BATCH]
    grid = np.linspace(0, 1, 101)
    curve = entropy_of(_N_ITEMS * np.column_stack([1 - grid, grid]))
    top = 1.06 * round(float(curve.max()), 2)
    series = (
        Series("Entropy", grid, curve),
        *groups(counts[:, 1] / _N_ITEMS, entropy, {"Spammers": ~is_expert, "Experts": is_expert}),
        Series(f"Top {_BATCH}", grid[[0, -1]], np.full(2, entropy[first[-1]]), style="dashed"),
        Series("True share", np.full(2, prevalence), np.array([0, top]), style="dashed"),
    )
    chart = Chart(
        title, "Share of an annotator's labels that are positive", "Entropy", series, y_range=(0, top), shares="x"
    )
    return chart, int(is_expert[first].sum())


LESSON = Lesson(
    tab="Entropy",
    title="Why Shannon's entropy misleads and the asymmetric one does not",
    idea="An expert says yes about as often as yes is true. Shannon's entropy always peaks at half and half, so with "
    "a rare class it favours people who toss a coin. The asymmetric entropy peaks where we tell it to.",
    formulas=('H = −Σ f_c " ln " f_c', r"H_w = Σ \frac{f_c (1 − f_c)}{f_c (1 − f_c) + {(f_c − w_c)}^2}"),
    symbols="f is the share of an annotator's labels in class c, which the asymmetric entropy smooths by one label, "
    "and w is the class's true share.",
    to_try="Move the share to 50%: why do the two now agree? Go back to 20% and lower the experts' accuracy. Why do "
    "they slide off the peak? And why are there always spammers on it?",
    controls={"prevalence": "percent", "accuracy": "percent"},
    scene=scene,
)
