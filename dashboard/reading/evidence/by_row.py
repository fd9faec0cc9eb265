"""Readings in which a row is one annotator's answers on one item."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from crowdcore.arrays import IntArray
from dashboard.reading import limits, names
from dashboard.reading.agreement import UNKNOWABLE, pooled
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.answers import FEW_CLASSES, answer_columns
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.keys import Key, completed, could_name_item, id_rank, with_shown
from dashboard.reading.evidence.points import annotator_points, as_questions, item_points
from dashboard.reading.evidence.sides import find_sides
from dashboard.reading.evidence.weights import WEIGHTS, Candidate, from_labels, from_workloads, ramp
from dashboard.reading.options import COLUMN_NAME, FILE_NAME, NOBODY, ROW_NUMBER
from dashboard.reading.raters import overlap

_MOST_TRIED = 5
"""So many columns are tried as the annotator, and so many as the item."""
_QUESTIONS_SAMPLED = 4
_MANY_COLUMNS = 100
"""Among more, some column tells the rows apart by accident, and only one named as the annotator is tried."""


def readings(form: Form) -> Iterator[Candidate]:
    given = form.given
    if given.item == (COLUMN_NAME,) or len(given.annotator) > 1:
        return
    sides = find_sides(form)
    for who in given.annotator or _annotators(form, sides):
        if who in form.table or who in (NOBODY, ROW_NUMBER) or (who == FILE_NAME and len(set(form.files)) > 1):
            yield from _with_annotator(form, who, sides)


def _annotators(form: Form, sides: Sequence[str]) -> list[str]:
    columns = [name for name in form.free if name not in sides]
    longest = max(map(len, form.tables))
    recurring = [
        name for name in columns if form[name].n_distinct < min(form[name].n_filled, longest) and form.is_full(name)
    ]
    recurring = [name for name in recurring if hints.annotator_column(name) > -3 and not form.is_prose(name)]
    named = [name for name in columns if hints.annotator_column(name) >= 2]
    if len(columns) > _MANY_COLUMNS:
        return [*sorted(named, key=lambda name: -annotator_points(form, name))[:_MOST_TRIED], FILE_NAME]
    items = sorted(recurring, key=lambda name: -form[name].n_distinct)[:3]

    def promise(name: str) -> float:
        repeated = min((form.repeated([name, item], form.sample(item)) for item in items), default=0)
        return annotator_points(form, name) - repeated + form[name].n_filled / len(form)

    return [*sorted(dict.fromkeys([*named, *recurring]), key=promise, reverse=True)[:_MOST_TRIED], FILE_NAME, NOBODY]


def _with_annotator(form: Form, who: str, sides: tuple[str, ...]) -> Iterator[Candidate]:
    spare = [name for name in form.free if name != who and name not in sides[:2]]
    found = [one for key in _keys(form, who, spare) if (one := _weighed(form, who, key, spare))]
    if not sides:
        yield from found
        return
    named = [one for one in found if hints.item_rank(one.roles.item[0]) < 4 and not one.evidence.get("no overlap")]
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
    labels = given.label or sides[2:] or answer_columns(form, who, Key(sides, ""), spare)
    roles = replace(given, left=sides[0], right=sides[1], question=form.given_question)
    evidence = {"annotator": annotator_points(form, who), "compares": WEIGHTS.compares}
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
    named = [name for name in (*form.given.label, *spare) if names.says(name, names.LABEL)]
    # A "response" may be the text that was judged.
    label = next((name for name in named if form[name].n_distinct <= FEW_CLASSES or not form.is_prose(name)), "")
    for ids in starts:
        if who == NOBODY and not (form.given.annotator or form.given.item or id_rank(form, ids[0]) < 3):
            continue
        if who == NOBODY:
            question = completed(form, ids, (), [name for name in spare if hints.names_question(name)]).question
            yield Key(ids if form.given.item else with_shown(form, Key(ids, question), spare), question)
        else:
            key = completed(form, ids, [who], spare, label)
            if who in form.table and not form.given.item:
                key = Key(with_shown(form, key, [name for name in spare if name != label]), key.question)
            uses_all = not form.given.label and set(spare) <= {*key.ids, key.question}
            # The same columns are tried again, with the plainest first.
            if not any(id_rank(form, name) < id_rank(form, ids[0]) for name in key.ids[len(ids) :]):
                yield Key(ids, form.given_question) if uses_all else key


def _weighed(form: Form, who: str, key: Key, spare: Sequence[str]) -> Candidate | None:
    rows, asked = form.sample(key.ids[0]), key.columns(form)
    is_overlap_rare = form.n_keys(asked, rows) > 0.7 * len(rows)
    if who == NOBODY and not form.given.annotator and (form.named_annotators or is_overlap_rare):
        return None
    labels = form.given.label or answer_columns(form, who, key, [name for name in spare if name not in asked])
    if not labels:
        return None
    n_items = round(form.n_keys(key.ids, rows) * len(form) / len(rows))
    n_annotators = 1 if who == NOBODY else form[who].n_distinct
    likeliest = sorted(labels, key=lambda name: not names.says(name, names.LABEL))[:_QUESTIONS_SAMPLED]
    samples = [form.cells([name], rows) for name in likeliest]
    by_question = [cells.agreement(form.key(asked, cells.row)) for cells in samples]
    on_items, cells = max(zip(by_question, samples, strict=True), key=lambda pair: pair[0].low)
    on_annotators = UNKNOWABLE if who == NOBODY else cells.agreement(form[who].codes[cells.row])
    n_classes = min(form[name].n_distinct for name in labels)
    is_too_many = n_classes == len(form) > 2 or n_classes > max(n_items / 2, 20)
    evidence = from_labels(on_items, on_annotators, n_items, n_annotators) | {
        "annotator": annotator_points(form, who),
        "item": item_points(form, key.ids[0])
        - sum(0.5 + (id_rank(form, name) > 3) * (len(spare) > 12) for name in key.ids[1:]),
        "label": float(any(names.says(name, names.LABEL | names.PLURALS) for name in labels)),
        "question": 1.5 * bool(key.question),
        "too many labels": -3.0 * (is_too_many and on_items.low < 0.1),
    }
    if who == NOBODY:
        evidence |= _without_names(form, asked, labels, spare)
    else:
        evidence |= _crossing(form, who, asked, evidence)
        evidence["agreement"] *= not evidence["no overlap"]
    evidence["a label as an id"] = (
        2 * WEIGHTS.swapped * any(_echoes(form, name, likeliest, rows) for name in (who, *asked))
    )
    if len(labels) > 1 and (who == FILE_NAME or evidence.get("no overlap")):
        # Columns that agree better than the would-be annotators do may be the annotators themselves.
        together = form.cells(labels, rows)
        on_rows = together.agreement(together.row)
        evidence |= from_labels(pooled(by_question), on_rows, n_items, n_annotators) if who == FILE_NAME else {}
        evidence["swapped"] = min(evidence["swapped"], WEIGHTS.swapped * (on_rows.low > 0.2) * (who != FILE_NAME))
    if who == FILE_NAME:
        # A file's rows are items in most readings, so their ids count for as little as in those.
        evidence |= as_questions(labels) | {"keyed": 0.0, "item": evidence["item"] / 2}
        is_named = any(form.varies(name, asked, rows) for name in form.named_annotators)
        evidence["unexplained"] = 2 * WEIGHTS.unexplained_annotator * is_named
    is_unnamed = who in form.table and not form.given.annotator and hints.annotator_column(who) < 0
    roles = replace(form.given, item=key.ids, annotator=(who,), label=labels, question=key.question)
    return Candidate(roles, evidence, "no column is plainly the annotator." * is_unnamed)


def _crossing(form: Form, who: str, asked: Sequence[str], so_far: Mapping[str, float]) -> dict[str, float]:
    """Items recur across annotators, annotators across items, and the two together seldom do."""
    rows = form.sample(asked[0])
    n_asked, repeated = form.n_keys(asked, rows), form.repeated([*asked, who], rows)
    load = len(rows) / n_asked / form[who].n_distinct
    repeated_by_chance = 1 - (1 - math.exp(-load)) / load
    has_overlap = form.n_keys([*asked, who], rows) > n_asked
    # With no name to go by, whatever speaks against the reading counts twice.
    doubled = 1 + (who == FILE_NAME or (so_far["annotator"] < 2 and not form.given.annotator))
    is_plain = len(asked) == 1 and who in form.table and has_overlap and repeated < 0.2
    return (from_workloads(form[asked[0]].rows_per_value, form[who].rows_per_value) if is_plain else {}) | {
        "repeated": WEIGHTS.repeated * repeated * (doubled if who != FILE_NAME else 1),
        "keyed": WEIGHTS.keyed * ramp((repeated_by_chance - 3 * repeated) * (len(rows) - n_asked), 10) * has_overlap,
        "no overlap": WEIGHTS.no_overlap * doubled * (not has_overlap) * (1 + (n_asked < len(rows) / 2)),
        "one row each": 2 * WEIGHTS.no_overlap * (form[who].n_distinct == len(form) > 2 and so_far["item"] < 1),
    }


def _echoes(form: Form, name: str, labels: Sequence[str], rows: IntArray) -> bool:
    """Whether the column says what a label column says, and so is one more of them."""
    if name not in form.table or form[name].n_distinct > limits.MAX_CLASSES:
        return False
    alike = [label for label in labels if overlap(form.words(name), form.words(label)) > 0.7]
    return any((both := form.cells([name, label], rows)).agreement(both.row).low > 0.1 for label in alike[:2])


def _without_names(form: Form, asked: Sequence[str], labels: Sequence[str], spare: Sequence[str]) -> dict[str, float]:
    """Most files do say who answered, and anything left over may be where."""
    is_left_over = any(name in spare and name not in (*asked, *labels) for name in _annotators(form, ()))
    doubts = (1 + is_left_over + (len(labels) > 1)) / 2 + (len(form.tables) > 1)
    # Two people's answers on an item are often the same. A column that never is may say who they are.
    is_key = any(form.repeated([*asked, name], form.sample(asked[0])) < 0.02 for name in labels[:8])
    return {"unexplained": WEIGHTS.unexplained_annotator * doubts, "keyed": -2 * WEIGHTS.keyed * is_key}
