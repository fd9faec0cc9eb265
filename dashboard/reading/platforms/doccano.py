"""doccano: a zip with one file for each member of the project."""

from dataclasses import replace

from dashboard.reading import names
from dashboard.reading.account import Roles
from dashboard.reading.cells import unpacked
from dashboard.reading.formats.flatten import build_table
from dashboard.reading.options import FILE_NAME, ReadOptions
from dashboard.reading.table import Mapped, Records, Table

NAME = "doccano"
_LABELS = ("label", "labels", "cats", "entities")
_SHOWN = ("text", "data", "filename")


def read(document: Table | Records, options: ReadOptions) -> Mapped | None:
    keys = set(document.columns if isinstance(document, Table) else (key for one in document.head for key in one))
    questions = [name for name in _LABELS if name in keys]
    if "id" not in keys or not questions or keys.isdisjoint(_SHOWN):
        return None
    if any(names.says(key, names.ANNOTATOR) for key in keys):
        return None
    if isinstance(document, Records):
        labels = [record.get(questions[0]) for record in document.head]
        if not all(isinstance(label, list) for label in labels) or any("annotator" in str(one) for one in labels):
            return None
        table = build_table(document, document.numbered())
    elif "Comments" in keys or document[questions[0]].matches(r"\w#\w").any():
        table = document
    else:
        return None
    # An empty list is an example that the member has not reached, and not a "no" to every option.
    separator = "#" if isinstance(document, Table) else ""
    answers = {name: unpacked(table[name].only(~table[name].equals("[]")), separator) for name in questions}
    roles = Roles(
        item=("id",),
        annotator=(FILE_NAME,),
        label=tuple(questions),
        text=table.first_filled("text", "data"),
        image=table.first_filled("filename"),
    )
    return Mapped(replace(table, columns={**table.columns, **answers}), roles, closed=frozenset(questions))
