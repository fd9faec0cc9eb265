"""Opening all the files, and choosing the sheets and the reading."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from crowdcore import InputError
from crowdcore.progress import Progress, stage
from crowdcore.wording import count, listed
from dashboard.reading import names
from dashboard.reading.doubt import Doubt
from dashboard.reading.formats import open_files
from dashboard.reading.known import holds_only_answers
from dashboard.reading.mapping import map_tables, opened
from dashboard.reading.options import ALL_SHEETS, COLUMN_NAME, FILE_NAME, ReadOptions
from dashboard.reading.responses import ids_in
from dashboard.reading.source import Source
from dashboard.reading.table import Mapped, Table


@dataclass(frozen=True)
class Gathered:
    mapped: Sequence[Mapped]
    keys: Sequence[Table]
    """The files that hold known answers and no labels."""
    notes: Sequence[str]


def gather(sources: Sequence[Source], options: ReadOptions, progress: Progress) -> Gathered:
    documents, notes = open_files(sources, options, stage(progress, 0, 0.8))
    keys = [document for document in documents if isinstance(document, Table) and holds_only_answers(document)]
    if len(keys) == len(documents) and not (options.label or options.annotator):
        raise InputError(
            f"{keys[0].name} holds known answers, and no annotator's labels. Give it together with the label file."
        )
    keys = keys if len(keys) < len(documents) else []
    documents = [document for document in documents if document not in keys]
    progress(0.8, "Finding the columns")
    tables = [opened(document, options) for document in documents]
    if options.sheet != ALL_SHEETS:
        tables = _sheets_with_labels(tables, options, notes)
    mapped = map_tables(tables, options)
    return Gathered(mapped, keys, [*notes, *dict.fromkeys(note for one in mapped for note in one.notes)])


def _sheets_with_labels(tables: list[Mapped], options: ReadOptions, notes: list[str]) -> list[Mapped]:
    """Of each workbook, the only sheet that can be read as labels, or its sheets of one rater or question each."""
    by_file: dict[int, list[Mapped]] = defaultdict(list)
    for one in tables:
        by_file[id(one.table.source)].append(one)
    chosen = []
    for sheets in by_file.values():
        if len(sheets) == 1:
            chosen += sheets
            continue
        company = [one for one in tables if one not in sheets and not one.table.sheets[1:]][:1]
        each = _sheet_each(sheets, options)
        alone = [one for one in sheets if one not in each and _read([one, *company], options)]
        readable = each if each and not alone else alone
        if (each and alone) or len(alone) > 1 or not readable:
            problem = f"{sheets[0].table.source.name} has {len(sheets)} sheets. Which holds the labels?"
            raise Doubt(problem, "sheet", [*(one.table.sheet for one in sheets), ALL_SHEETS])
        if others := [one.table.sheet for one in sheets if one not in readable]:
            read = readable[0].table.name + f" and {count(len(readable) - 1, 'more sheet')}" * (len(readable) > 1)
            notes.append(f"{read} {'were' if readable[1:] else 'was'} read. No labels were found in {listed(others)}.")
        chosen += readable
    return chosen


def _sheet_each(sheets: list[Mapped], options: ReadOptions) -> list[Mapped]:
    """The sheets that are one rater's each, or one question's; [] if there are none."""
    usable = [
        one
        for one in sheets
        if not names.cannot_vote(one.table.sheet) and not names.says(one.table.sheet, names.GUIDES)
    ]
    by_columns: dict[frozenset[str], list[Mapped]] = defaultdict(list)
    for one in usable:
        by_columns[frozenset(one.table.columns)].append(one)
    for group in (usable, max(by_columns.values(), key=len, default=[])):
        mapped = _read(group, options) if len(group) > 1 else []
        if mapped and all(
            FILE_NAME in (*one.roles.annotator, one.roles.question)
            or len(one.roles.label) == 1 == one.roles.annotator.count(COLUMN_NAME)
            for one in mapped
        ):
            ids = [ids_in(one.table, one.roles.item) if one.items is None else one.items for one in mapped]
            if all(sum((own.positions_in(other.compact()) >= 0).any() for other in ids) > 1 for own in ids):
                return group
    return []


def _read(tables: list[Mapped], options: ReadOptions) -> list[Mapped]:
    try:
        return map_tables(tables, options, explain=False)
    except InputError:
        return []
