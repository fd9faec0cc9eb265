"""A platform's review of work, where a batch was downloaded both before and after it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crowdcore.wording import count
from dashboard.reading.column import Column
from dashboard.reading.table import Mapped


def hold_refusals(files: Sequence[Mapped], refusal: str, naming: Sequence[str], state: str = "") -> list[Mapped]:
    """Work that one download refuses does not vote through another, whichever is given first.

    The first of the `naming` columns that all files have names a piece of work. Work that a download calls approved
    in the column `state` keeps its vote: a rejection can be taken back, and an approval cannot.
    """
    name = next((name for name in naming if all(name in one.table for one in files)), "")
    statuses = [one.status for one in files if one.status is not None]
    if not name or not (refused := Column.stack(statuses).equals(refusal)).any():
        return list(files)
    work = Column.stack([one.table[name] for one in files])
    was_refused = np.bincount(work.codes[refused & work.filled], minlength=len(work.values))[work.codes] > 0
    ends = np.cumsum([len(one.table) for one in files])
    held = []
    for one, status, rows in zip(files, statuses, np.split(was_refused, ends[:-1]), strict=True):
        if (rows := rows & ~status.filled & ~one.table.get(state).matches("^approved$")).any():
            note = (
                f"{one.table.name}: another download marks {count(int(rows.sum()), 'row')} of it as {refusal}, "
                "and that holds here too."
            )
            one = replace(one, status=status.replaced(rows, refusal), notes=(*one.notes, note))
        held.append(one)
    return held
