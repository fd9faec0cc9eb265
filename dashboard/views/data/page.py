"""The page itself: where files are dropped, what went wrong or is in doubt, and how the files were read."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import panel as pn
import param

from crowdcore import UNKNOWN
from crowdcore.data.question import KINDS, Question
from crowdcore.wording import count
from dashboard.components.controls import Choice
from dashboard.components.text import Style, Text
from dashboard.components.view import View
from dashboard.reading import Doubt
from dashboard.reading.account import TablePreview
from dashboard.reading.dataset import Dataset
from dashboard.state.workspace import Workspace
from dashboard.views.data.edits import label_rows, options_for_labels, options_for_roles, role_grid
from dashboard.views.data.intake import Intake
from dashboard.views.data.left_out import LeftOutRows
from dashboard.views.data.parts import Buttons, DropZone, LabelEditor, RoleGrid
from dashboard.views.data.sidebar import ReadingSidebar

_ANSWER_HINTS = {
    "gold": "Item and answer, for the fit to use.",
    "truth": "Item and answer, only to score the fit.",
}
_GUIDE: tuple[tuple[str, Style], ...] = (
    ("Bring your own labels", "heading"),
    (
        "Drop an export as it is, from MTurk, Label Studio, Toloka, Prodigy, Appen, Zooniverse, Argilla, SageMaker "
        "Ground Truth, doccano or MACE.",
        "body",
    ),
    (
        "A spreadsheet can have one row per label (item, annotator, label), one column per annotator, pairs of label "
        "and name columns, or one file per annotator. Drop several files together to read them as one.",
        "body",
    ),
    ("This page then shows how they were read, and lets you correct it. Nothing leaves this server.", "hint"),
)
_MOST_CANDIDATES = 60
_FLAG = re.compile(r" \(--[a-z-]+( \w+| '[^']*')?\)")


class DataView(View):
    tab = "data"
    kinds = KINDS

    table_shown = param.Integer(0, label="File shown", doc="Roles that you set apply to each file with those columns.")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.intake = intake = Intake(workspace)
        self.sidebar = ReadingSidebar(intake)
        self._headline = Text(style="headline")
        self._zones = {
            "batch": DropZone(
                intake.add_batch, label="Add a batch", hint="More labels. Overlaps count once.", multiple=True
            ),
            "gold": DropZone(lambda files: intake.use_answers(gold=files[0]), label="Gold answers"),
            "truth": DropZone(lambda files: intake.use_answers(truth=files[0]), label="True answers"),
        }
        main_zone = DropZone(
            intake.open,
            label="Drop label files here, or browse",
            hint="A platform's export, CSV, Excel, JSON, Parquet, zip, or a saved project.",
            multiple=True,
            styles={"flex": "2 1 0"},
        )
        self._actions: list[Callable[[], None]] = []
        self._problem, self._remedies = Text(style="error"), Buttons(self._act)
        self._give_up = Buttons(lambda _position: intake.give_up(), texts=["Dismiss"], width=90, sizing_mode="fixed")
        self._guide = _section(*(Text(text, style) for text, style in _GUIDE))
        self._notes, self._credit = Text(style="warning"), Text(style="hint")
        self._about_table, self._grid = Text(style="hint"), RoleGrid(self._set_roles)
        self._table_choice = Choice(self.param.table_shown, width=420)
        self._editor, self._left_out = LabelEditor(self._set_labels), LeftOutRows(intake)
        self._columns = _section(Text("Columns", "heading"), self._table_choice, self._about_table, self._grid)
        self._labels = _section(
            Text("Labels", "heading"),
            Text("Give two labels one class to merge them. Put them in order to make a scale.", "hint"),
            self._editor,
            self._left_out,
        )
        self._layout = _section(
            self._headline,
            pn.Row(main_zone, *self._zones.values(), sizing_mode="stretch_width"),
            pn.Row(self._problem, self._give_up, sizing_mode="stretch_width"),
            self._remedies,
            self._credit,
            self._notes,
            self._guide,
            self._columns,
            self._labels,
        )
        self.follow(self._refresh, workspace.param.question, intake.param.problem)
        self.follow(self._show_table, self.param.table_shown)
        self.follow(intake.take_offered, workspace.param.offered)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def controls(self) -> list[Any]:
        return self.sidebar.controls()

    def _refresh(self) -> None:
        dataset, problem = self.workspace.dataset, self.intake.problem
        question = self.workspace.question
        asking = "Answer the question below to go on. Until then, the open data stays: " * isinstance(problem, Doubt)
        self._headline.show(asking + _headline(dataset, question))
        for zone in self._zones.values():
            zone.disabled = not dataset.sources
        for use, hint in _ANSWER_HINTS.items():
            source = next(iter(dataset.files_for(use)), None)
            self._zones[use].hint = f"Using {source.name}" if source else hint
        self._show_problem()
        self._guide.visible = not (problem or dataset.reading)
        self._credit.show("" if problem else dataset.credit)
        self._notes.show("" if problem else "\n".join(_FLAG.sub("", warning) for warning in dataset.all_warnings))
        self._table_choice.offer({f"{at + 1}. {table.name}": at for at, table in enumerate(self._tables)})
        self.table_shown = min(self.table_shown, max(0, len(self._tables) - 1))
        self._show_table()
        self._labels.visible = bool(dataset.reading and not problem)
        if self._labels.visible:
            self._editor.rows = label_rows(dataset, question)
            self._left_out.show(dataset, question)
        self.sidebar.show(dataset, question)

    def _show_problem(self) -> None:
        """What went wrong or is in doubt, with a button for each way on; or else what can be done with answer files."""
        dataset, problem = self.workspace.dataset, self.intake.problem
        actions: list[tuple[str, Callable[[], None]]] = []
        if isinstance(problem, Doubt):
            self._problem.show(_FLAG.sub("", problem.problem), "info")
            is_one = problem.option in ("item", "annotator", "label")
            for name in problem.candidates[:_MOST_CANDIDATES]:
                text = f"{name}: {problem.hints[name]}" if name in problem.hints else name
                actions.append((text, partial(self.intake.change, **{problem.option: (name,) if is_one else name})))
        else:
            self._problem.show(
                f"{_FLAG.sub('', str(problem))}\nThe data that was open is unchanged." if problem else "", "error"
            )
        self._give_up.visible = problem is not None
        for use, other in (("gold", "truth"), ("truth", "gold")):
            if not problem and (source := next(iter(dataset.files_for(use)), None)):
                if not dataset.files_for(other):
                    swap = partial(self.intake.use_answers, **{use: None, other: source})
                    actions.append((f"Use {source.name} as {other} instead", swap))
                actions.append((f"Remove {source.name}", partial(self.intake.use_answers, **{use: None})))
        self._actions = [action for _, action in actions]
        self._remedies.param.update(texts=[text for text, _ in actions], visible=bool(actions))

    @property
    def _tables(self) -> tuple[TablePreview, ...]:
        problem, reading = self.intake.problem, self.workspace.dataset.reading
        if problem:
            return problem.tables if isinstance(problem, Doubt) else ()
        return reading.tables if reading else ()

    def _show_table(self) -> None:
        self._columns.visible = self.table_shown < len(self._tables)
        self._table_choice.visible = len(self._tables) > 1
        if self._columns.visible:
            table = self._tables[self.table_shown]
            self._grid.table = role_grid(table)
            self._about_table.show(_describe(table, n_shown=len(self._grid.table["columns"])))

    def _act(self, position: int) -> None:
        for action in self._actions[position : position + 1]:
            action()

    def _set_roles(self, chosen: list[list[str]]) -> None:
        if self.table_shown < len(self._tables):
            self.intake.change(**options_for_roles(self._tables[self.table_shown], chosen))

    def _set_labels(self, rows: list[dict[str, Any]]) -> None:
        if self.workspace.dataset.reading:
            self.intake.change(**options_for_labels(self.workspace.dataset, self.workspace.question, rows))


def _section(*parts: Any) -> pn.Column:
    return pn.Column(*parts, sizing_mode="stretch_width")


def _headline(dataset: Dataset, question: Question) -> str:
    data = question.data
    known = [
        f"{use} for {count(int(np.count_nonzero(codes != UNKNOWN)), 'item')}"
        for use, codes in (("gold", question.gold), ("truth", question.truth))
        if codes is not None
    ]
    return (
        f"{dataset.name} has {count(data.n_labels, 'label')} on {count(data.n_items, 'item')} by "
        f"{count(data.n_annotators, 'annotator')}, in {count(data.n_classes, 'class', 'classes')}"
        f"{', with ' + ' and '.join(known) if known else ''}."
    )


def _describe(table: TablePreview, n_shown: int) -> str:
    kind = f"{table.platform}'s format, as {table.format}" if table.platform else table.format
    stand_ins = [
        f" The {role} is the {columns[0][1:-1]}."
        for role, columns in (("item", table.roles.item), ("annotator", table.roles.annotator))
        if columns and columns[0] not in table.columns
    ]
    cut = f" The first {n_shown} of {len(table.columns):,} columns are shown." * (n_shown < len(table.columns))
    layout = f", {table.layout}" if table.layout else ""
    size = f"{count(table.n_rows, 'row')}{layout}"
    if len(set(table.row_numbers)) < len(table.row_numbers):
        size += ", once each row of the file was split into its answers"
    return f"{table.name} is {kind}: {size}.{''.join(stand_ins)}{cut}"
