"""Results as named columns: the one source for the page, the CSV files and a notebook."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import IntArray
from crowdcore.data.annotations import UNKNOWN
from crowdcore.data.ids import as_array
from crowdcore.data.question import Question
from crowdcore.quality.judgement import BAD_VERDICTS
from crowdcore.wording import clipped, count

if TYPE_CHECKING:
    from crowdcore.analysis import Analysis, StudyAnalysis

Columns = Mapping[str, NDArray[Any] | list[Any]]

_TEXT_LENGTH = 500
_ROWS_AT_ONCE = 4096
_PRINTED_ROWS, _PRINTED_COLUMNS, _PRINTED_CELL = 5, 8, 20


class Table(dict[str, Any]):
    """Equally long columns by name. `pandas.DataFrame(table)` and `polars.DataFrame(table)` take it as it is."""

    def __init__(self, columns: Columns, codes: IntArray | None = None) -> None:
        super().__init__(columns)
        self.codes = np.arange(self.n_rows) if codes is None else codes
        """Per row, the code of its item or annotator."""

    @property
    def n_rows(self) -> int:
        return len(next(iter(self.values()), ()))

    def take(self, rows: IntArray) -> Table:
        return Table({name: _taken(column, rows) for name, column in self.items()}, self.codes[rows])

    def __repr__(self) -> str:
        shown = list(self.items())[:_PRINTED_COLUMNS]
        cells = [[name, *map(_printed, column[:_PRINTED_ROWS])] for name, column in shown]
        columns = [[cell.ljust(max(map(len, column))) for cell in column] for column in cells]
        lines = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
        return "\n".join((*lines, f"[{count(self.n_rows, 'row')}, {count(len(self), 'column')}]"))


def _taken(column: NDArray[Any] | list[Any], rows: IntArray) -> NDArray[Any] | list[Any]:
    return [column[row] for row in rows.tolist()] if isinstance(column, list) else column[rows]


def _printed(value: Any) -> str:
    return f"{value:.3f}" if isinstance(value, float | np.floating) else clipped(str(value), _PRINTED_CELL)


def item_table(analysis: Analysis) -> Table:
    """A row for each labelled item."""
    data = analysis.data
    table = Table({"item": as_array(data.item_ids), **analysis.item_columns()})
    if not data.labels_per_item.all():
        table = table.take(np.flatnonzero(data.labels_per_item))
    table.update(text_column(analysis.question, table.codes))
    return table


def with_top_classes(table: Table, n_top: int) -> Table:
    """In place of a `p_` column for every class, the likeliest classes as `top_1`, `top_1_p`, `top_2`…"""
    names = [name for name in table if name.startswith("p_")]
    if not names:
        return table
    n_top, rows = min(n_top, len(names)), range(0, table.n_rows, _ROWS_AT_ONCE)
    best, chances = np.empty((table.n_rows, n_top), dtype=np.intp), np.empty((table.n_rows, n_top))
    for span in (slice(start, start + _ROWS_AT_ONCE) for start in rows):
        block = np.column_stack([table[name][span] for name in names])
        best[span] = np.argsort(-block, axis=1, kind="stable")[:, :n_top]
        chances[span] = np.take_along_axis(block, best[span], axis=1)
    classes = np.array([name.removeprefix("p_") for name in names], dtype=object)
    columns = {name: column for name, column in table.items() if not name.startswith("p_")}
    for rank in range(n_top):
        columns |= {f"top_{rank + 1}": classes[best[:, rank]], f"top_{rank + 1}_p": chances[:, rank]}
    return Table(columns, table.codes)


def basis_column(analysis: Analysis) -> NDArray[Any]:
    """Per item, what its result rests on."""
    known = np.zeros(analysis.data.n_items, dtype=bool) if analysis.gold is None else analysis.gold != UNKNOWN
    basis = np.array(["votes", "known answer", "blocked annotators only"], dtype=object)
    return basis[np.select([known, analysis.consensus.data.labels_per_item == 0], [1, 2], 0)]


def text_column(question: Question, items: IntArray) -> Columns:
    """The start of each item's text, where there is any: enough to recognise it by."""
    if question.item_text is None:
        return {}
    texts = (question.item_text[item] for item in items.tolist())
    return {"text": [text if len(text) <= _TEXT_LENGTH else f"{text[:_TEXT_LENGTH]}…" for text in texts]}


def annotator_table(analysis: Analysis) -> Table:
    """A row for each annotator who gave a label. Anonymous votes have none."""
    data, settings = analysis.data, analysis.settings
    overridden = [data.annotators_among(settings.blocked), data.annotators_among(settings.kept)]
    columns: Columns = {
        "annotator": as_array(data.annotator_ids),
        "n_labels": data.labels_per_annotator,
        "used": analysis.consensus.used,
        "verdict": analysis.verdict,
        **analysis.annotator_columns(),
        "ring": [group + 1 if group >= 0 else None for group in analysis.rings.group.tolist()],
        "override": np.select(overridden, ["blocked", "kept"], ""),
    }
    table = Table(columns).take(np.flatnonzero(data.labels_per_annotator * (not analysis.question.anonymous)))
    table["evidence"] = [analysis.evidence(code) for code in table.codes.tolist()]
    return table


def question_table(results: StudyAnalysis) -> Table:
    rows = []
    for name, analysis in results.items():
        summary = analysis.summary()
        row = {"question": name, **{key: summary[key] for key in ("kind", "items", "annotators", "labels")}}
        for figure in ("agreement", "estimated_accuracy"):
            low, high = summary.get(f"{figure}_interval") or (None, None)
            row |= {figure: summary.get(figure), f"{figure}_low": low, f"{figure}_high": high}
        rows.append(row | {"reason": ""})
    rows += [{"question": name, "kind": "set aside", "reason": reason} for name, reason in results.set_aside.items()]
    return Table({column: [row.get(column) for row in rows] for column in rows[0]})


def option_table(results: StudyAnalysis, question: str) -> Table:
    """For a multi-select question, the result on each of its options, one under the other."""
    parts = [
        {**(table := one.item_table()), "option": [name.removeprefix(f"{question}: ")] * table.n_rows}
        for name, one in results.items()
        if one.question.option_of == question
    ]
    names = (
        name for name in ("item", "option", "label", "confidence", "n_labels") if all(name in part for part in parts)
    )
    return Table({name: np.concatenate([np.asarray(part[name]) for part in parts]) for name in names})


def study_annotator_table(results: StudyAnalysis) -> Table:
    """With one question, its own table. With several, the verdict over all, and then the one on each."""
    analyses, n_labels = list(results.values()), results.n_labels
    if len(results.study.questions) == 1:
        return analyses[0].annotator_table()
    ring = results.by_question([one.rings.group + 1 for one in analyses], 0).max(axis=0)
    overridden = [
        _in_any(results, [one.data.annotators_among(getattr(one.settings, role)) for one in analyses])
        for role in ("blocked", "kept")
    ]
    columns: Columns = {
        "annotator": as_array(results.study.annotator_ids),
        "n_labels": n_labels.sum(axis=0),
        "used": _in_any(results, [one.consensus.used for one in analyses]),
        "verdict": results.verdict,
        **{name: _mean_over_questions(results, name) for name in ("accuracy", "accuracy_low", "accuracy_high")},
        "ring": [number or None for number in ring.tolist()],
        "override": np.select(overridden, ["blocked", "kept"], ""),
        "n_questions": np.count_nonzero(n_labels, axis=0),
        **{f"verdict: {name}": verdicts for name, verdicts in zip(results, results.verdicts, strict=True)},
    }
    table = Table(columns).take(np.flatnonzero(n_labels.any(axis=0)))
    table["evidence"] = [results.evidence(code) for code in table.codes.tolist()]
    return table


def _in_any(results: StudyAnalysis, flags: list[Any]) -> NDArray[Any]:
    return np.logical_or.reduce(results.by_question(flags, False))


def _mean_over_questions(results: StudyAnalysis, column: str) -> NDArray[Any]:
    """Weighted by labels. Bounds are averaged too, since a person's errors on two questions need not cancel."""
    rows = [one.annotator_columns().get(column, np.full(one.data.n_annotators, np.nan)) for one in results.values()]
    values = results.by_question(rows, np.nan)
    weights = results.n_labels * ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return (np.nan_to_num(values) * weights).sum(axis=0) / weights.sum(axis=0)


def block_list(results: StudyAnalysis) -> Table:
    """Someone whom the user keeps is never listed. Nor is one whose verdict waits for an answer from the user."""
    table = results.annotator_table()
    is_bad = np.isin(results.verdicts, BAD_VERDICTS)
    waits = (is_bad & np.array([[bool(one.withheld)] for one in results.values()])).any(axis=0)[table.codes]
    blocked = table["override"] == "blocked"
    suggested = np.isin(table["verdict"], BAD_VERDICTS) & (table["override"] == "") & ~waits
    status = np.where(blocked, "blocked", "suggested")
    rest = {name: column for name, column in table.items() if name not in ("used", "override")}
    listed = Table({"annotator": table["annotator"], "status": status, **rest}, table.codes)
    return listed.take(np.concatenate([np.flatnonzero(blocked), np.flatnonzero(suggested)]))
