"""Appen, once CrowdFlower and Figure Eight: the full report as CSV, or the JSON report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from crowdcore.arrays import IntArray
from dashboard.reading.account import Roles
from dashboard.reading.cells import answer_of, unpacked
from dashboard.reading.clocks import seconds_between
from dashboard.reading.column import Column, n_combinations
from dashboard.reading.formats.flatten import Row, build_table
from dashboard.reading.guess import text_and_image, unmarked_questions
from dashboard.reading.options import ReadOptions
from dashboard.reading.platforms.nested import as_object, objects
from dashboard.reading.platforms.reviews import hold_refusals
from dashboard.reading.table import Mapped, Records, Table

NAME = "Appen"
_UNIT, _WORKER, _TAINTED, _STARTED, _CREATED = "_unit_id", "_worker_id", "_tainted", "_started_at", "_created_at"


def read(document: Table | Records, options: ReadOptions) -> Mapped | None:
    if isinstance(document, Records):
        if not any("judgments" in as_object(record.get("results")) for record in document.head):
            return None
        document = build_table(document, _judgments(document))
    table = document.respelt(_UNIT, _WORKER, _TAINTED, _STARTED, _CREATED)
    if _UNIT not in table:
        return None
    if _WORKER not in table:
        remedy = "This is the aggregated report: download the full report, which has a row for each judgment."
        return Mapped(table, Roles(item=(_UNIT,)), remedy=remedy)
    own = ("_gold", "_gold_reason")
    table = table.respelt(*(name + ending for name in table.columns for ending in own))
    table = table.respelt(*(f"orig_{name}" for name in table.columns))
    unmarked = [n for n in table.columns if not n.startswith(("_", "orig_")) and not n.endswith(own)]
    echoes = [name for name in unmarked if _echoes_input(table, name)]
    unmarked = [name for name in unmarked if name not in echoes]
    twinned = [name for name in unmarked if f"{name}_gold" in table and table[name].n_filled]
    found = unmarked_questions(table, unmarked, _UNIT, likely=twinned)
    questions = [name for name in unmarked if name in twinned or (name in found and not _was_edited(table, name))]
    known = tuple(table.first_filled(f"{name}_gold") for name in questions)
    text, image = text_and_image(table, (name for name in (*unmarked, *echoes) if name not in questions))
    changed = {name: unpacked(table.columns[name], "\n") for name in (*questions, *filter(None, known))}
    changed["_seconds"] = seconds_between(table.get(_STARTED), table.get(_CREATED), shared_by=_units_on_page(table))
    table = replace(table, columns={**table.columns, **changed})
    roles = Roles(
        item=(_UNIT,),
        annotator=(_WORKER,),
        label=tuple(questions),
        known=known,
        text=text,
        image=image,
        seconds=table.first_filled("_seconds"),
        time=table.first_filled(_CREATED),
    )
    status = table.get(_TAINTED).map(lambda flag: "tainted" * (flag.lower() == "true"))
    return Mapped(table, roles, status=status, main=frozenset(twinned))


def reconcile(files: Sequence[Mapped], options: ReadOptions) -> list[Mapped]:
    return hold_refusals(files, "tainted", ("_id",))


def _echoes_input(table: Table, name: str) -> bool:
    """A hidden field copies an input into the answers. Appen then keeps the input as orig_NAME."""
    if f"orig_{name}" not in table:
        return False
    both = Column.stack([table[name], table[f"orig_{name}"]]).codes.reshape(2, -1)
    return bool(((both[0] == both[1]) | ~table[name].filled).all())


def _was_edited(table: Table, name: str) -> bool:
    """An input that was corrected while the job ran differs within one unit, and otherwise has a value for each."""
    n_units = table[_UNIT].n_distinct
    return n_units > 5 and table[name].n_distinct >= n_units == n_combinations(table[_UNIT], table[name]) - 1


def _units_on_page(table: Table) -> IntArray:
    """A page's units share their worker and their start."""
    page = Column.join([table[_WORKER], table.get(_STARTED)])
    return page.rows_per_value[page.codes].clip(1)


def _judgments(units: Records) -> Iterator[Row]:
    for number, unit in units.numbered():
        for judgment in objects(as_object(unit.get("results")).get("judgments")) or [{}]:
            marks = {name: judgment.get(name[1:]) for name in (_WORKER, _TAINTED, _STARTED, _CREATED)}
            answers = {key: answer_of(value) for key, value in as_object(judgment.get("data")).items()}
            twins = {f"{key}_gold": "" for key in answers}
            yield number, {_UNIT: unit.get("id"), **marks, **twins, **as_object(unit.get("data")), **answers}
