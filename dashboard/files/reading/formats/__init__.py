"""From bytes to tables and records. The format is told by the content, since names are often wrong."""

from collections.abc import Sequence

from crowdcore import InputError
from crowdcore.progress import Progress
from dashboard.files.options import ReadOptions
from dashboard.files.reading.formats.delimited import decode, read_delimited
from dashboard.files.reading.table import Records, Table
from dashboard.files.source import Source


def open_files(
    sources: Sequence[Source], options: ReadOptions, progress: Progress
) -> tuple[list[Table | Records], list[str]]:
    if not sources:
        raise InputError("No file was given.")
    return [read_delimited(source, decode(source), options.header_row) for source in sources], []


def open_key(source: Source) -> Table:
    return read_delimited(source, decode(source), None)


def as_table(document):  # type: ignore[no-untyped-def]
    return document
