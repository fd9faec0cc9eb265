"""Between what the page's editors show and the options for reading."""

from collections.abc import Sequence
from typing import Any

from crowdcore import Question
from dashboard.reading.account import Roles, TablePreview
from dashboard.reading.dataset import Dataset
from dashboard.reading.options import COLUMN_NAME, FILE_NAME, NO_COLUMN, ROW_NUMBER

ROLE_TITLES = {
    "": "Not used",
    "item": "Item",
    "annotator": "Annotator",
    "label": "Label",
    "question": "Question",
    "known": "Known answer",
    "text": "Item's text",
    "image": "Item's image",
    "seconds": "Time spent",
    "time": "Time given",
}
_MOST_COLUMNS = 300
_MOST_CELLS = 3_000


def role_grid(table: TablePreview) -> dict[str, Any]:
    """The preview, with the columns that have a role first: in an export they are often the last of thirty."""
    role_of = _role_of(table.roles)
    rank = list(ROLE_TITLES)[1:] + [""]  # noqa: RUF005
    shown = sorted(range(len(table.columns)), key=lambda at: rank.index(role_of.get(table.columns[at], "")))
    shown = shown[:_MOST_COLUMNS]
    rows = table.rows[: _MOST_CELLS // max(1, len(shown))]
    return {
        "columns": [table.columns[at] for at in shown],
        "roles": [role_of.get(table.columns[at], "") for at in shown],
        "rows": [[row[at] for at in shown] for row in rows],
        "numbers": list(table.row_numbers[: len(rows)]),
        "choices": [list(pair) for pair in ROLE_TITLES.items()],
    }


def options_for_roles(table: TablePreview, chosen: Sequence[Sequence[str]]) -> dict[str, Any]:
    """The options that give these (column, role) pairs. Roles that did not change are left to be guessed."""
    before = _role_of(table.roles)
    after = before | {name: role for name, role in chosen}  # noqa: C416

    def having(role: str, role_of: dict[str, str]) -> tuple[str, ...]:
        return tuple(name for name in table.columns if role_of.get(name) == role)

    changed = {role for role in ROLE_TITLES if role and having(role, before) != having(role, after)}
    options: dict[str, Any] = {
        "question_column" if role == "question" else role: next(iter(having(role, after)), NO_COLUMN)
        for role in changed - {"item", "annotator", "label"}
    }
    if not changed.isdisjoint({"item", "annotator", "label"}):
        item, annotator, label = (having(role, after) for role in ("item", "annotator", "label"))
        if label and not item:
            item = (COLUMN_NAME,) if len(annotator) == 1 < len(label) else (ROW_NUMBER,)
        if label and not annotator:
            annotator = (COLUMN_NAME,) if len(label) > 1 else (FILE_NAME,)
        options |= {"item": item, "annotator": annotator, "label": label}
    return options


def label_rows(dataset: Dataset, question: Question) -> list[dict[str, Any]]:
    """Each label, in the order of the classes."""
    if dataset.reading is None:
        return []
    class_of, place = (
        dataset.reading.questions[question.name].class_of,
        {name: at for at, name in enumerate(question.data.classes)},
    )
    return [
        {"label": label, "count": count, "name": class_of[label] or label, "missing": not class_of[label]}
        for label, count in sorted(
            dataset.reading.questions[question.name].label_counts.items(),
            key=lambda pair: place.get(class_of[pair[0]], len(place)),
        )
    ]


def options_for_labels(dataset: Dataset, question: Question, rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The options that make the editor's rows come true."""
    assert dataset.reading
    reading, options = dataset.reading.questions[question.name], dataset.options
    class_of = {row["label"]: row["name"].strip() or row["label"] for row in rows if not row["missing"]}
    was_moved = [row["label"] for row in rows] != [row["label"] for row in label_rows(dataset, question)]
    positive = question.data.classes[question.positive]
    heirs = (name for label, name in class_of.items() if reading.class_of.get(label) == positive)
    return {
        "rename": tuple((label, name) for label, name in class_of.items() if name != label),
        "missing": tuple(row["label"] for row in rows if row["missing"]),
        "keep": (
            *(word for word in options.keep if word not in reading.doubtful_words),
            *(word for word in reading.doubtful_words if word in class_of),
        ),
        # New names must not undo a scale that was known by the old ones.
        "order": tuple(dict.fromkeys(class_of.values())) if was_moved or options.order or question.ordered else (),
        "positive": next(heirs, "") if options.positive else "",
    }


def _role_of(roles: Roles) -> dict[str, str]:
    """Each column's role. A column with two, such as a text that is also the item, shows the first."""
    role_of: dict[str, str] = {}
    for role in list(ROLE_TITLES)[1:]:
        columns = getattr(roles, role)
        for name in [columns] if isinstance(columns, str) else columns:
            role_of.setdefault(name, role)
    return role_of
