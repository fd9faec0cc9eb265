"""The reading in which a whole table is one annotator's work."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from crowdcore.wording import listed
from dashboard.reading import names
from dashboard.reading.agreement import agreement
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.answers import own_answers
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.keys import item_of_each_row
from dashboard.reading.evidence.points import annotator_points, as_questions, item_points
from dashboard.reading.evidence.weights import WEIGHTS, Candidate
from dashboard.reading.options import COLUMN_NAME, FILE_NAME, ROW_NUMBER

_MOST_QUESTIONS = 12


def readings(form: Form) -> Iterator[Candidate]:
    """With no other file beside it, that is far more likely a misreading, so the user is asked."""
    given = form.given
    is_open = given.annotator in ((), (FILE_NAME,)) and len(set(form.files)) == 1
    if COLUMN_NAME in given.item or not (is_open or given.annotator == (COLUMN_NAME,)):
        return
    key = item_of_each_row(form, form.free)
    labels = given.label or own_answers(form, [name for name in form.free if name not in key.columns(form)])
    # A lone column with a person's name is that person's.
    is_signed = len(labels) == 1 and hints.person(labels[0]) >= 2
    (who,) = given.annotator or (COLUMN_NAME if is_signed else FILE_NAME,)
    could_be_several = who == FILE_NAME and (
        given.annotator or (form.table.has_header and len(labels) <= 100 and not _is_run(labels))
    )
    if not labels or (len(labels) > 1 and not could_be_several):
        return
    evidence = as_questions(labels)
    # A column that the items need besides their id is more likely the annotator, unless it is a system or the like.
    n_unexplained = int(any(annotator_points(form, name) >= 0 for name in key.ids[1:]))
    n_unexplained += 2 * any(form[name].n_distinct > 1 for name in form.named_annotators if name not in key.ids)
    evidence |= {
        "criteria": max(2 * evidence["criteria"], _unlike_raters(form, labels)),
        "annotator": annotator_points(form, FILE_NAME) + 2.0 * is_signed,
        "item": item_points(form, key.ids[0]) / 2 - (key.ids == (ROW_NUMBER,) and not form.among_others),
        "repeated": WEIGHTS.repeated * form.repeated(key.columns(form), form.sample(key.ids[0])),
        "a respondent's": -1.0 * any(map(hints.asks_about_respondent, labels)),
        "unexplained": WEIGHTS.unexplained_annotator * n_unexplained,
    }
    doubt = "no column is plainly the annotator, and no columns look like one per annotator."
    if len(labels) > 1:
        doubt = f"{listed(labels)} look like questions that one person answered, and not like annotators."
    roles = replace(given, item=key.ids, annotator=(who,), label=labels, question=key.question)
    yield Candidate(roles, evidence, "" if is_signed or form.among_others or given.annotator else doubt)


def _is_run(labels: Sequence[str]) -> bool:
    """Whether they are numbered, as "x1" and "x2", and not as questions."""
    return len(set(map(names.stem, labels))) == 1 and not hints.criteria(labels)


def _unlike_raters(form: Form, labels: Sequence[str]) -> float:
    """Columns that share their labels and do not agree, the more so if they use them in different shares."""
    if not 1 < len(labels) <= _MOST_QUESTIONS or any(map(names.numbering, labels)):
        return 0.0
    cells = form.cells(labels).without_constant_columns()
    if form.words(labels[0]).isdisjoint(form.words(labels[-1])) or cells.agreement(cells.row).high >= 0.2:
        return 0.0
    return WEIGHTS.agreement * (1.0 if agreement(cells.column, cells.label).value > 0.02 else 0.5)
