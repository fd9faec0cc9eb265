"""The start of each file, with a role to choose above each column."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import Any

import panel as pn
import param

from crowdcore.wording import count
from dashboard.components.controls import Choice
from dashboard.components.text import Text
from dashboard.reading import options as stand_in
from dashboard.reading.account import TablePreview
from dashboard.views.data.edits import ROLE_TITLES, options_for_roles, roles_by_column, stand_ins
from dashboard.views.data.intake import Intake
from dashboard.views.data.parts import FRAMED, STYLESHEETS, Buttons, Pager, sample, sample_html, section

_COLUMNS_IN_VIEW, _ROWS_IN_VIEW = 10, 6
_ROLE_OF_TITLE = {title: role for role, title in ROLE_TITLES.items()}
_USED = {"background": "rgb(86 180 233 / 0.12)"}
_STAND_IN_TITLES = {
    "": "A column, if any",
    stand_in.ROW_NUMBER: "The row's number",
    stand_in.COLUMN_NAME: "Each label column's name",
    stand_in.FILE_NAME: "The file's or sheet's name",
    stand_in.NOBODY: "Nobody: the votes are anonymous",
    stand_in.COUNTS: "Nobody: the cells count votes",
    stand_in.CROSS_TABLE: "Nobody: two raters' cross table",
    stand_in.NAME_START: "The start of each column's name",
    stand_in.NAME_END: "The end of each column's name",
}


class _Card(pn.viewable.Viewer):
    """One column: its name, its role and its first cells."""

    def __init__(self, choose: Callable[[str, str], None]) -> None:
        super().__init__()
        self._column: str | None = None
        common = {"stylesheets": STYLESHEETS, "margin": (4, 6, 0, 6), "sizing_mode": "stretch_width"}
        self._name = pn.pane.HTML(disable_math=True, **common)
        self._role = pn.widgets.Select(options=list(_ROLE_OF_TITLE), css_classes=["unlabelled"], **common)
        self._cells, self._use = sample(), Text(style="hint", margin=(2, 6))
        self._layout = section(self._name, self._role, self._cells, self._use)

        def picked(event: Any) -> None:
            if self._column is not None:
                choose(self._column, _ROLE_OF_TITLE[event.new])

        self._role.param.watch(picked, "value")

    def show(self, table: TablePreview, at: int, role: str, *, is_used: bool) -> None:
        self._column, name = None, table.columns[at]
        self._name.object = f'<div class="name" title="{escape(name)}">{escape(name)}</div>'
        self._role.param.update(label=f"Role of {name}", value=ROLE_TITLES[role])
        self._cells.object = sample_html((), ([row[at]] for row in table.rows[:_ROWS_IN_VIEW]))
        self._use.show("" if is_used else table.uses.get(name, ""))
        self._layout.styles = {
            "flex": "1 0 150px",
            "min-width": "150px",
            "align-self": "stretch",
            **(_USED if is_used else {}),
        }
        self._column = name

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


class ColumnEditor(pn.viewable.Viewer):
    table_shown = param.Integer(0, label="File shown", doc="Roles that you set apply to each file with those columns.")
    item = param.String(label="The item is named by")
    annotator = param.String(label="The annotator is named by")
    question_column = param.String(label="The question is named by")

    def __init__(self, intake: Intake) -> None:
        super().__init__()
        self._intake = intake
        self._tables: Sequence[TablePreview] = ()
        self._order: list[int] = []
        self._roles: dict[str, str] = {}
        self._cards: list[_Card] = []
        self._strip = pn.Row(
            styles={**FRAMED, "padding": "0", "overflow-x": "auto", "contain": "inline-size"},
            margin=(4, 10),
            sizing_mode="stretch_width",
        )
        self._pager = Pager("columns", _COLUMNS_IN_VIEW, self._fill)
        self._about, self.buttons = Text(style="hint"), Buttons(lead=True)
        self._table_choice = Choice(self.param.table_shown, width=420)
        standing = [Choice(self.param[option], width=250) for option in stand_in.STAND_INS]
        for choice, names in zip(standing, stand_in.STAND_INS.values(), strict=True):
            choice.offer({_STAND_IN_TITLES.get(name, name): name for name in ("", *names)})
        parts = (self._table_choice, self._about, self._strip, self._pager, pn.Row(*standing), self.buttons)
        self._layout = section(Text("Columns", "heading"), *parts, visible=False)

    def show(self, tables: Sequence[TablePreview], first: int = 0) -> None:
        """Choices that have not been applied yet stay for as long as the tables do."""
        if tables is not self._tables:
            stays = first == 0 and len(tables) == len(self._tables)
            self._tables = tables
            self._layout.visible = bool(tables)
            self._table_choice.offer({f"{at + 1}. {table.name}": at for at, table in enumerate(tables)})
            self._table_choice.visible = len(tables) > 1
            self.table_shown = self.table_shown if stays else first
            self._reset()

    def choose(self, column: str, role: str) -> None:
        self._roles[column] = role
        self._offer_to_apply()

    @property
    def _table(self) -> TablePreview:
        return self._tables[self.table_shown]

    @param.depends("table_shown", watch=True)
    def _reset(self) -> None:
        if self.table_shown >= len(self._tables):
            return
        self._roles, rank = roles_by_column(self._table.roles), list(ROLE_TITLES)
        # In an export, the columns that matter are often the last of thirty.
        ranks = [rank.index(self._roles.get(name, "")) for name in self._table.columns]
        self._order = sorted(range(len(ranks)), key=ranks.__getitem__)
        self._about.show(_describe(self._table))
        self.param.update(stand_ins(self._table.roles))
        self._fill()
        self._pager.turn_to(0)
        self.buttons.show({})

    def _fill(self) -> None:
        table, in_view = self._table, [self._order[at] for at in self._pager.positions(len(self._order))]
        self._cards += [_Card(self.choose) for _ in range(len(self._cards), len(in_view))]
        used = roles_by_column(table.roles)
        for card, at in zip(self._cards, in_view, strict=False):
            card.show(table, at, self._roles.get(table.columns[at], ""), is_used=table.columns[at] in used)
        if len(self._strip) != len(in_view):
            self._strip.objects = self._cards[: len(in_view)]

    @param.depends("item", "annotator", "question_column", watch=True)
    def _offer_to_apply(self) -> None:
        standing = {option: getattr(self, option) for option in stand_in.STAND_INS}
        options = options_for_roles(self._table, self._roles, standing)
        apply = {"Read with these roles": partial(self._intake.change, **options), "Undo": self._reset}
        self.buttons.show(apply if options else {})

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _describe(table: TablePreview) -> str:
    kind = f"{table.platform}'s format, as {table.format}" if table.platform else table.format
    size = count(table.n_rows, "row") + (f", {table.layout}" if table.layout else "")
    if len(set(table.row_numbers)) < len(table.row_numbers):
        size += ", once each row of the file was split into its answers"
    return f"{table.name} is {kind}: {size}."
