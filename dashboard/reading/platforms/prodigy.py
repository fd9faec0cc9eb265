"""Prodigy: a dataset from db-out, as JSON Lines."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dashboard.reading.account import Roles
from dashboard.reading.cells import answer_of, no_class
from dashboard.reading.formats.flatten import Row, as_text, build_table
from dashboard.reading.options import FILE_NAME, ReadOptions
from dashboard.reading.platforms.nested import ANSWER, STATUS, map_columns, shown
from dashboard.reading.table import Mapped, Records, Table

NAME = "Prodigy"


def read(document: Table | Records, options: ReadOptions) -> Mapped | None:
    if not isinstance(document, Records) or not any("_input_hash" in record for record in document.head):
        return None
    table = build_table(document, _examples(document))
    # Without named sessions, each annotator has a dataset, and so a file, of their own.
    annotator = table.first_filled("_annotator_id") or FILE_NAME
    roles = Roles(item=("_input_hash",), annotator=(annotator,), question="question", time="_timestamp")
    return replace(map_columns(table, roles), closed=frozenset(table["question"].counts()) - {"user_input"})


def _examples(document: Records) -> Iterator[Row]:
    for number, example in document.numbered():
        row = {
            # One text can come with several suggested spans, each to be accepted or rejected.
            "_input_hash": example.get("_task_hash" if example.get("_view_id") in ("ner", "spans") else "_input_hash"),
            "_annotator_id": example.get("_annotator_id") or example.get("_session_id"),
            "_timestamp": example.get("_timestamp"),
            **shown({key: example.get(key) for key in ("text", "image")}),
        }
        for question, answer, status in _answers(example):
            status = "ignored" if example.get("answer") == "ignore" else status
            yield number, {"question": question, f"{ANSWER}value": answer, STATUS: status, **row}


def _answers(example: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Each question with its answer, and the reason if that is no vote."""
    is_choice = "options" in example or "accept" in example
    view = as_text(example.get("_view_id"))
    is_drawn = view.endswith(("_manual", "relations")) or (view == "blocks" and "spans" in example)
    if is_choice:
        yield "accept", answer_of(example.get("accept") or None), "rejected" * (example.get("answer") == "reject")
    if is_drawn:
        yield "spans", no_class("boxes and shapes" if "image" in example else "spans"), ""
    if "user_input" in example:
        yield "user_input", no_class("free text"), ""
    if not (is_choice or is_drawn):
        # In a binary task, accepting or rejecting the suggested label is the answer.
        yield as_text(example.get("label")) or "answer", as_text(example.get("answer")), ""
