"""A question's labels, to rename, merge, order or call missing."""

from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from crowdcore.wording import clipped
from dashboard.components.text import Text
from dashboard.reading.dataset import Dataset
from dashboard.views.data.edits import LabelRow, label_rows, options_for_labels
from dashboard.views.data.intake import Intake
from dashboard.views.data.parts import STYLESHEETS, Buttons, Pager, section

_LINES_IN_VIEW = 8
_WIDTHS = {"Label in the file": 240, "Rows": 90, "Class": 240, "Means no label": 130, "Order": 80}
_HINT = "Give two labels one class to merge them. Put them in order to make a scale."


class _Line(pn.viewable.Viewer):
    """The widgets of one label. They stay on the page while the labels move, and so keep the keyboard's focus."""

    def __init__(self, editor: "LabelEditor") -> None:
        super().__init__()
        self.position: int | None = None
        label, n_rows, name, missing, _ = _WIDTHS.values()
        common = {"stylesheets": STYLESHEETS, "align": "center", "margin": (2, 10)}
        self._label, self._count = Text(width=label, align="center"), Text(width=n_rows, align="center")
        self._name = pn.widgets.TextInput(width=name - 20, css_classes=["unlabelled"], **common)
        self._missing = pmui.Checkbox(size="small", width=missing - 20, css_classes=["unlabelled"], **common)
        self._moves = {
            word: pn.widgets.Button(css_classes=[word], stylesheets=STYLESHEETS, align="center", margin=0)
            for word in ("up", "down")
        }

        def edit(field: str, event: Any) -> None:
            if self.position is not None and event.new is not None:
                editor.edit(self.position, **{field: event.new})

        self._name.param.watch(partial(edit, "name"), "value_input")
        self._name.param.watch(lambda _event: editor.apply(), "enter_pressed")
        self._missing.param.watch(partial(edit, "missing"), "value")
        for button, step in zip(self._moves.values(), (-1, 1), strict=True):
            button.on_click(lambda _event, step=step: editor.move(self.position or 0, step))
        self._row = pn.Row(self._label, self._count, self._name, self._missing, *self._moves.values())

    def show(self, row: LabelRow, position: int) -> None:
        self.position = None
        self._label.show(clipped(row.label, 60))
        self._count.show(f"{row.n_rows:,}")
        self._name.param.update(label=f"Class of {row.label}", value=row.name, value_input=row.name)
        self._missing.param.update(label=f"{row.label} means no label", value=row.missing)
        for word, button in self._moves.items():
            button.label = f"Move {row.label} {word}"
        self.position = position

    def __panel__(self) -> pn.viewable.Viewable:
        return self._row


class LabelEditor(pn.viewable.Viewer):
    def __init__(self, intake: Intake) -> None:
        super().__init__()
        self._intake = intake
        self._shown: tuple[Dataset, str] | None = None
        self.rows: list[LabelRow] = []
        self._lines: list[_Line] = []
        self._heading, self._list, self.buttons = Text("Labels", "heading"), pn.Column(), Buttons(lead=True)
        self._pager = Pager("labels", _LINES_IN_VIEW, self._fill)
        self._unused = pn.widgets.TextInput(label="Add a class that nobody chose", width=220, margin=(4, 10))
        self._unused.param.watch(lambda event: self.declare(event.new), "value")
        headings = pn.Row(*(Text(title, "hint", width=width) for title, width in _WIDTHS.items()))
        parts = (Text(_HINT, "hint"), headings, self._list, self._pager, self._unused, self.buttons)
        self._layout = section(self._heading, *parts)

    def show(self, dataset: Dataset, question: str) -> None:
        self._layout.visible = dataset.question(question).pairs is None
        if self._shown != (dataset, question):
            self._shown = dataset, question
            self._heading.show("Labels" + f" of {question}" * (len(dataset.questions) > 1))
            self._undo()

    def edit(self, position: int, **changes: Any) -> None:
        self.rows[position] = replace(self.rows[position], **changes)
        self.buttons.show({"Apply to the labels": self.apply, "Undo these edits": self._undo})

    def move(self, position: int, step: int) -> None:
        if 0 <= position + step < len(self.rows):
            self.rows.insert(position + step, self.rows.pop(position))
            self.edit(position)
            self._pager.turn_to(position + step)

    def declare(self, name: str) -> None:
        if (name := name.strip()) and all(name not in (row.label, row.name) for row in self.rows):
            self.rows.append(LabelRow(name, 0, name))
            self.edit(-1)
            self._fill()
            self._pager.turn_to(len(self.rows) - 1)
        self._unused.value = ""

    def apply(self) -> None:
        if self._shown and self.buttons.actions:
            self._intake.read_with(options_for_labels(*self._shown, self.rows))

    def _undo(self) -> None:
        self.rows = label_rows(*self._shown) if self._shown else []
        self._fill()
        self.buttons.show({})

    def _fill(self) -> None:
        positions = self._pager.positions(len(self.rows))
        self._lines += [_Line(self) for _ in range(len(self._lines), len(positions))]
        for line, position in zip(self._lines, positions, strict=False):
            line.show(self.rows[position], position)
        if len(self._list) != len(positions):
            self._list.objects = self._lines[: len(positions)]

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
