"""Progress and warnings on the terminal. They go to standard error, which leaves standard output to results."""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from crowdcore.progress import Progress


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Shows slow work on one line of a terminal, or as a line now and then in a log. Ctrl-C cancels."""
    interactive = sys.stderr.isatty()
    interval = 0.2 if interactive else 10
    last = time.monotonic()

    def progress(share: float, doing: str) -> None:
        nonlocal last
        if time.monotonic() - last >= interval:
            last = time.monotonic()
            line = f"{share:4.0%} {doing}"
            sys.stderr.write(
                f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}" if interactive else f"{line}\n"
            )
            sys.stderr.flush()

    try:
        yield progress
    finally:
        if interactive:
            sys.stderr.write("\r\x1b[K")


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        sys.stderr.write(f"Warning: {warning}\n")
