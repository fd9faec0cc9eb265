"""Which two inputs a task compares, where the export says only "left" or "right"."""

from collections.abc import Sequence
from dataclasses import replace

from dashboard.reading import names
from dashboard.reading.column import Column, n_combinations
from dashboard.reading.table import Mapped

_SIDES = {("1", "2"), ("0", "1"), ("a", "b"), ("left", "right"), ("l", "r"), ("first", "second"), ("x", "y")}


def with_sides(mapped: Mapped, inputs: Sequence[str]) -> Mapped:
    """With roles for two inputs that are named alike but for their side, as text1 and text2 are.

    Of several such, the ones with the fewest values name the things: the models, and not their replies.
    """
    table = mapped.table
    filled = [name for name in inputs if table[name].n_filled][:100]
    twins = [(left, right) for left in filled for right in filled if _are_twins(left, right)]
    twins = twins or ([(filled[0], filled[1])] if len(filled) == 2 else [])
    n_things = {pair: Column.stack([table[name] for name in pair]).n_distinct for pair in twins}
    # Things that each stand in one task cannot be ranked, and the sides are then all that there is to analyse.
    recurring = [pair for pair in twins if 1 < n_things[pair] < 2 * n_combinations(table["id"])]
    if not recurring:
        note = (
            "No two inputs name things that are compared more than once, so the Pairwise choices are read as the "
            "classes left and right. To rank things, name the left column (--left) and the right one (--right)."
        )
        return replace(mapped, notes=(*mapped.notes, note))
    left, right = min(recurring, key=n_things.__getitem__)
    note = f"The export does not say what a Pairwise tag showed. Its left is taken as '{left}', its right as '{right}'."
    return replace(mapped, roles=replace(mapped.roles, left=left, right=right), notes=(*mapped.notes, note))


def _are_twins(left: str, right: str) -> bool:
    some, others = names.words(left), names.words(right)
    differences = [pair for pair in zip(some, others, strict=False) if pair[0] != pair[1]]
    return len(some) == len(others) and len(differences) == 1 and differences[0] in _SIDES
