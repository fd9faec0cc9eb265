"""Readings in which a row is one annotator's answers on one item."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from crowdcore.arrays import IntArray
from dashboard.reading import names
from dashboard.reading.agreement import UNKNOWABLE, agreement, pooled
from dashboard.reading.doubt import listed
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.keys import Key, completed, could_name_item, id_rank, item_of_each_row
from dashboard.reading.evidence.sides import find_sides
from dashboard.reading.evidence.weights import WEIGHTS, Candidate, from_labels, ramp
from dashboard.reading.options import COLUMN_NAME, FILE_NAME, NOBODY, ROW_NUMBER

_MOST_TRIED = 5
"""So many columns are tried as the annotator, and so many as the item."""
_MANY_COLUMNS = 100
"""Among more, some column tells the rows apart by accident, and only one named as the annotator is tried."""


def readings(form: Form) -> Iterator[Candidate]:
    given = form.given
    if given.item == (COLUMN_NAME,) or len(given.annotator) > 1:
        return
    sides = find_sides(form)
    for who in given.annotator or _annotators(form, sides):
        if who == COLUMN_NAME or (who == FILE_NAME and len(set(form.files)) == 1):
            yield from _one_persons_file(form)
        elif who in form.table or who in (FILE_NAME, NOBODY, ROW_NUMBER):
            yield from _with_annotator(form, who, sides)


def _annotators(form: Form, sides: Sequence[str]) -> list[str]:
    columns = [name for name in form.free if name not in sides]
    longest = max(map(len, form.tables))
    recurring = [
        name for name in columns if form[name].n_distinct < min(form[name].n_filled, longest) and form.is_full(name)
    ]
    recurring = [name for name in recurring if hints.annotator_column(name) >= 0 and not form.is_prose(name)]
    named = [name for name in columns if hints.annotator_column(name) >= 2]
    likeliest = sorted(
        dict.fromkeys([*named, *recurring]), key=lambda name: (-annotator_points(form, name), -form[name].n_filled)
    )
    if len(columns) > _MANY_COLUMNS:
        return [
            *(name for name in likeliest[:_MOST_TRIED] if name in named),
            *[FILE_NAME] * (len(form.tables) > 1 or form.among_others),
        ]
    return [*likeliest[:_MOST_TRIED], FILE_NAME, NOBODY]


def annotator_points(form: Form, name: str) -> float:
    """What a column's name and cells say for its holding the annotators."""
    if name not in form.table:
        return 0.0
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


def _with_annotator(form: Form, who: str, sides: tuple[str, ...]) -> Iterator[Candidate]:
    spare = [name for name in form.free if name != who and name not in sides[:2]]
    found = [one for key in _keys(form, who, spare) if (one := _weighed(form, who, key, spare))]
    if not sides:
        yield from found
        return
    named = [one for one in found if hints.item_rank(one.roles.item[0]) < 4 and not one.evidence["no overlap"]]
    best = max(named, key=lambda one: one.score, default=None)
    # Comparisons that have ids of their own can be read as classes, and are, unless the user names the sides.
    if best and not form.given.left and best.evidence.get("repeated", 0) > WEIGHTS.repeated / 10:
        flags = f"--left '{sides[0]}' --right '{sides[1]}'"
        yield replace(best, note=f"each row seems to compare two things. To rank them, read it as pairs ({flags}).")
    elif who != NOBODY or form.given.annotator or not form.named_annotators:
        yield from _as_pairs(form, who, sides, best.roles.item[:1] if best else (), spare)


def _as_pairs(
    form: Form, who: str, sides: tuple[str, ...], ids: tuple[str, ...], spare: list[str]
) -> Iterator[Candidate]:
    given, spare = form.given, [name for name in spare if name not in (*sides, *ids)]
    item = given.item or (completed(form, ids, [who, *sides[:2]], spare).ids if ids and who != NOBODY else ids)
    spare = [name for name in spare if name not in item]
    labels = given.label or sides[2:] or _labels(form, who, Key(sides, ""), spare, form.sample(sides[0]))
    roles = replace(given, left=sides[0], right=sides[1], question=form.given_question)
    evidence = {"annotator": _who_points(form, who), "compares": WEIGHTS.compares}
    if labels:
        yield Candidate(replace(roles, item=item or (ROW_NUMBER,), annotator=(who,), label=labels), evidence)


def _keys(form: Form, who: str, spare: Sequence[str]) -> Iterator[Key]:
    usable = [name for name in spare if could_name_item(name) and (form.is_full(name) or hints.item_rank(name) < 2)]
    usable = [name for name in usable if form[name].n_distinct < form[name].n_filled or hints.item_rank(name) < 4]
    usable = [name for name in usable if form[name].n_distinct > 1 or hints.item_rank(name) < 2]
    likeliest = sorted(usable, key=lambda name: (id_rank(form, name), -form[name].n_distinct))[:_MOST_TRIED]
    starts = (
        [form.given.item] if form.given.item else [(name,) for name in [*likeliest, *[ROW_NUMBER] * (who == FILE_NAME)]]
    )
    label = next((name for name in (*form.given.label, *spare) if names.says(name, names.LABEL)), "")
    for ids in starts:
        if who == NOBODY and not (form.given.annotator or form.given.item or id_rank(form, ids[0]) < 3):
            continue
        if who == NOBODY:
            yield Key(ids, completed(form, ids, (), [name for name in spare if hints.names_question(name)]).question)
        else:
            key = completed(form, ids, [who], spare, label)
            uses_all = not form.given.label and set(spare) <= {*key.ids, key.question}
            # The same columns are tried again, with the plainest first.
            if not any(id_rank(form, name) < id_rank(form, ids[0]) for name in key.ids[len(ids) :]):
                yield Key(ids, form.given_question) if uses_all else key


def _weighed(form: Form, who: str, key: Key, spare: Sequence[str]) -> Candidate | None:
    rows = form.sample(key.ids[0])
    asked = _asked(form, key)
    if who == NOBODY and form.named_annotators and not form.given.annotator:
        return None
    labels = form.given.label or _labels(form, who, key, [name for name in spare if name not in asked], rows)
    n_asked = form.n_keys(asked, rows)
    if not labels or (who == NOBODY and n_asked > 0.7 * len(rows) and not form.given.annotator):
        return None
    n_items = round(form.n_keys(key.ids, rows) * len(form) / len(rows))
    n_annotators = 1 if who == NOBODY else form[who].n_distinct
    samples = [
        form.cells([name], rows) for name in sorted(labels, key=lambda name: not names.says(name, names.LABEL))[:4]
    ]
    on_items, cells = max(
        ((one.agreement(form.key(asked, one.row)), one) for one in samples), key=lambda pair: pair[0].low
    )
    on_annotators = UNKNOWABLE if who == NOBODY else cells.agreement(form[who].codes[cells.row])
    evidence = from_labels(on_items, on_annotators, n_items, n_annotators) | {
        "annotator": _who_points(form, who),
        "item": item_points(form, key.ids[0]) - 0.5 * (len(key.ids) - 1),
        "label": float(any(names.says(name, names.LABEL | names.PLURALS) for name in labels)),
        "question": 1.5 * bool(key.question),
        "no overlap": WEIGHTS.no_overlap * (n_asked == len(rows)),
    }
    if who == NOBODY:
        others = [name for name in _annotators(form, ()) if name in spare and name not in (*asked, *labels)]
        evidence["unexplained"] = WEIGHTS.unexplained_annotator * (
            0.5 + bool(others) / 2 + (len(labels) > 1) / 2 + (len(form.tables) > 1)
        )
        # Two people's answers on an item are often the same. A column that never is may say who they are.
        evidence["keyed"] = -2 * WEIGHTS.keyed * any(form.repeated([*asked, name], rows) < 0.02 for name in labels[:8])
    else:
        repeated = form.repeated([*asked, who], rows)
        by_chance = 1 - (1 - np.exp(-(load := len(rows) / n_asked / n_annotators))) / load
        evidence["repeated"] = WEIGHTS.repeated * repeated
        evidence["keyed"] = WEIGHTS.keyed * ramp((by_chance - 3 * repeated) * (len(rows) - n_asked), 10)
        evidence["no overlap"] = WEIGHTS.no_overlap * (form.n_keys([*asked, who], rows) == n_asked)
        # With no overlap there is nothing to go by but the name.
        evidence["no overlap"] *= 1 + (who != FILE_NAME and evidence["annotator"] < 2 and not form.given.annotator)
    if who == FILE_NAME:
        evidence |= _against_one_person(form, labels)
        evidence |= {"no overlap": 2 * evidence["no overlap"], "keyed": 0.0, "item": evidence["item"] / 2}
        if len(labels) > 1:
            # One person's answers to several questions are no more alike than several people's to one.
            together = form.cells(labels, rows)
            between = pooled([one.agreement(form.key(asked, one.row)) for one in samples])
            evidence |= from_labels(between, together.agreement(together.row), n_items, n_annotators)
    n_classes = min(form[name].n_distinct for name in labels)
    is_too_many = n_classes == len(form) > 2 or n_classes > max(n_items / 2, 20)
    evidence["too many labels"] = -3.0 * (is_too_many and on_items.low < 0.1)
    roles = replace(form.given, item=key.ids, annotator=(who,), label=labels, question=key.question)
    return Candidate(roles, evidence, n_items, n_annotators)


def _who_points(form: Form, who: str) -> float:
    if who != FILE_NAME:
        return annotator_points(form, who)
    files = list(dict.fromkeys(form.files))
    points = 2 * WEIGHTS.unexplained_annotator * any(form[name].n_distinct > 1 for name in form.named_annotators)
    if len(files) == 1 and not form.among_others:
        return points + 1.0
    points += min(1.5, hints.share(hints.person, files)) - 3 * hints.share(hints.criterion, files)
    # Files with the same columns can be compared, and earn the rest by their agreement.
    return points + WEIGHTS.file_among_others - 0.5 * (len(files) > 1)


def _against_one_person(form: Form, labels: Sequence[str]) -> dict[str, float]:
    """One person's columns are questions. They are not named as people."""
    return {
        "criteria": WEIGHTS.criteria / 2 * hints.share(hints.criterion, labels) * (1 < len(labels) <= 30),
        "people": -2 * hints.share(hints.person, labels) * (len(labels) > 1),
    }


def _one_persons_file(form: Form) -> Iterator[Candidate]:
    """The file is all one annotator's work. Alone, it is far more likely something else, so the user is asked."""
    given = form.given
    key = item_of_each_row(form, form.free)
    labels = given.label or _own_answers(form, [name for name in form.free if name not in (*key.ids, key.question)])
    if not labels or (len(labels) > 1 and not form.table.has_header and not given.annotator):
        return
    # A lone column with a person's name is that person's.
    is_signed = len(labels) == 1 and (given.annotator or (COLUMN_NAME,) * (hints.person(labels[0]) >= 2)) == (
        COLUMN_NAME,
    )
    if given.annotator == (COLUMN_NAME,) and not is_signed:
        return
    cells = form.cells(labels)
    could_be_questions = 1 < len(labels) <= 12 and not any(map(names.numbering, labels))
    is_apart = (
        could_be_questions
        and bool(form.words(labels[0]) & form.words(labels[-1]))
        and cells.agreement(cells.row).high < 0.2
    )
    evidence = _against_one_person(form, labels) | {
        "annotator": _who_points(form, FILE_NAME) + 2.0 * is_signed,
        "item": item_points(form, key.ids[0]) / 2 - (key.ids == (ROW_NUMBER,) and not form.among_others),
        "repeated": WEIGHTS.repeated * form.repeated(_asked(form, key), form.sample(key.ids[0])),
        "apart": 1.5 * is_apart * (1 + (agreement(cells.column, cells.label).value > 0.02)),
    }
    evidence["criteria"] = max(2 * evidence["criteria"], evidence.pop("apart"))
    # A second column that the items need is more likely the annotator, unless it is named as a system or the like.
    evidence["unexplained"] = WEIGHTS.unexplained_annotator * any(
        annotator_points(form, name) >= 0 for name in key.ids[1:]
    )
    doubt = "no column is plainly the annotator, and no columns look like one per annotator."
    if len(labels) > 1:
        doubt = f"{listed(labels)} look like questions that one person answered, and not like annotators."
    who = COLUMN_NAME if is_signed else FILE_NAME
    roles = replace(given, item=key.ids, annotator=(who,), label=labels, question=key.question)
    yield Candidate(roles, evidence, len(form), 1, "" if is_signed or form.among_others or given.annotator else doubt)


def _own_answers(form: Form, spare: Sequence[str]) -> tuple[str, ...]:
    """With nobody's answers to compare, the columns that are named as answers, or else have few values."""
    about_item = names.TEXT | names.IMAGE | names.BOOKKEEPING | names.ABOUT_ITEM
    few = [name for name in spare if _could_be_label(name) or (hints.person(name) and not names.cannot_vote(name))]
    few = [name for name in few if name not in form.named_annotators]
    few = [name for name in few if names.says(name, names.LABEL) or not names.says(name, about_item)]
    few = [name for name in few if not form.is_prose(name) or 2 * form[name].n_distinct <= len(form)]
    named = [name for name in few if names.says(name, names.LABEL) or hints.criterion(name) or hints.person(name) > 1]
    is_family = len(named) > 1 and 2 * len(named) >= len(few)
    return tuple(few if is_family or any(map(hints.person, few)) else named or few)


def _asked(form: Form, key: Key) -> list[str]:
    return [*key.ids, *[key.question] * (key.question in form.table)]


def _could_be_label(name: str) -> bool:
    if names.cannot_vote(name) and not names.says_only(name, names.CRITERIA | names.LABEL | names.PLURALS):
        return False
    if names.says(name, names.LABEL) and not names.says(name, names.ID - {"name", "no"}):
        return True
    is_id = names.says(name, names.ID - {"name", "no"} | names.ANNOTATOR) and not names.is_sentence(name)
    return not is_id or "label" in name.lower()


def _labels(form: Form, who: str, key: Key, spare: Sequence[str], rows: IntArray) -> tuple[str, ...]:
    """The columns that describe neither the item nor the annotator, and so must be about both."""
    asked = _asked(form, key)
    item, person = form.key(asked, rows), form.key([who] if who != NOBODY else [], rows)

    def varies(name: str, group: IntArray) -> bool:
        codes = form[name].codes[rows]
        first = np.zeros(group.max() + 1, dtype=codes.dtype)
        first[group] = codes
        return bool((first[group] != codes).any())

    def is_answer(name: str) -> bool:
        is_named = names.says(name, names.LABEL)
        numbers_rows = form[name].n_distinct == len(form) and all(map(str.isdigit, form.values(name)))
        if not is_named and (
            numbers_rows or (names.says(name, names.BOOKKEEPING | names.OCCASION) and not names.is_sentence(name))
        ):
            return False
        return varies(name, item) and (
            is_named or bool(hints.criterion(name) and not hints.asks_about_respondent(name)) or varies(name, person)
        )

    usable = [name for name in spare if _could_be_label(name)]
    found = [name for name in usable if names.words(name) == ("label",) or is_answer(name)]
    found = found or [name for name in usable if names.says(name, names.LABEL)]
    # A question may be called "correct" or "match", as columns about the labels are.
    found = found or [
        name for name in spare if names.says_only(name, names.KNOWN | names.DERIVED | {"is"}) and is_answer(name)
    ]
    other = names.TEXT | names.IMAGE | names.BOOKKEEPING
    return tuple(found or [name for name in usable if not names.says(name, other) and not form.is_prose(name)])
