"""Which responses are votes, and the account of those that are not."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from crowdcore.arrays import IntArray
from crowdcore.wording import count
from dashboard.reading import limits
from dashboard.reading.account import LeftOut
from dashboard.reading.classes import Spellings, settle_spellings
from dashboard.reading.doubt import Doubt, listed
from dashboard.reading.known import MARKED
from dashboard.reading.options import ReadOptions
from dashboard.reading.repeats import settle_repeats
from dashboard.reading.responses import Responses
from dashboard.reading.table import Table

BLANK, MISSING, REPEATED, NO_ITEM, NO_ANNOTATOR = "blank", "missing", "repeated", "no item", "no annotator"
BLANK_CLASS = "(blank)"
_IN_A_SENTENCE = {"known answer": "marked as the known answer"}
_CANNOT_BE_KEPT = (MISSING, REPEATED, NO_ITEM, NO_ANNOTATOR)


def find_votes(
    responses: Responses, options: ReadOptions, tables: Sequence[Table], chosen_from_list: bool
) -> tuple[Responses, Spellings]:
    """The responses with a class for a label, and with a status wherever they are no vote."""
    overruled = {reason.casefold() for reason in options.keep}
    status = responses.status.map(lambda reason: "" if reason in overruled else reason)
    typed = responses.label.only(responses.label.tidy.filled)
    if BLANK in overruled:
        typed = typed.replaced(~typed.filled, BLANK_CLASS)
    responses = replace(responses, status=status, label=typed).left_out(~typed.filled, BLANK)
    responses = responses.left_out(~responses.item.filled, NO_ITEM).left_out(~responses.annotator.filled, NO_ANNOTATOR)

    in_use = typed.take(responses.status.equals("", MARKED))
    _check_few(in_use.n_distinct, 10 * limits.MAX_CLASSES, responses, tables)
    spellings = settle_spellings(in_use.counts(), options, chosen_from_list)
    _check_few(len(set(spellings.class_of.values()) - {""}), limits.MAX_CLASSES, responses, tables)
    class_of = {typed: spellings.class_of[label] for typed, label in spellings.label_of.items()}
    responses = responses.left_out(typed.where(lambda label: not class_of.get(label)), MISSING)
    responses = replace(responses, label=typed.map(lambda label: class_of.get(label) or label))

    is_vote = ~responses.status.filled
    item, annotator, label = (part.codes[is_vote] for part in (responses.item, responses.annotator, responses.label))
    repeated = is_vote.copy()
    repeated[is_vote] = ~settle_repeats(item, annotator, label, options.repeats)
    return responses.left_out(repeated, REPEATED), spellings


def account_for(responses: Responses, tables: Sequence[Table]) -> tuple[tuple[LeftOut, ...], list[str]]:
    """Every row that gave no vote, by reason, and a sentence on those that held an answer or should have."""
    file_names = [table.name for table in tables]
    left_out = []
    for reason, n_rows in responses.status.counts().items():
        rows = partial(_list_responses, responses.take(responses.status.equals(reason)), file_names)
        left_out.append(LeftOut(reason, n_rows, rows, can_keep=reason not in _CANNOT_BE_KEPT))
    parts = ", ".join(f"{group.count:,} {_IN_A_SENTENCE.get(group.reason, group.reason)}" for group in left_out)
    notes = [f"Left out of the votes: {parts}."] if parts else []
    if any(group.reason == "repeated" for group in left_out):
        notes[0] += " An annotator who labelled an item more than once has one vote on it."
    voted = np.bincount(responses.item.codes[~responses.status.filled], minlength=len(responses.item.values))
    if (unlabelled := responses.item.take(voted[responses.item.codes] == 0)).n_distinct:
        notes.append(
            f"No label is left for {count(unlabelled.n_distinct, 'item')}, such as {listed(unlabelled.counts(3))}, "
            "and so no consensus."
        )
    for reason in dict.fromkeys(reason for table in tables for reason in table.skipped):
        numbers = [(table.name, table.skipped[reason]) for table in tables if reason in table.skipped]
        left_out.append(LeftOut(reason, sum(len(rows) for _, rows in numbers), partial(_list_numbers, numbers)))
    return tuple(left_out), notes


def _check_few(n_labels: int, limit: int, responses: Responses, tables: Sequence[Table]) -> None:
    if n_labels > limit:
        table = tables[responses.table[0]]
        raise Doubt(
            f"{table.name}: the label column has {n_labels:,} distinct values, such as "
            f"{listed(responses.label.counts(3))}, and the limit is {limits.MAX_CLASSES} classes. That is most "
            "likely a wrong mapping, with ids, free text or measurements taken for labels. Which column holds classes?",
            "label",
            [name for name in table.columns if 0 < table[name].n_distinct <= limits.MAX_CLASSES],
        )


def _list_responses(responses: Responses, file_names: list[str], most: int) -> list[tuple[str, int, str, str, str]]:
    head = slice(most)
    cells = (column.cells(head) for column in (responses.item, responses.annotator, responses.label))
    files = (file_names[position] for position in responses.table[head])
    return list(zip(files, responses.row[head].tolist(), *cells, strict=True))


def _list_numbers(numbers: list[tuple[str, IntArray]], most: int) -> list[tuple[str, int, str, str, str]]:
    return [(name, row, "", "", "") for name, rows in numbers for row in rows[:most].tolist()][:most]
