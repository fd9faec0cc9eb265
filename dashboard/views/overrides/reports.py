"""Where each annotator stands, and what a change would do, in words and tables."""

import numpy as np
import pandas as pd

from crowdcore import Decisions
from crowdcore.analysis import ClassAnalysis
from crowdcore.models.consensus import Consensus
from crowdcore.quality.judgement import BAD_VERDICTS
from crowdcore.wording import count
from dashboard.exports.mturk import reviewed
from dashboard.reading.dataset import Dataset

_MOST_NAMED = 6


def headline(analysis: ClassAnalysis, review: Decisions) -> str:
    names = analysis.data.annotator_index
    n_bad = int(np.isin(analysis.assessment.verdict, BAD_VERDICTS).sum())
    blocked, kept = (sum(name in names for name in group) for group in (review.blocked, review.kept))
    decisions = [decision for name, decision in review.payments.items() if name in names]
    return (
        f"{n_bad:,} of {count(len(names), 'annotator')} {'has' if n_bad == 1 else 'have'} a bad verdict. You have "
        f"blocked {blocked:,} and kept {kept:,}, approved {decisions.count('approve'):,} and rejected "
        f"{decisions.count('reject'):,}."
    )


def annotator_table(analysis: ClassAnalysis, review: Decisions) -> pd.DataFrame:
    """Indexed by code: bad verdicts first, and then the least accurate."""
    names, assessment = analysis.data.annotator_ids, analysis.assessment
    by_method = np.where(analysis.consensus.used, "counted", "dropped by the method").tolist()
    outdated = review.outdated_payments
    table = pd.DataFrame(
        {
            "Annotator": list(map(str, names)),
            "Verdict": assessment.verdict,
            "Accuracy (95% interval)": [
                "–" if np.isnan(value) else f"{value:.0%} ({100 * low:.0f}–{high:.0%})"
                for value, low, high in zip(assessment.accuracy, assessment.low, assessment.high, strict=True)
            ],
            "Labels": analysis.data.labels_per_annotator,
            "Their labels": [
                "blocked by you" if name in review.blocked else "kept by you" if name in review.kept else standing
                for name, standing in zip(names, by_method, strict=True)
            ],
            "Pay": [review.payments.get(name, "") + " (earlier batches)" * (name in outdated) for name in names],
        }
    )
    return table.iloc[np.lexsort((assessment.high, ~np.isin(assessment.verdict, BAD_VERDICTS)))]


def some_of(names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    return f"{len(names):,} annotators ({', '.join(names[:_MOST_NAMED])}{', …' if len(names) > _MOST_NAMED else ''})"


def work_to_pay(dataset: Dataset, names: list[str]) -> str:
    """What a pay decision on these annotators would cover."""
    data, batches = dataset.question().data, dataset.mturk_files
    if not batches:
        n_labels = int(data.labels_per_annotator[[data.annotator_index[name] for name in names]].sum())
        return f"the work of {some_of(names)}, {count(n_labels, 'label')} in all"
    trial = dict.fromkeys(names, "approve")
    n_open = sum(reviewed(batch, trial, encoding=dataset.options.encoding).outcomes["approve"] for batch in batches)
    files = f" in {len(batches):,} files" if len(batches) > 1 else ""
    return f"{count(n_open, 'open assignment')}{files} by {some_of(names)}"


def effect(before: Consensus, after: Consensus) -> str:
    n_changed = int(np.count_nonzero(before.winner != after.winner))
    n_emptied = int(np.count_nonzero((before.data.labels_per_item > 0) & (after.data.labels_per_item == 0)))
    changed = f"{n_changed:,} of {count(before.data.n_items, 'label')}" if n_changed else "no label"
    emptied = f", and leave {count(n_emptied, 'item')} with no vote" if n_emptied else ""
    return f"would change {changed}{emptied}."


def changed_labels(before: Consensus, after: Consensus) -> pd.DataFrame:
    items = np.flatnonzero(before.winner != after.winner)
    return pd.DataFrame(
        {
            "Item": [before.data.item_ids[item] for item in items.tolist()],
            "Label now": before.labels[items],
            "Confidence now": before.confidence[items],
            "Label after": after.labels[items],
            "Confidence after": after.confidence[items],
            "Votes left": after.data.labels_per_item[items],
        }
    )
