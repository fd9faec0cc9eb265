"""A file's name and bytes."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

SIDE_ROLES = ("gold", "truth", "audit", "probabilities", "annotators")
"""What a file beside the labels can hold. Each is also the flag that gives it."""


@dataclass(frozen=True)
class Source:
    """A file as it was given. Readers never see a path, so a visitor to the page cannot name one."""

    name: str
    content: bytes = field(repr=False)

    @cached_property
    def checksum(self) -> str:
        return sha256(self.content).hexdigest()


def side_files(**by_role: Source | None) -> tuple[tuple[str, Source], ...]:
    """The files that were given, each after its role."""
    return tuple((role, source) for role, source in by_role.items() if source)
