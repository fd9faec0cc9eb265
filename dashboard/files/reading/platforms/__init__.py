"""The labelling platforms, one module each."""

from dashboard.files.reading.table import Mapped, Records, Table


def read_platform(document: Table | Records, named_annotator: bool) -> Mapped | None:
    return None


def reconcile(mapped: list[Mapped]) -> list[Mapped]:
    return mapped
