"""What a column's name and cells together say for a role."""

from collections.abc import Sequence

from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.keys import id_rank
from dashboard.reading.evidence.weights import WEIGHTS
from dashboard.reading.options import FILE_NAME


def annotator_points(form: Form, name: str) -> float:
    """What a column's name and cells say for its holding the annotators."""
    if name not in form.table:
        return _file_points(form) if name == FILE_NAME else 0.0
    cells = form.values(name)
    return (
        hints.annotator_column(form.wording(name))
        + min(2.0, hints.share(hints.person, cells))
        - hints.share(hints.thing, cells)
        - 2 * hints.share(hints.criterion, cells)
    )


def item_points(form: Form, name: str) -> float:
    """What a column's name and cells say for its holding the items."""
    if name not in form.table:
        return 0.0
    by_name, cells = hints.item_column(name), form.values(name)
    n_people = hints.share(lambda cell: hints.person(cell) > 1, cells)
    if by_name >= 0 and id_rank(form, name) < 2 and form.table.has_header and n_people < 0.5:
        by_name = max(by_name, 1.75)
    by_name = min(by_name, 1.0) if id_rank(form, name) >= 3 else by_name
    return by_name + hints.share(hints.thing, cells) / 2 - n_people


def _file_points(form: Form) -> float:
    files = list(dict.fromkeys(form.files))
    if len(files) == 1 and not form.among_others:
        return 1.0
    by_name = min(1.5, hints.share(hints.person, files)) - 3 * hints.criteria(files)
    # Files with the same columns can be compared, and earn the rest by their agreement.
    return by_name + WEIGHTS.file_among_others - 0.5 * (len(files) > 1)


def as_questions(labels: Sequence[str]) -> dict[str, float]:
    """One person's columns are questions. They are named as qualities, and not as people."""
    return {
        "criteria": WEIGHTS.criteria / 2 * hints.criteria(labels) * (1 < len(labels) <= 30),
        "people": -2 * hints.people(labels) * (len(labels) > 1),
    }
