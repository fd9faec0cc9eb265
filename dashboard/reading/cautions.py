"""What a dataset that opens cannot tell, and signs that it was damaged on its way here."""

from collections.abc import Iterator

from crowdcore import Question
from crowdcore.quality.limits import what_cannot_be_known
from crowdcore.wording import listed
from dashboard.reading import spelling
from dashboard.reading.column import Column

_ROUNDED = r"^-?\d([.,]\d+)?e\+\d\d$"
_NO_ID = "^(na|n/a|#n/a|nan|null|none)$"


def cautions(question: Question, item: Column, annotator: Column) -> Iterator[str]:
    data = question.data
    if not question.anonymous and not question.pairs:
        yield from what_cannot_be_known(data)
    if question.kind != "rating" and data.n_classes > 20 and 2 * data.n_classes > data.n_labels:
        yield f"{data.n_labels:,} labels fall into {data.n_classes} classes. Check that the label column is right."
    for role, ids in (("item", item), ("annotator", annotator)):
        if not ids.matches(f"{_ROUNDED}|{_NO_ID}").any():
            continue
        if (rounded := ids.matches(_ROUNDED)).any():
            yield (
                f"Some {role} ids, such as {listed(ids.take(rounded).counts(1))}, were rounded by a spreadsheet, and "
                "different ones may have become one. Use the file as it was exported."
            )
        if (odd := ids.matches(_NO_ID)).any():
            yield f"The {role} {listed(ids.take(odd).counts(1))} was taken as an id. Empty such cells if they are not."
    if data.n_annotators <= 100_000:
        first_spelling: dict[str, str] = {}
        # Numbers, and short ids in mixed case such as "aB", are as likely to be two people.
        for name in (name for name in data.annotator_ids if len(name) > 2 and not name.isdigit()):
            if (other := first_spelling.setdefault(spelling.key(name), name)) != name:
                yield f"The annotators '{other}' and '{name}' differ only in their spelling, and count as two people."
                break
