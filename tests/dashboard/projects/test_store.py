import os
import time
from dataclasses import replace
from pathlib import Path

import pytest

from crowdcore import Decisions, InputError
from dashboard.catalog.samples import load_sample
from dashboard.projects import Project, Work, store
from dashboard.projects.store import Store, StoreFull, new_token
from dashboard.reading import ReadOptions

DATASET = load_sample("carcinoma")


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    monkeypatch.setenv("CROWDCORE_HOME", str(tmp_path))
    return tmp_path


def blocking(*names):
    return Project.of(DATASET, Work(decisions=Decisions(blocked=frozenset(names))))


def blocked_in(mine):
    return [set(mine.load(entry).work.decisions.blocked) for entry in mine.recent()]


def test_a_change_rewrites_only_the_small_file():
    mine = Store(new_token())
    first = mine.save(blocking("A"), over=None)
    (labels,) = mine.folder.glob("*.crowdcore")
    written = labels.stat().st_mtime_ns
    second = mine.save(blocking("B"), over=first, same_labels=True)
    assert (second.id, labels.stat().st_mtime_ns, blocked_in(mine)) == (first.id, written, [{"B"}])
    mine.save(blocking("B"), over=second)
    assert not labels.exists()
    assert len(list(mine.folder.iterdir())) == 2


def test_a_browser_reaches_no_other_browsers_project(home):
    key = new_token()
    theirs, mine = Store(key), Store(new_token())
    entry = theirs.save(blocking("A"), over=None)
    mine.save(blocking("B"), over=None)
    assert blocked_in(mine) == [{"B"}]
    for project_id in (entry.id, f"../{theirs.folder.name}/{entry.id}", "\0", "x" * 5000):
        for attempt in (mine.entry, mine.forget):
            with pytest.raises(InputError, match="not among this browser's"):
                attempt(project_id)
    assert not any(key in str(path) for path in home.rglob("*"))


def test_a_save_over_a_stale_revision_becomes_a_copy_that_outlives_the_original():
    mine = Store(new_token())
    shared = mine.save(blocking(), over=None)
    one = mine.save(blocking("A"), over=shared, same_labels=True)
    other = mine.save(blocking("B"), over=shared, same_labels=True)
    assert one.id == shared.id != other.id
    assert blocked_in(mine) == [{"B"}, {"A"}]
    assert one.title != other.title == mine.save(blocking("B"), over=other, same_labels=True).title
    mine.forget(one.id)
    assert blocked_in(mine) == [{"B"}]
    mine.forget(other.id)
    assert list(mine.folder.iterdir()) == []


def test_a_failure_in_the_middle_of_a_save_leaves_the_last_state(monkeypatch):
    mine = Store(new_token())
    entry = mine.save(blocking("A"), over=None)

    def full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        mine.save(blocking("B"), over=entry, same_labels=True)
    assert blocked_in(mine) == [{"A"}]
    assert len(list(mine.folder.iterdir())) == 2


def test_beyond_the_limit_only_untouched_projects_go(monkeypatch):
    monkeypatch.setattr(store, "MOST_PROJECTS", 3)
    mine = Store(new_token())
    for names in ("A", "", "B", "C"):
        mine.save(blocking(*names), over=None)
    assert (blocked_in(mine), mine.is_full) == ([{"C"}, {"B"}, {"A"}], False)
    mine.save(Project(replace(DATASET, options=ReadOptions(rename=(("a", "b"),)))), over=None)
    mine.save(blocking(), over=None)
    mine.save(blocking("D"), over=None)
    assert (blocked_in(mine), mine.is_full) == ([{"D"}, set(), {"C"}, {"B"}, {"A"}], True)


def test_a_store_with_no_room_refuses_new_labels_and_still_saves_decisions(monkeypatch):
    mine = Store(new_token())
    entry = mine.save(blocking("A"), over=None)
    monkeypatch.setattr(store, "MOST_BYTES", 100)
    with pytest.raises(StoreFull):
        mine.save(blocking("B"), over=None)
    mine.save(blocking("C"), over=entry, same_labels=True)
    assert blocked_in(mine) == [{"C"}]


def test_the_folder_stays_within_its_size_however_many_browsers_come(monkeypatch, home):
    first = Store(new_token())
    room = 3.5 * (first.size_of(first.save(blocking("A"), over=None)) + 500)
    monkeypatch.setattr(store, "MOST_BYTES", room)
    for _ in range(8):
        Store(new_token()).save(blocking(), over=None)
    assert room / 2 < sum(path.stat().st_size for path in home.glob("projects/*/*")) <= room
    assert blocked_in(first) == [{"A"}]


def test_old_projects_without_decisions_and_the_remains_of_a_crash_are_removed(monkeypatch):
    gone, mine = Store(new_token()), Store(new_token())
    gone.save(blocking(), over=None)
    mine.save(blocking("A"), over=None)
    for name in (".half.tmp", f"{new_token()}.crowdcore"):
        (gone.folder / name).touch()
    later = time.time() + (store.MOST_DAYS + 1) * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    mine.save(blocking(), over=None)
    mine.save(blocking(), over=None)
    assert not gone.folder.exists()
    assert {"A"} in blocked_in(mine)


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda text: text[:-9], "damaged"), (lambda text: text.replace('"version": 2', '"version": 3'), "newer")],
)
def test_a_damaged_or_newer_autosave_is_named_and_left_alone(change, message):
    mine = Store(new_token())
    entry = mine.save(blocking("A"), over=None)
    path = mine.folder / f"{entry.id}.json"
    path.write_text(change(path.read_text()))
    before = {file: file.read_bytes() for file in mine.folder.iterdir()}
    with pytest.raises(InputError, match=message):
        mine.entry(entry.id)
    mine.save(blocking("B"), over=entry)
    assert blocked_in(mine) == [{"B"}]
    assert {file: Path.read_bytes(file) for file in before} == before
    (listed,) = mine.unreadable()
    assert (listed.id, message in listed.problem) == (entry.id, True)
    mine.forget(entry.id)
    assert (mine.unreadable(), len(list(mine.folder.iterdir()))) == ([], 2)
