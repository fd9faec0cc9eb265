"""From opened files to tables whose columns have roles: the platform's, the user's, or guessed ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from crowdcore import InputError
from crowdcore.wording import listed
from dashboard.reading import names, spelling
from dashboard.reading.account import Roles, TablePreview
from dashboard.reading.cells import readable
from dashboard.reading.columns_left import unused_answers, uses, with_lesser_roles
from dashboard.reading.copies import file_names
from dashboard.reading.doubt import Doubt
from dashboard.reading.evidence.choice import contenders
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.groups import describes_item, item_columns, rater_columns
from dashboard.reading.evidence.weights import Candidate
from dashboard.reading.formats.flatten import as_table
from dashboard.reading.headings import split_names
from dashboard.reading.linking import linked
from dashboard.reading.options import (
    COLUMN_NAME,
    FILE_NAME,
    NAME_END,
    NAME_START,
    NO_COLUMN,
    ROW_NUMBER,
    STAND_INS,
    ReadOptions,
)
from dashboard.reading.platforms import read_platform, reconcile
from dashboard.reading.reshaping import reshaped
from dashboard.reading.responses import describe_layout
from dashboard.reading.rivals import describe_rival
from dashboard.reading.table import Mapped, Records, Table

_PREVIEW_ROWS = 50
_SINGLE_COLUMNS = {
    "question": "question_column",
    "text": "text",
    "image": "image",
    "seconds": "seconds",
    "time": "time",
    "left": "left",
    "right": "right",
    "batch": "batch",
}
"""The roles that one column at most can have, each with the option that names it."""


def opened(document: Table | Records, options: ReadOptions) -> Mapped:
    """The document as its platform reads it, or else as a table whose columns have no roles yet."""
    mapped = read_platform(document, options) if isinstance(document, Records) else None
    table = as_table(document) if mapped is None else mapped.table
    try:
        return mapped or read_platform(table, options) or reshaped(table)
    except Doubt as doubt:
        doubt.tables = (preview(Mapped(table, Roles())),)
        raise


def map_tables(tables: Sequence[Mapped], options: ReadOptions, explain: bool = True) -> list[Mapped]:
    """The opened tables with their roles. With `explain`, a doubt between readings says what each would give."""
    try:
        _check_named_columns(tables, options)
        given = [given_roles(one, options, must_exist=False) for one in tables]
        mapped = [_overruled(one, roles) if one.platform else one for one, roles in zip(tables, given, strict=True)]
        for places, form in _forms(tables, given, options):
            found = contenders(form)
            if found[0].doubt:
                raise _doubt(form, found, tables, options) if explain else InputError(found[0].doubt)
            for at in places:
                mapped[at] = _as_read(tables[at], form, found[0], says=at == places[0])
        for one in mapped:
            _check_layout(one)
        mapped = reconcile(mapped if options.item else linked(mapped), options)
    except Doubt as doubt:
        doubt.tables = tuple(map(preview, tables)) if explain else ()
        raise
    cleared: dict[str, Any] = {
        role: "" for role, name in _SINGLE_COLUMNS.items() if getattr(options, name) == NO_COLUMN
    }
    cleared |= {"known": ()} if options.known == NO_COLUMN else {}
    return [replace(one, roles=replace(one.roles, **cleared)) for one in mapped]


def _forms(tables: Sequence[Mapped], given: Sequence[Roles], options: ReadOptions) -> Iterator[tuple[list[int], Form]]:
    """The tables of no platform, those with the same columns together, each group after its positions."""
    files = file_names([one.table for one in tables])
    groups: dict[frozenset[str], list[int]] = defaultdict(list)
    for at in (at for at, one in enumerate(tables) if not one.platform):
        groups[frozenset(tables[at].table.columns)].append(at)
    seen: set[str] = set()
    for columns, places in groups.items():
        roles = given[places[0]]
        roles = replace(roles, question=NO_COLUMN) if options.question_column == NO_COLUMN else roles
        if len(roles.annotator) > 1 and not roles.label:
            # Several annotator columns and no label column: they are the annotators' own columns.
            roles = replace(roles, annotator=(COLUMN_NAME,), label=roles.annotator)
        form = Form(
            [tables[at].table for at in places],
            [files[at] for at in places],
            roles,
            len(groups) > 1 or len(places) < len(tables),
        )
        named = options.label or options.annotator * (len(options.annotator) > 1)
        if named and seen and set(roles.label) <= seen:
            form = _with_newcomers(form, seen)
        seen |= columns
        yield places, form


def _with_newcomers(form: Form, seen: set[str]) -> Form:
    """The user chose among the columns that were there. A later file's further raters, or items, join them."""
    given = form.given
    if not given.label:
        return replace(
            form, ignored=frozenset(name for name in seen.intersection(form.free) if not describes_item(form, name))
        )
    if any(name in form.table for name in given.annotator) and COLUMN_NAME not in given.item:
        return form
    new = [name for name in form.every_free if name not in seen]
    group = (item_columns if COLUMN_NAME in given.item else rater_columns)(form, [*given.label, *new])
    joining = tuple(name for name in new if name in group) if set(given.label) & set(group) else ()
    return replace(form, given=replace(given, label=given.label + joining))


def _as_read(opened: Mapped, form: Form, found: Candidate, says: bool) -> Mapped:
    table, roles = opened.table, with_lesser_roles(form, found.roles)
    notes = [f"{table.name}: {found.note}"] * bool(found.note) + unused_answers(form, roles) if says else []
    if says and roles.question in (NAME_START, NAME_END):
        asked = dict.fromkeys(parts[roles.question == NAME_END] for parts in split_names(roles.label).values())
        notes.append(f"{table.name}: the columns' names give the questions {listed(asked, 12)}.")
    is_mace = not table.has_header and roles.item == (ROW_NUMBER,) and roles.annotator == (COLUMN_NAME,)
    return Mapped(table, roles, platform="MACE" * is_mace, notes=(*opened.notes, *notes))


def _doubt(form: Form, found: Sequence[Candidate], tables: Sequence[Mapped], options: ReadOptions) -> Doubt:
    rivals = [
        describe_rival(one.roles, options, lambda chosen: map_tables(tables, chosen, explain=False)) for one in found
    ]
    option = "annotator" if len({one.roles.annotator for one in found}) > 1 or len(found) == 1 else "item"
    problem = f"{form.table.name}: {found[0].doubt} Its columns are {listed(form.table.columns, 12)}."
    return Doubt(problem, option, [*form.free, FILE_NAME], rivals=[one for one in rivals if one])


def _check_named_columns(tables: Sequence[Mapped], options: ReadOptions) -> None:
    """A column that the user named must be in at least one of the files."""
    columns = {name: column for one in reversed(tables) for name, column in one.table.columns.items()}
    together = replace(tables[0].table, columns={**tables[0].table.columns, **columns})
    given_roles(replace(tables[0], table=together), options, must_exist=True)
    if bool(options.left) != bool(options.right) or options.left == options.right not in ("", NO_COLUMN):
        raise Doubt(
            "A comparison has two sides, each in a column of its own.", "right" if options.left else "left", columns
        )


def preview(mapped: Mapped) -> TablePreview:
    table, head = mapped.table, slice(_PREVIEW_ROWS)
    columns = [[readable(cell[:300]) for cell in column.cells(head)] for column in table.columns.values()]
    return TablePreview(
        name=table.name,
        source=table.source,
        format=table.format,
        platform=mapped.platform,
        layout=describe_layout(mapped.roles) if mapped.roles.label else "",
        columns=tuple(table.columns),
        rows=tuple(zip(*columns, strict=True)),
        row_numbers=tuple(table.row_numbers[head].tolist()),
        n_rows=len(table),
        header_row=table.header_row,
        roles=mapped.roles,
        sheets=table.sheets,
        uses=uses(mapped) if mapped.roles.label else {},
    )


def given_roles(mapped: Mapped, options: ReadOptions, must_exist: bool) -> Roles:
    """The roles that the options give to this table's columns."""
    table, prefix = mapped.table, mapped.prefix

    def find(option: str, wanted: Sequence[str]) -> tuple[str, ...]:
        return _find_columns(table, [name for name in wanted if name not in ("", NO_COLUMN)], option, must_exist)

    return Roles(
        item=find("item", options.item),
        annotator=find("annotator", options.annotator),
        label=find("label", [prefix + name if prefix + name in table else name for name in options.label]),
        known=find("known", [options.known])[:1],
        **{role: "".join(find(name, [getattr(options, name)])[:1]) for role, name in _SINGLE_COLUMNS.items()},
    )


def _find_columns(table: Table, wanted: Sequence[str], option: str, must_exist: bool) -> tuple[str, ...]:
    """Columns by name in any case, by position from 1, or as a list with commas."""
    if not wanted:
        return ()
    known = [*table.columns, *STAND_INS.get(option, ())]
    by_key = {str(position): name for position, name in enumerate(table.columns, start=1)}
    by_key |= {"item": names.OUTER_KEY} if names.OUTER_KEY in table else {}
    by_key |= {spelling.key(name): name for name in reversed(known)}
    found = []
    for typed in wanted:
        for part in [typed] if spelling.key(typed) in by_key else typed.split(","):
            if spelling.key(part) in by_key:
                found.append(part if part in table else by_key[spelling.key(part)])
            elif must_exist:
                near = get_close_matches(spelling.key(part), by_key, n=1)
                hint = f" Did you mean '{by_key[near[0]]}'?" if near else ""
                raise Doubt(f"{table.name} has no column '{part}'.{hint}", option, known)
    return tuple(dict.fromkeys(found))


def _overruled(mapped: Mapped, given: Roles) -> Mapped:
    """The platform's roles, but for those that the user gave."""
    roles = mapped.roles
    if given.label and given.label != roles.label:
        twins = dict(zip(roles.label, roles.known, strict=False))
        question = roles.question if set(given.label) <= set(roles.label) else ""
        roles = replace(roles, known=tuple(twins.get(name, "") for name in given.label), question=question)
        mapped = replace(mapped, closed=mapped.closed | {name.removeprefix(mapped.prefix) for name in given.label})
    return replace(mapped, roles=replace(roles, **{role: name for role, name in vars(given).items() if name}))


def _check_layout(mapped: Mapped) -> None:
    table, roles = mapped.table, mapped.roles
    if not roles.label and not mapped.remedy and mapped.platform:
        raise Doubt(f"{table.name} is from {mapped.platform}, and holds no answers yet.", "label", table.columns)
    if not roles.annotator:
        problem = f"{table.name} is from {mapped.platform}, and does not say which worker gave each label."
        raise Doubt(f"{problem} {mapped.remedy} Or does a column name them?".replace("  ", " "), "annotator", ())
    for role in ("item", "label"):
        if not getattr(roles, role):
            raise Doubt(f"{table.name}: no column is plainly the {role}. Which is it?", role, table.columns)
    used = [*roles.item, *roles.annotator, *roles.label]
    if twice := [name for name in dict.fromkeys(used[: -len(roles.label)]) if used.count(name) > 1]:
        role = "label" if twice[0] in roles.label else "annotator"
        others = [name for name in table.columns if name not in used]
        raise Doubt(f"{table.name}: '{twice[0]}' cannot have two roles. Which column is the {role}?", role, others)
    n_per_question = len(roles.label)
    if len(roles.annotator) > 1 and roles.question in (NAME_START, NAME_END):
        per_question = Counter(parts[roles.question == NAME_END] for parts in split_names(roles.label).values())
        n_per_question = max(per_question.values()) * (len(set(per_question.values())) == 1) if per_question else 0
    if len(roles.annotator) > 1 and (len(roles.annotator) != n_per_question or set(roles.annotator) - {*table.columns}):
        raise Doubt(
            f"{table.name}: {len(roles.annotator)} annotator columns cannot be paired with {len(roles.label)} label "
            "columns. Give one annotator column, or one for each label column, in the same order.",
            "annotator",
            (),
        )
    if COLUMN_NAME in roles.item and len(roles.item) > 1:
        raise InputError(f"{table.name}: where each column is an item, no other column can name the item too.")
