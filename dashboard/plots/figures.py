"""The main plots, each straight from an analysis: for the report, and for a notebook."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from crowdcore import Analysis, InputError
from crowdcore.analysis import ClassAnalysis, fit_consensus
from crowdcore.models.classes.experts import ExpertsFit
from dashboard.plots import consensus
from dashboard.plots.entropy_bars import entropy_bars, entropy_frame, entropy_layers, entropy_selection
from dashboard.plots.opinions import opinion_figures
from dashboard.plots.pairs import pair_figures
from dashboard.plots.ratings import rating_figures
from dashboard.plots.roc_map import roc_layers, roc_map, roc_selection


class Figure(NamedTuple):
    plot: Any
    caption: str
    height: int
    marks_verdicts: bool = False


def figures(analysis: Analysis) -> list[Figure]:
    """What suits the kind of question: the annotators first, and then the results."""
    return [Figure(*parts) for parts in _BY_KIND[analysis.question.kind](analysis)]


def verdict_map(analysis: Analysis, positive: Any = None) -> Figure:
    """Each annotator in ROC space, for one class against the rest."""
    if not isinstance(analysis, ClassAnalysis):
        raise InputError("The ROC map needs a question with one right answer. dashboard.plot suits every kind.")
    data, assessment = analysis.data, analysis.assessment
    if positive is not None and positive not in data.classes:
        raise InputError(f"There is no class {positive!r}. Choose one of: {', '.join(map(repr, data.classes))}.")
    code = analysis.question.positive % data.n_classes if positive is None else data.classes.index(positive)
    points = pd.DataFrame(vars(assessment.roc(code))).assign(
        annotator=list(map(str, data.annotator_ids)), outcome=assessment.verdict, n_labels=data.labels_per_annotator
    )
    caption = (
        f"How often each annotator is estimated to say “{data.classes[code]}” when it is true (up) and when it is not "
        "(right). Guessing lands on the dashed line. Point at a mark to see who it is."
    )
    return Figure(roc_map(roc_layers(points, phi=0) | roc_selection(points, None)), caption, 460, marks_verdicts=True)


def entropy_figure(analysis: Analysis, **options: Any) -> Figure:
    """ExpertS's queue, at its options `phi`, `lam` and `k`."""
    data, settings = analysis.data, replace(analysis.settings, method="experts", **options)
    fit = cast(ExpertsFit, fit_consensus(data, settings, gold=analysis.gold))
    columns = {
        "annotator": list(map(str, data.annotator_ids)),
        "outcome": fit.outcome,
        "n_labels": data.labels_per_annotator,
    }
    table = pd.DataFrame({**columns, "entropy": fit.entropy, "rank": np.argsort(fit.ranking) + 1})
    layers = entropy_layers(table, fit.lam, fit.k, len(fit.rounds), data.n_classes) | entropy_selection(table, None)
    caption = "Entropy is highest for those who use each class as often as it occurs. ExpertS tries them in this order."
    return Figure(entropy_bars(layers, entropy_frame(len(table), data.n_classes)), caption, 360)


def _of_classes(analysis: ClassAnalysis) -> list[Figure]:
    data, fit = analysis.data, analysis.consensus
    labelled = data.labels_per_item > 0
    shares = {
        "name": list(map(str, data.classes)),
        "consensus": np.bincount(fit.winner[labelled], minlength=data.n_classes) / labelled.sum(),
        "votes": fit.data.class_counts.sum(axis=0) / fit.data.n_labels,
    }
    has_map = data.n_classes > 1 and not np.isnan(analysis.assessment.accuracy).all()
    return [
        *([verdict_map(analysis)] if has_map else []),
        Figure(
            consensus.class_shares(pd.DataFrame(shares)),
            "What the items turned out to be.",
            110 + 28 * min(data.n_classes, 10),
        ),
        Figure(consensus.confidence_histogram(fit.confidence[labelled]), "How sure the consensus is.", 240),
    ]


_BY_KIND: dict[str, Callable[[Any], Sequence[tuple[Any, ...]]]] = {
    "class": _of_classes,
    "opinion": opinion_figures,
    "rating": rating_figures,
    "pair": pair_figures,
}
