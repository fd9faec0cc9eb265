"""Opening all the files, and putting their answers together by question."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crowdcore import InputError
from crowdcore.progress import Progress, stage
from dashboard.reading import limits
from dashboard.reading.column import Column
from dashboard.reading.copies import file_names
from dashboard.reading.doubt import Doubt, listed
from dashboard.reading.formats import open_files
from dashboard.reading.known import holds_only_answers
from dashboard.reading.mapping import given_roles, map_document, preview
from dashboard.reading.options import ALL_SHEETS, COLUMN_NAME, ROW_NUMBER, ReadOptions
from dashboard.reading.platforms.label_studio import reconcile
from dashboard.reading.responses import Responses, responses_by_question
from dashboard.reading.source import Source
from dashboard.reading.table import Mapped, Records, Table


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
    if options.sheet != ALL_SHEETS:
        documents = _one_sheet_each(documents, options, notes)
    mapped = []
    for done, document in enumerate(documents):
        progress(0.8 + 0.2 * done / len(documents), f"Finding the columns of {document.name}")
        mapped.append(map_document(document, options, among_others=len(documents) > 1))
    _check_named_columns(mapped, options)
    mapped = mapped if options.item or options.annotator else reconcile(mapped)
    notes += [] if options.annotator else _same_sheet_again(mapped)
    return Gathered(mapped, keys, [*notes, *dict.fromkeys(note for one in mapped for note in one.notes)])


def answers_by_question(mapped: Sequence[Mapped]) -> dict[str, Responses]:
    short_names = file_names([one.table for one in mapped])
    per_table = [responses_by_question(one, at, short_names[at]) for at, one in enumerate(mapped)]
    # Hand-kept files of one question each are about the same one, whatever each calls its column.
    if all(len(questions) == 1 and not one.platform for one, questions in zip(mapped, per_table, strict=True)):
        per_table = [dict.fromkeys(per_table[0], *questions.values()) for questions in per_table]
    parts: dict[str, list[Responses]] = defaultdict(list)
    for one, short_name, questions in zip(mapped, short_names, per_table, strict=True):
        for question, responses in questions.items():
            if one.roles.item == (ROW_NUMBER,) and any(_share_annotator(responses, p) for p in parts[question]):
                # The same people again: this is a further batch, and its first row is not the first item.
                responses = replace(
                    responses, item=Column.join([Column.repeat(short_name, len(responses)), responses.item], " ")
                )
            parts[question].append(responses)
    for pieces in parts.values():
        limits.check_count("The input", sum(map(len, pieces)), limits.MAX_LABELS, "labels")
    return {question: Responses.stack(pieces) for question, pieces in parts.items()}


def _check_named_columns(mapped: Sequence[Mapped], options: ReadOptions) -> None:
    """A column that the user named must be in at least one of the files."""
    columns = {name: column for one in reversed(mapped) for name, column in one.table.columns.items()}
    try:
        given_roles(replace(mapped[0], table=replace(mapped[0].table, columns=columns)), options, must_exist=True)
    except Doubt as doubt:
        doubt.tables = tuple(map(preview, mapped))
        raise


def _same_sheet_again(mapped: Sequence[Mapped]) -> list[str]:
    """Copies of one form, each filled in by another person, look like exports of one table of raters."""
    first, last = mapped[0], mapped[-1]
    if first is last or first.roles != last.roles or first.roles.annotator != (COLUMN_NAME,):
        return []
    ids = (one.table.get(one.roles.item[0]).counts().keys() for one in (first, last))
    if next(ids) != next(ids):
        return []
    return [
        f"The files have the same rows and columns, and {listed(first.roles.label)} were taken as annotators. If "
        "they are questions, and each file is one person's, make the file the annotator (--annotator '(file name)')."
    ]


def _share_annotator(some: Responses, others: Responses) -> bool:
    return not some.annotator.counts().keys().isdisjoint(others.annotator.counts())


def _one_sheet_each(documents: list[Table | Records], options: ReadOptions, notes: list[str]) -> list[Table | Records]:
    """Of each workbook, the only sheet that can be read as labels."""
    by_file: dict[int, list[Table | Records]] = defaultdict(list)
    for document in documents:
        by_file[id(document.source)].append(document)
    chosen = []
    for sheets in by_file.values():
        readable = [sheet for sheet in sheets if len(sheets) == 1 or _has_labels(sheet, options, len(by_file) > 1)]
        if len(readable) != 1:
            raise Doubt(
                f"{sheets[0].source.name} has {len(sheets)} sheets. Which holds the labels?",
                "sheet",
                [*(sheet.sheet for sheet in sheets if isinstance(sheet, Table)), ALL_SHEETS],
            )
        if len(sheets) > 1:
            others = listed(sheet.sheet for sheet in sheets if isinstance(sheet, Table) and sheet not in readable)
            notes.append(f"{readable[0].name} was read. No labels were found in {others}.")
        chosen += readable
    return chosen


def _has_labels(sheet: Table | Records, options: ReadOptions, among_others: bool) -> bool:
    try:
        map_document(sheet, options, among_others)
    except InputError:
        return False
    return True
