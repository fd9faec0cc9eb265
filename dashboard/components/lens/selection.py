"""One run of ExpertS as the page needs it: a table for the plots, and the sentences above them."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from crowdcore import UNKNOWN, Question, aggregate
from crowdcore.analysis import ClassAnalysis, Settings, fit_consensus, known_answers
from crowdcore.analysis.voters import has_no_vote
from crowdcore.estimate import wilson_interval
from crowdcore.models.classes.experts import OUTCOMES, ExpertsFit
from crowdcore.progress import Progress
from crowdcore.quality.held_out import score_on_truth
from crowdcore.wording import count, percent

ROC_COLUMNS = tuple(f"{rate}{end}" for rate in ("false_alarm", "sensitivity") for end in ("", "_low", "_high"))

# ExpertS calls anyone whom it keeps an expert and the rest spammers, which is less than the verdicts of those names.
_WORDS = {"expert": "kept", "spammer": "dropped"}
MEANINGS = {_WORDS.get(word, word): meaning for word, meaning in OUTCOMES.items()}


@dataclass(frozen=True, eq=False)
class Selection:
    question: Question
    fit: ExpertsFit
    table: pd.DataFrame
    """A row per annotator, with the columns of both the ROC map and the entropy bars."""
    summary: str
    positive: int
    """The code of the class that is mapped."""

    @property
    def luck(self) -> float:
        """The score that a typical annotator had to exceed. With nobody kept there is nothing to go by."""
        return float(np.median(self.fit.threshold)) if self.fit.used.any() else 0.0


def select_experts(
    question: Question, settings: Settings, rulings: dict[str, str], positive: int, progress: Progress
) -> Selection:
    data = question.data
    known = known_answers(data, question.gold, rulings)
    fit = cast(ExpertsFit, fit_consensus(data, replace(settings, method="experts"), gold=known, progress=progress))
    # With nobody kept, ExpertS has nobody to measure against, so its reasons for dropping each person mean nothing.
    outcome = np.array([_WORDS.get(word, word) if fit.used.any() else "not kept" for word in fit.outcome], dtype=object)
    unseen = has_no_vote(data, settings)
    outcome[unseen] = "model"
    outcome[[data.annotator_index[name] for name in settings.blocked]] = "blocked"
    table = pd.DataFrame(
        {
            "annotator": pd.Series(data.annotator_ids, dtype=object),
            "outcome": pd.Series(outcome, dtype=object),
            "n_labels": data.labels_per_annotator,
            "entropy": fit.entropy,
            "score": fit.score,
            "rank": np.argsort(fit.ranking[np.argsort(unseen[fit.ranking], kind="stable")]) + 1,
            **_roc_columns(fit, positive),
        }
    )
    table.loc[unseen, ["entropy", "score", *ROC_COLUMNS]] = np.nan  # ExpertS never saw their labels.
    summary = f"At these settings ExpertS keeps {np.count_nonzero(fit.used):,} of {count(len(table), 'annotator')}"
    seen = np.zeros(data.n_items, dtype=bool) if known is None else known != UNKNOWN
    if not fit.used.any():
        summary += ", so everyone's vote is counted. The map shows them as the verdicts measure them"
    elif question.truth is not None and (score := score_on_truth(fit, question.truth, seen)):
        everyone = aggregate(fit.data, "majority").winner[score.items]
        summary += (
            f", whose vote is right on {percent(score.accuracy)} of the items; "
            f"everyone's vote is right on {np.mean(everyone == score.truth):.1%}"
        )
    return Selection(question, fit, table, f"{summary}.", positive)


def as_plotted(selection: Selection, verdicts: pd.DataFrame | None, *, by_verdict: bool) -> pd.DataFrame:
    """The table for the plots, coloured by verdict or by what ExpertS does. `verdicts` is from `verdict_points`."""
    table, kept = selection.table, selection.fit.used
    verdict = "being weighed" if verdicts is None else verdicts["verdict"]
    table = table.assign(verdict=verdict, lens=table["outcome"], solid=kept | (not by_verdict) | (not kept.any()))
    if by_verdict:
        table["outcome"] = table["verdict"].mask(table["lens"] == "blocked", "blocked")
    if verdicts is not None and (by_verdict or not kept.any()):
        table[list(ROC_COLUMNS)] = verdicts[list(ROC_COLUMNS)]
    return table


def verdict_points(analysis: ClassAnalysis, positive: int) -> pd.DataFrame:
    """Each annotator's verdict, and the place on the map on which it rests."""
    points = analysis.assessment.roc(positive)
    places = {column: getattr(points, column) for column in ROC_COLUMNS}
    return pd.DataFrame({"verdict": pd.Series(analysis.verdict, dtype=object), **places})


def about_colluders(selection: Selection, analysis: ClassAnalysis | None) -> str:
    """A warning if ExpertS has taken a ring for experts, which turns its whole map around."""
    n_kept = (
        0 if analysis is None else np.count_nonzero(selection.fit.used & (analysis.assessment.verdict == "colluder"))
    )
    if n_kept < 2:
        return ""
    return f"ExpertS cannot see rings, and keeps {n_kept:,} colluders. The verdicts count their ring once."


def _roc_columns(fit: ExpertsFit, positive: int) -> dict[str, np.ndarray]:
    sensitivity, false_alarm = fit.roc(positive)
    n_positive = fit.counts[:, positive].sum(axis=1)
    n_negative = fit.data.labels_per_annotator - n_positive
    rates = []
    for rate, n_items in ((false_alarm, n_negative), (sensitivity, n_positive)):
        rates += [rate, *wilson_interval(rate * n_items, np.maximum(n_items, 0))]
    return dict(zip(ROC_COLUMNS, rates, strict=True))
