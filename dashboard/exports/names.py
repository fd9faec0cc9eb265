"""Users' texts as the names of files, folders and sheets."""

import re
from itertools import count
from pathlib import PurePosixPath


def file_stem(name: str) -> str:
    return safe_name(PurePosixPath(name).stem)


def safe_name(text: str) -> str:
    """A name for a file or a folder that is safe on any system, whatever the text that it is made from."""
    name = re.sub(r"[^\w-]+", "_", text).strip("_-")[:60] or "labels"
    return f"{name}_" if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name) else name


def distinct(names: list[str]) -> list[str]:
    """The names, with a number after any that repeats an earlier one in some letter case."""
    taken: dict[str, str] = {}
    for name in names:
        free = next(one for n in count(1) if (one := name if n == 1 else f"{name}_{n}").casefold() not in taken)
        taken[free.casefold()] = free
    return list(taken.values())
