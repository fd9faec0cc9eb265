"""The contents of summary.json."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from crowdcore.analysis import Analysis
from crowdcore.quality.verdicts import VERDICTS
from dashboard.files.dataset import Dataset


def summary(dataset: Dataset, analysis: Analysis, warnings: Sequence[str]) -> dict[str, Any]:
    data, fit = analysis.data, analysis.consensus
    verdicts = Counter(analysis.assessment.verdict[data.labels_per_annotator > 0].tolist())
    return {
        "items": int(np.count_nonzero(data.labels_per_item)),
        "annotators": int(np.count_nonzero(data.labels_per_annotator)),
        "labels": data.n_labels,
        "classes": list(data.classes),
        "question": dataset.reading.question if dataset.reading else "",
        "method": fit.method,
        "explanation": fit.explanation,
        "stopped": fit.stop.reason,
        "iterations": fit.stop.iterations,
        "seed": analysis.settings.seed,
        "verdicts": {verdict: verdicts[verdict] for verdict in VERDICTS},
        "warnings": list(dict.fromkeys(warnings)),
        **_score(analysis),
    }


def _score(analysis: Analysis) -> dict[str, Any]:
    """`accuracy` is given truth. Gold alone gives `gold_accuracy`, by cross-validation."""
    score = analysis.score
    if score is None:
        return {}
    prefix = "gold_" if analysis.truth is None else ""
    entries: dict[str, Any] = {"scored_items": score.n_items, "scored_by": score.basis}
    for measure, estimate in (("accuracy", score.accuracy), ("auc", score.auc)):
        if estimate:
            entries |= {
                f"{prefix}{measure}": estimate.value,
                f"{prefix}{measure}_interval": [estimate.low, estimate.high],
            }
    return entries
