"""Numbers and texts, spelled the same way on every page and in every report."""

from collections.abc import Iterable

from crowdcore.estimate import Estimate


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 item", "1,200 items"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def listed(values: Iterable[object], most: int = 5) -> str:
    """The first few values in quotes, and how many more there are."""
    every = list(values)
    shown = ", ".join(f"'{clipped(str(value), 120)}'" for value in every[:most])
    return shown + (f" and {len(every) - most:,} more" if len(every) > most else "")


def percent(estimate: Estimate) -> str:
    """Such as "88.9% (81.6–93.5%)"."""
    return f"{estimate.value:.1%} ({100 * estimate.low:.1f}–{estimate.high:.1%})"


def decimal(estimate: Estimate, digits: int = 3) -> str:
    """Such as "0.946 (0.901 to 0.972)"."""
    return f"{estimate.value:.{digits}f} ({estimate.low:.{digits}f} to {estimate.high:.{digits}f})"
