"""Guessing the roles of a plain table's columns, from their names and from what they hold."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dashboard.reading import names
from dashboard.reading.account import Roles
from dashboard.reading.column import n_combinations
from dashboard.reading.doubt import Doubt, listed
from dashboard.reading.options import COLUMN_NAME, FILE_NAME, ROW_NUMBER
from dashboard.reading.raters import find_pairs, find_raters, overlap, refuse_counts, vocabulary
from dashboard.reading.table import Table

_IMAGE_ADDRESS = r"^data:image/|\.(jpe?g|png|gif|webp|bmp|tiff?|svg)(\?\S*)?$"


def guess_roles(table: Table, given: Roles, among_others: bool) -> Roles:
    """Fill in the roles that the user has not given. `among_others` is true where a file can be an annotator."""
    taken = {*given.item, *given.annotator, *given.label, *given.known, given.question, given.seconds, given.time}
    taken |= {given.left, given.right, given.batch}
    free = [name for name in table.columns if name not in taken and table[name].n_filled]
    roles = given if given.annotator else _guess_annotator(table, given, free, among_others)
    free = [name for name in free if name not in (*roles.annotator, *roles.label)]
    if roles.annotator == (COLUMN_NAME,) and not roles.label:
        roles = replace(roles, label=find_raters(table, free))
    elif len(roles.annotator) > 1 and not roles.label:
        # Several annotator columns and no label column: they are the annotators' own columns.
        roles = replace(roles, annotator=(COLUMN_NAME,), label=roles.annotator)
    if roles.left and not roles.item:
        roles = replace(roles, item=(ROW_NUMBER,))
    if not roles.item:
        roles = _guess_item(table, roles, [name for name in free if name not in roles.label])
    free = [name for name in free if name not in (*roles.item, *roles.label, roles.question)]
    if not roles.label:
        roles = replace(roles, label=_guess_labels(table, roles, free))
    return _with_extras(table, roles, [name for name in free if name not in roles.label])


def text_and_image(table: Table, candidates: Iterable[str]) -> tuple[str, str]:
    """Among columns that describe the item, the one with its text and the one with its image's address."""
    head = {name: table[name].counts(50) for name in candidates}
    head = {name: cells for name, cells in head.items() if cells}
    images = [name for name, cells in head.items() if all(re.search(_IMAGE_ADDRESS, cell, re.I) for cell in cells)]
    images += [
        name
        for name, cells in head.items()
        if names.says(name, names.IMAGE - {"url", "link", "file", "path"}) and all("://" in cell for cell in cells)
    ]
    texts = {
        name: (names.says(name, names.TEXT), len(cells) > 1, sum(map(len, cells)) / len(cells))
        for name, cells in head.items()
        if name not in images and (any(" " in cell for cell in cells) or names.words(name)[-1:] == ("text",))
    }
    return max(texts, key=texts.__getitem__, default=""), next(iter(images), "")


def unmarked_questions(table: Table, candidates: Sequence[str], item: str, likely: Sequence[str] = ()) -> list[str]:
    """Where a platform does not mark its answer columns: those that differ within an item, or else look like labels."""
    filled = [name for name in candidates if table[name].n_filled]
    n_items = n_combinations(table[item])
    differences = {name: n_combinations(table[item], table[name]) - n_items for name in filled}
    # One difference beside another column's many is an input that was edited while the work went on.
    least = 2 if max(differences.values(), default=0) > 5 else 1
    varying = [name for name in filled if differences[name] >= least]
    # A stray remark or two must not pass for the only question where everyone agreed on the real one.
    if any(10 * table[name].n_filled >= len(table) for name in varying):
        return varying
    filled = [name for name in filled if name in likely or name in varying] if set(likely) & set(filled) else filled
    shown = text_and_image(table, filled)
    rest = [name for name in filled if name != shown[1] and (names.says(name, names.LABEL) or not _names_item(name))]
    few = [name for name in rest if table[name].matches(r"^[\[{]").any() or 2 * table[name].n_distinct <= len(table)]
    return (
        [name for name in rest if names.says(name, names.LABEL)] or few or [n for n in rest if n not in shown] or rest
    )


def varies_within(table: Table, name: str, group: Sequence[str]) -> bool:
    columns = [table[part] for part in group]
    return n_combinations(*columns, table[name]) > n_combinations(*columns)


def _guess_annotator(table: Table, given: Roles, free: list[str], among_others: bool) -> Roles:
    pairs = find_pairs(table, [*free, *given.label])
    if pairs and set(given.label) <= set(pairs):
        labels = given.label or tuple(pairs)
        return replace(given, label=labels, annotator=tuple(pairs[label] for label in labels))
    raters = find_raters(table, free) if not given.label else given.label if len(given.label) > 1 else ()
    people = [name for name in free if names.says_only(name, names.ANNOTATOR | names.PERSON)]
    sure = [name for name in people if names.says(name, names.ANNOTATOR - {"ann"})]
    if any(names.says(name, names.ANNOTATOR) and names.numbering(name) for name in raters) or (
        len(set(sure) & set(raters)) > 1
    ):
        # Beside columns named as raters, a "user" or a "name" belongs to the thing rated.
        people = sure = []
    elif not people:
        people = [
            name for name in free if names.says(name, names.ANNOTATOR) and names.says(name, frozenset({"id", "ids"}))
        ]
    # A form's results have a row for each person, and a column for each question.
    if sure or (people and all(map(_asks_about_item, raters))):
        return replace(given, annotator=(_one_of(table, sure or people, "annotator"),))
    if not given.label:
        refuse_counts(table, free)
    if raters and not is_long(table, [*given.item, *free], raters):
        return replace(given, annotator=(COLUMN_NAME,), label=raters)
    rest = [name for name in free if not names.cannot_vote(name)]
    if len(lone := [name for name in rest if names.says(name, names.ANNOTATOR) and names.numbering(name)]) == 1:
        return replace(given, annotator=(COLUMN_NAME,), label=given.label or tuple(lone))
    if among_others and not is_long(table, [*given.item, *rest], ()):
        return replace(given, annotator=(FILE_NAME,))
    if given.item and given.label and len(rest) == 1:
        return replace(given, annotator=(rest[0],))
    unnamed = [name for name in rest if not (_names_item(name) or names.says(name, names.LABEL))]
    if len(rest) == 3 and len(unnamed) == 1 and is_long(table, rest, ()):
        return replace(given, annotator=(unnamed[0],))
    raise Doubt(
        f"{table.name}: no column is plainly the annotator, and no columns look like one per annotator. "
        f"Its columns are {listed(table.columns, 12)}. Which says who gave each label?",
        "annotator",
        [*(name for name in free if name not in given.label), FILE_NAME],
    )


def is_long(table: Table, columns: Sequence[str], raters: Sequence[str]) -> bool:
    """Whether two columns that both repeat tell the rows apart, as an item and an annotator do."""
    if len(columns) not in (3, 4) or any(table[name].n_distinct == len(table) for name in columns):
        return False
    if any(names.says(name, names.ANNOTATOR) for name in raters):
        return False
    keys = sorted(columns, key=lambda name: -table[name].n_distinct)[:2]
    if not table.has_header and any(table[name].n_filled < 0.95 * len(table) for name in keys):
        return False
    if raters and len(table) < (12 if table.has_header or len(columns) > 3 else 5):
        return False
    return n_combinations(*(table[name] for name in keys)) >= 0.8 * len(table)


def _one_of(table: Table, candidates: list[str], role: str) -> str:
    """The first candidate, if the others only say the same in other words, as a name does beside an id."""
    first = max(candidates, key=lambda name: table[name].n_filled)
    if any(varies_within(table, name, [first]) or varies_within(table, first, [name]) for name in candidates):
        exact = [name for name in candidates if names.says_only(name, frozenset({role}))]
        if len(exact) != 1:
            raise Doubt(f"{table.name}: more than one column could be the {role}. Which is it?", role, candidates)
        return exact[0]
    return first


def _names_item(name: str) -> bool:
    return names.says(name, names.ITEM | names.ID | names.TEXT | names.IMAGE) and not names.says(name, names.ANNOTATOR)


def _asks_about_item(name: str) -> bool:
    return "?" in name or (bool(names.numbering(name)) and names.says(name, names.ITEM | names.IMAGE | {"q"}))


def _item_rank(name: str) -> int:
    """How plainly the name says "item": lower is plainer."""
    if names.says_only(name, frozenset({"item"})):
        return 0
    if names.says(name, names.LABEL | names.BOOKKEEPING) or not _names_item(name):
        return 5 if names.is_index(name) or re.fullmatch(r"column \d+", name) else 4
    if names.says_only(name, names.ITEM | names.ID) or names.says(name, names.ID):
        return 1
    return 2 if names.says_only(name, names.IMAGE | names.TEXT) else 3


def _guess_item(table: Table, roles: Roles, free: list[str]) -> Roles:
    usable = [name for name in free if names.is_index(name) or _item_rank(name) < 3 or not names.cannot_vote(name)]
    usable = [name for name in usable if not names.is_known(name)]
    if len(roles.annotator) > 1 or roles.annotator[0] not in table:
        return replace(roles, item=(_item_of_each_row(table, roles, usable),))
    annotator = table[roles.annotator[0]]
    usable = [name for name in usable if not names.says(name, names.ANNOTATOR)]
    has_item = any(_item_rank(name) < 2 and not names.numbering(name) for name in usable)
    has_row_each = not has_item and annotator.n_distinct == annotator.n_filled > 1
    if has_row_each and (items := roles.label if len(roles.label) > 1 else find_raters(table, usable)):
        return replace(roles, item=(COLUMN_NAME,), label=items)
    if not roles.label:
        usable = [name for name in usable if not names.says_only(name, names.LABEL)]
    apart = {name: n_combinations(table[name], annotator) / len(table) for name in usable}
    shared = [name for name in usable if table[name].n_distinct < table[name].n_filled]
    for name in sorted(shared, key=_item_rank):
        for question in (other for other in shared if other != name and _names_question(other)):
            by_question = n_combinations(table[name], table[question], annotator) / len(table)
            if _item_rank(name) < 3 and apart[name] < 0.75 < by_question and apart[question] <= apart[name]:
                return replace(roles, item=(name,), question=question)
    named = [name for name in usable if _item_rank(name) == 0]
    # An id that differs in every row numbers the labels, if another column can be the item.
    fitting = named or [name for name in shared if apart[name] >= 0.75 and _item_rank(name) < 4]
    fitting = fitting or [name for name in usable if _item_rank(name) < 4] or [n for n in shared if apart[n] >= 0.75]
    if not roles.label and len(usable) == len(free) and len(fitting) == len(free) > 1:
        fitting = sorted(fitting, key=lambda name: -table[name].n_distinct)[:-1]
    if not fitting:
        raise Doubt(f"{table.name}: no column is plainly the item. Which says what was labelled?", "item", free)
    best = min(map(_item_rank, fitting))
    return replace(roles, item=(_one_of(table, [name for name in fitting if _item_rank(name) == best], "item"),))


def _names_question(name: str) -> bool:
    return names.says_only(name, frozenset({"question", "criterion", "dimension", "aspect", "attribute", "variable"}))


def _item_of_each_row(table: Table, roles: Roles, usable: list[str]) -> str:
    """Where a row is an item, the column that tells the rows apart best, or else the row's number."""
    if not roles.label:
        usable = [name for name in usable if not names.says_only(name, names.LABEL)]
    distinct = {name: table[name].n_distinct / len(table) for name in usable}
    unique = [name for name in usable if distinct[name] == 1]
    named = [name for name in usable if _item_rank(name) == 0 or (_item_rank(name) == 1 and distinct[name] > 0.9)]
    plain_id = [name for name in usable if names.words(name) == ("id",)]
    nearly = [name for name in usable if distinct[name] > 0.9] if roles.annotator == (FILE_NAME,) else []
    found = unique + named or plain_id or nearly
    return min(found, key=_item_rank, default=ROW_NUMBER)


def _guess_labels(table: Table, roles: Roles, free: list[str]) -> tuple[str, ...]:
    usable = [name for name in free if not names.cannot_vote(name) and not names.says(name, names.ANNOTATOR)]
    usable = [name for name in usable if not names.says(name, names.ID - {"name", "no"}) or "label" in name.lower()]
    found = [name for name in usable if names.words(name) == ("label",) or _could_be_answered(table, roles, name)]
    found = found or [name for name in usable if names.says(name, names.LABEL)]
    found = found or [name for name in usable if not names.says(name, names.TEXT | names.IMAGE | names.BOOKKEEPING)]
    if not found:
        raise Doubt(
            f"{table.name}: no column holds labels. Its columns are {listed(table.columns, 12)}.", "label", free
        )
    return tuple(found)


def _could_be_answered(table: Table, roles: Roles, name: str) -> bool:
    """Whether a column describes neither the item nor the annotator, so that it must be about both."""
    is_row_number = table[name].n_distinct == len(table) and table[name].matches(r"^\d+$").all()
    if names.says(name, names.BOOKKEEPING) or (is_row_number and not names.says(name, names.LABEL)):
        return False
    if not all(part in table for part in (*roles.item, *roles.annotator)):
        return names.says(name, names.LABEL)
    of_annotator = not varies_within(table, name, roles.annotator) and not names.says(name, names.LABEL)
    return varies_within(table, name, roles.item) and not of_annotator


def _with_extras(table: Table, roles: Roles, free: list[str]) -> Roles:
    def first(test: Iterable[str]) -> str:
        return next(iter(test), "")

    timed = [name for name in free if names.says(name, names.SECONDS | names.TIME)]
    lengths = [name for name in timed if names.says(name, names.SECONDS) or not names.says(name, names.TIME - {"time"})]
    short = [name for name in lengths if table[name].matches(r"^\d{1,6}([.,]\d+)?$").sum() > table[name].n_filled / 2]
    about_item = [name for name in (*free, *roles.item) if name in table and not names.cannot_vote(name)]
    text, image = text_and_image(table, [name for name in about_item if not names.says(name, names.ANNOTATOR)])
    return replace(
        roles,
        known=roles.known or _known_columns(table, roles, [name for name in free if names.is_known(name)]),
        text=roles.text or (text if text and (names.says(text, names.TEXT) or _is_prose(table, text)) else ""),
        image=roles.image or image,
        seconds=roles.seconds
        or first(name for name in short if not names.says(name, frozenset({"ms", "min", "minutes", "rt"}))),
        time=roles.time or first(name for name in timed if name not in short),
    )


def _is_prose(table: Table, name: str) -> bool:
    cells = table[name].counts(50)
    return sum(cell.count(" ") for cell in cells) >= 2 * len(cells)


def _known_columns(table: Table, roles: Roles, candidates: list[str]) -> tuple[str, ...]:
    """Of the columns named like known answers, those that hold the labels' own words, and not a yes/no flag."""
    if roles.item == (COLUMN_NAME,):
        return ()
    items = [name for name in roles.item if name in table]
    # A column "correct" that differs within an item says whether each label was right.
    flags = [name for name in candidates if names.words(name) == ("correct",) and items]
    candidates = [name for name in candidates if name not in flags or not varies_within(table, name, items)]
    if len(roles.annotator) == 1 and roles.annotator != (COLUMN_NAME,) and len(roles.label) > 1:
        twins = [[c for c in candidates if set(names.words(label)) < set(names.words(c))] for label in roles.label]
        if any(twins):
            return tuple(twin[0] if twin else "" for twin in twins)
    words = frozenset().union(*(vocabulary(table[name]) for name in roles.label))
    shares = Counter({name: overlap(vocabulary(table[name]), words) for name in candidates})
    return tuple(name for name, _ in shares.most_common(1))
