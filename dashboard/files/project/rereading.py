"""Keeping a project whole when its files are read again: on opening it, with other options, or with a new batch."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from crowdcore import Annotations, InputError
from crowdcore.arrays import IntArray
from crowdcore.progress import Progress, silent
from dashboard.files.account import Reading
from dashboard.files.dataset import Dataset
from dashboard.files.project.work import Decisions, Project
from dashboard.files.reading import read_again, spelling

_READ_DIFFERENTLY = (
    "These are the labels as they were saved. This version of Crowdcore would read the project's files differently, "
    "and will do so if you change how they are read or add a batch."
)


def with_reading(project: Project, progress: Progress = silent) -> Project:
    """A stored project with the account of its files, if today's readers still find the same labels in them."""
    dataset = project.dataset
    if dataset.reading or not dataset.sources:
        return project
    try:
        fresh = read_again(dataset, progress=progress)
    except InputError:
        fresh = None
    if fresh and _same_labels(fresh.data, dataset.data):
        return Project(replace(dataset, reading=fresh.reading), project.work)
    warnings = tuple(dict.fromkeys([*dataset.warnings, _READ_DIFFERENTLY]))
    return Project(replace(dataset, warnings=warnings), project.work)


def _same_labels(one: Annotations, other: Annotations) -> bool:
    same_ids = all(getattr(one, name) == getattr(other, name) for name in ("item_ids", "annotator_ids", "classes"))
    return same_ids and all(
        np.array_equal(getattr(one, name), getattr(other, name)) for name in ("item", "annotator", "label")
    )


def carry_over(decisions: Decisions, old: Dataset, new: Dataset) -> Decisions:
    """The decisions, in the names that a new reading of the same files gives to items, annotators and classes.

    A batch can tip a class from "cat" to "Cat", or change which column names the item. A decision that finds no
    new name keeps its old one, and applies again whenever that returns.
    """
    decisions = _without_pay_for_new_work(decisions, old, new)
    if not decisions or old.reading is None or new.reading is None:
        return decisions
    item = _renamer(old, new, "item", {*decisions.rulings, *decisions.skipped})
    annotator = _renamer(old, new, "annotator", {*decisions.blocked, *decisions.kept, *decisions.payments})
    new_class = _new_class_names(old.reading, new.reading)
    return Decisions(
        rulings={item(name): new_class.get(answer, answer) for name, answer in decisions.rulings.items()},
        skipped=frozenset(map(item, decisions.skipped)),
        blocked=frozenset(map(annotator, decisions.blocked)),
        kept=frozenset(map(annotator, decisions.kept)),
        payments={annotator(name): payment for name, payment in decisions.payments.items()},
        unconfirmed={batch: frozenset(map(annotator, names)) for batch, names in decisions.unconfirmed.items()},
    )


def _without_pay_for_new_work(decisions: Decisions, old: Dataset, new: Dataset) -> Decisions:
    """Nobody is paid or refused for assignments that the user had not seen when they decided."""
    if not decisions.payments:
        return decisions
    added = {batch.checksum for batch in new.mturk_files} - {batch.checksum for batch in old.mturk_files}
    return replace(decisions, unconfirmed=decisions.unconfirmed | dict.fromkeys(added, frozenset(decisions.payments)))


def _new_class_names(old: Reading, new: Reading) -> dict[str, str]:
    """Each old class whose labels all went to one new class."""
    by_spelling = {spelling.key(label): name for label, name in new.class_of.items()}
    became: dict[str, set[str]] = {}
    for label, name in old.class_of.items():
        became.setdefault(name, set()).add(new.class_of.get(label, by_spelling.get(spelling.key(label), "")) or name)
    return {name: names.pop() for name, names in became.items() if len(names) == 1}


def _renamer(old: Dataset, new: Dataset, role: str, ids: Iterable[str]) -> Callable[[str], str]:
    """An id that is gone takes the new id that stands for exactly the same rows of the old files."""
    assert old.reading and new.reading
    old_index, new_index = (getattr(dataset.data, f"{role}_index") for dataset in (old, new))
    gone = [name for name in ids if name in old_index and name not in new_index]
    old_tables, new_tables = ([table.name for table in one.tables] for one in (old.reading, new.reading))
    renamed = {}
    if gone and old_tables == new_tables[: len(old_tables)]:
        old_codes, new_codes = getattr(old.data, role), getattr(new.data, role)
        old_rows, new_rows = _file_rows(old.reading), _file_rows(new.reading)
        from_old_files = new.reading.origins.table < len(old_tables)
        for name in gone:
            rows = old_rows[old_codes == old_index[name]]
            heirs = np.unique(new_codes[np.isin(new_rows, rows)])
            if len(heirs) == 1 and np.isin(new_rows[(new_codes == heirs[0]) & from_old_files], rows).all():
                renamed[name] = getattr(new.data, f"{role}_ids")[heirs[0]]
    return lambda name: renamed.get(name, name)


def _file_rows(reading: Reading) -> IntArray:
    """Per label, one number for its table and row."""
    return reading.origins.table.astype(np.int64) << 32 | reading.origins.row
