"""MACE's input: no header, a line for each item and a column for each annotator."""

from dashboard.reading.account import Roles
from dashboard.reading.guess import is_long
from dashboard.reading.options import COLUMN_NAME, ROW_NUMBER, ReadOptions
from dashboard.reading.raters import find_raters, refuse_counts
from dashboard.reading.table import Mapped, Records, Table

NAME = "MACE"


def read(document: Table | Records, options: ReadOptions) -> Mapped | None:
    if not isinstance(document, Table) or document.has_header or options.item or options.annotator or options.label:
        return None
    used = [name for name in document.columns if document[name].n_filled]
    raters = find_raters(document, used)
    # An annotator with a few labels of a rare class shares none with the others, and is an annotator still.
    others = [name for name in used if name not in raters]
    if not raters or is_long(document, used, raters) or any(2 * document[n].n_filled > len(document) for n in others):
        return None
    refuse_counts(document, used)
    return Mapped(document, Roles(item=(ROW_NUMBER,), annotator=(COLUMN_NAME,), label=tuple(used)))
