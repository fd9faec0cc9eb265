"""What the reviewer's answers so far have shown, in words."""

import numpy as np
import pandas as pd

from crowdcore import Analysis
from crowdcore.data.decisions import Review
from crowdcore.wording import count, percent

_MOST_VERDICTS = 4


def headline(analysis: Analysis) -> str:
    if estimate := analysis.estimated_accuracy:
        return f"An estimated {percent(estimate)} of the labels are right."
    return analysis.findings()[0]


def about_audit(before: Analysis, after: Analysis, review: Review) -> str:
    if after.estimated_accuracy is None:
        return "This question has no share of right labels to measure, so no item is drawn at random."
    data, parts = before.data, []
    if review.audit:
        n_same = sum(
            data.classes[before.answer[data.item_index[item]]] == answer for item, answer in review.audit.items()
        )
        parts.append(
            f"The crowd's result matched your blind answer on {n_same:,} of {count(len(review.audit), 'item')}."
        )
    else:
        parts.append("Items drawn at random and answered blind measure how many labels are right. Rulings do not.")
    if n_skipped := len({step.item for step in review.steps if step.blind}.difference(review.audit)):
        parts.append(f"You skipped {count(n_skipped, 'drawn item')}. If such items are hard, the estimate is too high.")
    if n_more := after.kind_summary().get("audit_to_halve"):
        parts.append(f"Auditing {n_more:,} more would halve the interval.")
    return " ".join(parts)


def about_changes(before: Analysis, after: Analysis, review: Review) -> str:
    """How the analysis with the reviewer's answers differs from the one without."""
    if not review.answers:
        return "No answer yet. Press the key beside a class, or click it."
    data = after.data
    changed = before.answer != after.answer
    n_own = int(np.count_nonzero(changed[[data.item_index[item] for item in review.answers]]))
    labels = (
        f"{count(len(review.answers), 'answer')} corrected {count(n_own, 'item')}, and the fit changed "
        f"{count(int(changed.sum()) - n_own, 'other')}."
    )
    old, new = before.verdict, after.verdict
    moved = np.flatnonzero(old != new)
    if not len(moved) or after.question.anonymous:
        return f"{labels} No verdict has changed."
    named = "; ".join(f"{data.annotator_ids[code]} from {old[code]} to {new[code]}" for code in moved[:_MOST_VERDICTS])
    rest = f"; and {len(moved) - _MOST_VERDICTS:,} more" if len(moved) > _MOST_VERDICTS else ""
    return f"{labels} {count(len(moved), 'verdict')} changed: {named}{rest}."


def history(before: Analysis, review: Review) -> pd.DataFrame:
    """Each item that the reviewer has seen, the latest first."""
    data, items = before.data, list(dict.fromkeys(step.item for step in reversed(review.steps)))
    ways = dict.fromkeys(review.audit, "blind audit") | dict.fromkeys(review.rulings, "ruling")
    return pd.DataFrame(
        {
            "Item": items,
            "Your answer": [review.answers.get(item, "") for item in items],
            "Given as": [ways.get(item, "skipped") for item in items],
            "The crowd's result": [data.classes[before.answer[data.item_index[item]]] for item in items],
        }
    )
