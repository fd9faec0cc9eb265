"""Questions with one right answer among some classes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from crowdcore.analysis.findings import consensus_sentence, score_sentence, verdict_sentence
from crowdcore.analysis.result import Analysis, Measure
from crowdcore.analysis.voters import (
    annotator_mask,
    answer_codes,
    blocking_warnings,
    counted_labels,
    has_no_vote,
    is_known,
    known_answers,
    people_only,
)
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.data.annotations import Annotations, Answers
from crowdcore.data.ids import as_array
from crowdcore.data.question import Question
from crowdcore.estimate import Estimate
from crowdcore.models.classes.registry import aggregate
from crowdcore.models.consensus import Consensus
from crowdcore.progress import Progress, silent, stage
from crowdcore.quality.agreement import Coefficient, measure_agreement
from crowdcore.quality.held_out import Score, cross_validate, score_on_truth
from crowdcore.quality.limits import what_cannot_be_known
from crowdcore.quality.shared_error import SharedError
from crowdcore.quality.verdicts import Assessment, assess_annotators
from crowdcore.rings import find_rings
from crowdcore.settings import Settings
from crowdcore.tables import Columns, Table, basis_column, text_column


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassAnalysis(Analysis):
    consensus: Consensus
    assessment: Assessment
    shared_error: SharedError

    @property
    def estimated_accuracy(self) -> Estimate:
        """The share of right labels in items.csv, allowing for the error that the whole crowd shares."""
        return self.shared_error.accuracy

    @property
    def audit_to_halve(self) -> int:
        """How many more items, drawn at random and checked, would halve the interval of `estimated_accuracy`."""
        return self.shared_error.audit_to_halve

    @cached_property
    def agreement(self) -> Coefficient:
        found = measure_agreement(self.assessment.data, ordered=self.question.ordered)
        return found.ordinal_alpha or found.alpha

    @property
    def skill(self) -> Measure:
        return Measure("Accuracy", self.assessment.accuracy, self.assessment.low, self.assessment.high)

    @property
    def answer(self) -> IntArray:
        return self.consensus.winner

    @property
    def doubt(self) -> FloatArray:
        return 1 - self.consensus.confidence

    def findings(self) -> list[str]:
        return [consensus_sentence(self), score_sentence(self.score), verdict_sentence(self)]

    def item_columns(self) -> Columns:
        fit = self.consensus
        return {
            "label": fit.labels,
            "confidence": fit.confidence,
            "n_labels": self.data.labels_per_item,
            "n_agreeing": self.data.votes[np.arange(self.data.n_items), fit.winner],
            "tied": fit.tied,
            "basis": basis_column(self),
            **{f"p_{name}": fit.posterior[:, code] for code, name in enumerate(self.data.classes)},
        }

    def annotator_columns(self) -> Columns:
        assessment = self.assessment
        return {"accuracy": assessment.accuracy, "accuracy_low": assessment.low, "accuracy_high": assessment.high}

    def more_tables(self) -> dict[str, Callable[[], Table]]:
        return {"suspect_labels": self.suspect_table}

    def suspect_table(self) -> Table:
        """The single labels that the rest of the evidence contradicts, the likeliest mistake first."""
        data, suspects = self.assessment.data, self.assessment.suspect_labels()
        classes, items = as_array(data.classes), data.item[suspects.row]
        return Table(
            {
                "item": as_array(data.item_ids)[items],
                "annotator": as_array(data.annotator_ids)[data.annotator[suspects.row]],
                "label": classes[data.label[suspects.row]],
                "suggested": classes[suspects.suggested],
                "chance_wrong": suspects.chance_wrong,
                **text_column(self.question, items),
            },
            items,
        )

    def kind_summary(self) -> dict[str, Any]:
        """`accuracy` is given truth. Gold alone gives `gold_accuracy`, by cross-validation."""
        score, share = self.score, self.estimated_accuracy
        entries: dict[str, Any] = {
            "estimated_accuracy": share.value,
            "estimated_accuracy_interval": [share.low, share.high],
            "audit_to_halve": self.audit_to_halve,
        }
        if score is None:
            return entries
        prefix = "gold_" if self.truth is None else ""
        entries |= {"scored_items": score.n_items, "scored_by": score.basis}
        for measure, estimate in (("accuracy", score.accuracy), ("auc", score.auc)):
            if estimate:
                entries[f"{prefix}{measure}"] = estimate.value
                entries[f"{prefix}{measure}_interval"] = [estimate.low, estimate.high]
        return entries


def analyze_question(
    question: Question, settings: Settings, rulings: IntArray | None, progress: Progress
) -> ClassAnalysis:
    data, people = question.data, people_only(question, settings)
    known = known_answers(data, question.gold, rulings)
    consensus, score = fit_and_score(
        data, settings, gold=question.gold, truth=question.truth, rulings=rulings, progress=stage(progress, 0, 0.7)
    )
    # The default method searches for rings itself, and the search is worth sharing.
    rings = getattr(consensus, "rings", None) if consensus.data is people.data else None
    if rings is None:
        rings = find_rings(people.data, gold=known, seed=settings.seed, progress=stage(progress, 0.7, 0.8))
    assessment = assess_annotators(
        people.data,
        gold=known,
        rings=rings,
        seconds=people.seconds,
        seed=settings.seed,
        progress=stage(progress, 0.8, 1),
    )
    warnings = (
        *what_cannot_be_known(people.data),
        *blocking_warnings(data, consensus.data),
        *consensus.warnings,
        *rings.warnings,
    )
    return ClassAnalysis(
        question=question,
        settings=settings,
        gold=known,
        consensus=consensus,
        rings=rings,
        assessment=assessment,
        shared_error=_shared_error(consensus, known, question.audit, settings),
        score=score,
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _shared_error(fit: Consensus, known: IntArray | None, audit: IntArray | None, settings: Settings) -> SharedError:
    model = fit if fit.method == "auto" else aggregate(fit.data, gold=known, seed=settings.seed)
    chance = model.posterior[np.arange(fit.data.n_items), fit.winner]
    labelled, given = fit.data.labels_per_item > 0, is_known(fit.data, known)
    audited = labelled & ~given & is_known(fit.data, audit)
    right = (fit.winner == audit)[audited]
    return SharedError.of(chance[labelled & ~given], int((labelled & given).sum()), chance[audited], right)


def fit_consensus(
    data: Annotations, settings: Settings, *, gold: Answers | None = None, progress: Progress = silent
) -> Consensus:
    """The consensus alone, with the settings' blocking and keeping applied."""
    counted, options = counted_labels(data, settings), settings.method_options()
    if settings.kept and settings.offers("keep"):
        options["keep"] = annotator_mask(data, settings.kept, "kept")
    fit = aggregate(counted, settings.method, gold=gold, seed=settings.seed, progress=progress, **options)
    return fit if counted is data else replace(fit, used=fit.used & ~has_no_vote(data, settings))


def fit_and_score(
    data: Annotations,
    settings: Settings,
    *,
    gold: Answers | None = None,
    truth: Answers | None = None,
    rulings: Answers | None = None,
    progress: Progress = silent,
) -> tuple[Consensus, Score | None]:
    """The consensus and its score: on truth that it did not see, or else on gold, by cross-validation."""
    gold_codes, truth_codes, ruling_codes = (answer_codes(data, answers) for answers in (gold, truth, rulings))
    known = known_answers(data, gold_codes, ruling_codes)
    may_need_folds = gold_codes is not None
    fit = fit_consensus(data, settings, gold=known, progress=stage(progress, 0, 0.2 if may_need_folds else 1))
    score = None if truth_codes is None else score_on_truth(fit, truth_codes, seen=is_known(data, known))
    if score is not None or known is None:
        return fit, score
    scorable = is_known(data, gold_codes) & ~is_known(data, ruling_codes) & (fit.data.labels_per_item > 0)
    if not scorable.any():
        return fit, None
    return fit, cross_validate(
        lambda rest, report: fit_consensus(data, settings, gold=rest, progress=report),
        known,
        np.flatnonzero(scorable),
        settings.seed,
        stage(progress, 0.2, 1),
    )
