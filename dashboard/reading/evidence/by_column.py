"""Readings in which the columns' names are annotators, or items, with or without a question in each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from dashboard.reading import names
from dashboard.reading.agreement import Agreement, pooled
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.groups import (
    describes_item,
    is_about_response,
    is_someones,
    item_columns,
    label_and_name_columns,
    rater_columns,
)
from dashboard.reading.evidence.keys import item_of_each_row
from dashboard.reading.evidence.matrix import QUESTIONS_SAMPLED, ByQuestion, Matrix
from dashboard.reading.evidence.sides import find_sides
from dashboard.reading.evidence.weights import WEIGHTS, Candidate, ramp
from dashboard.reading.headings import Parts, split_names
from dashboard.reading.options import COLUMN_NAME, NAME_END, NAME_START, ROW_NUMBER
from dashboard.reading.raters import overlap


def readings(form: Form) -> Iterator[Candidate]:
    given = form.given
    may_be_people = given.annotator in ((), (COLUMN_NAME,)) and given.item != (COLUMN_NAME,)
    may_be_items = given.item in ((), (COLUMN_NAME,)) and not given.left and len(given.annotator) < 2
    may_be_items &= all(name in form.table or name == ROW_NUMBER for name in given.annotator)
    if len(given.annotator) != 1 and (paired := _label_and_name(form)):
        yield paired
        return
    sides = find_sides(form)[:2]
    free = [name for name in form.free if name not in sides]
    parts = split_names(given.label or free)
    if not given.label and (parts or len(form.free) < 100):
        others = [name for name in form.every_free if name not in sides]
        has_key = any(names.is_known(name) and not is_someones(name) for name in form.free)
        parts = split_names([name for name in others if _could_be_in_grid(form, name, has_key)])
    for are_people in (True,) * may_be_people + (False,) * may_be_items:
        crossed = [
            one
            for side in (NAME_START, NAME_END)
            if parts and given.question in ("", side)
            if (one := _crossed(form, parts, side, are_people))
        ]
        yield from crossed
        columns = given.label or ((rater_columns if are_people else item_columns)(form, free))
        columns = _with_sparse_columns(form, columns) if are_people and not given.label else columns
        is_enough = len(columns) > 1 or (columns and COLUMN_NAME in (*given.annotator, *given.item))
        if is_enough and given.question not in (NAME_START, NAME_END):
            plain = _weighed(form, {"": dict(zip(columns, columns, strict=True))}, are_people)
            against = max([0.0, *(one.evidence["crossed"] for one in crossed)]) * any(name in parts for name in columns)
            # Where the columns are one question's, and the other questions' agree as well, all are read.
            alike = [one.score for one in crossed if one.evidence["agreement"] >= plain.evidence["agreement"] > 0]
            is_one = any(len({parts.get(name, (name, name))[side] for name in columns}) == 1 for side in (0, 1))
            if alike and is_one and are_people and not given.label:
                against = max(against, plain.score - max(alike) + WEIGHTS.margin)
            yield replace(plain, evidence={**plain.evidence, "crossed": -against})


def widened(form: Form, found: Candidate) -> Candidate:
    """With the columns of a very wide table that were not weighed, where they hold the same labels."""
    roles = found.roles
    if len(form.free) == len(form.every_free) or form.given.label or roles.question in (NAME_START, NAME_END):
        return found
    if COLUMN_NAME not in (*roles.item, *roles.annotator):
        return found
    weighed, chosen, words = set(form.free), set(roles.label), frozenset().union(*map(form.words, roles.label))
    stems, are_numbers = set(map(names.stem, roles.label)), form.is_numeric(roles.label[0])

    def joins(name: str) -> bool:
        if names.stem(name) in stems:
            return True
        is_alike = overlap(form.words(name), words) >= 0.5 or (are_numbers and form.is_numeric(name))
        return is_alike and (COLUMN_NAME in roles.item or not names.cannot_vote(name))

    labels = tuple(name for name in form.every_free if name in chosen or (name not in weighed and joins(name)))
    return replace(found, roles=replace(roles, label=labels))


def _weighed(form: Form, asked: ByQuestion, are_people: bool) -> Candidate:
    matrix = Matrix(form, asked, are_people)
    return matrix.as_annotators() if are_people else matrix.as_items()


def _label_and_name(form: Form) -> Candidate | None:
    """Each label column beside a column that says who gave it, for one question or several."""
    given = form.given
    labels, people = given.label, given.annotator
    if not people:
        found = label_and_name_columns(form, [*form.free, *labels])
        if not found or not set(labels) <= set(found):
            return None
        labels = labels or tuple(found)
        people = tuple(dict.fromkeys(found[name] for name in labels))
    key = item_of_each_row(form, [name for name in form.free if name not in (*labels, *people)])
    question = key.question
    if len(labels) > len(people) and (parts := split_names(labels)):
        question = NAME_START if len({end for _, end in parts.values()}) == len(people) else NAME_END
    roles = replace(given, item=key.ids, annotator=people, label=labels, question=question)
    return Candidate(roles, {"pairs of columns": WEIGHTS.signature})


def _with_sparse_columns(form: Form, raters: tuple[str, ...]) -> tuple[str, ...]:
    """Without a header, an annotator with a few labels of a rare class shares none with the others, and counts."""
    if form.table.has_header or not raters:
        return raters
    return tuple(name for name in form.free if name in raters or 2 * form[name].n_filled <= len(form))


def _could_be_in_grid(form: Form, name: str, has_key: bool) -> bool:
    is_answer = not names.cannot_answer(name) and not names.says(name, names.OUTCOME - names.CRITERIA)
    # Beside known answers, "rater1_correct" is worked out.
    is_answer = is_answer or names.is_sentence(name) or (is_someones(name) and not has_key)
    # "rater1_time2" is a second look, and no duration.
    is_answer |= len(names.numbering(name)) > 1 and hints.occasion("".join(names.words(name)[-2:]))
    return is_answer and not is_about_response(name) and not describes_item(form, name)


def _crossed(form: Form, parts: Parts, side: str, are_people: bool) -> Candidate | None:
    """The reading in which one side of each name is the question."""
    asked: dict[str, dict[str, str]] = defaultdict(dict)
    across: dict[str, list[str]] = defaultdict(list)
    for name, pair in parts.items():
        question, heading = pair if side == NAME_START else pair[::-1]
        asked[question][name] = heading
        across[heading].append(name)
    every, asked = asked, {question: group for question, group in asked.items() if len(group) > 1}
    across = {heading: group for heading, group in across.items() if len(group) > 1}
    found = _weighed(form, {**asked, **every}, are_people)
    alike, alike_across = (
        fmean(_alike(form, list(group)) for group in list(groups.values())[:20]) for groups in (asked, across)
    )
    points = WEIGHTS.criteria * hints.share(hints.criterion, asked) - 2 * hints.share(hints.person, asked)
    points += 6 * (alike - alike_across) * (abs(alike - alike_across) > 0.4)
    if are_people:
        within, between = (
            pooled([_on_rows(form, list(group)) for group in list(groups.values())[:QUESTIONS_SAMPLED]])
            for groups in (asked, across)
        )
        points += (
            WEIGHTS.agreement
            * (2 * ramp(within.value - max(between.value, 0) - within.error / 2, 0.2) - 1)
            * ramp(1 / within.error - 2, 2)
        )
        points += 1.5 * (hints.share(hints.person, across) >= 2 and not hints.share(hints.person, asked))
        # One person's two rounds agree as two people do, so only the names can tell.
        points += WEIGHTS.criteria * (all(map(hints.occasion, asked)) and all(map(hints.person, across)))
    else:
        points -= (
            2.5 * (1 - hints.share(hints.criterion, asked))
            + hints.share(lambda name: hints.thing(name) * (not name.endswith("?")), asked)
            - hints.share(hints.thing, across) * hints.share(lambda name: name.endswith("?"), asked)
        )
    question = found.roles.question if found.roles.question in form.table else ""
    if question and not form.given.question:
        return None
    return replace(
        found,
        roles=replace(found.roles, label=tuple(parts), question=side),
        evidence={**found.evidence, "crossed": points},
    )


def _alike(form: Form, columns: Sequence[str]) -> float:
    """How far the columns draw on the labels of the fullest."""
    words = sorted(map(form.words, columns[:20]), key=len)
    is_measured = len(words[-1]) > 10 and all(map(form.is_numeric, columns[:20]))
    return 1.0 if is_measured else fmean(overlap(own, words[-1]) for own in words[:-1])


def _on_rows(form: Form, columns: Sequence[str]) -> Agreement:
    cells = form.cells(columns)
    return cells.agreement(cells.row)
