"""Which responses are votes, and the account of those that are not."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from crowdcore.arrays import IntArray
from crowdcore.wording import count, listed
from dashboard.reading import limits, spelling
from dashboard.reading.account import LeftOut
from dashboard.reading.anonymous import turns
from dashboard.reading.classes import Spellings, are_numbers, settle_spellings
from dashboard.reading.column import Column
from dashboard.reading.conventions import abstains_with_minus_one, own_spellings
from dashboard.reading.doubt import Doubt
from dashboard.reading.known import MARKED
from dashboard.reading.options import ReadOptions
from dashboard.reading.repeats import settle_repeats
from dashboard.reading.responses import Responses
from dashboard.reading.table import Table

BLANK, MISSING, REPEATED, NO_ITEM, NO_ANNOTATOR = "blank", "missing", "repeated", "no item", "no annotator"
BLANK_CLASS = "(blank)"
_IN_A_SENTENCE = {"known answer": "marked as the known answer"}
_CANNOT_BE_KEPT = (MISSING, REPEATED, NO_ITEM, NO_ANNOTATOR)


def with_reasons(responses: Responses, options: ReadOptions, anonymous: bool) -> Responses:
    """With a status for each response that lacks a label, an item or an annotator, and none that is overruled."""
    overruled = {reason.casefold() for reason in options.keep}
    status = responses.status.map(lambda reason: "" if reason in overruled else reason)
    typed = responses.label.only(responses.label.tidy.filled)
    if BLANK in overruled:
        typed = typed.replaced(~typed.filled, BLANK_CLASS)
    responses = replace(responses, status=status, label=typed).left_out(~typed.filled, BLANK)
    responses = responses.left_out(~responses.item.filled, NO_ITEM)
    if anonymous:
        number = Column.of_numbers(turns(np.where(responses.status.filled, 0, responses.item.codes + 1)) + 1)
        return replace(responses, annotator=number.map("vote {}".format).only(~responses.status.filled))
    return responses.left_out(~responses.annotator.filled, NO_ANNOTATOR)


def find_votes(
    responses: Responses, options: ReadOptions, tables: Sequence[Table], chosen_from_list: bool
) -> tuple[Responses, Spellings, str]:
    """The responses with a class for a label and a status wherever they are no vote; and the question's kind."""
    typed = responses.label
    counting = responses.status.equals("", MARKED)
    in_use = responses if counting.all() else responses.take(counting)
    options, notes = _with_kind(in_use.label, options)
    if options.kind != "rating" or not are_numbers(in_use.label.counts(200)):
        _check_few(in_use.label.n_distinct, 10 * limits.MAX_CLASSES, responses, tables)
    if not chosen_from_list:
        options, habits = _with_conventions(in_use, options)
        notes += habits
    spellings = settle_spellings(in_use.label.counts(), options, chosen_from_list)
    spellings = replace(spellings, notes=(*spellings.notes, *notes))
    if options.kind == "rating" and are_numbers(spellings.counts):
        spellings = _numbers_only(spellings)
    else:
        _check_few(len(set(spellings.class_of.values()) - {""}), limits.MAX_CLASSES, responses, tables)
    class_of = {typed: spellings.class_of[label] for typed, label in spellings.label_of.items()}
    responses = responses.left_out(typed.where(lambda label: not class_of.get(label)), MISSING)
    responses = replace(responses, label=typed.map(lambda label: class_of.get(label) or label))

    is_vote = ~responses.status.filled
    rows = slice(None) if is_vote.all() else is_vote
    item, annotator, label = (part.codes[rows] for part in (responses.item, responses.annotator, responses.label))
    repeated = is_vote.copy()
    repeated[rows] = ~settle_repeats(item, annotator, label, options.repeats)
    return responses.left_out(repeated, REPEATED), spellings, options.kind


def _with_kind(labels: Column, options: ReadOptions) -> tuple[ReadOptions, list[str]]:
    """Numbers that are too many to be classes are ratings, unless they are whole and never recur, as ids."""
    if options.kind or labels.n_distinct <= limits.MAX_CLASSES or not are_numbers(head := labels.counts(200)):
        return options, []
    if 2 * labels.n_distinct > labels.n_filled and all(label.strip().isdigit() for label in head):
        return options, []
    note = f"The labels are {labels.n_distinct:,} different numbers, and were read as ratings (--kind rating)."
    return replace(options, kind="rating"), [note]


def _with_conventions(responses: Responses, options: ReadOptions) -> tuple[ReadOptions, list[str]]:
    notes = []
    spoken_for = {spelling.key(word) for word in (*options.keep, *options.missing, *options.classes, *options.order)}
    spoken_for |= {spelling.key(old) for old, _ in options.rename}
    if "-1" not in spoken_for and abstains_with_minus_one(responses.item, responses.annotator, responses.label):
        options = replace(options, missing=(*options.missing, "-1"))
        notes.append("'-1' was taken to mean that the annotator abstained. If it is a class, keep it (--keep=-1).")
    own = own_spellings(responses.label, responses.annotator) if options.merge_spellings else {}
    if own and spoken_for.isdisjoint(map(spelling.key, own)):
        renamed = {spelling.key(old): new for old, new in options.rename}
        pairs = ((short, renamed.get(spelling.key(full), full)) for short, full in own.items())
        options = replace(options, rename=(*options.rename, *pairs))
        merges = ", ".join(f"'{short}' as '{full}'" for short, full in own.items())
        notes.append(f"Some annotators spell the classes their own way. Read {merges} (--exact-labels keeps them).")
    return options, notes


def _numbers_only(spellings: Spellings) -> Spellings:
    words = [label for label, name in spellings.class_of.items() if name and math.isnan(spelling.as_number(name))]
    n_words = sum(spellings.counts[word] for word in words)
    note = f"A rating is a number, so {listed(words)} ({count(n_words, 'label')}) was taken to mean no label."
    class_of = {**spellings.class_of, **dict.fromkeys(words, "")}
    return replace(spellings, class_of=class_of, notes=(*spellings.notes, *[note] * bool(words)))


def account_for(responses: Responses, tables: Sequence[Table]) -> tuple[tuple[LeftOut, ...], list[str]]:
    """Every row that gave no vote, by reason, and a sentence on those that held an answer or should have."""
    left_out = []
    for reason, n_rows in responses.status.counts().items():
        rows = partial(_list_responses, responses.take(responses.status.equals(reason)), tables)
        left_out.append(LeftOut(reason, n_rows, rows, can_keep=reason not in _CANNOT_BE_KEPT))
    parts = ", ".join(f"{group.count:,} {_IN_A_SENTENCE.get(group.reason, group.reason)}" for group in left_out)
    notes = [f"Left out of the votes: {parts}."] if parts else []
    if any(group.reason == "repeated" for group in left_out):
        notes[0] += " An annotator who labelled an item more than once has one vote on it."
    if left_out and (unlabelled := _without_votes(responses)).n_distinct:
        notes.append(
            f"No label is left for {count(unlabelled.n_distinct, 'item')}, such as {listed(unlabelled.counts(3))}, "
            "and so no consensus."
        )
    for reason in dict.fromkeys(reason for table in tables for reason in table.skipped):
        numbers = [(table.name, table.skipped[reason]) for table in tables if reason in table.skipped]
        left_out.append(LeftOut(reason, sum(len(rows) for _, rows in numbers), partial(_list_numbers, numbers)))
    return tuple(left_out), notes


def _without_votes(responses: Responses) -> Column:
    voted = np.bincount(responses.item.codes[~responses.status.filled], minlength=len(responses.item.values))
    return responses.item.take(voted[responses.item.codes] == 0)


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


def _list_responses(responses: Responses, tables: Sequence[Table], most: int) -> list[tuple[str, int, str, str, str]]:
    head = responses.take(slice(most))
    cells = (column.cells() for column in (head.item, head.annotator, head.label))
    return list(zip((tables[at].name for at in head.table), head.row_numbers(tables).tolist(), *cells, strict=True))


def _list_numbers(numbers: list[tuple[str, IntArray]], most: int) -> list[tuple[str, int, str, str, str]]:
    return [(name, row, "", "", "") for name, rows in numbers for row in rows[:most].tolist()][:most]
