"""From opened files to tables whose columns have roles: the platform's, the user's, or guessed ones."""

from collections.abc import Sequence
from dataclasses import replace

from crowdcore import InputError
from dashboard.files.account import Roles, TablePreview
from dashboard.files.options import COLUMN_NAME, FILE_NAME, NO_COLUMN, ROW_NUMBER, ReadOptions
from dashboard.files.reading import spelling
from dashboard.files.reading.cells import readable
from dashboard.files.reading.doubt import Doubt
from dashboard.files.reading.formats.flatten import as_table
from dashboard.files.reading.guess import guess_roles
from dashboard.files.reading.platforms import read_platform
from dashboard.files.reading.responses import describe_layout
from dashboard.files.reading.table import Mapped, Records, Table

_PREVIEW_ROWS = 50
_EXTRAS = ("text", "image", "seconds", "time")
_STAND_INS = {"item": (ROW_NUMBER, COLUMN_NAME, FILE_NAME), "annotator": (FILE_NAME, COLUMN_NAME, ROW_NUMBER)}


def map_document(document: Table | Records, options: ReadOptions, among_others: bool) -> Mapped:
    mapped = read_platform(document, options) if isinstance(document, Records) else None
    table = as_table(document) if mapped is None else mapped.table
    try:
        mapped = mapped or read_platform(table, options)
        table = table if mapped is None else mapped.table
        given = _given_roles(table, options, "" if mapped is None else mapped.prefix)
        if mapped is None:
            mapped = Mapped(table, guess_roles(table, given, among_others))
        else:
            mapped = _overruled(mapped, given)
        _check_layout(mapped)
    except Doubt as doubt:
        doubt.tables = (preview(mapped or Mapped(table, Roles())),)
        raise
    roles = mapped.roles
    cleared: dict[str, str] = {role: "" for role in _EXTRAS if getattr(options, role) == NO_COLUMN}
    return replace(mapped, roles=replace(roles, known=() if options.known == NO_COLUMN else roles.known, **cleared))  # type: ignore[arg-type]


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
        roles=mapped.roles,
        sheets=table.sheets,
    )


def _given_roles(table: Table, options: ReadOptions, prefix: str) -> Roles:
    def one(role: str) -> tuple[str, ...]:
        name = getattr(options, role)
        return () if name in ("", NO_COLUMN) else _find_columns(table, [name], role)[:1]

    return Roles(
        item=_find_columns(table, options.item, "item"),
        annotator=_find_columns(table, options.annotator, "annotator"),
        label=_find_columns(table, [prefix + n if prefix + n in table else n for n in options.label], "label"),
        known=one("known"),
        **{role: "".join(one(role)) for role in _EXTRAS},
    )


def _find_columns(table: Table, wanted: Sequence[str], role: str) -> tuple[str, ...]:
    """Columns by name in any case, by position from 1, or as a list with commas."""
    known = [*table.columns, *_STAND_INS.get(role, ())]
    by_key = {str(position): name for position, name in enumerate(table.columns, start=1)}
    by_key |= {spelling.key(name): name for name in reversed(known)}
    found = []
    for typed in wanted:
        for part in [typed] if spelling.key(typed) in by_key else typed.split(","):
            if spelling.key(part) not in by_key:
                raise Doubt(f"{table.name} has no column '{part}'.", role, known)
            found.append(part if part in table else by_key[spelling.key(part)])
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
    if len(roles.annotator) > 1 and (
        len(roles.annotator) != len(roles.label) or set(roles.annotator) - {*table.columns}
    ):
        raise InputError(
            f"{table.name}: {len(roles.annotator)} annotator columns cannot be paired with {len(roles.label)} label "
            "columns. Give one annotator column, or one for each label column, in the same order."
        )
    if COLUMN_NAME in roles.item and len(roles.item) > 1:
        raise InputError(f"{table.name}: where each column is an item, no other column can name the item too.")
