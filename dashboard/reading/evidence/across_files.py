"""Whether files that give the same people's labels on the same items are copies, or answers to different questions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dashboard.reading import names
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form
from dashboard.reading.evidence.weights import WEIGHTS, Candidate, ramp
from dashboard.reading.options import ANONYMOUS, COLUMN_NAME, FILE_NAME, ROW_NUMBER

_UPDATED = 0.7
"""A later copy agrees with the earlier at least this well, as α."""


def with_files_weighed(form: Form, found: Candidate) -> Iterator[Candidate]:
    """The reading, and beside it the one in which each file is a question, if the files contradict each other."""
    roles, files = found.roles, list(dict.fromkeys(form.files))
    ids = [name for name in (*roles.item, *roles.annotator, roles.question) if name in form.table]
    is_apart = {FILE_NAME, ROW_NUMBER, *ANONYMOUS}.intersection((*roles.item, *roles.annotator, roles.question))
    if len(files) < 2 or is_apart or not ids or len(roles.annotator) > 1:
        yield found
        return
    cells = form.cells(
        roles.label if COLUMN_NAME in (*roles.item, *roles.annotator) else roles.label[:1], form.sample(ids[0])
    )
    answer = form.key(ids, cells.row) * len(roles.label) + cells.column
    first = np.unique(answer * len(form.tables) + form.copy[cells.row], return_index=True)[1]
    shared = 1 - len(np.unique(answer)) / max(1, len(first))
    between = cells.take(first).agreement(answer[first])
    if shared < 0.3 or between.high > _UPDATED + 0.1 or between.value > _UPDATED:
        yield found
        return
    conflict = ramp(_UPDATED - between.value, _UPDATED / 2)
    yield replace(found, evidence={**found.evidence, "files conflict": -2 * conflict})
    if not roles.question and form.may_guess_question:
        is_round = hints.share(lambda name: names.says(name, names.OCCASION) or bool(names.numbering(name)), files)
        points = (
            WEIGHTS.criteria * hints.share(hints.criterion, files) - 4 * is_round - 2 * hints.share(hints.person, files)
        )
        yield replace(
            found, roles=replace(roles, question=FILE_NAME), evidence={**found.evidence, "files": points - 1.6}
        )
