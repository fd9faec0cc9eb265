"""The autosaved projects of one browser.

A project is a small JSON file of settings and decisions, rewritten at each change, which points to a project file
that holds the labels and is written once. Only projects on which nothing was decided are ever removed to make room.
"""

import json
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from crowdcore import InputError
from dashboard.atomic import DRAFT_SUFFIX, write_atomically
from dashboard.home import home
from dashboard.projects.archive import SUFFIX, VERSION, check_version, project_bytes, read_project
from dashboard.projects.checks import Damaged, parse_object, take
from dashboard.projects.migrations import migrate_work
from dashboard.projects.work import Project, Work
from dashboard.reading.dataset import Dataset, Source

MOST_PROJECTS = 20
"""For each browser. Projects with decisions are kept beyond it, and the page asks the user to clear some."""
MOST_DAYS = 180
"""After which a project with no decision goes."""
MOST_BYTES = 10 * 1024**3
"""For all browsers together."""

_TOKEN = re.compile(r"[0-9a-f]{32}")
# Labels are written before the entry that points to them, perhaps by another server on the same folder.
_GRACE_SECONDS = 600


class StoreFull(InputError):
    """Nothing more can be saved until someone removes a project."""


def new_token() -> str:
    return secrets.token_hex(16)


def is_token(text: Any) -> bool:
    return isinstance(text, str) and bool(_TOKEN.fullmatch(text))


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One saved state of a project."""

    id: str
    revision: str
    """New at each save. By it a tab can tell that another has saved since."""
    labels: str
    """The token of the file that holds the labels."""
    name: str
    n_labels: int
    saved: float
    work: Work
    edited: bool = True
    """Whether the user chose how its files are read, or added any. Format 1 does not say, so it may be."""
    copied: str = ""
    """When it parted from its original, if two tabs changed one project."""

    @property
    def title(self) -> str:
        return f"{self.name} (copy from {self.copied})" if self.copied else self.name

    @property
    def is_disposable(self) -> bool:
        """Whether opening its files again would give all that it holds, the sliders aside."""
        return not (self.work.decisions or self.edited)


@dataclass(frozen=True)
class Unreadable:
    """An entry that is damaged, or from a newer Crowdcore. It stays until its owner removes it."""

    id: str
    problem: str


class Store:
    """Calls that write must not overlap: make them from one thread."""

    def __init__(self, browser_key: str) -> None:
        # The key is all that a browser needs to open its projects, so a listing of the folder must not show it.
        self.folder = home() / "projects" / sha256(browser_key.encode()).hexdigest()[:32]

    def recent(self) -> list[Entry]:
        return sorted(_entries_in(self.folder), key=lambda entry: -entry.saved)

    def unreadable(self) -> list[Unreadable]:
        return [entry for entry in _all_in(self.folder) if isinstance(entry, Unreadable)]

    @property
    def is_full(self) -> bool:
        return len(list(self.folder.glob("*.json"))) > MOST_PROJECTS

    def entry(self, project_id: str) -> Entry:
        return _read_entry(self._entry_path(project_id))

    def _entry_path(self, project_id: str) -> Path:
        path = self.folder / f"{project_id}.json"
        if not is_token(project_id) or not path.is_file():
            raise InputError(
                "That project is not among this browser's recent ones. To move a project between browsers, "
                "download its file from the Export page."
            )
        return path

    def size_of(self, entry: Entry) -> int:
        return _size(self._labels_path(entry.labels))

    def load(self, entry: Entry) -> Project:
        try:
            content = self._labels_path(entry.labels).read_bytes()
        except OSError as error:
            raise InputError(f"The labels of {entry.name} can no longer be read: {error.strerror}.") from None
        dataset = read_project(Source(f"The autosave of {entry.name}", content)).dataset
        decisions = entry.work.decisions
        # An entry of format 1 does not name its one question.
        reviews = {name or dataset.question().name: review for name, review in decisions.reviews.items()}
        return Project(replace(dataset, decisions=replace(decisions, reviews=reviews)), entry.work.settings)

    def save(self, project: Project, *, over: Entry | None, same_labels: bool = False) -> Entry:
        """Save in place of `over`. If another tab has saved over that since, both are kept: this gets a new id."""
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(exist_ok=True)
        reusable = over and same_labels and self._labels_path(over.labels).is_file()
        dataset, is_current = project.dataset, over is not None and self._is_current(over)
        labels = over.labels if over and reusable else self._write_labels(dataset, over)
        is_copy = over is not None and not is_current and (self.folder / f"{over.id}.json").is_file()
        entry = Entry(
            id=over.id if over and is_current else new_token(),
            revision=new_token(),
            labels=labels,
            name=dataset.name,
            n_labels=dataset.n_labels,
            saved=time.time(),
            work=project.work,
            edited=bool(dataset.options.to_json() or (over and (over.edited or not same_labels))),
            copied=time.strftime("%d %b, %H:%M:%S") if is_copy else over.copied if over else "",
        )
        stored = {"version": VERSION, **{key: value for key, value in vars(entry).items() if key not in ("id", "work")}}
        write_atomically(self.folder / f"{entry.id}.json", json.dumps(stored | entry.work.to_json()).encode())
        if not over or (entry.id, entry.labels) != (over.id, over.labels):
            self._release(over)
            _make_room(self.folder, spared=entry)
        return entry

    def forget(self, project_id: str) -> None:
        """Remove an entry, readable or not, and the labels that no other entry points to."""
        path = self._entry_path(project_id)
        named = _TOKEN.findall(path.read_text(encoding="utf-8", errors="replace"))
        path.unlink()
        for token in named:
            _drop_labels_if_unused(self.folder, token)

    def _release(self, entry: Entry | None) -> None:
        if entry:
            _drop_labels_if_unused(self.folder, entry.labels)

    def _labels_path(self, token: str) -> Path:
        return self.folder / f"{token}{SUFFIX}"

    def _write_labels(self, dataset: Dataset, over: Entry | None) -> str:
        token, content = new_token(), project_bytes(Project.of(dataset, Work()))
        if _make_room(self.folder, spared=over, n_new_bytes=len(content)) > MOST_BYTES:
            raise StoreFull(
                f"The store of saved projects is full ({MOST_BYTES / 1024**3:g} GB), and all that is left in it holds "
                "someone's decisions. Delete a project that you no longer need."
            )
        write_atomically(self._labels_path(token), content)
        return token

    def _is_current(self, entry: Entry) -> bool:
        try:
            return self.entry(entry.id).revision == entry.revision
        except InputError:
            return False


def _read_entry(path: Path) -> Entry:
    try:
        stored = parse_object(path.read_bytes(), path.name)
        check_version(stored, "That project")
        if stored["version"] == 1:
            stored = migrate_work(stored, question="") | {"edited": True, "copied": ""}
        kinds = {
            "revision": str,
            "labels": str,
            "name": str,
            "n_labels": int,
            "saved": float,
            "edited": bool,
            "copied": str,
        }
        entry = Entry(
            id=path.stem, work=Work.from_json(stored), **{key: take(stored, key, kinds[key]) for key in kinds}
        )
        if not is_token(entry.labels):
            raise Damaged("it does not say where its labels are")
    except (Damaged, OSError) as damage:
        raise InputError(f"That project's autosave is damaged: {damage}. It was left as it is.") from None
    return entry


def _all_in(folder: Path) -> Iterator[Entry | Unreadable]:
    for path in sorted(folder.glob("*.json")):
        try:
            yield _read_entry(path)
        except InputError as problem:
            yield Unreadable(path.stem, str(problem))


def _entries_in(folder: Path) -> list[Entry]:
    return [entry for entry in _all_in(folder) if isinstance(entry, Entry)]


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _drop_labels_if_unused(folder: Path, token: str) -> None:
    # Searching the bytes also spares the labels of an entry that this version cannot read.
    if not any(token.encode() in path.read_bytes() for path in folder.glob("*.json")):
        (folder / f"{token}{SUFFIX}").unlink(missing_ok=True)


def _make_room(own_folder: Path, *, spared: Entry | None, n_new_bytes: int = 0) -> int:
    """Remove disposable projects, the oldest first, while the store is over a limit. Returns the bytes that remain."""
    folders = [folder for folder in own_folder.parent.iterdir() if folder.is_dir()]
    for folder in folders:
        _sweep(folder)
    entries = [(folder, entry) for folder in folders for entry in _entries_in(folder)]
    disposable = [
        (folder, entry) for folder, entry in entries if entry.is_disposable and entry.id != (spared and spared.id)
    ]
    n_own = sum(folder == own_folder for folder, _ in entries)
    n_bytes = n_new_bytes + sum(map(_size, own_folder.parent.glob("*/*")))
    for folder, entry in sorted(disposable, key=lambda other: other[1].saved):
        too_many = folder == own_folder and n_own > MOST_PROJECTS
        if too_many or n_bytes > MOST_BYTES or _age(entry.saved) > MOST_DAYS * 86_400:
            n_own -= folder == own_folder
            n_bytes -= sum(map(_size, folder.iterdir()))
            (folder / f"{entry.id}.json").unlink(missing_ok=True)
            _drop_labels_if_unused(folder, entry.labels)
            n_bytes += sum(map(_size, folder.iterdir()))
    return n_bytes


def _sweep(folder: Path) -> None:
    """Remove what a killed server left half done, and the folder of a browser that has no project left."""
    with suppress(OSError):  # Another server may be sweeping too.
        # The labels of an entry that cannot be read may be all that is left of it.
        all_readable = all(isinstance(entry, Entry) for entry in _all_in(folder))
        for path in (path for path in folder.iterdir() if _age(path.stat().st_mtime) > _GRACE_SECONDS):
            if path.suffix == DRAFT_SUFFIX:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            elif path.suffix == SUFFIX and all_readable:
                _drop_labels_if_unused(folder, path.stem)
        if not any(folder.iterdir()) and _age(folder.stat().st_mtime) > _GRACE_SECONDS:
            folder.rmdir()


def _age(moment: float) -> float:
    return time.time() - moment
