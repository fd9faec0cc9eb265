"""The next batch as the tables that the page shows and the command writes."""

import re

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
            "label": as_array(data.classes)[batch.analysis.answer[items]],
            "confidence": (1 - batch.analysis.doubt[items].astype(float)).round(4),
            "ask": ["; ".join(names[code] for code in row if code != UNKNOWN) for row in batch.ask.tolist()],
        }
    )


def annotators_to_ask(batch: NextBatch) -> pd.DataFrame:
    """One row for each annotator, from the first to ask to those to avoid."""
    order, skill = batch.hiring.order[: np.count_nonzero(batch.hiring.advice != "")], batch.analysis.skill
    measure = re.sub(r"\W+", "_", skill.name.lower()).strip("_")
    return pd.DataFrame(
        {
            "annotator": as_array(batch.data.annotator_ids)[order],
            "advice": batch.hiring.advice[order],
            "rank": np.arange(1, len(order) + 1),
            "verdict": batch.assessment.verdict[order],
            measure: skill.value[order].round(4),
            f"{measure}_low": skill.low[order].round(4),
            f"{measure}_high": skill.high[order].round(4),
            "n_labels": batch.data.labels_per_annotator[order],
            "n_more": batch.load[order],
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
    if (advice != "").any():
        sentences.append(_whom_to_ask(batch))
    return " ".join(sentences)


def _whom_to_ask(batch: NextBatch) -> str:
    load, n_avoid = batch.load, int(np.count_nonzero(batch.hiring.advice == "avoid"))
    n_named, n_unnamed = int(load.sum()), int(np.minimum(batch.n_more, MOST_NAMED).sum() - load.sum())
    avoid = f" Avoid {count(n_avoid, 'annotator')}." if n_avoid else ""
    if not n_named:
        return f"Everyone whom you might ask has labelled these items already, so hire new annotators.{avoid}"
    people = f"{count(int(np.count_nonzero(load)), 'annotator')}, for at most {load.max():,} each"
    if not n_unnamed:
        return f"Ask {people}.{avoid}"
    capped = " or are at the cap per annotator" * bool(load.max() == batch.max_per_annotator)
    return (
        f"For {n_named:,} of the labels, ask {people}. Hire new annotators for the other {n_unnamed:,}: yours have "
        f"labelled those items already{capped}.{avoid}"
    )
