"""Annotator × question: how good each person is at each, and their verdict there."""

from collections.abc import Sequence

import holoviews as hv
import numpy as np
from bokeh.models import HoverTool

from crowdcore import StudyAnalysis
from dashboard.plots.outcomes import MARKERS, SYMBOLS
from dashboard.plots.theme import as_tick, framed, shades

MOST_QUESTIONS = 24
MOST_WITH_WORDS = 6
_MOST_WITH_FIGURES = 12


def question_heatmap(results: StudyAnalysis, annotators: Sequence[int]) -> hv.Overlay:
    """`annotators` are positions in the study's list, from top to bottom."""
    names, ids = list(results)[:MOST_QUESTIONS], results.study.annotator_ids
    row, column = np.nonzero(results.n_labels[: len(names), annotators].T)
    person = np.asarray(annotators, dtype=int)[row]
    skills = [analysis.skill for analysis in results.values()]
    value, low, high = (
        results.by_question([skill[part] for skill in skills], np.nan)[column, person] for part in (1, 2, 3)
    )
    verdict = results.verdicts[column, person].tolist()
    figures = [
        "unknown" if np.isnan(one) else f"{one:.2f} ({lowest:.2f} to {highest:.2f})"
        for one, lowest, highest in zip(value, low, high, strict=True)
    ]
    fills, inks = shades(value)
    facts = {
        "fill": fills,
        "annotator": [str(ids[at]) for at in person],
        "question": [names[at] for at in column],
        "measure": [f"{skills[at].name} {figure}" for at, figure in zip(column, figures, strict=True)],
        "verdict": verdict,
        "labels": results.n_labels[column, person],
    }
    hover = HoverTool(tooltips=[(name.capitalize(), f"@{name}") for name in facts if name != "fill"])
    cells = hv.Rectangles((column - 0.49, -row - 0.46, column + 0.49, -row + 0.46, *facts.values()), vdims=list(facts))
    cells = cells.opts(color="fill", line_alpha=0, tools=[hover])
    marks = verdict if len(names) <= MOST_WITH_WORDS else [SYMBOLS[MARKERS.get(name, "diamond")] for name in verdict]
    if len(names) <= _MOST_WITH_FIGURES:
        marks = [mark if np.isnan(one) else f"{mark} {one:.2f}" for mark, one in zip(marks, value, strict=True)]
    labels = hv.Labels((column, -row, marks, inks), vdims=["mark", "ink"]).opts(text_font_size="9pt", text_color="ink")
    return framed(
        cells * labels,
        xlim=(-0.5, len(names) - 0.5),
        ylim=(0.5 - max(len(annotators), 1), 0.5),
        xaxis="top",
        xticks=[(at, as_tick(name)) for at, name in enumerate(names)],
        xrotation=0 if len(names) <= 6 else 35,
        yticks=[(-at, as_tick(str(ids[one]))) for at, one in enumerate(annotators)],
        xlabel="",
        ylabel="",
        show_grid=False,
        toolbar=None,
        active_tools=[],
    )


def most_worrying_first(results: StudyAnalysis) -> list[int]:
    """Those with bad verdicts on the most questions, and then the busiest."""
    n_bad = results.by_question([one.assessment.is_bad for one in results.values()], False).sum(axis=0)
    n_labels = results.n_labels.sum(axis=0)
    return [at for at in np.lexsort((-n_labels, -n_bad)).tolist() if n_labels[at]]
