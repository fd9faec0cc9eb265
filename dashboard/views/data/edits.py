"""Between what the page's editors show and the options for reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dashboard.reading.account import Roles, TablePreview
from dashboard.reading.classes import find_class
from dashboard.reading.dataset import Dataset
from dashboard.reading.options import COLUMN_NAME, FILE_NAME, NO_COLUMN, ROW_NUMBER, STAND_INS, ReadOptions

ROLE_TITLES = {
    "item": "Item",
    "annotator": "Annotator",
    "label": "Label",
    "question": "Question",
    "left": "Left of a pair",
    "right": "Right of a pair",
    "known": "Known answer",
    "text": "Item's text",
    "image": "Item's image",
    "seconds": "Time spent",
    "time": "Time given",
    "batch": "Batch",
    "": "No role",
}
_LAYOUT = ("item", "annotator", "label")


def roles_by_column(roles: Roles) -> dict[str, str]:
    """Each column's role. A column with two, such as a text that is also the item, shows the first."""
    role_of: dict[str, str] = {}
    for role in filter(None, ROLE_TITLES):
        columns = getattr(roles, role)
        for name in [columns] if isinstance(columns, str) else columns:
            role_of.setdefault(name, role)
    return role_of


def stand_ins(roles: Roles) -> dict[str, str]:
    """By option, what stands where no column has the role, such as the file's name; or ""."""
    having = {"item": roles.item, "annotator": roles.annotator, "question_column": (roles.question,)}
    return {option: next((name for name in having[option] if name in own), "") for option, own in STAND_INS.items()}


def options_for_roles(
    table: TablePreview, chosen: Mapping[str, str], standing: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """The options that give columns these roles, and put `standing` where none has one. The rest is still guessed."""
    before, stood = roles_by_column(table.roles), stand_ins(table.roles)
    after, standing = {**before, **chosen}, {**stood, **(standing or {})}
    newly = {option: name for option, name in standing.items() if name != stood[option]}

    def having(role: str, role_of: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(name for name in table.columns if role_of.get(name) == role)

    changed = {role for role in ROLE_TITLES if role and having(role, before) != having(role, after)}
    options: dict[str, Any] = {
        "question_column" if role == "question" else role: next(iter(having(role, after)), NO_COLUMN)
        for role in changed.difference(_LAYOUT)
    }
    if "question_column" in newly:
        options["question_column"] = newly["question_column"] or options.get("question_column", NO_COLUMN)
    if not changed.isdisjoint(("left", "right")):
        options |= {side: next(iter(having(side, after)), NO_COLUMN) for side in ("left", "right")}
    if not (changed | newly.keys()).isdisjoint(_LAYOUT):
        item, annotator, label = ((newly[role],) if newly.get(role) else having(role, after) for role in _LAYOUT)
        if label and not item:
            item = (COLUMN_NAME,) if len(annotator) == 1 < len(label) else (ROW_NUMBER,)
            item = (standing["item"],) if standing["item"] and "annotator" not in {*changed, *newly} else item
        if label and not annotator:
            stays = standing["annotator"] not in ("", COLUMN_NAME, FILE_NAME) or not newly.keys().isdisjoint(_LAYOUT)
            annotator = (standing["annotator"] * stays or (COLUMN_NAME if len(label) > 1 else FILE_NAME),)
        options |= {"item": item, "annotator": annotator, "label": label}
    return options


@dataclass
class LabelRow:
    label: str
    n_rows: int
    """0 for a class that was declared, and that nobody chose."""
    name: str
    missing: bool = False


def label_rows(dataset: Dataset, question: str) -> list[LabelRow]:
    """Each label, in the order of the classes."""
    if dataset.reading is None:
        return []
    account, classes = dataset.reading.questions[question], dataset.question(question).data.classes
    rows = [
        LabelRow(label, n_rows, account.class_of[label] or label, not account.class_of[label])
        for label, n_rows in account.label_counts.items()
    ]
    used = set(account.class_of.values())
    rows += [LabelRow(name, 0, name) for name in classes if name not in used]
    place = {name: at for at, name in enumerate(classes)}
    return sorted(rows, key=lambda row: len(place) if row.missing else place.get(row.name, len(place)))


def options_for_labels(dataset: Dataset, name: str, rows: Sequence[LabelRow]) -> ReadOptions:
    """The options that make the editor's rows come true for one question."""
    assert dataset.reading
    question, account, options = dataset.question(name), dataset.reading.questions[name], own_options(dataset, name)
    class_of = {row.label: row.name.strip() or row.label for row in rows if not row.missing}
    earlier = [row.label for row in label_rows(dataset, name)]
    was_moved = [row.label for row in rows if row.label in earlier] != earlier
    positive = question.data.classes[question.positive]
    heirs = (new for label, new in class_of.items() if account.class_of.get(label, label) == positive)
    found = account.label_counts
    return with_class_options(
        dataset,
        name,
        rename=tuple((label, new) for label, new in class_of.items() if new != label and label in found),
        missing=tuple(row.label for row in rows if row.missing and row.label in found),
        classes=tuple(new for label, new in class_of.items() if label not in found),
        keep=(
            *(word for word in options.keep if word not in account.doubtful_words),
            *(word for word in account.doubtful_words if word in class_of),
        ),
        # New names must not undo a scale that was known by the old ones.
        order=tuple(dict.fromkeys(class_of.values())) if was_moved or options.order or question.ordered else (),
        positive=next(heirs, "") if options.positive else "",
    )


def own_options(dataset: Dataset, name: str) -> ReadOptions:
    return dataset.options.for_question(dataset.question(name).option_of).for_question(name)


def with_class_options(dataset: Dataset, name: str, **changes: Any) -> ReadOptions:
    """The dataset's options, changed for one question and for no other."""
    options = dataset.options
    if len(dataset.questions) == 1 and not options.per_question:
        return replace(options, **changes)
    # A question cannot say "none" against what holds for the study, so that passes to the other questions first.
    for option in changes.keys() & options.to_json().keys():
        default, value = getattr(ReadOptions(), option), getattr(options, option)
        if changes[option] == default:
            for other in dataset.questions:
                fits = option != "positive" or find_class(value, other.data.classes)
                if fits and getattr(own_options(dataset, other.name), option) == value:
                    options = options.with_question(other.name, **{option: value})
            options = replace(options, **{option: default})
    return options.with_question(name, **changes)


def with_rows_kept(options: ReadOptions, reason: str, *, kept: bool) -> ReadOptions:
    """Whether rows that were left out for a reason vote after all. That holds for every question."""

    def words(own: ReadOptions) -> tuple[str, ...]:
        return (*(word for word in own.keep if word != reason), *[reason] * kept)

    for name, own in options.per_question:
        options = options.with_question(name, keep=words(own)) if own.keep else options
    return replace(options, keep=words(options))
