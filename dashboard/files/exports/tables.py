"""The result tables, built here for the pages, the commands and the report alike."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crowdcore import UNKNOWN
from crowdcore.analysis import Analysis
from crowdcore.arrays import BoolArray, IntArray
from crowdcore.ids import as_array
from crowdcore.quality.verdicts import BAD_VERDICTS

_TEXT_LENGTH = 500


def items_table(analysis: Analysis, item_text: Sequence[str] | None = None) -> pd.DataFrame:
    """Each labelled item's consensus, and the probability of each class. The index holds the items' codes."""
    data, fit = analysis.data, analysis.consensus
    items = np.flatnonzero(data.labels_per_item)
    known = np.zeros(data.n_items, dtype=bool) if analysis.gold is None else analysis.gold != UNKNOWN
    counted = np.bincount(
        data.item[~_is_among(analysis, analysis.settings.blocked)[data.annotator]], None, data.n_items
    )
    basis = np.array(["votes", "known answer", "blocked annotators only"], dtype=object)
    columns = {
        "item": as_array(data.item_ids)[items],
        "label": fit.labels[items],
        "confidence": fit.confidence[items],
        "n_labels": data.labels_per_item[items],
        "n_agreeing": data.votes[items, fit.winner[items]],
        "tied": fit.tied[items],
        "basis": basis[np.select([known, counted == 0], [1, 2], 0)[items]],
        **{f"p_{name}": fit.posterior[items, code] for code, name in enumerate(data.classes)},
        **_text_column(item_text, items),
    }
    return pd.DataFrame(columns, index=items)


def annotators_table(analysis: Analysis) -> pd.DataFrame:
    """The scorecard of each annotator who gave a label. The index holds their codes."""
    return _scorecard(analysis, np.flatnonzero(analysis.data.labels_per_annotator))


def suspect_labels_table(analysis: Analysis, item_text: Sequence[str] | None = None) -> pd.DataFrame:
    """The single labels that the rest of the evidence contradicts, the likeliest mistake first."""
    data, suspects = analysis.data, analysis.assessment.suspect_labels()
    classes, items = as_array(data.classes), data.item[suspects.row]
    return pd.DataFrame(
        {
            "item": as_array(data.item_ids)[items],
            "annotator": as_array(data.annotator_ids)[data.annotator[suspects.row]],
            "label": classes[data.label[suspects.row]],
            "suggested": classes[suspects.suggested],
            "chance_wrong": suspects.chance_wrong,
            **_text_column(item_text, items),
        }
    )


def block_list(analysis: Analysis) -> pd.DataFrame:
    """Whom the user blocked, then whom the verdicts suggest blocking. Someone whom the user keeps is never listed."""
    blocked, kept = (_is_among(analysis, ids) for ids in (analysis.settings.blocked, analysis.settings.kept))
    suggested = np.isin(analysis.assessment.verdict, BAD_VERDICTS) & ~kept & ~blocked
    codes = np.concatenate([np.flatnonzero(blocked), np.flatnonzero(suggested)])
    table = _scorecard(analysis, codes).drop(columns=["used", "override"])
    table.insert(1, "status", np.where(blocked[codes], "blocked", "suggested"))
    return table


def _scorecard(analysis: Analysis, codes: IntArray) -> pd.DataFrame:
    data, assessment, settings = analysis.data, analysis.assessment, analysis.settings
    overridden = [_is_among(analysis, settings.blocked), _is_among(analysis, settings.kept)]
    ring = analysis.rings.group[codes]
    columns = {
        "annotator": as_array(data.annotator_ids)[codes],
        "n_labels": data.labels_per_annotator[codes],
        "used": analysis.consensus.used[codes],
        "verdict": assessment.verdict[codes],
        "accuracy": assessment.accuracy[codes],
        "accuracy_low": assessment.low[codes],
        "accuracy_high": assessment.high[codes],
        "ring": pd.arrays.IntegerArray(ring + 1, mask=ring < 0),
        "override": np.select(overridden, ["blocked", "kept"], "")[codes],
        "evidence": [assessment.evidence(code) for code in codes.tolist()],
    }
    return pd.DataFrame(columns, index=codes)


def _is_among(analysis: Analysis, annotator_ids: frozenset[str]) -> BoolArray:
    return np.array([annotator in annotator_ids for annotator in analysis.data.annotator_ids], dtype=bool)


def _text_column(item_text: Sequence[str] | None, items: IntArray) -> dict[str, list[str]]:
    """The start of each item's text: enough to recognise it by."""
    if item_text is None:
        return {}
    texts = (item_text[item] for item in items.tolist())
    return {"text": [text if len(text) <= _TEXT_LENGTH else f"{text[:_TEXT_LENGTH]}…" for text in texts]}
