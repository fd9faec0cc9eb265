"""Asking, where the files can be read in more than one way."""

from collections.abc import Iterable, Mapping

from crowdcore import InputError
from crowdcore.wording import clipped
from dashboard.reading.account import TablePreview

_MOST_LISTED = 30


class Doubt(InputError):
    """A choice that is the user's. `option` is the field of `ReadOptions`, and the flag, that settles it.

    `hints` say what candidates stand for.
    """

    def __init__(
        self, problem: str, option: str, candidates: Iterable[str], hints: Mapping[str, str] | None = None
    ) -> None:
        self.problem = problem
        self.option = option
        self.candidates = tuple(candidates)
        self.hints = dict(hints or {})
        self.tables: tuple[TablePreview, ...] = ()
        among = f" with one of: {listed(self.candidates, _MOST_LISTED)}" if self.candidates else ""
        key = "".join(f"\n  {name}: {hint}" for name, hint in list(self.hints.items())[:_MOST_LISTED])
        super().__init__(f"{problem} Pass --{option.replace('_', '-')}{among}.{key}")


def listed(values: Iterable[str], most: int = 5) -> str:
    """The first few values in quotes, and how many more there are."""
    every = list(values)
    shown = ", ".join(f"'{clipped(value, 120)}'" for value in every[:most])
    return shown + (f" and {len(every) - most:,} more" if len(every) > most else "")
