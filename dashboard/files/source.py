"""A file's name and bytes."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Source:
    """A file as it was given. Readers never see a path, so a visitor to the page cannot name one."""

    name: str
    content: bytes = field(repr=False)
