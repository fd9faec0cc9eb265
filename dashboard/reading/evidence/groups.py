"""Telling the columns that hold one question's labels from their look-alikes."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from dashboard.reading import limits, names, spelling
from dashboard.reading.agreement import Agreement
from dashboard.reading.conventions import translation
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.headings import shared_start, split_names
from dashboard.reading.raters import overlap

_ORDINALS = frozenset({"first", "second", "third", "fourth", "primary", "secondary"})
_OFTEN = 4
_SOME_COLUMNS = 8
_FEW_COLUMNS = 40
"""Among more columns than this, none is measured against the rest: they are a crowd, or a survey's items."""


def rater_columns(form: Form, candidates: Sequence[str]) -> tuple[str, ...]:
    """The largest group of columns that could each be an annotator's, or () if no two could."""
    usable = [name for name in candidates if not names.cannot_vote(name) and not describes_item(form, name)]
    # One "winner" or "count" sums up the raters. One for each person, with no raters beside them, is their answer.
    theirs = _largest(
        form, [name for name in candidates if names.cannot_vote(name) and is_someones(name, names.SECONDS)]
    )
    has_raters = sum(hints.person(name) > 0 for name in usable) > 1
    if len(theirs) > 1 and not has_raters and (cells := form.cells(theirs)).agreement(cells.row).value > 0:
        return tuple(theirs)
    runs = [run for stem, run in families(usable).items() if names.says(" ".join(stem), names.ANNOTATOR | names.LABEL)]
    if group := max(runs, key=len, default=[]):
        words, own = _words(form, group), set(group)
        joining = [
            name
            for name in usable
            if name not in own and not _is_about_labels(name) and form.words(name) and form.words(name) <= words
        ]
        group = _without_strangers(form, [*group, *(name for name in joining if _joins(form, name, group))], group)
    else:
        group = _without_strangers(form, _largest(form, [name for name in usable if not _is_about_labels(name)]))
    chosen = set(group)
    chosen |= {
        name
        for name in usable[:_FEW_COLUMNS]
        if group and name not in chosen and _spells_it_otherwise(form, name, group)
    }
    return tuple(name for name in usable if name in chosen) if len(chosen) > 1 else ()


def is_someones(name: str, also: frozenset[str] = frozenset()) -> bool:
    """Whether a name that is about the labels is one person's answer all the same, as "rater1_correct" is."""
    return bool(names.numbering(name) or hints.person(name)) and not names.cannot_answer(name, names.MAY_ANSWER | also)


def item_columns(form: Form, candidates: Sequence[str]) -> tuple[str, ...]:
    """The largest group of columns that could each be an item's, or () if no two could."""
    usable = [name for name in candidates if hints.annotator_column(form.wording(name)) < 2]
    usable = [name for name in usable if not is_about_response(name) or (name in names.NOTES and form.is_full(name))]
    usable = [name for name in usable if not (describes_item(form, name) and name == form.first)]
    group = _largest(form, usable, few_rows=len(form) < 30)
    # An item may be the word "time", but among a few columns that one is no item.
    personal = {
        name
        for name in group
        if hints.asks_about_respondent(form.wording(name))
        or (len(group) < 12 and names.cannot_vote(name))
        or names.is_total(name)
    }
    group = [name for name in group if name not in personal] if 2 * len(personal) < len(group) else group
    return tuple(group) if len(group) > 1 else ()


def is_about_response(name: str) -> bool:
    """Whether a survey tool adds such a column, or it holds a respondent's times or remarks."""
    words = names.words(name)
    is_tools = (
        "".join(words) in names.SURVEY
        or words[:1] == ("redcap",)
        or (len(words) > 1 and words[-1] in ("complete", "timestamp"))
    )
    is_timer = words[-2:] in (("first", "click"), ("last", "click"), ("page", "submit"), ("click", "count"))
    return (
        is_tools
        or is_timer
        or names.is_index(name)
        or (names.says(name, names.NOTES | names.SECONDS) and len(words) > 1 and not names.is_sentence(name))
        or names.says_only(name, names.NOTES)
    )


def label_and_name_columns(form: Form, candidates: Sequence[str]) -> dict[str, str]:
    """Where columns come as (label, name of its annotator), each label column with its name column."""
    usable = set(candidates)
    runs = families([name for name in form.table.columns if name in usable and not names.cannot_vote(name)], _ORDINALS)
    for stem, people in runs.items():
        if not names.says_only(" ".join(stem), names.ANNOTATOR | names.PERSON):
            continue
        # "rater1" beside "rater1_age" is not a pair.
        alongside = [
            labels
            for other, labels in runs.items()
            if other != stem
            and [names.numbering(one, _ORDINALS) for one in labels]
            == [names.numbering(one, _ORDINALS) for one in people]
            and (
                names.says(" ".join(other), names.LABEL)
                or (len(_words(form, labels)) <= len(_words(form, people)) and not set(stem) <= set(other))
            )
        ]
        # Nobody is named twice in a row, while raters often give the same label.
        if alongside and (cells := form.cells(people)).agreement(cells.row).value < 0.1:
            every = [name for labels in alongside for name in labels]
            alongside = alongside if len(split_names(every)) == len(every) else alongside[:1]
            return {label: who for labels in alongside for label, who in zip(labels, people, strict=True)}
    return {}


def families(columns: Sequence[str], numerals: frozenset[str] = frozenset()) -> dict[tuple[str, ...], list[str]]:
    """The columns whose names differ only in their numbering."""
    found = defaultdict(list)
    for name in columns:
        found[names.stem(name, numerals)].append(name)
    return {stem: members for stem, members in found.items() if len(members) > 1}


def describes_item(form: Form, name: str) -> bool:
    if names.numbering(name) and names.says(name, names.ANNOTATOR | names.LABEL):
        return False
    if not names.numbering(name) and names.says_only(name, names.ITEM | names.ID | names.TEXT | names.IMAGE):
        return True
    if names.words(name)[-1:] == ("id",) or name == names.OUTER_KEY:
        return True
    if form[name].n_distinct > 20 and _counts_up(form, name):
        return True
    is_first = name == next(iter(form.table.columns))
    if form[name].n_distinct < len(form.tables[0]) or len(form.tables[0]) <= (2 if is_first else 12):
        return False
    is_measured = form.is_numeric(name) and (not is_first or any("." in cell for cell in form.values(name)))
    return not is_measured or bool((np.diff(form[name].numbers[: len(form.tables[0])]) > 0).all())


def _counts_up(form: Form, name: str) -> bool:
    """Whether it holds whole numbers that each follow the largest before, as ids that are handed out in order do."""
    numbers = form[name].take(slice(1000)).compact().numbers if form.is_numeric(name) else np.array([np.nan])
    steps = np.diff(np.maximum.accumulate(numbers))
    return bool(np.count_nonzero(steps == 1) > 20 and np.isin(steps, (0, 1)).all() and not hints.person(name))


def _largest(form: Form, columns: Sequence[str], few_rows: bool = False) -> list[str]:
    """The most columns that draw on one set of labels, or on one range of numbers."""
    groups: list[tuple[set[str], list[str]]] = []
    for name in sorted(columns, key=lambda name: (-form[name].n_filled, -min(len(form.words(name)), 12) * few_rows)):
        own = form.words(name)
        if not own or (len(own) > limits.MAX_CLASSES and not _are_numbers(own)):
            continue
        for shared, members in groups[-200:]:
            if _share_labels(own, shared, form[name].n_filled) or (
                len(shared) > 3 and len(own) > 3 and _share_range(own, shared)
            ):
                shared |= own if len(shared) < 2000 else set()
                members.append(name)
                break
        else:
            groups.append((set(own), [name]))
    shared, members = max(groups, key=lambda group: len(group[1]), default=(set(), []))
    members = _with_stragglers(form, columns, members, shared)
    # Any two columns of small numbers look alike, so there a run such as r1, r2 stands alone.
    run = max(
        map(frozenset, families([name for name in members if re.search(r"\d", name)]).values()),
        key=len,
        default=frozenset[str](),
    )
    if 2 * len(run) >= len(members) and _are_numbers(shared) and not few_rows:
        members = [name for name in members if name in run or hints.person(name) >= 2]
    chosen = set(members)
    return [name for name in columns if name in chosen]


def _with_stragglers(form: Form, columns: Sequence[str], members: list[str], shared: set[str]) -> list[str]:
    """A column with a few cells may share no label with the first ones seen, and belong with them all the same."""
    chosen = set(members)
    for run in families(columns).values():
        if len(run) > 4 and sum(name in chosen for name in run) > 0.6 * len(run):
            chosen |= {name for name in run if _are_numbers(form.words(name)) == _are_numbers(shared)}
    if len(members) > _SOME_COLUMNS:
        chosen |= {name for name in columns if form.words(name) and form.words(name) <= shared}
        if "?" in (asked := shared_start(members)):
            chosen |= {name for name in columns if name.startswith(asked)}
    return [name for name in columns if name in chosen]


def _share_labels(own: frozenset[str], shared: set[str], n_cells: int) -> bool:
    """A column of 0 and 1 does not belong with one that runs from 0 to 200, unless it has too few cells to tell."""
    is_like_sized = len(own) <= 3 * len(shared) + 2 and (len(shared) <= 4 * len(own) + 4 or n_cells < 2 * len(shared))
    return 2 * len(own & shared) >= min(len(own), len(shared)) and is_like_sized


def _share_range(own: frozenset[str], shared: set[str]) -> bool:
    if not (_are_numbers(own) and _are_numbers(shared)):
        return False
    ends = np.array([np.percentile([*map(spelling.as_number, words)], (0, 100)) for words in (own, shared)])
    return bool(ends[:, 1].min() - ends[:, 0].max() > 0.4 * (ends[:, 1].max() - ends[:, 0].min()))


def _joins(form: Form, name: str, run: Sequence[str]) -> bool:
    """Whether a column in the labels of "rater1" and "rater2" is one more rater's. Any flag has their yes and no."""
    # Much that is said of an item rises with its ratings, so among numbers only a person's name will do.
    return hints.person(name) >= 2 or (not _are_numbers(form.words(name)) and _best_agreement(form, name, run).low > 0)


def _without_strangers(form: Form, group: list[str], run: Sequence[str] = ()) -> list[str]:
    """Without what is written in the raters' own labels and is no vote: a length, the source's label, their majority.

    A rater who answers at random agrees with nobody either. So the name must stand out too, and not just the cells.
    """
    if not 2 < len(group) <= _FEW_COLUMNS or not form.table.has_header:
        return group
    people = [name for name in group if name in run or hints.person(name)]
    common = names.ABOUT_ITEM | names.ABOUT_PERSON | names.BOOKKEEPING | {"target", "original"}
    if len(people) > 1:
        # "orion_label" is like "human_label", while "orion_score" may be any measure.
        theirs = () if _are_numbers(_words(form, group)) else [word for one in people for word in names.words(one)]
        common |= (names.LABEL | names.CRITERIA | names.TEXT).difference(theirs)
    core = [name for name in group if name in people or not names.says(name, common)]
    core = core if len(core) > 1 else group
    if len(core) < 3:
        return core
    summaries = _summaries(form, core)
    odd = [name for name in core if name not in people]
    odd = [name for name in odd if name in summaries or _best_agreement(form, name, core).high <= 0.25]
    styles = {_style(name) for name in core if name not in odd}
    strangers = [name for name in odd if run or _style(name) not in styles] if len(core) - len(odd) > 1 else []
    return [name for name in core if name not in strangers]


def _best_agreement(form: Form, name: str, others: Sequence[str]) -> Agreement:
    pairs = [form.cells([name, other]) for other in others[:_SOME_COLUMNS] if other != name]
    return max((pair.agreement(pair.row) for pair in pairs), key=lambda one: one.high)


def _summaries(form: Form, columns: Sequence[str]) -> list[str]:
    """The full columns that are never outvoted, where most are outvoted often."""
    cells = form.cells(columns)
    _, vote, size = np.unique(cells.label * len(form) + cells.row, return_inverse=True, return_counts=True)
    wins = 2 * size[vote] > np.bincount(cells.row)[cells.row]
    n_lost = np.bincount(cells.column[~wins & np.isin(cells.row, cells.row[wins])], minlength=len(columns))
    never = [name for name, n in zip(columns, n_lost, strict=True) if not n and form.is_full(name)]
    return never if np.median(n_lost) >= _OFTEN else []


def _style(name: str) -> tuple[bool, ...]:
    return name[:1].isupper(), any(map(str.isdigit, name))


def _spells_it_otherwise(form: Form, name: str, group: Sequence[str]) -> bool:
    """Whether the column is one more rater's, who writes Y and N for the others' yes and no."""
    own, words = form.words(name), _words(form, group[:_FEW_COLUMNS])
    if (
        len(own) < 2
        or len(own) > 30
        or overlap(own, words) == 1
        or not translation(own, words)
        or _is_about_labels(name)
    ):
        return False
    if hints.person(name) or (
        not _are_numbers(own)
        and not _are_numbers(words)
        and _style(name) == _style(group[0])
        and not names.says(name, names.ABOUT_ITEM)
        and not hints.criterion(name)
    ):
        return True
    both = form.cells([name, group[0]])
    return both.agreement(both.row).low > 0.2 and not hints.criterion(name)


def _words(form: Form, columns: Sequence[str]) -> frozenset[str]:
    return frozenset().union(*map(form.words, columns))


def _are_numbers(words: frozenset[str] | set[str]) -> bool:
    return all(spelling.as_number(word) == spelling.as_number(word) for word in words)


def _is_about_labels(name: str) -> bool:
    return names.says_only(name, names.LABEL | names.BOOKKEEPING) and not names.numbering(name)
