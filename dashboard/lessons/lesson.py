"""What a lesson is made of, and the pieces of chart that several share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from crowdcore.arrays import BoolArray, FloatArray
from crowdcore.experiments.result import Chart, Series


@dataclass(frozen=True)
class Scene:
    """What a lesson shows at one setting of its controls."""

    headline: str
    charts: tuple[Chart, Chart]
    last_step: int = 0
    """Where the lesson's player ends, if it has one."""
    automatic: Mapping[str, float] = field(default_factory=dict)
    """The values that were chosen for controls left alone."""


@dataclass(frozen=True, kw_only=True)
class Lesson:
    tab: str
    title: str
    idea: str
    formulas: tuple[str, ...]
    """In the notation of `dashboard.components.formula`."""
    symbols: str
    to_try: str
    controls: Mapping[str, str]
    """The kind of control for each setting: "slider", "percent", "log", "choice" or "player".

    A setting called `x` here is `lesson_x` in `LessonState`.
    """
    scene: Callable[..., Scene]
    """Takes the settings and `seed` as keywords."""


def now(x: ArrayLike, y: ArrayLike) -> Series:
    """Rings round the points that belong to the current setting."""
    x, y = np.broadcast_arrays(np.atleast_1d(x), np.atleast_1d(y))
    return Series("Now", x.astype(float), y.astype(float), style="marked")


def groups(x: FloatArray, y: FloatArray, members: Mapping[str, BoolArray]) -> tuple[Series, ...]:
    return tuple(Series(name, x[mask], y[mask], style="points") for name, mask in members.items())


def roc_chart(
    title: str, roc: tuple[FloatArray, FloatArray], members: Mapping[str, BoolArray], threshold: float = 0
) -> Chart:
    """Annotators at their sensitivity and false-alarm rate, with the band in which the score is below `threshold`."""
    reach = threshold**0.5
    x = np.sort([0, reach, 1 - reach, 1])
    chance = Series("Chance", x, x, np.clip(x - reach, 0, 1), np.clip(x + reach, 0, 1), style="dashed")
    series = (chance, *groups(roc[1], roc[0], members))
    return Chart(title, "False alarms, 1 − β", "Hit rate, α", series, y_range=(-0.04, 1.04), shares="xy")
