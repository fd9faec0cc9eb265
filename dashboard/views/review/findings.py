"""What the rulings so far have shown, in words."""

import numpy as np
import pandas as pd

from crowdcore.analysis import ClassAnalysis
from crowdcore.analysis.findings import FEWEST_AUDITS
from crowdcore.budget import Audit
from crowdcore.wording import count, percent

_MOST_VERDICTS = 4


def headline(analysis: ClassAnalysis, audit: Audit | None) -> str:
    if audit and audit.accuracy and len(audit.items) >= min(FEWEST_AUDITS, analysis.data.n_items):
        return f"By a random audit, the consensus is {percent(audit.accuracy)} accurate before your corrections."
    fit = analysis.consensus
    n_doubtful = int(np.count_nonzero((fit.confidence < 0.9) & (analysis.data.labels_per_item > 0)))
    return f"The consensus is less than 90% sure of {n_doubtful:,} of {count(analysis.data.n_items, 'item')}."


def about_audit(audit: Audit) -> str:
    n_items = len(audit.items)
    if not audit.accuracy:
        return "Some of the items in the queue are drawn at random. Your rulings on them measure the accuracy here."
    parts = [
        f"The consensus, fitted without their rulings, has {round(audit.accuracy.value * n_items):,} of "
        f"{count(n_items, 'audited item')} right: {percent(audit.accuracy)}."
    ]
    if n_items < FEWEST_AUDITS:
        parts.append("That is too few to say much.")
    if audit.n_skipped:
        parts.append(f"The interval also allows for {count(audit.n_skipped, 'skipped item')} being wrong or right.")
    return " ".join(parts)


def about_changes(before: ClassAnalysis, after: ClassAnalysis, rulings: dict[str, str]) -> str:
    """How the analysis with the rulings differs from the one without."""
    if not rulings:
        return "No ruling yet. Press the key beside a class, or click it."
    data = after.data
    changed = before.consensus.winner != after.consensus.winner
    n_own = int(np.count_nonzero(changed[[data.item_index[item] for item in rulings]]))
    labels = (
        f"{count(len(rulings), 'ruling')} corrected {count(n_own, 'label')}, and the fit changed "
        f"{count(int(changed.sum()) - n_own, 'other label')}."
    )
    old, new = before.assessment.verdict, after.assessment.verdict
    moved = np.flatnonzero(old != new)
    if not len(moved):
        return f"{labels} No verdict has changed."
    named = "; ".join(f"{data.annotator_ids[code]} from {old[code]} to {new[code]}" for code in moved[:_MOST_VERDICTS])
    rest = f"; and {len(moved) - _MOST_VERDICTS:,} more" if len(moved) > _MOST_VERDICTS else ""
    return f"{labels} {count(len(moved), 'verdict')} changed: {named}{rest}."


def history(before: ClassAnalysis, rulings: dict[str, str], skipped: list[str], audit: Audit) -> pd.DataFrame:
    """The rulings, the latest first, and then the skipped items."""
    items = [*reversed(rulings), *skipped]
    codes = np.array([before.data.item_index[item] for item in items], dtype=np.intp)
    return pd.DataFrame(
        {
            "Item": items,
            "Your ruling": [rulings.get(item, "(skipped)") for item in items],
            "Consensus before": before.consensus.labels[codes],
            "In the audit": np.where(np.isin(codes, audit.items), "yes", ""),
        }
    )
