"""Known answers, from a column, from a platform's marks or from a file of their own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crowdcore import UNKNOWN, InputError
from crowdcore.arrays import IntArray
from crowdcore.wording import count, listed
from dashboard.reading import names, spelling
from dashboard.reading.column import Column
from dashboard.reading.table import Table

MARKED = "known answer"
"""The status of a row that a platform marks as the answer. It is no vote, so that nobody is scored against it."""
_KEY_FILES = names.KNOWN | {"key", "consensus", "adjudicated", "adjudication", "resolved"}
_FILLERS = names.PLURALS | {"standard", "ground", "answer", "label", "set", "final"}


@dataclass(frozen=True)
class Known:
    """Answers as they were written, and where."""

    origin: str
    item: Column
    answer: Column
    heading: tuple[str, ...] = ()
    """The file's first row, which is an answer too if it names an item."""


def holds_only_answers(table: Table) -> bool:
    """Whether a file that came with the label files is a key to them."""
    if table.name.lower().endswith(".key"):
        return True
    if any(names.says(name, names.ANNOTATOR) for name in table.columns):
        return False
    file_name = table.name.rsplit("/", 1)[-1]
    if len(table.columns) != 2:
        # A copy of the raters' own form, filled in with the right answers.
        stem = table.sheet if table.sheets[1:] else file_name.rpartition(".")[0]
        is_key = names.says(stem, _KEY_FILES) and set(names.words(stem)) <= _KEY_FILES | _FILLERS
        return is_key and len(table.columns) < 6 and sum(names.says(name, names.LABEL) for name in table.columns) == 1
    return any(names.says(name, names.KNOWN) for name in table.columns) or names.says(file_name, names.KNOWN | {"key"})


def read_known(table: Table, question: str) -> Known:
    """An item column and an answer column, or answers alone, line for line with a file that has no ids."""
    columns = [name for name in table.columns if table[name].n_filled]
    asked = [name for name in columns if names.words(name) == ("question",)]
    if (
        asked
        and len(columns) > 2
        and table[asked[0]].n_distinct < len(table)
        and not names.says(columns[0], names.LABEL)
    ):
        table = table.take(table[asked[0]].equals(question)) if table[asked[0]].equals(question).any() else table
        columns = [name for name in columns if name != asked[0] or table[name].n_distinct > 1]
    if len(columns) == 1:
        if table.has_header and (len(table.columns) > 1 or names.says_only(columns[0], names.ITEM | names.ID)):
            raise InputError(f"{table.name} has only the column '{columns[0]}' filled in. It needs items and answers.")
        start = table.row_numbers[0] - 1 if table.has_header else 0
        return Known(table.name, Column.of_numbers(table.row_numbers - start), table[columns[0]])
    if len(columns) > 2:
        columns = [name for name in columns if not names.is_index(name) and name != "column 1"]
    for test in (question.__eq__, names.is_known, lambda name: names.says(name, names.LABEL)):
        if answers := [name for name in columns if test(name) and not names.says(name, names.ID - {"key"})]:
            break
    answers = answers or (columns[1:] if len(columns) == 2 else [])
    others = [name for name in columns if name not in answers]
    items = [name for name in others if names.says(name, names.ITEM | names.ID)] or others
    if len(answers) != 1 or not items or any(names.says_only(name, names.ANNOTATOR) for name in others):
        raise InputError(
            f"{table.name}: a file of known answers has two columns, the item and its answer, and this has "
            f"{listed(table.columns, 8)}. Check that it is the right file, and delete the other columns."
        )
    return Known(table.name, table[items[0]], table[answers[0]], (items[0], answers[0]))


def located(known: Known, items: Column, texts: Column | None) -> tuple[Known, IntArray]:
    """The answers that are filled in, each with the code of its item or -1. `texts` has the text of each code."""
    if known.heading and items.equals(known.heading[0]).any():
        first_item, first_answer = (Column.repeat(cell, 1) for cell in known.heading)
        known = Known(known.origin, Column.stack([first_item, known.item]), Column.stack([first_answer, known.answer]))
    given = known.answer.tidy.filled & known.item.filled
    known = Known(known.origin, known.item.take(given), known.answer.tidy.take(given).compact())
    position = known.item.positions_in(items)
    if (position < 0).all():
        # pandas writes a column of whole numbers that has a gap as 1.0, 2.0, and so on.
        position = known.item.map(lambda name: name[:-2] if name.endswith(".0") else f"{name}.0").positions_in(items)
    if (position < 0).all() and texts is not None:
        position = known.item.rows_in(texts)
    return known, position


def encode_known(
    known: Known, position: IntArray, n_items: int, classes: Sequence[str], class_of: Mapping[str, str]
) -> tuple[IntArray | None, list[str]]:
    """A class code for each item, or None if no answer fits; and what did not fit."""
    code_of = {name: code for code, name in enumerate(classes)}
    by_key = {spelling.key(name): name for name in classes} | {
        spelling.key(label): name for label, name in class_of.items()
    }

    def as_class(typed: str) -> str:
        name = class_of.get(typed, by_key.get(spelling.key(typed)))
        return typed if name is None and not spelling.is_usually_missing(typed) else name or ""

    item, answer = known.item, known.answer.map(as_class)
    code = np.array([code_of.get(name, UNKNOWN) for name in answer.values.to_pylist()], dtype=np.int32)[answer.codes]
    notes = []
    if (misfits := (position >= 0) & (code == UNKNOWN) & answer.filled).any():
        notes.append(
            f"{known.origin}: the known answers of {count(item.take(misfits).n_distinct, 'item')} name unknown "
            f"classes, {listed(answer.take(misfits).counts(50))}, and are not used. The classes are "
            f"{listed(classes, 8)}; rename the labels if they mean the same, or declare the others (--classes)."
        )
    fits = (position >= 0) & (code != UNKNOWN)
    codes = np.full(n_items, UNKNOWN, dtype=np.int32)
    codes[position[fits]] = code[fits]
    if (torn := fits & (codes[position] != code)).any():
        codes[position[torn]] = UNKNOWN
        notes.append(
            f"{known.origin}: the known answers of {count(item.take(torn).n_distinct, 'item')} contradict each "
            f"other and are not used, such as those of {listed(item.take(torn).counts(3))}."
        )
    return codes if (codes != UNKNOWN).any() else None, notes
