"""The next batch as the tables that the page shows and the command writes."""

import numpy as np
import pandas as pd

from crowdcore import UNKNOWN
from crowdcore.budget import NextBatch
from crowdcore.budget.hiring import MOST_NAMED
from crowdcore.data.ids import as_array
from crowdcore.wording import count

ITEMS_FILE = "next.csv"
ANNOTATORS_FILE = "next_annotators.csv"


def items_to_label(batch: NextBatch) -> pd.DataFrame:
    """One row for each item that needs labels, the neediest first."""
    data, items = batch.data, batch.items
    names = [str(name) for name in data.annotator_ids]
    return pd.DataFrame(
        {
            "item": as_array(data.item_ids)[items],
            "n_more": batch.n_more[items],
            "n_labels": data.labels_per_item[items],
            "label": batch.fit.labels[items],
            "confidence": batch.fit.confidence[items].astype(float).round(4),
            "ask": ["; ".join(names[code] for code in row if code != UNKNOWN) for row in batch.ask.tolist()],
        }
    )


def annotators_to_ask(batch: NextBatch) -> pd.DataFrame:
    """One row for each annotator, from the first to ask to those to avoid."""
    assessment, order = batch.assessment, batch.hiring.order
    return pd.DataFrame(
        {
            "annotator": as_array(batch.data.annotator_ids)[order],
            "advice": batch.hiring.advice[order],
            "rank": np.arange(1, len(order) + 1),
            "verdict": assessment.verdict[order],
            "accuracy": assessment.accuracy[order].round(4),
            "accuracy_low": assessment.low[order].round(4),
            "accuracy_high": assessment.high[order].round(4),
            "n_labels": batch.data.labels_per_annotator[order],
        }
    )


def describe_batch(batch: NextBatch, n_labels: int) -> str:
    """What to buy and from whom, and why that is less than the `n_labels` asked for."""
    total, advice = int(batch.n_more.sum()), batch.hiring.advice
    reason = "at the limit per item, sure enough, or already answered"
    if not total:
        return f"No label is to be bought: every item is {reason}." if n_labels else "No label was asked for."
    sentences = [f"Buy {count(total, 'label')} for {count(len(batch.items), 'item')}."]
    if total < n_labels:
        sentences.append(f"That is fewer than {n_labels:,}, since every item is then {reason}.")
    n_ask, n_avoid = (int(np.count_nonzero(advice == word)) for word in ("ask", "avoid"))
    first = f"Ask {count(n_ask, 'annotator')} first" if n_ask else "Nobody stands out to ask first"
    sentences.append(f"{first}, and {f'avoid {n_avoid:,}' if n_avoid else 'there is nobody to avoid'}.")
    if n_unnamed := int(np.minimum(batch.n_more, MOST_NAMED).sum() - np.count_nonzero(batch.ask != UNKNOWN)):
        sentences.append(f"Nobody is left to name for {count(n_unnamed, 'label')}, so you need new annotators.")
    return " ".join(sentences)
