"""The files beside the labels: known answers, a classifier's probabilities, and what is known of the annotators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from crowdcore import InputError, Question
from crowdcore.arrays import FloatArray, IntArray
from crowdcore.wording import count, listed
from dashboard.reading import names, spelling
from dashboard.reading.column import Column
from dashboard.reading.formats import open_key
from dashboard.reading.headings import shared_start
from dashboard.reading.source import Source
from dashboard.reading.table import Table

_ROUNDING = 0.05
"""How far a row of probabilities may be from adding up to 1."""


@dataclass
class SideFiles:
    """Each is opened once. It need fit only one of the study's questions, and is an error if it fits none."""

    given: tuple[tuple[str, Source], ...]
    encoding: str
    _opened: dict[str, list[Table]] = field(default_factory=dict)
    _problems: dict[tuple[str, Table], str] = field(default_factory=dict)

    def tables(self, role: str) -> list[Table]:
        if role not in self._opened:
            self._opened[role] = [open_key(source, self.encoding) for own, source in self.given if own == role]
        return self._opened[role]

    def fits(self, role: str, table: Table) -> None:
        self._problems[role, table] = ""

    def misfit(self, role: str, table: Table, problem: str) -> None:
        self._problems.setdefault((role, table), problem)

    def check_all_fit(self) -> None:
        if problem := next(filter(None, self._problems.values()), ""):
            raise InputError(problem)

    def probabilities(
        self, items: Column, classes: Sequence[str], class_of: Mapping[str, str], notes: list[str]
    ) -> FloatArray | None:
        """Items × classes, with a row of NaN for an item that no file has."""
        found = None
        for table in self.tables("probabilities"):
            try:
                position, shares = _probabilities(table, items, classes, class_of, notes)
            except InputError as misfit:
                self.misfit("probabilities", table, str(misfit))
                continue
            self.fits("probabilities", table)
            found = np.full((len(items.values), len(classes)), np.nan) if found is None else found
            found[position] = shares
        return found

    def annotator_attributes(self, questions: Sequence[Question]) -> tuple[dict[str, dict[str, str]], list[str]]:
        """By attribute, its value for each annotator; and what there is to say."""
        attributes: dict[str, dict[str, str]] = {}
        notes: list[str] = []
        for table in self.tables("annotators"):
            people = Column.of(dict.fromkeys(name for one in questions for name in one.data.annotator_ids))
            key, position = _key_column(table, people, "annotator", notes)
            if len(table.columns) < 2:
                raise InputError(f"{table.name} has only the annotators' ids. Add a column for each attribute.")
            ids = table[key].cells(rows := np.flatnonzero(position >= 0))
            for name in (name for name in table.columns if name != key):
                values = zip(ids, table[name].cells(rows), strict=True)
                attributes.setdefault(name, {}).update(pair for pair in values if pair[1])
        return attributes, notes


def _key_column(table: Table, ids: Column, role: str, notes: list[str]) -> tuple[str, IntArray]:
    """The column that holds the most of the ids, and each row's code among them or -1."""
    positions = {name: table[name].positions_in(ids) for name in list(table.columns)[:200]}
    hint = names.ITEM | names.ID if role == "item" else names.ANNOTATOR
    found = {name: len(np.unique(position[position >= 0])) for name, position in positions.items()}
    key = max(found, key=lambda name: (found[name] > 0 and names.says(name, hint), found[name]))
    if not found[key]:
        raise InputError(f"{table.name}: no column holds the {role}s' ids, which look like {listed(ids.counts(2))}.")
    position = positions[key]
    if found[key] < np.count_nonzero(position >= 0):
        twice = [name for name, n in table[key].take(position >= 0).counts().items() if n > 1]
        notes.append(f"{table.name} has several rows for {listed(twice, 3)}. The last counts.")
    if (position < 0).any():
        strays = table[key].take(position < 0)
        notes.append(f"{table.name}: {count(len(strays), 'row')} match no {role}, such as {listed(strays.counts(3))}.")
    if found[key] < len(ids.values):
        notes.append(f"{table.name} has no row for {count(len(ids.values) - found[key], role)}.")
    return key, position


def _probabilities(
    table: Table, items: Column, classes: Sequence[str], class_of: Mapping[str, str], notes: list[str]
) -> tuple[IntArray, FloatArray]:
    said: list[str] = []
    key, position = _key_column(table, items, "item", said)
    columns = [name for name in table.columns if name != key and not names.is_index(name)]
    by_key = {spelling.key(label): name for label, name in (*zip(classes, classes, strict=True), *class_of.items())}
    start = shared_start(columns) or "p_"
    class_in = {
        name: by_key.get(spelling.key(name)) or by_key.get(spelling.key(name.removeprefix(start))) for name in columns
    }
    if absent := [name for name in classes if name not in class_in.values()]:
        raise InputError(
            f"{table.name} needs a column of probabilities for each class, and has none for {listed(absent)}. "
            f"Its columns are {listed(table.columns, 12)}."
        )
    shares = np.zeros((len(table), len(classes)))
    for name, own in class_in.items():
        if own:
            shares[:, classes.index(own)] += table[name].map(_plain_number).numbers
    rows = np.flatnonzero((position >= 0) & np.any([table[name].filled for name in columns], axis=0))
    total = shares.sum(axis=1)
    others = [name for name in columns if not class_in[name]]
    is_sound = (shares >= 0).all(axis=1) & (total <= 1 + _ROUNDING) & (total > (0 if others else 1 - _ROUNDING))
    if not is_sound[rows].all():
        row = table.row_numbers[rows[~is_sound[rows]][0]]
        raise InputError(f"{table.name}, row {row:,}: probabilities must be numbers from 0 to 1 that add up to 1.")
    notes += [*said, *[f"{table.name}: {listed(others)} name no class, and were not used."] * bool(others)]
    return position[rows], shares[rows] / total[rows, None]


def _plain_number(cell: str) -> str:
    try:
        return f"{float(cell.replace(',', '.')):.30f}"
    except ValueError:
        return ""
