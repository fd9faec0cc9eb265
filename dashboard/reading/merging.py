"""Putting the tables' answers together by question."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crowdcore.wording import listed
from dashboard.reading import limits, names, spelling
from dashboard.reading.classes import are_numbers
from dashboard.reading.column import Column
from dashboard.reading.conventions import translation
from dashboard.reading.copies import annotators_and_questions, file_names, newest_last
from dashboard.reading.doubt import Doubt
from dashboard.reading.options import FILE_NAME, ROW_NUMBER, ReadOptions
from dashboard.reading.raters import vocabulary
from dashboard.reading.responses import Responses, responses_by_question
from dashboard.reading.table import Mapped

REPLACED = "replaced by a later file"

Answers = dict[str, Responses]


def answers_by_question(mapped: Sequence[Mapped], options: ReadOptions) -> tuple[Answers, list[str]]:
    """Each question's responses from all the tables, and what there is to say about joining them."""
    short_names = file_names([one.table for one in mapped])
    same = dict(options.same_questions)
    parts: dict[str, list[Responses]] = defaultdict(list)
    notes: list[str] = []
    is_file_each = all(one.roles.annotator == (FILE_NAME,) for one in mapped) and not options.annotator
    if parts_of := annotators_and_questions(short_names) if is_file_each else {}:
        people = listed(dict.fromkeys(who for who, _ in parts_of.values()))
        notes.append(
            f"The files' names give the annotators {people}. If each file is another person's, "
            f"say so (--annotator '{FILE_NAME}')."
        )
    for at, (one, short_name) in enumerate(zip(mapped, short_names, strict=True)):
        who, asked = parts_of.get(short_name, (short_name, ""))
        own = responses_by_question(one, at, who)
        own = {asked + f": {name}" * (len(own) > 1): rows for name, rows in own.items()} if asked else own
        known_as = {name: same.get(name) or same.get(one.prefix + name, name).removeprefix(one.prefix) for name in own}
        if (
            parts
            and not any(other.platform not in ("", "MACE") for other in mapped)
            and same.keys().isdisjoint(own)
            and one.roles.question != FILE_NAME
            and not asked
        ):
            known_as = _matched(one, own, {name: pieces[0] for name, pieces in parts.items()}, mapped[0], notes)
        for name, responses in own.items():
            parts[known_as[name]].append(_told_apart(one, short_name, responses, parts[known_as[name]]))
    for pieces in parts.values():
        limits.check_count("The input", sum(map(len, pieces)), limits.MAX_LABELS, "labels")
    if len(set(short_names)) < len(short_names):
        parts = {name: _without_replaced(pieces, mapped, short_names, notes) for name, pieces in parts.items()}
    return {question: Responses.stack(pieces) for question, pieces in parts.items()}, list(dict.fromkeys(notes))


def _matched(mapped: Mapped, own: Answers, earlier: Answers, first: Mapped, notes: list[str]) -> dict[str, str]:
    """For each question of a hand-kept file, the earlier one that it is, whatever the file calls its column."""
    by_key = {spelling.key(name): name for name in earlier}
    found = {name: by_key.get(spelling.key(name), name) for name in own}
    new, lacking = (
        [name for name in own if found[name] not in earlier],
        [name for name in earlier if name not in found.values()],
    )
    for name in new:
        alike = [other for other in lacking if _share_classes(own[name], earlier[other])]
        is_only = len(own) == len(earlier) == 1 and (own[name].label.n_distinct < 2 or len(own[name]) < 10)
        if len(alike := alike or lacking * is_only) == 1 and len(new) <= len(lacking) + 1:
            found[name] = lacking.pop(lacking.index(alike[0]))
            if len(own) > 1 or len(earlier) > 1:
                notes.append(
                    f"{mapped.table.name}: '{name}' was taken to be the question '{found[name]}'. "
                    f"If it is another, say so (--same-question '{name}={name}')."
                )
    if not any(_related(rows, earlier.get(found[name]) or next(iter(earlier.values()))) for name, rows in own.items()):
        name, rows = next(iter(own.items()))
        raise Doubt(
            f"{mapped.table.name} seems to be another study: it shares no item and no class with {first.table.name}, "
            f"and its labels are {listed(rows.label.counts(4))}. Leave it out, or read each file as its own "
            f"question (--question-column '{FILE_NAME}'). Or is it the same question after all?",
            "same_question",
            [f"{name}={other}" for other in earlier],
        )
    return found


def _share_classes(some: Responses, others: Responses) -> bool:
    own, theirs = (frozenset(map(names.plain_answer, vocabulary(rows.label))) for rows in (some, others))
    are_ratings = (
        are_numbers(dict.fromkeys(own, 1)) and are_numbers(dict.fromkeys(theirs, 1)) and min(len(own), len(theirs)) > 5
    )
    return bool(own & theirs or translation(own, theirs) or translation(theirs, own) or are_ratings)


def _related(some: Responses, others: Responses) -> bool:
    is_small = some.label.n_distinct < 2 or len(some) < 10
    is_same_job = is_small and _share(some.annotator, others.annotator)
    return (
        is_same_job
        or _share_classes(some, others)
        or (
            _share(some.item, others.item)
            and (_share(some.annotator, others.annotator) or not some.item.matches(r"^\d+$").all())
        )
    )


def _share(some: Column, others: Column) -> bool:
    return bool(((some.positions_in(others.compact()) >= 0) & some.filled).any())


def _told_apart(mapped: Mapped, file: str, responses: Responses, earlier: Sequence[Responses]) -> Responses:
    """Row numbers start again in each file. They are new annotators, and new items if the same people gave them."""

    def named(ids: Column) -> Column:
        return Column.join([Column.repeat(file, len(ids)), ids], " ").only(ids.filled)

    if earlier and mapped.roles.annotator == (ROW_NUMBER,):
        return replace(responses, annotator=named(responses.annotator))
    if mapped.roles.item == (ROW_NUMBER,) and mapped.items is None and mapped.roles.annotator != (FILE_NAME,):
        is_again = any(_share(responses.annotator, rows.annotator) or not rows.annotator.n_filled for rows in earlier)
        return replace(responses, item=named(responses.item)) if is_again else responses
    return responses


def _without_replaced(
    pieces: list[Responses], mapped: Sequence[Mapped], files: list[str], notes: list[str]
) -> list[Responses]:
    """Of one rater's several files, the newest speaks for every item that it lists, even where it leaves a blank."""
    age = np.argsort(newest_last([one.table for one in mapped]))
    tables = [int(piece.table[0]) if len(piece) else 0 for piece in pieces]
    for at, old in enumerate(tables):
        for newer, new in zip(pieces, tables, strict=True):
            if files[old] == files[new] and age[new] > age[old] and FILE_NAME in mapped[old].roles.annotator:
                again = pieces[at].item.positions_in(newer.item.compact()) >= 0
                pieces[at] = pieces[at].left_out(again, REPLACED)
                notes += [
                    f"{mapped[new].table.name} was taken as a newer copy of {mapped[old].table.name}, and replaces its "
                    "labels. If it is another person's, rename it."
                ] * bool(again.any())
    return pieces
