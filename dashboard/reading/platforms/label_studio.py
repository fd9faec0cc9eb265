"""Label Studio: the full JSON export, and the flat JSON-MIN, CSV and TSV ones."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dashboard.reading.account import Roles
from dashboard.reading.cells import answer_of, is_no_class, no_class
from dashboard.reading.column import Column, n_combinations
from dashboard.reading.formats.flatten import Row, as_text, build_table
from dashboard.reading.formats.json_text import parse_cell
from dashboard.reading.guess import text_and_image, unmarked_questions
from dashboard.reading.known import MARKED
from dashboard.reading.options import FILE_NAME, ReadOptions
from dashboard.reading.platforms.nested import ANSWER, INPUT, STATUS, as_object, map_columns, objects, shown
from dashboard.reading.platforms.sides import with_sides
from dashboard.reading.table import Mapped, Records, Table

NAME = "Label Studio"
_OWN = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement", "was_cancelled")
_SHOWN = "what was shown"
_CLASS_TYPES = ("choices", "taxonomy", "rating", "pairwise", "number")
_UPLOAD = re.compile(r"^.*upload/(?:\d+/)?[0-9a-f]{8}-")
_ON_PARTS = no_class("choices that belong to regions or list entries")
_FLAT = (
    "Label Studio's flat exports (JSON-MIN, CSV, TSV) do not carry ground_truth, so an annotation that is marked as "
    "the right answer counts as a vote here. If you marked any, give the full JSON export."
)


def read(document: Table | Records, options: ReadOptions) -> Mapped | None:
    if isinstance(document, Table):
        table = document.respelt(*_OWN)
        is_flat_export = all(name in table for name in _OWN[:3]) and any(name in table for name in _OWN[3:6])
        return _read_flat(table) if is_flat_export else None
    if any("annotation_id" in record and "lead_time" in record for record in document.head):
        return read(build_table(document, document.numbered()), options)
    if not any("result" in annotation for task in document.head for annotation, _ in _annotations(task)):
        is_unlabelled = all("data" in task and task.get("annotations") == [] for task in document.head)
        if not (document.head and is_unlabelled):
            return None
    types: dict[str, str] = {}
    emails: dict[str, str] = {}
    rows = _rows(document, types, emails)
    by_entry = any("item_index" in one for task in document.head for one in _results(task))
    table = _oldest_first(build_table(document, _one_question_each(rows) if by_entry else rows))
    # In merged exports one user can be a number here and an object there.
    named = table["annotator"].map(lambda user: emails.get(user, user).encode(errors="replace").decode())
    table = replace(table, columns={**table.columns, "annotator": named})
    question = table.first_filled("question")
    roles = Roles(item=("id",), annotator=("annotator",), question=question, seconds="lead_time", time="created_at")
    ratings = frozenset(name for name, kind in types.items() if kind == "rating")
    mapped = replace(_with_shown(map_columns(table, roles)), closed=frozenset(types), scales=ratings)
    return with_sides(mapped, table.starting(INPUT)) if "pairwise" in types.values() else mapped


def reconcile(files: Sequence[Mapped], options: ReadOptions) -> list[Mapped]:
    """Separate installs each number their tasks, and each call their user 1. Then what was shown names the item."""
    tables = [one.table for one in files]

    def apart(*names: str) -> int:
        return sum(n_combinations(*map(table.get, names)) for table in tables)

    def together(*names: str) -> int:
        return n_combinations(*(Column.stack([table.get(name) for table in tables]) for name in names))

    if options.item or options.annotator or len(tables) < 2 or apart(_SHOWN) < 0.9 * apart("id"):
        return list(files)
    changes: dict[str, Any] = {}
    notes = []
    shared_content = apart(_SHOWN) - together(_SHOWN)
    if together("id", _SHOWN) > together("id") or apart("id") - together("id") < shared_content:
        changes["item"] = (_SHOWN,)
        notes.append("The files number their tasks differently, so items were matched by what they show.")
    # Two exports of one install share the annotations that both hold, down to the time they were made.
    one_user_each = together("annotator") < apart("annotator") == len(tables)
    if one_user_each and shared_content and together(_SHOWN, "created_at") == apart(_SHOWN, "created_at"):
        changes["annotator"] = (FILE_NAME,)
        notes.append("The files come from separate installs with one user each, so each file is an annotator.")
    return [replace(one, roles=replace(one.roles, **changes), notes=(*one.notes, *notes)) for one in files]


def _read_flat(table: Table) -> Mapped:
    table = _oldest_first(table)
    unmarked = [name for name in table.columns if name not in _OWN]
    # JSON-MIN puts a task's data before its id, and the answers after.
    keys = list(table.columns)
    after_id = keys[keys.index("id") : keys.index("annotator")] if table.format == "JSON" else []
    questions = unmarked_questions(table, unmarked, "id", likely=after_id)
    text, image = text_and_image(table, (name for name in unmarked if name not in questions))
    roles = Roles(
        item=("id",),
        annotator=("annotator",),
        label=tuple(questions),
        text=text,
        image=image,
        seconds=table.first_filled("lead_time"),
        time=table.first_filled("created_at"),
    )
    cancelled = table.get("was_cancelled").map(lambda flag: "cancelled" * (flag.lower() == "true"))
    ratings = frozenset(name for name in questions if table[name].matches('"rating"').any())
    is_pairwise = any(table[name].matches('"selected"').any() for name in questions)
    answers = {name: table.columns[name].map(_flat_answer) for name in questions}
    table = replace(table, columns={**table.columns, **answers})
    mapped = _with_shown(Mapped(table, roles, status=cancelled, scales=ratings, notes=(_FLAT,)))
    return with_sides(mapped, [name for name in unmarked if name not in questions]) if is_pairwise else mapped


def _flat_answer(cell: str) -> str:
    """A list has an entry for each result of one tag, and so for each region. A multi-select is {"choices": [...]}."""
    results = parse_cell(cell) if cell.startswith("[") else None
    if not isinstance(results, list) or not results:
        return cell
    answers = [_of_value(result) for result in results]
    return next(filter(is_no_class, answers), _ON_PARTS if len(answers) > 1 else answers[0])


def _with_shown(mapped: Mapped) -> Mapped:
    """With a column that names the item across installs: its text, or its upload without the random prefix."""
    table = mapped.table
    uploads = (name for name in table.columns if table[name].matches(_UPLOAD.pattern).any())
    shown = table.get(next(uploads, mapped.roles.image or mapped.roles.text)).map(lambda cell: _UPLOAD.sub("", cell))
    return replace(mapped, table=replace(table, columns={**table.columns, _SHOWN: shown}))


def _oldest_first(table: Table) -> Table:
    """Each task's annotations in the order they were made, so that "the last" of a repeat is the latest."""
    made = table.get("created_at").cells()
    task = table["id"].compact().codes.tolist()
    return table.take(np.array(sorted(range(len(table)), key=lambda row: (task[row], made[row]))))


def _annotations(task: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each with the reason why it is no vote, or ""."""
    # Cloud storage gets a file per annotation, with the task inside it.
    for annotation in [task] if "task" in task else objects(task.get("annotations", task.get("completions"))):
        is_cancelled = annotation.get("was_cancelled") is True or annotation.get("skipped") is True
        yield annotation, "cancelled" if is_cancelled else MARKED if annotation.get("ground_truth") is True else ""
    for key, reason in (("drafts", "draft"), ("predictions", "prediction")):
        yield from ((entry, reason) for entry in objects(task.get(key)))


def _rows(document: Records, types: dict[str, str], emails: dict[str, str]) -> Iterator[Row]:
    """One for each annotation. `types` is filled with the type of each question, and `emails` with each user's."""
    for number, record in document.numbered():
        task = as_object(record.get("task")) or record
        for annotation, status in list(_annotations(record)) or [({}, "")]:
            who = annotation.get("completed_by", annotation.get("user", annotation.get("model_version")))
            row = {"id": task.get("id"), "annotator": as_object(who).get("id") or as_object(who).get("email") or who}
            if email := as_object(who).get("email"):
                emails[as_text(row["annotator"])] = as_text(email)
            # A perItem tag is answered for each entry of a list, such as each page of a scan.
            entries: dict[str, dict[str, str]] = defaultdict(dict)
            for result in objects(annotation.get("result")):
                if name := as_text(result.get("from_name")):
                    types[name] = as_text(result.get("type"))
                    entries[as_text(result.get("item_index"))][ANSWER + name] = _answer(result)
            about = {STATUS: status, **{key: annotation.get(key) for key in ("lead_time", "created_at")}}
            for index, answers in entries.items() or [("", {})]:
                cells = row | answers | about | shown(task.get("data"))
                yield number, cells | _entry(cells, task, index, len(entries.keys() - {""})) if index else cells


def _entry(cells: dict[str, Any], task: dict[str, Any], index: str, n_entries: int) -> dict[str, Any]:
    """The id, the share of the time and the content of one entry of a task's list."""
    lists = {key: value for key, value in as_object(task.get("data")).items() if isinstance(value, list)}
    content = {
        key: dict(zip(map(str, range(len(value))), value, strict=True)).get(index) for key, value in lists.items()
    }
    seconds = as_text(cells["lead_time"])
    return {
        "id": f"{as_text(cells['id'])}/{index}",
        "lead_time": float(seconds) / n_entries if re.fullmatch(r"[0-9]+(\.[0-9]+)?", seconds) else None,
        **shown(content),
    }


def _one_question_each(rows: Iterator[Row]) -> Iterator[Row]:
    """Where some questions are about a task and some about its entries, neither has blanks for the other's items."""
    for number, cells in rows:
        answers = {key.removeprefix(ANSWER): cell for key, cell in cells.items() if key.startswith(ANSWER)}
        rest = {key: cell for key, cell in cells.items() if not key.startswith(ANSWER)}
        for question, answer in answers.items() or [("", "")]:
            yield number, {**rest, "question": question, f"{ANSWER}value": answer}


def _results(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (result for annotation, _ in _annotations(task) for result in objects(annotation.get("result")))


def _of_value(value: Any) -> str:
    if isinstance(value, dict):
        if value.keys() == {"number"} or value.keys() == {"selected"}:
            # A Pairwise tag writes "none" once its choice has been taken back.
            return "" if value == {"selected": "none"} else answer_of(*value.values())
        if "choices" in value and is_no_class(answer_of(value)):
            return _ON_PARTS
    return answer_of(value)


def _answer(result: dict[str, Any]) -> str:
    value = as_object(result.get("value"))
    if result.get("type") == "textarea":
        return no_class("free text")
    answer = _of_value(value)
    return answer if result.get("type") in _CLASS_TYPES or is_no_class(answer) else no_class("regions")
