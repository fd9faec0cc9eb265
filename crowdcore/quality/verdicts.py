"""A verdict on each annotator, from how their labels compare with everyone else's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crowdcore.annotations import UNKNOWN, Annotations, Answers
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.progress import Progress, silent, stage
from crowdcore.quality.opinions import Opinions, second_opinions
from crowdcore.quality.rings import Rings, find_rings
from crowdcore.quality.roc import RocPoints, roc_points
from crowdcore.quality.skill import COMPETENT_SKILL, Skill, measure_skill

VERDICTS = ("expert", "ordinary", "spammer", "adversary", "colluder", "undecided")
BAD_VERDICTS = ("spammer", "adversary", "colluder")


@dataclass(frozen=True, eq=False)
class SuspectLabels:
    """Labels that the rest of the crowd contradicts, the likeliest mistake first."""

    row: IntArray
    """Positions in `data.item`, `data.annotator` and `data.label`."""
    suggested: IntArray
    """The class code that the others point to."""
    chance_wrong: FloatArray


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment:
    """Arrays per annotator, in the order of `data.annotator_ids`."""

    data: Annotations
    verdict: NDArray[np.str_]
    accuracy: FloatArray
    low: FloatArray
    high: FloatArray
    rings: Rings
    skill: Skill
    opinions: Opinions

    def evidence(self, annotator: int) -> str:
        skill = self.skill
        return (
            f"Agrees with the others on {skill.n_agreed[annotator]:,.0f} of {skill.n_compared[annotator]:,.0f} items."
        )

    def roc(self, positive_class: int) -> RocPoints:
        return roc_points(self.data, self.opinions, positive_class)

    def suspect_labels(self, limit: int | None = None) -> SuspectLabels:
        rows = self._suspect_rows[:limit]
        return SuspectLabels(rows, self.opinions.answer[rows], 1 - self.opinions.support[rows].astype(float))

    @cached_property
    def _suspect_rows(self) -> IntArray:
        answer = self.opinions.answer
        rows = np.flatnonzero((answer != self.data.label) & (answer != UNKNOWN))
        return rows[np.argsort(self.opinions.support[rows], kind="stable")]


def assess_annotators(
    data: Annotations,
    *,
    gold: Answers | None = None,
    rings: Rings | None = None,
    seconds: FloatArray | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Assessment:
    codes = None if gold is None else data.encode_answers(gold)
    if rings is None:
        rings = find_rings(data, gold=codes, seed=seed, progress=stage(progress, 0, 0.4))
    opinions = second_opinions(data, gold=codes, progress=stage(progress, 0.4, 1))
    skill = measure_skill(data, opinions)
    low, high = skill.accuracy_bounds()
    poor = (skill.bounds(2.33)[1] < COMPETENT_SKILL) | (skill.accuracy_bounds(3)[1] < 0.75)
    verdict = np.select(
        [
            rings.group >= 0,
            poor & (skill.above_guessing < -3),
            poor & (skill.above_guessing < 2.33),
            (low >= 0.8) & (skill.bounds()[0] > 0.5),
            skill.above_guessing >= 2.33,
        ],
        ["colluder", "adversary", "spammer", "expert", "ordinary"],
        "undecided",
    )
    return Assessment(
        data=data,
        verdict=verdict,
        accuracy=skill.accuracy,
        low=low,
        high=high,
        rings=rings,
        skill=skill,
        opinions=opinions,
    )
