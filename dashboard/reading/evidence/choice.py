"""The one step that lists a form's readings, and takes a clear winner or asks."""

from collections.abc import Sequence
from dataclasses import replace

from crowdcore.wording import listed
from dashboard.reading import names
from dashboard.reading.doubt import Doubt
from dashboard.reading.evidence import by_column, by_row, one_person, tallies
from dashboard.reading.evidence.across_files import with_files_weighed
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.keys import id_rank
from dashboard.reading.evidence.weights import WEIGHTS, Candidate
from dashboard.reading.options import FILE_NAME, ROW_NUMBER

_MOST_RIVALS = 3


def ranked(form: Form) -> list[Candidate]:
    """The readings that give different studies, the likeliest first."""
    found = [one for layout in (by_row, by_column, one_person, tallies) for one in layout.readings(form)]
    likeliest = sorted(found, key=lambda one: -one.score)[: 3 * _MOST_RIVALS]
    distinct: list[Candidate] = []
    for one in sorted((two for one in likeliest for two in with_files_weighed(form, one)), key=lambda one: -one.score):
        at = next((at for at, other in enumerate(distinct) if _same_study(form, one, other)), None)
        if at is None:
            distinct.append(one)
        elif _plainness(form, one) < _plainness(form, distinct[at]) and replace(one.roles, item=()) == replace(
            distinct[at].roles, item=()
        ):
            distinct[at] = replace(one, evidence=distinct[at].evidence)
    return distinct


def contenders(form: Form) -> list[Candidate]:
    """One reading that is clear; or the two or three that are close; or a lone one, with its doubt."""
    given, found = form.given, ranked(form)
    is_told = bool(given.annotator and given.item and given.label)
    if not found:
        if is_told:
            return [Candidate(replace(given, question=form.given_question), {})]
        raise _nothing_fits(form)
    best = found[0]
    is_weak = best.score < WEIGHTS.least and not given.annotator and not (given.item and given.label)
    doubt = best.doubt or "no column is plainly the annotator." * is_weak
    close = [one for one in found[1:] if best.score - one.score < WEIGHTS.margin and not is_told]
    close = [one for one in close if not one.doubt or one.score >= WEIGHTS.least]
    if not (doubt or close):
        return [by_column.widened(form, best)]
    others = close or [one for one in found[1:] if best.score - one.score < 6 * WEIGHTS.margin]
    rivals = [replace(best, doubt=doubt or "it can be read in more than one way."), *others][:_MOST_RIVALS]
    return [by_column.widened(form, one) for one in rivals]


def _plainness(form: Form, found: Candidate) -> tuple[int, float]:
    item = found.roles.item
    return len(item), id_rank(form, item[0]) if item[0] in form.table else 6


def _same_study(form: Form, one: Candidate, other: Candidate) -> bool:
    """Whether they differ only in which of two columns names the same things, as an id and a text do."""
    if one.roles.question != other.roles.question or one.roles.left != other.roles.left:
        return False
    if set(one.roles.label).isdisjoint(other.roles.label):
        return False
    return all(
        _same_groups(form, getattr(one.roles, role), getattr(other.roles, role)) for role in ("item", "annotator")
    )


def _same_groups(form: Form, some: Sequence[str], others: Sequence[str]) -> bool:
    if some == others or not all(name in form.table or name in (FILE_NAME, ROW_NUMBER) for name in (*some, *others)):
        return some == others
    rows = form.sample(some[0])
    return min(form.n_keys(some, rows), form.n_keys(others, rows)) >= 0.9 * form.n_keys([*some, *others], rows)


def _nothing_fits(form: Form) -> Doubt:
    table, given = form.table, form.given
    columns = f"Its columns are {listed(table.columns, 12)}."
    if not (given.annotator or form.named_annotators):
        problem = f"{table.name}: no column is plainly the annotator, and no columns look like one per annotator."
        return Doubt(f"{problem} {columns} Which says who gave each label?", "annotator", [*form.free, FILE_NAME])
    spare = [name for name in form.free if name not in form.named_annotators[:1] or given.annotator]
    if given.label or (not given.item and (len(spare) > 1 or any(names.says(name, names.LABEL) for name in spare))):
        return Doubt(f"{table.name}: no column is plainly the item. Which says what was labelled?", "item", spare)
    return Doubt(f"{table.name}: no column holds labels. {columns}", "label", spare)
