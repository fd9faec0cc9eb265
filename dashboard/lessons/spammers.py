"""Lesson 1: why majority vote fails as spammers are added."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from crowdcore import Annotations, aggregate
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.experiments.result import Chart, Series
from crowdcore.simulate import add_spammers, simulate_crowd
from crowdcore.wording import count
from dashboard.lessons.lesson import Lesson, Scene, now

_SPAMMERS = np.array([0, 5, 10, 20, 30, 40, 60, 80, 100])
_METHODS = {"Majority vote": "majority", "ExpertS": "experts"}
_N_CROWDS = 8
_ACCURACY = 0.85


def scene(spammers: int, experts: int, seed: int) -> Scene:
    sizes = np.union1d(_SPAMMERS, [spammers])
    accuracy = np.stack([_accuracy(experts, size, seed) for size in sizes.tolist()], axis=1)
    majority, selective = _accuracy(experts, spammers, seed).mean(axis=1)
    lead = experts * (2 * _ACCURACY - 1) / np.sqrt(4 * experts * _ACCURACY * (1 - _ACCURACY) + sizes)
    curves = (
        *(Series.of_trials(name, sizes, trials) for name, trials in zip(_METHODS, accuracy, strict=True)),
        Series("The formula", sizes, np.array([NormalDist().cdf(each) for each in lead]), style="dashed"),
        now(spammers, [majority, selective]),
    )
    return Scene(
        f"With {count(experts, 'expert')} and {count(spammers, 'spammer')}, majority vote gets {majority:.0%} of the "
        f"items right. ExpertS, which first drops the spammers, gets {selective:.0%}.",
        (
            Chart(
                f"Accuracy, over {_N_CROWDS} crowds", "Spammers S", "Accuracy", curves, y_range=(0.45, 1.02), shares="y"
            ),
            _votes_chart(*_crowd(experts, spammers, seed, 0)),
        ),
    )


def _crowd(experts: int, spammers: int, seed: int, number: int) -> tuple[Annotations, IntArray]:
    """More spammers join the same crowd, so that the slider changes nothing else."""
    seed = seed * _N_CROWDS + number
    crowd = add_spammers(simulate_crowd(300, experts=experts, seed=seed), _SPAMMERS.max(), seed=seed)
    return crowd.data.where(crowd.data.annotator < experts + spammers), crowd.truth


@lru_cache(maxsize=512)
def _accuracy(experts: int, spammers: int, seed: int) -> FloatArray:
    """Methods × crowds."""
    crowds = [_crowd(experts, spammers, seed, number) for number in range(_N_CROWDS)]
    return np.array(
        [[np.mean(aggregate(data, method).winner == truth) for data, truth in crowds] for method in _METHODS.values()]
    )


def _votes_chart(data: Annotations, truth: IntArray) -> Chart:
    share = data.votes[:, 1] / data.labels_per_item
    grid = np.linspace(0, 1, 101)
    bumps = np.exp(-0.5 * ((grid[:, None] - share) / 0.025) ** 2)
    density = np.array([bumps[:, truth == code].sum(axis=1) for code in (1, 0)])
    density /= density.max()
    series = (
        Series("Truly yes", grid, density[0], 0 * grid, density[0]),
        Series("Truly no", grid, density[1], 0 * grid, density[1]),
        Series("Majority line", np.array([0.5, 0.5]), np.array([0, 1.05]), style="dashed"),
    )
    return Chart(
        "The votes in one of them", "Share of votes for yes", "Items (smoothed)", series, y_range=(0, 1.05), shares="x"
    )


LESSON = Lesson(
    tab="Spammers",
    title="Why majority vote fails as spammers are added",
    idea="The experts give the right answer a fixed lead. Spammers add nothing to that lead, but each adds noise, "
    "until the votes on the two classes overlap.",
    formulas=(r'P("majority right") ≈ Φ(\frac{E(2a − 1)}{\sqrt{4E a(1 − a) + S}})',),
    symbols="E experts of accuracy a = 0.85, and S spammers. Φ is the normal distribution function.",
    to_try="Set 3 experts and 20 spammers. Now double the experts: how many spammers does it take to bring majority "
    "vote back down to where it was? Guess from the formula first.",
    controls={"spammers": "slider", "experts": "slider"},
    scene=scene,
)
