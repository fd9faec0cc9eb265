"""Finding the two things that a row compares."""

import re
from itertools import combinations

import numpy as np

from crowdcore import UNKNOWN
from crowdcore.data.comparisons import side_of
from dashboard.reading import names
from dashboard.reading.evidence import hints
from dashboard.reading.evidence.form import Form

_SIDES = (("left", "right"), ("a", "b"), ("1", "2"), ("first", "second"), ("x", "y"))
_OUTCOMES = (("winner", "loser"), ("chosen", "rejected"), ("won", "lost"), ("better", "worse"))


def find_sides(form: Form) -> tuple[str, ...]:
    """The left and the right column, and then the winner's if it is plain; () if the rows compare nothing."""
    given, columns = form.given, form.free[:60]
    found = [(given.left, given.right)] if given.left and given.right else []
    found = found or [pair for both in combinations(columns, 2) for pair in (both, both[::-1]) if _are_twins(*pair)]
    for left, right in found:
        # "case_1" and "case_2" are no sides where "case_3" follows.
        if not given.left and names.numbering(left) and [*map(names.stem, columns)].count(names.stem(left)) > 2:
            continue
        rows = np.arange(min(len(form), 2000))
        first, second = (np.array(form[name].cells(rows), dtype=object) for name in (left, right))
        things = set(first) & set(second)
        if not given.left and (not things or len({*first, *second}) < 3 or (first == second).mean() > 0.25):
            continue
        if _are_twins(left, right, _OUTCOMES):
            return left, right, left
        for name in given.label or [
            name for name in columns if name not in (left, right) and hints.annotator_column(name) < 2
        ]:
            said = np.array(form[name].cells(rows), dtype=object)
            words = form.values(name)
            by_side = len(words) > (not given.left) and all(
                side_of(word) != UNKNOWN or word in (left, right) for word in words
            )
            if ((said == first) | (said == second)).mean() > 0.5 or by_side:
                return left, right, name
        if given.left:
            return left, right
    return ()


def _are_twins(left: str, right: str, pairs: tuple[tuple[str, str], ...] = _SIDES + _OUTCOMES) -> bool:
    """Whether the names differ only as "model_a" and "model_b" do."""
    one, other = names.words(left), names.words(right)
    differences = [pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    is_rater = names.says(left, names.ANNOTATOR | names.LABEL - {"response", "answer", "output"}) or re.fullmatch(
        r"(?i)[a-z] ?\d?|column \d", left
    )
    return len(one) == len(other) and len(differences) == 1 and differences[0] in pairs and not is_rater
