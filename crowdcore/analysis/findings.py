"""An analysis in sentences, for the pages, the command and the report alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from crowdcore.models.classes.registry import METHODS
from crowdcore.quality.evidence import ANONYMOUS
from crowdcore.quality.held_out import Score
from crowdcore.wording import count, decimal, percent

if TYPE_CHECKING:
    from crowdcore.analysis import Analysis, ClassAnalysis, StudyAnalysis

SURE = 0.9
"""The confidence from which a label is called sure."""

_NAMES = {
    "expert": ("expert", "experts"),
    "ordinary": ("ordinary annotator", "ordinary annotators"),
    "spammer": ("spammer", "spammers"),
    "adversary": ("adversary", "adversaries"),
    "colluder": ("colluder", "colluders"),
}


def verdict_sentence(analysis: Analysis | StudyAnalysis) -> str:
    if not isinstance(analysis, Mapping) and analysis.question.anonymous:
        return ANONYMOUS
    tally = Counter(analysis.verdict.tolist())
    found = [count(tally[verdict], *names) for verdict, names in _NAMES.items() if tally[verdict]]
    if not found:
        return "There is too little evidence for a verdict on any annotator."
    listed = f"{', '.join(found[:-1])} and {found[-1]}" if len(found) > 1 else found[0]
    undecided = f"; on {tally['undecided']:,} more it is too thin to say" if tally["undecided"] else ""
    return f"The evidence shows {listed}{undecided}."


def consensus_sentence(analysis: ClassAnalysis) -> str:
    fit = analysis.consensus
    labelled = analysis.data.labels_per_item > 0
    sure = np.count_nonzero(labelled & (fit.confidence >= SURE))
    tied = np.count_nonzero(labelled & fit.tied)
    ties = f"; {count(int(tied), 'item is', 'items are')} tied" if tied else ""
    return (
        f"The consensus ({METHODS[fit.method].title}) is at least {SURE:.0%} sure of {sure:,} "
        f"of the {count(int(labelled.sum()), 'item')}{ties}."
    )


def accuracy_sentence(analysis: ClassAnalysis) -> str:
    """The estimated share of right labels, what would narrow it, and the score where there is one."""
    basis = f"After an audit of {count(analysis.audit.n_items, 'item')}, an" if analysis.audit else "An"
    more = count(analysis.audit_to_halve, "more item" if analysis.audit else "item")
    halving = f" A random audit of {more} would halve that interval." if analysis.audit_to_halve else ""
    measured = f" {score_sentence(analysis.score)}" if analysis.score else ""
    return f"{basis} estimated {percent(analysis.estimated_accuracy)} of the labels are right.{halving}{measured}"


def score_sentence(score: Score | None) -> str:
    if score is None:
        return "Its accuracy can be measured only with true answers, or with a random audit on the Review page."
    answers = count(score.n_items, "known answer")
    basis = f"{answers} that the fit never saw" if score.basis == "truth" else f"{answers}, each hidden in its turn"
    area = f" The area under the ROC curve (AUC) is {decimal(score.auc)}." if score.auc else ""
    return f"The consensus is right on {percent(score.accuracy)} of {basis}.{area}"
