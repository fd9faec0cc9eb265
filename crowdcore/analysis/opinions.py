"""Questions on which people may fairly differ. The result is the spread of opinion, and there is no accuracy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crowdcore.analysis.findings import verdict_sentence
from crowdcore.analysis.result import Analysis, Measure
from crowdcore.analysis.voters import blocking_warnings, counted_labels, people_only
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import UNKNOWN
from crowdcore.data.ids import as_array
from crowdcore.data.question import Question
from crowdcore.models.opinions import Spread, fit_spread
from crowdcore.progress import Progress, stage
from crowdcore.quality.agreement import Coefficient, measure_agreement
from crowdcore.quality.kind_hint import opinion_scale
from crowdcore.quality.opinion_verdicts import OpinionJudgement, judge_opinions
from crowdcore.rings import Rings
from crowdcore.settings import Settings
from crowdcore.tables import Columns, Table, basis_column
from crowdcore.wording import count

DIVIDED = 0.8
"""The chance from which an item is said to divide people."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OpinionAnalysis(Analysis):
    consensus: Spread
    assessment: OpinionJudgement

    @cached_property
    def agreement(self) -> Coefficient:
        found = measure_agreement(self.assessment.data, ordered=self.question.ordered)
        return found.ordinal_alpha or found.alpha

    @property
    def skill(self) -> Measure:
        return Measure("Attention", *np.minimum(self.assessment.attention_estimate, 1))

    @cached_property
    def answer(self) -> IntArray:
        """The commonest opinion, or the reviewer's ruling. A ruling leaves the shares as they are."""
        winner = self.consensus.winner
        return winner if self.gold is None else np.where(self.gold == UNKNOWN, winner, self.gold)

    @property
    def doubt(self) -> FloatArray:
        """How little is known of the shares. An item that many people are known to differ on is not in doubt."""
        fit = self.consensus
        return np.sqrt(np.maximum(1 - (fit.posterior**2).sum(axis=1), 0) / (fit.concentration + 1))

    @cached_property
    def divided_items(self) -> IntArray:
        """The items that most likely divide people, the surest first."""
        chance = self.consensus.chance_divided
        items = np.flatnonzero((chance >= DIVIDED) & (self.consensus.data.labels_per_item > 1))
        return items[np.argsort(-chance[items], kind="stable")]

    def findings(self) -> list[str]:
        fit = self.consensus
        labelled = fit.data.labels_per_item > 0
        split = np.count_nonzero(np.count_nonzero(fit.data.votes, axis=1) > 1)
        sides = "on each side" if fit.scale is None else "in each half of the scale"
        divides = (
            f"The votes differ on {split:,} of the {count(int(labelled.sum()), 'item')}. An estimated "
            f"{fit.chance_divided[labelled].sum():,.0f} truly divide people, with a quarter or more {sides}; "
            f"{len(self.divided_items):,} can be named with a chance of {DIVIDED:.0%}."
        )
        no_fault = "Being harsh or in a minority is no fault here: only inattention and self-contradiction are."
        return [divides, f"{verdict_sentence(self)} {no_fault}"]

    def item_columns(self) -> Columns:
        fit, classes = self.consensus, self.data.classes
        share = fit.posterior[np.arange(self.data.n_items), self.answer]
        low, high = fit.interval(share)
        return {
            "label": as_array(classes)[self.answer],
            "share": share,
            "share_low": low,
            "share_high": high,
            "chance_divided": fit.chance_divided,
            "n_labels": fit.data.labels_per_item,
            "basis": basis_column(self),
            **{f"p_{name}": fit.posterior[:, code] for code, name in enumerate(classes)},
        }

    def annotator_columns(self) -> Columns:
        judged = self.assessment
        value, low, high, toward = judged.tendency
        return {
            **dict(zip(("attention", "attention_low", "attention_high"), judged.attention_estimate, strict=True)),
            "tendency": value,
            "tendency_low": low,
            "tendency_high": high,
            **({} if toward is None else {"tendency_toward": as_array(self.data.classes)[toward]}),
        }

    def more_tables(self) -> dict[str, Callable[[], Table]]:
        def divided() -> Table:
            items = self.item_table()
            return items.take(np.searchsorted(items.codes, self.divided_items))

        return {"divided_items": divided}

    def kind_summary(self) -> dict[str, Any]:
        return {"divided_items": len(self.divided_items)}


def analyze_question(
    question: Question, settings: Settings, rulings: IntArray | None, progress: Progress
) -> OpinionAnalysis:
    data, people = question.data, people_only(question, settings)
    scale = opinion_scale(people)
    spread = fit_spread(counted_labels(data, settings), scale, progress=stage(progress, 0, 0.4))
    judgement = judge_opinions(people, scale, settings.seed, stage(progress, 0.4, 1))
    warnings = [*blocking_warnings(data, spread.data), *judgement.warnings]
    if people.data.labels_per_item.max(initial=0) < 2:
        warnings.append(
            "No item has more than one label, so nothing shows how far people differ. The shares rest on an assumption."
        )
    if question.gold is not None or question.truth is not None:
        warnings.append("The known answers are not used, since an opinion has no right answer.")
    return OpinionAnalysis(
        question=question,
        settings=settings,
        gold=rulings,
        consensus=spread,
        # People who agree against the rest are a minority here, so nobody is named as a ring.
        rings=Rings.none(data.n_annotators),
        assessment=judgement,
        warnings=tuple(warnings),
    )
