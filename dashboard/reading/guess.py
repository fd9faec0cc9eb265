"""Guessing the roles that a platform's export leaves unmarked."""

import re
from collections.abc import Iterable, Sequence

from dashboard.reading import names
from dashboard.reading.column import n_combinations
from dashboard.reading.evidence.hints import names_item
from dashboard.reading.table import Table

_IMAGE_ADDRESS = r"^data:image/|\.(jpe?g|png|gif|webp|bmp|tiff?|svg)(\?\S*)?$"


def text_and_image(table: Table, candidates: Iterable[str]) -> tuple[str, str]:
    """Among columns that describe the item, the one with its text and the one with its image's address."""
    head = {name: table[name].counts(50) for name in candidates}
    head = {name: cells for name, cells in head.items() if cells}
    images = [name for name, cells in head.items() if all(re.search(_IMAGE_ADDRESS, cell, re.I) for cell in cells)]
    images += [
        name
        for name, cells in head.items()
        if names.says(name, names.IMAGE - {"url", "link", "file", "path"}) and all("://" in cell for cell in cells)
    ]
    texts = {
        name: (names.says(name, names.TEXT), len(cells) > 1, sum(map(len, cells)) / len(cells))
        for name, cells in head.items()
        if name not in images and (any(" " in cell for cell in cells) or names.words(name)[-1:] == ("text",))
    }
    return max(texts, key=texts.__getitem__, default=""), next(iter(images), "")


def unmarked_questions(table: Table, candidates: Sequence[str], item: str, likely: Sequence[str] = ()) -> list[str]:
    """Where a platform does not mark its answer columns: those that differ within an item, or else look like labels."""
    filled = [name for name in candidates if table[name].n_filled]
    n_items = n_combinations(table[item])
    differences = {name: n_combinations(table[item], table[name]) - n_items for name in filled}
    # One difference beside another column's many is an input that was edited while the work went on.
    least = 2 if max(differences.values(), default=0) > 5 else 1
    varying = [name for name in filled if differences[name] >= least]
    # A stray remark or two must not pass for the only question where everyone agreed on the real one.
    if any(10 * table[name].n_filled >= len(table) for name in varying):
        return varying
    filled = [name for name in filled if name in likely or name in varying] if set(likely) & set(filled) else filled
    shown = text_and_image(table, filled)
    rest = [name for name in filled if name != shown[1] and (names.says(name, names.LABEL) or not names_item(name))]
    few = [name for name in rest if table[name].matches(r"^[\[{]").any() or 2 * table[name].n_distinct <= len(table)]
    return (
        [name for name in rest if names.says(name, names.LABEL)] or few or [n for n in rest if n not in shown] or rest
    )
