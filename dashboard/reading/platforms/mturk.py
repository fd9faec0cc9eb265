"""Amazon Mechanical Turk: a batch's results. A row is one worker's assignment, and can hold many items."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dashboard.reading import names, spelling
from dashboard.reading.account import Roles
from dashboard.reading.cells import answer_of, unpacked
from dashboard.reading.clocks import as_column, as_seconds
from dashboard.reading.column import Column, n_combinations
from dashboard.reading.formats.json_text import parse_cell
from dashboard.reading.options import ReadOptions
from dashboard.reading.platforms.nested import STATUS, map_columns, objects
from dashboard.reading.platforms.reviews import hold_refusals
from dashboard.reading.raters import overlap, vocabulary
from dashboard.reading.table import Mapped, Records, Table

NAME = "MTurk"
_ANSWER, _INPUT, _FORM, _SECONDS = "Answer.", "Input.", "Answer.taskAnswers", "WorkTimeInSeconds"
_OWN = ("HITId", "AssignmentId", "WorkerId", "AssignmentStatus", "SubmitTime")
_NUMBER = re.compile(r"\d+")

Slots = dict[str, dict[str, str]]
"""For each item of a row, its columns: from their name in the table of single items to their name in the file."""


def read(document: Table | Records, options: ReadOptions) -> Mapped | None:
    if not isinstance(document, Table):
        return None
    table = document.respelt(*_OWN, _SECONDS, _FORM, _ANSWER, _INPUT)
    if not table.starting(_ANSWER) or not ("HITId" in table or "WorkerId" in table):
        return None
    is_form = _FORM in table
    asked = {spelling.key(name).removeprefix("answer.") for name in (*options.label, *options.questions)}
    table = _with_one_choice(_with_plain_answers(table), asked)
    status = table.get("AssignmentStatus").map(lambda status: "rejected" * (status.casefold() == "rejected"))
    table = replace(table, columns={**table.columns, STATUS: status})
    item = ("HITId",) if "HITId" in table else tuple(table.starting(_INPUT))
    roles = Roles(item=item, annotator=("WorkerId",), seconds=_SECONDS, time="SubmitTime")

    slots = _slots_by_name(table) or _slots_by_number(table, is_form)
    questions = {name for columns in slots.values() for name in columns}
    if not slots or any(spelling.key(n.removeprefix(_ANSWER)) in asked for n in {*table.starting(_ANSWER)} - questions):
        return map_columns(table, roles, _ANSWER, _INPUT)
    in_slots = {name for columns in slots.values() for name in columns.values()}
    return replace(
        map_columns(_one_row_per_item(table, slots, item), replace(roles, item=("item",)), _ANSWER, _INPUT),
        set_aside={
            name.removeprefix(_ANSWER): "comments on a whole HIT"
            for name in table.starting(_ANSWER)
            if name not in in_slots and table[name].n_filled
        },
    )


def reconcile(files: Sequence[Mapped], options: ReadOptions) -> list[Mapped]:
    return hold_refusals(files, "rejected", ("AssignmentId",), "AssignmentStatus")


def _with_plain_answers(table: Table) -> Table:
    """With one column for each question, in place of a form's JSON or of a true/false column for each option."""
    answers = {name: unpacked(table.columns[name], "|") for name in table.starting(_ANSWER) if name != _FORM}
    groups = defaultdict(list)
    for name in answers:
        if name.count(".") > 1 and _is_box(table[name]):
            groups[".".join(name.split(".")[:2])].append(name)
    for group, members in groups.items():
        answers[group] = _ticked({name.removeprefix(f"{group}."): answers.pop(name).tidy for name in members})
    if _FORM in table:
        forms = [next(iter(objects(parse_cell(cell))), {}) for cell in table[_FORM].values.to_pylist()]
        for key in dict.fromkeys(key for form in forms for key in form):
            answers[_ANSWER + key] = Column.of(answer_of(form.get(key)) for form in forms).take(table[_FORM].codes)
    others = {name: column for name, column in table.columns.items() if not name.startswith(_ANSWER)}
    return replace(table, columns=others | answers)


def _with_one_choice(table: Table, asked: set[str]) -> Table:
    """Radio buttons that each have a name of their own come as true/false answers, of which one at most is true."""
    boxes = {name.removeprefix(_ANSWER): table[name] for name in table.starting(_ANSWER) if _is_box(table[name])}
    n_true = np.sum([box.matches("^true$") for box in boxes.values()], axis=0)
    if len(boxes) < 2 or n_true.max() > 1 or n_true.mean() < 0.9 or not asked.isdisjoint(map(spelling.key, boxes)):
        return table
    others = {name: column for name, column in table.columns.items() if name.removeprefix(_ANSWER) not in boxes}
    return replace(table, columns={**others, f"{_ANSWER}choice": _ticked(boxes)})


def _is_box(answers: Column) -> bool:
    return bool(answers.n_filled and answers.matches("^(true|false|)$").all())


def _ticked(boxes: dict[str, Column]) -> Column:
    def answer(row: str) -> str:
        return row and answer_of(
            {name: cell.lower() == "true" for name, cell in zip(boxes, row.split(","), strict=True)}
        )

    return Column.join([box.compact() for box in boxes.values()], ",").compact().map(answer)


def _slots_by_name(table: Table) -> Slots:
    """Answer.x beside Input.x, unless the input is itself a label, as a known answer would be."""
    slots = {}
    for answer in table.starting(_ANSWER):
        key = answer.removeprefix(_ANSWER).removesuffix(".label")
        if _INPUT + key in table and overlap(vocabulary(table[answer]), vocabulary(table[_INPUT + key])) < 0.5:
            slots[key] = {f"{_ANSWER}label": answer, f"{_INPUT}shown": _INPUT + key}
    stems = {_NUMBER.sub("", key) for key in slots}
    return slots if len(stems) < 2 or _share_labels(table, [slot[f"{_ANSWER}label"] for slot in slots.values()]) else {}


def _slots_by_number(table: Table, is_form: bool) -> Slots:
    """Answer.label1, Answer.label2 and so on, with whatever inputs are numbered alike."""
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for name in (*table.starting(_ANSWER), *table.starting(_INPUT)):
        if digits := _NUMBER.findall(name):
            prefix, _, rest = name.partition(".")
            stem = re.sub(r"[-_ .]*\d+", "", rest).strip("-_ .") or "label"
            families[f"{prefix}.{stem}"]["-".join(number.lstrip("0") or "0" for number in digits)] = name
    inputs = {stem: members for stem, members in families.items() if stem.startswith(_INPUT)}
    slots: Slots = defaultdict(dict)
    for stem, members in families.items():
        if stem in inputs or len(members) < 2:
            continue
        twins = {other: columns for other, columns in inputs.items() if columns.keys() == members.keys()}
        # Q1 and Q2, with nothing shown for each, are two questions about one item.
        is_survey = not is_form and names.says(stem.removeprefix(_ANSWER), frozenset({"q", "question"}))
        if twins or (not is_survey and (is_form or _share_labels(table, list(members.values())))):
            for number, name in members.items():
                slots[number] |= {stem: name} | {other: columns[number] for other, columns in twins.items()}
    return slots


def _share_labels(table: Table, answers: list[str]) -> bool:
    vocabularies = [words for name in answers if (words := vocabulary(table[name]))]
    return all(any(some & other for other in vocabularies if other is not some) for some in vocabularies)


def _context(table: Table, slots: Slots) -> list[str]:
    """The inputs of a whole HIT against which each of its items is judged, as a query is for its results.

    One that only numbers the HITs, or that never changes, would part an item from its own repeats or say nothing.
    """
    in_slots = {name for columns in slots.values() for name in columns.values()}
    shared = []
    for name in table.starting(_INPUT):
        bare = name.removeprefix(_INPUT)
        is_about_work = names.says(bare, names.BOOKKEEPING | {"hit", "list", "set", "task"}) or names.is_known(bare)
        is_shown = names.says(bare, names.ITEM | names.TEXT | names.IMAGE) or table[name].matches(r"\pL.* .*\pL").any()
        if name not in in_slots and table[name].n_distinct > 1 and is_shown and not is_about_work:
            shared.append(name)
    enough = [name for name in shared if n_combinations(table[name]) == n_combinations(*map(table.get, shared))]
    return [min(enough, key=lambda name: table[name].values.nbytes)] if enough else shared


def _one_row_per_item(table: Table, slots: Slots, hit: tuple[str, ...]) -> Table:
    n_rows = len(table)
    order = np.arange(n_rows * len(slots)).reshape(len(slots), n_rows).T.ravel()
    nothing = Column.repeat("", n_rows)
    columns = {
        name: Column.stack([table.columns.get(slot.get(name, ""), nothing) for slot in slots.values()]).take(order)
        for name in dict.fromkeys(name for slot in slots.values() for name in slot)
    }
    whole = {name: column for name, column in table.columns.items() if not name.startswith((_ANSWER, _INPUT))}
    single = replace(table, columns=whole).take(order % n_rows).with_columns(columns)

    place = Column.of(slots).take(order // n_rows)
    item = Column.join([*(table[name].take(order % n_rows) for name in hit), place], "/")
    inputs = [single[name] for name in single.starting(_INPUT) if single[name].n_filled]
    if inputs:
        # The one input that tells the items apart, or else all of them together.
        naming = [column for column in inputs if n_combinations(column) == n_combinations(*inputs)]
        shown = min(naming, key=lambda column: column.values.nbytes) if naming else Column.join(inputs)
        context = [table[name].take(order % n_rows) for name in _context(table, slots)]
        item = item.replaced(shown.filled, Column.join([*context, shown]))
    answered = np.any([single[name].filled for name in single.starting(_ANSWER)], axis=0)
    n_answered = np.repeat(answered.reshape(n_rows, -1).sum(axis=1).clip(1), len(slots))
    return single.with_columns({"item": item, _SECONDS: as_column(as_seconds(single.get(_SECONDS)) / n_answered)})
