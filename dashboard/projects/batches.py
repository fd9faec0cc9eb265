"""Adding a batch of labels to a project: for the page and the command alike, it fits or it is asked about."""

from collections.abc import Sequence

import numpy as np

from crowdcore import UNKNOWN, InputError
from crowdcore.wording import listed
from dashboard.projects.changes import Change, compare
from dashboard.reading import Doubt
from dashboard.reading.dataset import Dataset
from dashboard.reading.source import Source


class RenamedQuestion(Doubt):
    """A batch answers a question that the project does not have, and leaves out others that it has."""

    def __init__(self, files: str, name: str, unanswered: Sequence[str]) -> None:
        self.pairs = {f"{name}={other}": (name, other) for other in (*unanswered, name)}
        hints = {
            flag: "It is a new question" if other == name else f"It is '{other}'"
            for flag, (_, other) in self.pairs.items()
        }
        super().__init__(
            f"{files} answers '{name}', which this project does not ask, and does not answer {listed(unanswered)}. "
            "Was the question renamed?",
            "same_question",
            self.pairs,
            hints,
        )


def check_batch(old: Dataset, new: Dataset, batch: Sequence[Source]) -> Change:
    """What the batch changes, where `new` was read from the files of `old` and then the batch.

    Raises:
        Doubt: If it may answer one of the project's questions under another name.
        InputError: If it holds no labels for this project.
    """
    change, files = compare(old, new), listed(source.name for source in batch)
    _ask_about_renamed_question(old, new, change, files)
    touched = [question for question in change.questions if question.is_touched]
    if not touched and change.total("other_rows") <= 0 and _n_known(new) == _n_known(old):
        news = (warning for warning in new.all_warnings if warning not in old.all_warnings)
        raise InputError(" ".join([f"{files} was not added, as it gives no label to this project.", *news]))
    if _is_unrelated(old, new, change):
        raise InputError(
            f"{files} was not added, as it shares no item, annotator or class with this project. It has the classes "
            f"{listed(change.gained['class'])}. If it is another study, open it by itself. If they are this project's "
            "classes under other names, rename them (--rename)."
        )
    return change


def _n_known(dataset: Dataset) -> int:
    """A key can come among the label files."""
    answers = (codes for one in dataset.questions for codes in (one.gold, one.truth) if codes is not None)
    return sum(int(np.count_nonzero(codes != UNKNOWN)) for codes in answers)


def _ask_about_renamed_question(old: Dataset, new: Dataset, change: Change, files: str) -> None:
    if new.reading is None:
        return
    whole = {question.name: question.option_of or question.name for question in new.questions}
    known = {*(old.reading.available if old.reading else ()), *(one.option_of or one.name for one in old.questions)}
    strange = [name for name in new.reading.available if name not in {*known, *dict(new.options.same_questions)}]
    answered = {whole.get(question.name) for question in change.questions if question.is_touched}
    unanswered = [name for name in dict.fromkeys(whole.values()) if name in known and name not in answered]
    if strange and unanswered:
        raise RenamedQuestion(files, strange[0], unanswered)


def _is_unrelated(old: Dataset, new: Dataset, change: Change) -> bool:
    """Whether an export's labels all have a new item, a new annotator and a new class.

    A plain table can be meant in more ways, and the reader asks about one that is unrelated.
    """
    if new.reading is None or not all(table.platform for table in new.reading.tables):
        return False
    is_decided = new.options.same_questions != old.options.same_questions
    if is_decided or not change.total("new") or any(map(change.total, ("changed", "repeated", "withdrawn"))):
        return False
    gained = {noun: set(names) for noun, names in change.gained.items()}

    def n_labels_with_new(noun: str) -> int:
        total = 0
        for data in (question.data for question in new.questions):
            names = {"item": data.item_ids, "annotator": data.annotator_ids, "class": data.classes}[noun]
            codes = {"item": data.item, "annotator": data.annotator, "class": data.label}[noun]
            total += int(np.array([name in gained[noun] for name in names])[codes].sum())
        return total

    return all(n_labels_with_new(noun) >= change.total("new") for noun in ("class", "annotator", "item"))
