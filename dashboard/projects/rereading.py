"""Keeping a project whole when its files are read again: on opening it, with other options, or with a new batch."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from crowdcore import Annotations, InputError, Question
from crowdcore.arrays import IntArray
from crowdcore.data.decisions import Decisions, Step
from crowdcore.progress import Progress, silent
from dashboard.projects.work import Project
from dashboard.reading import read_again, spelling
from dashboard.reading.account import Origins
from dashboard.reading.dataset import Dataset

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
    if fresh and all(_twin(question, fresh) for question in dataset.questions):
        # Format 1 stored one option of a multi-select question, under the name of the whole.
        if any(question.name not in _names(fresh) for question in dataset.questions):
            return replace(project, dataset=replace(fresh, decisions=carry_over(dataset.decisions, dataset, fresh)))
        return replace(project, dataset=replace(dataset, reading=fresh.reading))
    warnings = tuple(dict.fromkeys([*dataset.warnings, _READ_DIFFERENTLY]))
    return replace(project, dataset=replace(dataset, warnings=warnings))


def _names(dataset: Dataset) -> list[str]:
    return [question.name for question in dataset.questions]


def _twin(question: Question, dataset: Dataset) -> Question | None:
    """The dataset's question with the same name and labels."""
    named = (one for one in dataset.questions if question.name in (one.name, one.option_of))
    return next((one for one in named if _same_labels(one.data, question.data)), None)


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
    successors = {one.name: (one, successor) for one in old.questions if (successor := _successor(one, new))}
    reviews = {name: review for name, review in decisions.reviews.items() if name not in successors}
    people = {*decisions.blocked, *decisions.kept, *decisions.models, *decisions.payments}
    renamed: dict[str, str] = {}
    for name, pair in successors.items():
        renamed |= _new_ids(old, new, pair, "annotator", people.difference(new.annotator_ids))
        if review := decisions.reviews.get(name):
            items = _new_ids(old, new, pair, "item", {step.item for step in review.steps})
            classes = _new_class_names(old, new, pair)
            steps = (
                Step(items.get(item, item), classes.get(answer, answer), blind) for item, answer, blind in review.steps
            )
            reviews[pair[1].name] = replace(review, steps=tuple(steps))

    def annotators(names: Iterable[str]) -> frozenset[str]:
        return frozenset(renamed.get(name, name) for name in names)

    return replace(
        decisions,
        reviews=reviews,
        blocked=annotators(decisions.blocked),
        kept=annotators(decisions.kept),
        models=annotators(decisions.models),
        payments={renamed.get(name, name): payment for name, payment in decisions.payments.items()},
        unconfirmed={batch: annotators(names) for batch, names in decisions.unconfirmed.items()},
    )


def _successor(question: Question, new: Dataset) -> Question | None:
    """A ruling answers one question, and must not be carried over to another."""
    return new.question(question.name) if question.name in _names(new) else _twin(question, new)


def _without_pay_for_new_work(decisions: Decisions, old: Dataset, new: Dataset) -> Decisions:
    """Nobody is paid or refused for assignments that the user had not seen when they decided."""
    if not decisions.payments:
        return decisions
    added = {batch.checksum for batch in new.mturk_files} - {batch.checksum for batch in old.mturk_files}
    return replace(
        decisions, unconfirmed=dict(decisions.unconfirmed) | dict.fromkeys(added, frozenset(decisions.payments))
    )


def _new_class_names(old: Dataset, new: Dataset, pair: tuple[Question, Question]) -> dict[str, str]:
    """Each old class whose labels all went to one new class."""
    if old.reading is None or new.reading is None:
        return {}
    old_classes, new_classes = (
        old.reading.questions[pair[0].name].class_of,
        new.reading.questions[pair[1].name].class_of,
    )
    by_spelling = {spelling.key(label): name for label, name in new_classes.items()}
    became: dict[str, set[str]] = {}
    for label, name in old_classes.items():
        became.setdefault(name, set()).add(new_classes.get(label, by_spelling.get(spelling.key(label), "")) or name)
    return {name: names.pop() for name, names in became.items() if len(names) == 1}


def _new_ids(
    old: Dataset, new: Dataset, pair: tuple[Question, Question], role: str, ids: Iterable[str]
) -> dict[str, str]:
    """An id that is gone takes the new id that stands for exactly the same rows of the old files."""
    if old.reading is None or new.reading is None:
        return {}
    old_index, new_index = (getattr(question.data, f"{role}_index") for question in pair)
    gone = [name for name in ids if name in old_index and name not in new_index]
    old_tables, new_tables = ([table.name for table in one.tables] for one in (old.reading, new.reading))
    renamed = {}
    if gone and old_tables == new_tables[: len(old_tables)]:
        old_codes, new_codes = (getattr(question.data, role) for question in pair)
        origins = new.reading.questions[pair[1].name].origins
        old_rows, new_rows = _file_rows(old.reading.questions[pair[0].name].origins), _file_rows(origins)
        from_old_files = origins.table < len(old_tables)
        for name in gone:
            rows = old_rows[old_codes == old_index[name]]
            heirs = np.unique(new_codes[np.isin(new_rows, rows)])
            if len(heirs) == 1 and np.isin(new_rows[(new_codes == heirs[0]) & from_old_files], rows).all():
                renamed[name] = getattr(pair[1].data, f"{role}_ids")[heirs[0]]
    return renamed


def _file_rows(origins: Origins) -> IntArray:
    """Per label, one number for its table and row."""
    return origins.table.astype(np.int64) << 32 | origins.row
