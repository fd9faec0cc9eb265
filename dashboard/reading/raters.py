"""The labels that a column holds, for comparing it with another."""

from dashboard.reading import limits, spelling
from dashboard.reading.column import Column


def vocabulary(column: Column) -> frozenset[str]:
    """The labels that a column holds, whatever their spelling."""
    cells = column.counts(4 * limits.MAX_CLASSES)
    return frozenset(spelling.key(cell) for cell in cells if not spelling.is_usually_missing(cell))


def overlap(some: frozenset[str], others: frozenset[str]) -> float:
    """The share of `some` that is among `others`."""
    return len(some & others) / max(1, len(some))
