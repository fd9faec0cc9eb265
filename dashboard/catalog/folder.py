"""The datasets in a folder that the server was told to offer.

A visitor picks from this listing by name. No text of theirs ever becomes a path.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from crowdcore import InputError
from dashboard.projects import SUFFIX
from dashboard.reading import limits
from dashboard.reading.dataset import Source

_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".parquet", ".gz", ".zip", SUFFIX}


@dataclass(frozen=True)
class Listed:
    name: str
    root: Path
    labels: Path
    gold: Path | None = None
    truth: Path | None = None

    def read(self, path: Path) -> Source:
        """One of its files. No message shows where on the server the folder lies."""
        try:
            if not _is_within(path, self.root):
                raise InputError(f"{path.name} is no longer in the served folder.")
            limits.check_size(path.name, path.stat().st_size)
            return Source(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None


def list_folder(folder: Path) -> list[Listed]:
    """Each data file in the folder and in the folders directly inside it, by name.

    Files called truth and gold are the known answers of the files beside them. Hidden files, and links that lead
    out of the folder, are passed over.
    """
    root, listed = folder.resolve(), []
    for place in (*(path for path in _visible(root, root) if path.is_dir()), root):
        files = [path for path in _visible(place, root) if path.is_file() and path.suffix.lower() in _SUFFIXES]
        answers = {_stem(path): path for path in files if _stem(path) in ("gold", "truth")}
        files = [path for path in files if _stem(path) not in answers]
        for path in files:
            name = place.name if len(files) == 1 and place != root else path.relative_to(root).as_posix()
            listed.append(Listed(name, root, path, **({} if path.suffix == SUFFIX else answers)))
    return listed


def _stem(path: Path) -> str:
    return path.name.lower().partition(".")[0]


def _visible(place: Path, root: Path) -> list[Path]:
    try:
        paths = sorted(place.iterdir())
    except OSError:
        return []
    return [path for path in paths if not path.name.startswith((".", "~$")) and _is_within(path, root)]


def _is_within(path: Path, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(root)  # Before Python 3.13, `resolve` raises on a loop.
