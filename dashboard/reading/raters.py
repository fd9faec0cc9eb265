"""Telling the columns that each hold one annotator's labels from their look-alikes."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from dashboard.reading import limits, names, spelling
from dashboard.reading.account import Roles
from dashboard.reading.column import Column
from dashboard.reading.doubt import Doubt, listed
from dashboard.reading.table import Table


def vocabulary(column: Column) -> frozenset[str]:
    """The labels that a column holds, whatever their spelling."""
    cells = column.counts(4 * limits.MAX_CLASSES)
    return frozenset(spelling.key(cell) for cell in cells if not spelling.is_usually_missing(cell))


def overlap(some: frozenset[str], others: frozenset[str]) -> float:
    """The share of `some` that is among `others`."""
    return len(some & others) / max(1, len(some))


def find_raters(table: Table, candidates: Sequence[str]) -> tuple[str, ...]:
    """The largest group of columns that draw on one set of labels, or () if no two do."""
    usable = [name for name in candidates if not names.cannot_vote(name) and not _describes_item(table, name)]
    if family := _named_family(usable):
        others = [name for name in usable if name not in family and not _is_about_labels(name)]
        words = frozenset().union(*(vocabulary(table[name]) for name in family))
        # A column with a person's name joins "rater1" and "rater2" only if its labels are words, and theirs.
        joining = [name for name in others if (own := vocabulary(table[name])) and own <= words]
        if all(map(spelling.is_number, words)):
            joining = [name for name in joining if names.says(name, names.ANNOTATOR | names.PERSON)]
        return tuple(name for name in usable if name in family or name in joining)
    groups: list[tuple[set[str], list[str]]] = []
    vocabularies = {name: vocabulary(table[name]) for name in usable if not _is_about_labels(name)}
    for name in sorted(vocabularies, key=lambda name: -table[name].n_filled):
        own = vocabularies[name]
        if not own or len(own) > limits.MAX_CLASSES:
            continue
        for shared, members in groups:
            if 2 * len(own & shared) >= min(len(own), len(shared)) and _similar_size(table[name], own, shared):
                shared |= own
                members.append(name)
                break
        else:
            groups.append((set(own), [name]))
    shared, largest = max(groups, key=lambda group: len(group[1]), default=(set(), []))
    # Any two columns of small numbers look alike, so there a run such as r1, r2 stands alone.
    run: list[str] = max(_families([name for name in largest if re.search(r"\d", name)]).values(), key=len, default=[])
    if 2 * len(run) >= len(largest) and all(map(spelling.is_number, shared)):
        largest = [name for name in largest if name in run or names.says(name, names.ANNOTATOR | names.PERSON)]
    return tuple(name for name in usable if name in largest) if len(largest) > 1 else ()


def passed_over(table: Table, roles: Roles) -> list[str]:
    """The columns without a role that could be raters too, of this question or another, for all their names say."""
    taken = {*roles.item, *roles.label, *roles.known, roles.seconds, roles.time}
    unused = [name for name in table.columns if name not in taken and not names.cannot_vote(name)]
    words = frozenset().union(*(vocabulary(table[name]) for name in roles.label)) if unused else frozenset()
    of_another = [name for name in find_raters(table, unused) if names.numbering(name)]
    return [name for name in unused if name in of_another or overlap(vocabulary(table[name]), words) > 0.7]


def find_pairs(table: Table, candidates: Sequence[str]) -> dict[str, str]:
    """Where columns come as (label, name of its annotator), each label column with its name column."""
    families = _families([name for name in table.columns if name in candidates and not names.cannot_vote(name)])
    for stem, people in families.items():
        if not names.says_only(" ".join(stem), names.ANNOTATOR | names.PERSON):
            continue
        who = frozenset().union(*(vocabulary(table[name]) for name in people))
        for other, labels in families.items():
            if other == stem or [*map(names.numbering, labels)] != [*map(names.numbering, people)]:
                continue
            words = frozenset().union(*(vocabulary(table[name]) for name in labels))
            if names.says(" ".join(other), names.LABEL) or (len(words) <= len(who) and not _same_people(other, stem)):
                return dict(zip(labels, people, strict=True))
    return {}


def refuse_counts(table: Table, candidates: Sequence[str]) -> None:
    """Raise a doubt if the table has a column for each class, with the number of votes for it."""
    numeric = [
        name
        for name in candidates
        if all(map(spelling.is_number, table[name].counts(limits.MAX_CLASSES)))
        and not names.says(name, names.ID - {"no"} | names.ITEM)
        and not names.is_index(name)
    ]
    named = [name for name in numeric if names.is_count(name)]
    others = [name for name in numeric if not names.cannot_vote(name)]
    if len(named) > 1 and sum(not names.cannot_vote(name) for name in candidates) < 3 and len(others) < 2:
        counts = named
    else:
        # The first column may hold the items' numbers.
        counts = next((group for group in (others, others[1:]) if _share_out_a_total(table, group)), [])
    if counts:
        raise Doubt(
            f"{table.name} looks like a table of counts per class ({listed(counts)}), which does not say who gave "
            "each label. Export the single labels instead. If these columns are annotators after all, name each.",
            "label",
            counts,
        )


def _share_out_a_total(table: Table, columns: Sequence[str]) -> bool:
    """Raters' numbers rise and fall together. Counts per class do the opposite, and their total hardly varies."""
    if len(columns) < 2 or len(table) < 3 or any(names.says(name, names.ANNOTATOR - {"ann"}) for name in columns):
        return False
    table = table.take(slice(None, None, 1 + len(table) // 1000))
    cells = np.array([_numbers(table[name]) for name in columns])
    n_empty = cells.size - sum(table[name].n_filled for name in columns)
    # Counts leave out their zeros or write them all. Empty cells beside zeros are items that a rater passed over.
    if cells.min() < 0 or (n_empty and (np.count_nonzero(cells == 0) > n_empty or not table.has_header)):
        return False
    spread, spread_of_totals = cells.var(axis=1).sum(), cells.sum(axis=0).var()
    if n_empty or np.isin(cells, (0, 1)).all() or any(names.says(name, names.LABEL) for name in columns):
        return bool(spread > 0 and spread_of_totals < 1e-3 * spread)
    return bool(spread_of_totals < spread * (0.4 if len(table) >= 20 or cells.max() > 10 else 0.1))


def _numbers(column: Column) -> np.ndarray:
    column = column.compact()
    values = [spelling.plain(value) for value in column.values.to_pylist()]
    return np.array([float(value) if spelling.is_number(value) else 0.0 for value in values])[column.codes]


def _same_people(stem: tuple[str, ...], people: tuple[str, ...]) -> bool:
    # "rater1" beside "rater1_age" is not a pair.
    return set(people) <= set(stem)


def _families(columns: Sequence[str]) -> dict[tuple[str, ...], list[str]]:
    """The columns whose names differ only in their numbering."""
    families = defaultdict(list)
    for name in columns:
        families[names.stem(name)].append(name)
    return {stem: members for stem, members in families.items() if len(members) > 1}


def _named_family(columns: Sequence[str]) -> set[str]:
    """The largest run such as "rater1", "rater2" or "label_a", "label_b"."""
    families = [
        members
        for stem, members in _families(columns).items()
        if names.says(" ".join(stem), names.ANNOTATOR | names.LABEL)
    ]
    largest: list[str] = max(families, key=len, default=[])
    return set(largest)


def _is_about_labels(name: str) -> bool:
    return names.says_only(name, names.LABEL | names.BOOKKEEPING) and not names.numbering(name)


def _describes_item(table: Table, name: str) -> bool:
    column = table[name]
    if names.numbering(name) and names.says(name, names.ANNOTATOR | names.LABEL):
        return False
    if not names.numbering(name) and names.says_only(name, names.ITEM | names.ID | names.TEXT | names.IMAGE):
        return True
    if names.words(name)[-1:] == ("id",):
        return True
    is_first = name == next(iter(table.columns))
    return column.n_distinct == len(table) > (2 if is_first else 12)


def _similar_size(column: Column, own: frozenset[str], shared: set[str]) -> bool:
    """A column of 0 and 1 does not belong with one that runs from 0 to 200, unless it has too few cells to tell."""
    return len(own) <= 3 * len(shared) + 2 and (len(shared) <= 4 * len(own) + 4 or column.n_filled < 2 * len(shared))
