"""Readings in which nobody is named: a list of votes per item, counts per class, and two raters' cross table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from crowdcore.wording import listed
from dashboard.reading import names, spelling
from dashboard.reading.anonymous import side_column
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.groups import describes_item, rater_columns
from dashboard.reading.evidence.keys import item_of_each_row
from dashboard.reading.evidence.points import item_points
from dashboard.reading.evidence.weights import WEIGHTS, Candidate
from dashboard.reading.lists import listed_in, lists_votes
from dashboard.reading.options import COUNTS, CROSS_TABLE, NOBODY, ROW_NUMBER

_MOST_COLUMNS = 120


def readings(form: Form) -> Iterator[Candidate]:
    for annotator, read in ((NOBODY, _lists), (COUNTS, _counts), (CROSS_TABLE, _cross_table)):
        if form.given.annotator == (annotator,) or not (form.given.annotator or len(form.free) > _MOST_COLUMNS):
            yield from read(form)


def _candidate(form: Form, annotator: str, labels: Sequence[str], evidence: dict[str, float]) -> Candidate:
    key = item_of_each_row(form, [name for name in form.free if name not in labels])
    named = [name for name in form.named_annotators if name not in labels and not names.is_count(name)]
    evidence["unexplained"] = 3 * WEIGHTS.unexplained_annotator * bool(named)
    evidence["repeated"] = 2 * WEIGHTS.repeated * form.repeated(key.columns(form), form.sample(key.ids[0]))
    evidence["item"] = item_points(form, key.ids[0]) / 2
    roles = replace(form.given, item=key.ids, annotator=(annotator,), label=tuple(labels), question=key.question)
    return Candidate(roles, evidence)


def _lists(form: Form) -> Iterator[Candidate]:
    def could_be_votes(name: str) -> bool:
        is_named = names.says(name, names.LABEL | names.PLURALS | names.ANNOTATOR | names.CRITERIA)
        is_other = names.cannot_vote(name) and not names.says(name, names.PLURALS | names.CRITERIA)
        is_other |= names.words(name)[-1:] == ("confidence",)
        is_marked = is_named or form.values(name)[0].startswith("[")
        return is_marked and not is_other and lists_votes(form[name]) and not _are_shares(listed_in(form[name]))

    if labels := [name for name in form.given.label or form.free if form[name].n_filled and could_be_votes(name)]:
        # Tags, one for each word of a text, repeat as votes do.
        sizes = [
            [*map(len, listed_in(form[name]))]
            for name in form.free
            if name not in labels and form.values(name)[0].startswith("[")
        ]
        is_tags = any(own[:5] == [*map(len, listed_in(form[labels[0]]))][:5] for own in sizes)
        people = len(labels) > 1 and hints.share(hints.person, labels) > 1 and all(map(names.numbering, labels))
        found = _candidate(form, NOBODY, labels, {"lists": WEIGHTS.signature * 2 / 3, "people": -8.0 * people})
        yield replace(found, doubt="its lists may hold a tag for each word, and not a vote for each person." * is_tags)


def _are_shares(lists: list[list[str]]) -> bool:
    """Whether the lists all have one total and differ within, as counts or shares per class do."""
    totals = [sum(map(spelling.as_number, cell)) for cell in lists]
    return len(lists) > 3 and bool(np.ptp(totals) < 0.02 * totals[0])


def _cross_table(form: Form) -> Iterator[Candidate]:
    numeric = [name for name in form.free if form.is_numeric(name) and not names.is_total(name)]
    if len(form) > 100 or not form.first:
        return
    side = form.first if not form.is_numeric(form.first) else side_column(form.table, form.given.label or numeric)
    side = side if side and not form.is_numeric(side) else form.first
    down = frozenset(word for word in form.words(side) if not names.is_total(word))
    columns = form.given.label or tuple(name for name in numeric if name != side)
    if len(columns) < 2:
        return
    along, cells = frozenset(map(spelling.key, columns)), np.nan_to_num([form[name].numbers for name in columns])
    is_square = len(down & along) > max(1, max(len(down), len(along)) / 2) and form[side].n_distinct == len(form)
    if form.given.annotator or (is_square and not (cells % 1).any() and cells.min() >= 0):
        roles = replace(form.given, item=(ROW_NUMBER,), annotator=(CROSS_TABLE,), label=columns, question="")
        # Items and raters that are both numbered from 1 make a square too.
        is_heavy = cells.max() > 2 * len(columns) and 2 * np.trace(cells) > cells.sum()
        yield Candidate(roles, {"square": WEIGHTS.signature * (is_heavy or not all(map(spelling.is_number, down)))})


def _counts(form: Form) -> Iterator[Candidate]:
    numeric = [
        name for name in form.free if form.is_numeric(name) and not names.is_index(name) and not _is_id(form, name)
    ]
    if form.given.label and not form.given.annotator:
        return
    rows = np.arange(0, len(form), 1 + len(form) // 1000)
    table = {name: form[name].take(rows).compact().numbers for name in (*numeric, *form.given.label)}
    classes = [
        name
        for name in numeric
        if not names.is_total(name) and not (names.cannot_vote(name) and not _counts_one_class(name))
    ]
    groups = [
        classes,
        [name for name in classes if name != form.first],
        [name for name in classes if _counts_one_class(name)],
        _summed(classes, table),
    ]
    found = []
    for group in [form.given.label] if form.given.label else dict.fromkeys(map(tuple, groups)):
        if len(group) > 1 and (evidence := _as_counts(form, group, table)):
            others = rater_columns(form, [name for name in form.free if name not in group])
            evidence["raters beside"] = (
                -2
                * WEIGHTS.signature
                * (hints.share(hints.person, others) >= 1 or (len(others) > 1 and not form.is_numeric(others[0])))
            )
            found.append(replace(_candidate(form, COUNTS, group, evidence), doubt=_too_many(form, group, table)))
    yield from sorted(found, key=lambda one: -one.score)[:1]


def _too_many(form: Form, group: Sequence[str], table: dict[str, np.ndarray]) -> str:
    """A doubt, if there are more votes than voters: each column then counts the yeses to a question of its own."""
    total = np.nansum([table[name] for name in group], axis=0)
    for name in [] if form.given.annotator else table:
        counts_people = names.is_count(name) and names.says(name, names.PEOPLE | {"annotators", "workers", "raters"})
        if counts_people and name not in group and (total > table[name]).mean() > 0.05:
            return f"{listed(group)} add up to more than '{name}', so they may not be one question's classes."
    return ""


def _is_id(form: Form, name: str) -> bool:
    return (names.says(name, names.ID - {"no", "number"} | names.ITEM) and not names.is_count(name)) or (
        describes_item(form, name) and form.table.has_header and name == form.first
    )


def _counts_one_class(name: str) -> bool:
    return (
        names.is_count(name) and not names.says_only(name, names.COUNT | names.ANNOTATOR | names.PEOPLE | names.PLURALS)
    ) or (names.words(name)[-1:] == ("no",) and names.is_count(name))


def _summed(columns: Sequence[str], table: dict[str, np.ndarray]) -> list[str]:
    """The longest run of neighbours that add up to another column, or to the same in every row."""
    if not columns:
        return []
    sums = np.cumsum([np.zeros_like(table[columns[0]]), *(np.nan_to_num(table[name]) for name in columns)], axis=0)
    totals = [cells for name, cells in table.items() if names.is_count(name) or names.is_total(name)]
    for size in range(len(columns), max(1, len(columns) - 8), -1):
        for start in range(len(columns) - size + 1):
            total = sums[start + size] - sums[start]
            if total.any() and any((abs(total - other) < 0.02).mean() > 0.95 for other in (np.median(total), *totals)):
                return list(columns[start : start + size])
    return []


def _as_counts(form: Form, group: Sequence[str], table: dict[str, np.ndarray]) -> dict[str, float]:
    """Raters' numbers rise and fall together. Counts per class do the opposite: one class takes most of a row."""
    # An item that nobody has judged yet says nothing of the totals.
    judged = ~np.isnan([table[name] for name in group]).all(axis=0)
    table = {name: own[judged] for name, own in table.items()} if judged.any() else table
    typed = np.array([table[name] for name in group])
    cells, n_empty = np.nan_to_num(typed), int(np.isnan(typed).sum())
    n_empty *= n_empty > 0.03 * cells.size
    # Counts leave out their zeros or write them all. Empty cells beside zeros are items that a rater passed over.
    is_sparse = n_empty and (np.count_nonzero(typed == 0) > n_empty or not form.table.has_header)
    are_ranks = len(group) > 2 and (np.arange(1, len(group) + 1) == np.sort(cells, axis=0).T).all(axis=1).mean() > 0.9
    if (cells.min() < 0 or is_sparse or are_ranks or not cells.any()) and not form.given.annotator:
        return {}
    total, spread = cells.sum(axis=0), cells.var(axis=1).sum()
    is_named = all(map(names.is_count, group))
    is_strict = n_empty or cells.max() <= 1 or any(names.says(name, names.LABEL) for name in group)
    is_strict = is_strict or cells.all() or len(total) < len(group)
    steady = 1e-3 if is_strict else 0.4 if len(total) >= 20 or cells.max() > 10 else 0.1
    is_steady = len(total) > 2 and spread > 0 and total.var() < steady * spread
    has_total = any(
        name not in group and (names.is_count(name) or names.says(name, names.PEOPLE)) and np.array_equal(own, total)
        for name, own in table.items()
    )
    winner = (cells.max(axis=0) / np.maximum(total, 1e-9)).mean()
    is_lopsided = (
        not is_strict
        and form.table.has_header
        and cells.max() > 5
        and (cells == 0).any(axis=1).sum() >= max(2, len(group) - 1)
        and winner > 0.35 + 0.6 / len(group)
    )
    sample = form.cells(group)
    together = sample.agreement(sample.row).value
    is_named &= together < 0.5 or hints.share(hints.person, group) < 1
    # Where the totals vary widely, they alone make the counts of a row a little alike.
    is_apart = together < (0.35 if is_lopsided and total.std() > 0.5 * total.mean() else 0.15)
    if not (is_named or is_steady or (is_apart and (has_total or is_lopsided)) or form.given.annotator):
        return {}
    return {
        "total": 7.0 if is_steady or (has_total and is_apart) else 4.5 * (is_lopsided and is_apart),
        "named": 7.0 * is_named + 1.5 * hints.share(lambda name: names.says(name, names.CLASSES), group),
        "people": -2 * hints.share(hints.person, group) * (not is_named),
        "columns": 0.01 * len(group),
    }
