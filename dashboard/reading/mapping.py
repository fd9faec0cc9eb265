"""From opened files to tables whose columns have roles: the platform's, the user's, or guessed ones."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from crowdcore import InputError
from dashboard.reading import spelling
from dashboard.reading.account import Roles, TablePreview
from dashboard.reading.cells import readable
from dashboard.reading.doubt import Doubt, listed
from dashboard.reading.formats.flatten import as_table
from dashboard.reading.guess import guess_roles
from dashboard.reading.options import COLUMN_NAME, NO_COLUMN, STAND_INS, ReadOptions
from dashboard.reading.platforms import read_platform
from dashboard.reading.raters import passed_over
from dashboard.reading.responses import describe_layout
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


def map_document(document: Table | Records, options: ReadOptions, among_others: bool) -> Mapped:
    """With `among_others`, a column that the options name may be in one of the other files only."""
    mapped = read_platform(document, options) if isinstance(document, Records) else None
    table = as_table(document) if mapped is None else mapped.table
    try:
        mapped = mapped or read_platform(table, options)
        given = given_roles(mapped or Mapped(table, Roles()), options, must_exist=not among_others)
        mapped = _overruled(mapped, given) if mapped else _guessed(table, given, among_others)
        _check_layout(mapped)
    except Doubt as doubt:
        doubt.tables = (preview(mapped or Mapped(table, Roles())),)
        raise
    cleared: dict[str, Any] = {
        role: "" for role, name in _SINGLE_COLUMNS.items() if getattr(options, name) == NO_COLUMN
    }
    if options.known == NO_COLUMN:
        cleared["known"] = ()
    return replace(mapped, roles=replace(mapped.roles, **cleared))


def preview(mapped: Mapped) -> TablePreview:
    table, head = mapped.table, slice(_PREVIEW_ROWS)
    columns = [[readable(cell[:300]) for cell in c.cells(head)] for c in table.columns.values()]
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


def _guessed(table: Table, given: Roles, among_others: bool) -> Mapped:
    roles = guess_roles(table, given, among_others)
    if roles.annotator == (COLUMN_NAME,) and not given.label and (unused := passed_over(table, roles)):
        note = f"{table.name}: {listed(unused)} did not vote. If they should, give them the role of label (--label)."
        return Mapped(table, roles, notes=(note,))
    return Mapped(table, roles)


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
    if len(roles.annotator) > 1 and (
        len(roles.annotator) != len(roles.label) or set(roles.annotator) - {*table.columns}
    ):
        raise Doubt(
            f"{table.name}: {len(roles.annotator)} annotator columns cannot be paired with {len(roles.label)} label "
            "columns. Give one annotator column, or one for each label column, in the same order.",
            "annotator",
            (),
        )
    if COLUMN_NAME in roles.item and len(roles.item) > 1:
        raise InputError(f"{table.name}: where each column is an item, no other column can name the item too.")
