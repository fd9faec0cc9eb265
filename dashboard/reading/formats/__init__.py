"""From bytes to tables and records. The format is told by the content, since file names are often wrong."""

from collections.abc import Sequence

from crowdcore import InputError
from crowdcore.progress import Progress, silent, stage
from crowdcore.wording import listed
from dashboard.reading import names
from dashboard.reading.formats.archives import Unpacker, is_workbook
from dashboard.reading.formats.delimited import read_delimited
from dashboard.reading.formats.flatten import as_table
from dashboard.reading.formats.grid import Empty
from dashboard.reading.formats.json_text import looks_like_json, read_json
from dashboard.reading.formats.parquet import read_parquet
from dashboard.reading.formats.text import as_utf8
from dashboard.reading.formats.workbook import read_workbook
from dashboard.reading.options import ReadOptions
from dashboard.reading.source import Source
from dashboard.reading.table import Records, Table


def open_files(
    sources: Sequence[Source], options: ReadOptions, progress: Progress
) -> tuple[list[Table | Records], list[str]]:
    """All that the sources hold, and what there is to say about opening them."""
    if not sources:
        raise InputError("No file was given.")
    progress(0, "Opening the files")
    unpacker = Unpacker()
    members = list(dict.fromkeys(unpacker.unpack(sources)))
    notes = [f"Not read, as they are not data: {listed(unpacker.passed_over)}."] if unpacker.passed_over else []
    documents: list[Table | Records] = []
    western, empty = [], {}
    for done, source in enumerate(members):
        step = stage(progress, done / len(members), (done + 1) / len(members), f"Reading {source.name}")
        step(0, "")
        try:
            opened, encoding = _open(source, options, step)
        except Empty as problem:
            empty[source.name] = problem
            continue
        documents += opened
        western += [source.name] if encoding == "cp1252" and not options.encoding else []
    if not documents:
        raise next(iter(empty.values()))
    if empty:
        notes.append(f"Not read, as they hold no rows: {listed(empty)}.")
    if western:
        notes.append(f"{listed(western)}: read as Windows-1252. If letters look wrong, name the encoding (--encoding).")
    return documents, notes


def _open(source: Source, options: ReadOptions, progress: Progress) -> tuple[Sequence[Table | Records], str]:
    """What one file holds, and its encoding if it is text."""
    if is_workbook(source.content):
        return read_workbook(source, options), ""
    if source.content.startswith(b"PAR1"):
        return [read_parquet(source)], ""
    text, encoding = as_utf8(source, options.encoding)
    if looks_like_json(source.name, text):
        return [read_json(source, text)], encoding
    return [read_delimited(source, text, options.header_row, progress)], encoding


def open_key(source: Source, encoding: str) -> Table:
    """A file of known answers. Of several sheets, the one named as such, or else the first."""
    documents, _ = open_files([source], ReadOptions(encoding=encoding), silent)
    tables = [as_table(document) for document in documents]
    return next((table for table in tables if names.says(table.sheet, names.KNOWN)), tables[0])
