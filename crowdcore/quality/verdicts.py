"""A verdict on each annotator, from how their labels compare with everyone else's."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import BoolArray, FloatArray, IntArray, read_only
from crowdcore.data.annotations import UNKNOWN, Annotations, Answers
from crowdcore.engine.opinions import Opinions, second_opinions
from crowdcore.errors import InputError
from crowdcore.progress import Progress, silent, stage
from crowdcore.quality.evidence import evidence_for
from crowdcore.quality.judgement import BAD_VERDICTS, Judgement
from crowdcore.quality.roc import RocPoints, roc_points
from crowdcore.quality.rules import EXPERT_ACCURACY, GoldRecord, give_verdicts, gold_record
from crowdcore.quality.skill import Skill, measure_skill
from crowdcore.quality.speed import Speed, measure_speed
from crowdcore.rings import Rings, find_rings
from crowdcore.rings.merging import ALONE, representatives, under_first_members

# People dissent most on the items where the crowd is wrong together. On the public sets, the log-odds that a
# contradicted label is wrong are about this share of what the others' votes claim.
_DISSENT_DISCOUNT = 0.25


@dataclass(frozen=True, eq=False)
class SuspectLabels:
    """Labels that the rest of the crowd contradicts, the likeliest mistake first."""

    row: IntArray
    """Positions in `data.item`, `data.annotator` and `data.label`."""
    suggested: IntArray
    """The class code that the others point to."""
    chance_wrong: FloatArray
    """Allows for a crowd that is wrong together, so only gold makes it 1."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment(Judgement):
    """Arrays per annotator, in the order of `data.annotator_ids`."""

    accuracy: FloatArray
    """As far as the rest of the crowd and the gold can tell; NaN for one who shares no item with them."""
    low: FloatArray
    high: FloatArray
    depends_on_camp: BoolArray
    """Who is undecided because the verdict would be bad if one of two camps is right, and not if the other is."""
    rings: Rings
    skill: Skill
    opinions: Opinions
    on_gold: GoldRecord
    seconds: FloatArray | None

    @cached_property
    def speed(self) -> Speed | None:
        return None if self.seconds is None else measure_speed(self.data, self.seconds)

    def evidence(self, annotator: int) -> str:
        """One sentence on why the annotator with this code got their verdict."""
        return evidence_for(self, annotator)

    def roc(self, positive_class: int) -> RocPoints:
        """Everyone's sensitivity and false-alarm rate for the class with this code, against the rest."""
        return roc_points(self.data, self.opinions, positive_class)

    def suspect_labels(self, limit: int | None = None, *, annotator: int | None = None) -> SuspectLabels:
        """The labels most likely to be wrong, each judged without its own vote: everyone's, or one annotator's."""
        rows = self._all_suspects if annotator is None else self._suspects(self.data.annotator == annotator)
        rows = rows[:limit]
        support = self.opinions.support[rows].astype(float)
        return SuspectLabels(rows, self.opinions.answer[rows], 1 / (1 + (support / (1 - support)) ** _DISSENT_DISCOUNT))

    @cached_property
    def _all_suspects(self) -> IntArray:
        return self._suspects(np.ones(self.data.n_labels, dtype=bool))

    def _suspects(self, among: BoolArray) -> IntArray:
        answer, support = self.opinions.answer, self.opinions.support
        rows = np.flatnonzero(among & (answer != self.data.label) & (answer != UNKNOWN) & (support < 0.5))
        return rows[np.argsort(support[rows], kind="stable")]


def assess_annotators(
    data: Annotations,
    *,
    gold: Answers | None = None,
    rings: Rings | None = None,
    seconds: FloatArray | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Assessment:
    """Judge each label against everyone else's, with rings counted once and never in their own cause.

    `rings` saves a second search. `seconds` is the time spent on each label, NaN where unknown.
    """
    if not data.n_labels:
        raise InputError("There are no labels to assess.")
    if seconds is not None and np.shape(seconds) != (data.n_labels,):
        raise InputError(f"seconds must hold one time for each of the {data.n_labels:,} labels.")
    codes = None if gold is None else data.encode_answers(gold)
    if rings is None:
        rings = find_rings(data, gold=codes, seed=seed, progress=stage(progress, 0, 0.4))
        progress = stage(progress, 0.4, 1)
    voices = _voices_to_try(rings)
    views = [
        _View.of(data, codes, voice, stage(progress, k / len(voices), (k + 1) / len(voices)))
        for k, voice in enumerate(voices)
    ]
    main, other = views[0], views[-1]
    on_gold = gold_record(data, codes)
    bad = np.isin([main.verdict, other.verdict], BAD_VERDICTS)
    lows, highs = zip(*(view.skill.accuracy_bounds() for view in views), strict=True)
    # A small camp may be too unsure to convict a spammer, and still show that they are no good.
    bad[1] |= bad[0] & (other.verdict == "undecided") & (highs[-1] < EXPERT_ACCURACY)
    torn = (bad[0] != bad[1]) & (rings.group == ALONE)
    verdict = np.select(
        [
            rings.group != ALONE,
            torn | (bad[0] & on_gold.convincing),
            (main.verdict == "expert") & (other.verdict != "expert"),
        ],
        ["colluder", "undecided", "ordinary"],
        main.verdict,
    )
    opinions = main.opinions
    if other is not main:
        opinions = replace(opinions, support=np.maximum(opinions.support, other.opinions.support))
    return Assessment(
        data=data,
        verdict=read_only(verdict),
        accuracy=read_only(main.skill.accuracy),
        low=read_only(np.min(lows, axis=0)),
        high=read_only(np.max(highs, axis=0)),
        depends_on_camp=torn,
        rings=rings,
        skill=main.skill,
        opinions=opinions,
        on_gold=on_gold,
        seconds=None if seconds is None else np.asarray(seconds, dtype=float),
    )


@dataclass(frozen=True, eq=False)
class _View:
    """How everyone looks when certain groups count as one voice."""

    opinions: Opinions
    skill: Skill
    verdict: NDArray[np.str_]

    @classmethod
    def of(cls, data: Annotations, gold: IntArray | None, voice: IntArray, progress: Progress) -> "_View":
        if (voice == ALONE).all():
            opinions = second_opinions(data, gold=gold, progress=progress)
        else:
            merged = replace(data, annotator=under_first_members(data, voice))
            opinions = second_opinions(merged, gold=gold, spokesman=representatives(data, voice), progress=progress)
        skill = measure_skill(data, opinions)
        return cls(opinions, skill, give_verdicts(data, opinions, skill))


def _voices_to_try(rings: Rings) -> list[IntArray]:
    """While two camps are unsettled, a verdict must hold whichever is right. The likelier case comes first."""
    camps = rings.camps
    if camps is None or camps.settled:
        return [rings.voice]
    base = np.where((camps.side >= 0) & (rings.group == ALONE), ALONE, rings.voice)
    right_first = (1, 0) if camps.trusted == 1 else (0, 1)
    return [np.where(camps.side == 1 - right, base.max() + 1, base) for right in right_first]
