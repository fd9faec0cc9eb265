"""Toloka: a pool's results, as TSV."""

from collections.abc import Sequence
from dataclasses import replace

from dashboard.reading.account import Roles
from dashboard.reading.clocks import seconds_between
from dashboard.reading.options import ReadOptions
from dashboard.reading.platforms.nested import STATUS, map_columns
from dashboard.reading.platforms.reviews import hold_refusals
from dashboard.reading.table import Mapped, Records, Table

NAME = "Toloka"
_TASK, _WORKER, _PAGE, _STATE, _STARTED, _SUBMITTED = (
    f"ASSIGNMENT:{name}" for name in ("task_id", "worker_id", "assignment_id", "status", "started", "submitted")
)
_NO_VOTE = ("expired", "rejected", "skipped", "active")


def read(document: Table | Records, options: ReadOptions) -> Mapped | None:
    if not isinstance(document, Table):
        return None
    table = document.respelt(_TASK, _WORKER, _PAGE, _STATE, _STARTED, _SUBMITTED, "INPUT:", "OUTPUT:", "GOLDEN:")
    if not table.starting("OUTPUT:") or not (table.starting("INPUT:") or table.starting("ASSIGNMENT:")):
        return None
    added = {STATUS: table.get(_STATE).map(lambda state: state.lower() if state.lower() in _NO_VOTE else "")}
    if all(name in table for name in (_PAGE, _STARTED, _SUBMITTED)):
        page = table[_PAGE]
        tasks_on_page = page.rows_per_value[page.codes].clip(1)
        added["seconds"] = seconds_between(table[_STARTED], table[_SUBMITTED], shared_by=tasks_on_page)
    roles = Roles(
        item=(_TASK,) if table.first_filled(_TASK) else tuple(table.starting("INPUT:")),
        annotator=(_WORKER,),
        known=tuple(table.first_filled(name.replace("OUTPUT:", "GOLDEN:", 1)) for name in table.starting("OUTPUT:")),
        seconds="seconds",
        time=table.first_filled(_SUBMITTED, _STARTED),
    )
    mapped = map_columns(replace(table, columns={**table.columns, **added}), roles, "OUTPUT:", "INPUT:")
    return replace(mapped, remedy=f"Download the results again, not aggregated, with the worker's id ({_WORKER}).")


def reconcile(files: Sequence[Mapped], options: ReadOptions) -> list[Mapped]:
    return hold_refusals(files, "rejected", (_PAGE,), _STATE)
