"""Asking, where the files can be read in more than one way."""

from collections.abc import Iterable

from crowdcore import InputError
from dashboard.files.account import TablePreview


class Doubt(InputError):
    """A choice that is the user's. `option` is the field of `ReadOptions`, and the flag, that settles it."""

    def __init__(self, problem: str, option: str, candidates: Iterable[str]) -> None:
        self.problem = problem
        self.option = option
        self.candidates = tuple(candidates)
        self.tables: tuple[TablePreview, ...] = ()
        among = f" with one of: {listed(self.candidates, 30)}" if self.candidates else ""
        super().__init__(f"{problem} Pass --{option.replace('_', '-')}{among}.")


def listed(values: Iterable[str], most: int = 5) -> str:
    """The first few values in quotes, and how many more there are."""
    every = list(values)
    shown = ", ".join(f"'{value if len(value) <= 120 else value[:119] + '…'}'" for value in every[:most])
    return shown + (f" and {len(every) - most:,} more" if len(every) > most else "")
