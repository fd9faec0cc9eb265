"""One item column over all files, though each rater may have renamed, reordered or deleted columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crowdcore.wording import listed
from dashboard.reading.column import Column
from dashboard.reading.doubt import Doubt
from dashboard.reading.evidence import hints
from dashboard.reading.options import COLUMN_NAME, CROSS_TABLE, FILE_NAME, ROW_NUMBER
from dashboard.reading.responses import ids_in
from dashboard.reading.table import Mapped

_SHARED = 0.3
"""Two columns name the same things if this share of the smaller's values are in the other."""
_MOST_COLUMNS = 12


def linked(mapped: Sequence[Mapped]) -> list[Mapped]:
    """The tables, with their items named as the table with the plainest ids names them."""
    plain = [one for one in mapped if not one.platform and COLUMN_NAME not in one.roles.item]
    plain = [one for one in plain if CROSS_TABLE not in one.roles.annotator and not one.roles.left]
    if len(plain) < 2:
        return list(mapped)
    lead = min(
        plain, key=lambda one: (ROW_NUMBER in one.roles.item, _is_text(one), hints.item_rank(one.roles.item[0]) > 4)
    )
    return [_linked(one, lead) if one in plain and one is not lead else one for one in mapped]


def _is_text(mapped: Mapped) -> bool:
    return any(" " in cell for cell in mapped.table.get(mapped.roles.item[0]).counts(5))


def _linked(own: Mapped, lead: Mapped) -> Mapped:
    ids, theirs = (ids_in(one.table, one.roles.item) for one in (own, lead))
    if own.roles == lead.roles and not (own.roles.text and ROW_NUMBER not in own.roles.item):
        return own
    mine, others = _naming_columns(own, ids), _naming_columns(lead, theirs)
    shares = {(name, other): _shared(mine[name], others[other]) for name in mine for other in others}
    # Any two columns that count the rows share their numbers.
    usable = [
        (name, other)
        for (name, other), share in shares.items()
        if share >= _SHARED
        and (not mine[name].matches(r"^\d+$").all() or (other in lead.roles.item and hints.item_rank(name) < 5))
    ]
    by_id = ROW_NUMBER not in (*own.roles.item, *lead.roles.item) and _shared(ids, theirs) > 0
    if by_id and not _contradict(own, lead, ids, theirs):
        return own
    usable = [pair for pair in usable if not (by_id and pair[0] in own.roles.item)]
    if usable:
        name, other = max(usable, key=lambda pair: (round(shares[pair], 1), (pair[1],) == lead.roles.item))
        row = np.full(len(others[other].values) + 1, -1)
        row[others[other].codes[::-1]] = np.arange(len(theirs))[::-1]
        row = np.where(mine[name].filled, row[mine[name].positions_in(others[other])], -1)
        unmatched = own.table[name] if ROW_NUMBER in own.roles.item or by_id or (other,) == lead.roles.item else ids
        note = f"{own.table.name}: its items were matched to those of {lead.table.name} by '{name}'."
        note += f" {unmatched.take(row < 0).n_distinct:,} found no match, and count as further items." * bool(
            (row < 0).any()
        )
        return replace(
            own,
            roles=replace(own.roles, item=(name,)),
            items=theirs.take(row).replaced(row < 0, unmatched),
            notes=(*own.notes, note),
        )
    if by_id:
        note = (
            f"{own.table.name} has the ids of {lead.table.name} beside other texts. "
            f"They count as the same items. If they are not, name the item by its text (--item '{own.roles.text}')."
        )
        return replace(own, notes=(*own.notes, note))
    return (
        _by_position(own, lead, theirs) if ROW_NUMBER in own.roles.item and ROW_NUMBER not in lead.roles.item else own
    )


def _by_position(own: Mapped, lead: Mapped, theirs: Column) -> Mapped:
    """A further rater's answers alone, line for line."""
    is_further = own.roles.annotator == (FILE_NAME,) or (
        own.roles.annotator == (COLUMN_NAME,) and set(own.roles.label).isdisjoint(lead.roles.label)
    )
    if not is_further:
        return own
    if len(own.table) != len(theirs) or theirs.n_distinct != len(theirs):
        raise Doubt(
            f"{own.table.name} has no column that names the items of {lead.table.name}, such as "
            f"{listed(theirs.counts(2))}, nor a row for each. Add their ids to it. Or does a column hold them?",
            "item",
            own.table.columns,
        )
    note = f"{own.table.name} names no items. Its rows were taken to be those of {lead.table.name}, in the same order."
    return replace(own, items=theirs, notes=(*own.notes, note))


def _contradict(own: Mapped, lead: Mapped, ids: Column, theirs: Column) -> bool:
    """Whether one id mostly has different texts in the two, as where each file numbers its own rows."""
    if not (own.roles.text and lead.roles.text):
        return False
    texts = dict(
        zip(theirs.cells(slice(5000)), _bare(lead.table[lead.roles.text].take(slice(5000))).cells(), strict=True)
    )
    rows = zip(ids.cells(slice(5000)), _bare(own.table[own.roles.text].take(slice(5000))).cells(), strict=True)
    same = [texts[name] == text for name, text in rows if text and texts.get(name)]
    return len(same) > 2 and 2 * sum(same) < len(same)


def _naming_columns(mapped: Mapped, ids: Column) -> dict[str, Column]:
    table, roles = mapped.table, mapped.roles
    taken = {*roles.label, *roles.annotator, *roles.known, roles.time, roles.seconds}
    found = [
        name for name in table.columns if name not in taken and table[name].n_distinct >= max(2, 0.7 * ids.n_distinct)
    ]
    return {name: _bare(table[name]) for name in found[:_MOST_COLUMNS]}


def _bare(column: Column) -> Column:
    return column.compact().map(lambda cell: " ".join(cell.casefold().split()))


def _shared(some: Column, others: Column) -> float:
    found = some.take(some.positions_in(others.compact()) >= 0).n_distinct
    return found / max(1, min(some.n_distinct, others.n_distinct))
