import io
import json
import random
import zipfile
from dataclasses import fields, replace

import numpy as np
import pytest

from crowdcore import InputError
from crowdcore.analysis import analyze
from crowdcore.simulate import simulate_crowd
from dashboard.catalog.samples import load_sample, simulated_dataset
from dashboard.projects import Decisions, Project, Work, archive, is_project, project_bytes, read_project
from dashboard.reading import ReadOptions
from dashboard.reading.dataset import Dataset, Source
from dashboard.state.saved import analysis_inputs

WORK = Work(
    {"fit": {"method": "dawid-skene", "smoothing": 0.5, "phi": None}},
    Decisions(
        rulings={"item-09": "no", "item-02": "yes"},
        skipped=frozenset({"item-05"}),
        blocked=frozenset({"sim-1"}),
        kept=frozenset({"sim-2"}),
        payments={"sim-1": "reject", "sim-3": "approve"},
        unconfirmed={"0f" * 32: frozenset({"sim-1"})},
    ),
)


def small_project():
    dataset = simulated_dataset(simulate_crowd(12, experts=4))
    return Project(replace(dataset, item_text=dataset.data.item_ids, gold_source=Source("key.csv", b"a,b\n")), WORK)


def reopened(content):
    return read_project(Source("work.crowdcore", content))


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for name, part in parts.items():
            file.writestr(name, part)
    return content.getvalue()


def test_every_field_of_a_dataset_survives():
    sample = load_sample("reviews")
    dataset = replace(
        sample,
        name="=1+1 ünï\n",
        gold=np.where(np.arange(180) < 9, sample.truth, -1),
        positive=1,
        item_image=sample.data.item_ids,
        credit="Someone",
        warnings=("Mind this.",),
        sources=(Source("a.csv", b"\xff\x00"), Source("../a.csv", b"")),
        gold_source=Source("gold.csv", b"g"),
        truth_source=Source("truth.csv", b"t"),
        options=ReadOptions(item=("id",), rename=(("a", "b"),)),
    )
    content = project_bytes(Project(dataset, WORK))
    back = reopened(content)
    for field in fields(Dataset):
        if field.name not in ("data", "reading"):
            assert getattr(dataset, field.name) is not field.default, f"This test must set {field.name}."
            np.testing.assert_equal(getattr(back.dataset, field.name), getattr(dataset, field.name))
    for name in ("item", "annotator", "label", "item_ids", "annotator_ids", "classes"):
        np.testing.assert_equal(getattr(back.dataset.data, name), getattr(dataset.data, name))
    assert back.work == WORK
    assert list(back.work.decisions.rulings) == ["item-09", "item-02"]
    assert project_bytes(back) == content
    assert len(content) < sum(map(len, parts_of(content).values())) / 2


def test_a_project_is_recognised_under_any_name_and_a_zip_of_labels_is_not():
    assert is_project(Source("renamed.zip", project_bytes(small_project())[:64]))
    assert is_project(Source("Empty.CROWDCORE", b""))
    assert not is_project(Source("labels.zip", zipped({"labels.csv": b"item,annotator,label"})))


def test_a_newer_project_asks_for_an_upgrade_whatever_else_it_holds():
    with pytest.raises(InputError, match=r"work\.crowdcore was saved by a newer Crowdcore, in format 2.*Upgrade"):
        reopened(zipped({"crowdcore.json": '{"version": 2}'}))


def test_an_oversized_project_is_neither_read_nor_written(monkeypatch):
    content = project_bytes(small_project())
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    for attempt in (lambda: reopened(content), lambda: project_bytes(small_project())):
        with pytest.raises(InputError, match="too large"):
            attempt()


@pytest.mark.parametrize(
    ("name", "part", "cause"),
    [
        ("label.i32", np.full(48, 7, "<i4").tobytes(), "not listed"),
        ("item.i32", np.zeros(48, "<i4").tobytes(), "two labels for one item"),
        ("item.i32", bytes(4_000_000), "does not hold 48 values"),
        ("truth.i32", None, "truth.i32 is missing"),
        ("dataset.json", b"[" * 100_000, "not valid JSON"),
        ("crowdcore.json", b'{"version": 1, "settings": {"fit": {"phi": 1e999}}, "decisions": {}}', "plain value"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(name, part, cause):
    parts = parts_of(project_bytes(small_project())) | {name: part}
    with pytest.raises(InputError, match=f"work.crowdcore is damaged.*{cause}"):
        reopened(zipped({key: value for key, value in parts.items() if value is not None}))


def test_garbled_bytes_give_the_whole_project_or_a_message():
    content, rng, refused = project_bytes(small_project()), random.Random(0), 0
    for _ in range(1500):
        garbled = bytearray(content)
        start = rng.randrange(len(content))
        garbled[start : start + rng.choice([1, 1, 1, 4, 10_000])] = rng.randbytes(rng.choice([0, 1, 1, 1, 4]))
        try:
            assert project_bytes(reopened(bytes(garbled))) == content
        except InputError:
            refused += 1
    assert refused > 750


def mutated(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutated(value[key], rng)
        if rng.random() < 0.1:
            del value[key]
        return value
    return rng.choice([None, True, -1, 0, 3, 10**30, 0.5, "", "x", "\ud800", "yes", [], [[]], ["a", 1], {}, {"a": {}}])


def test_wrong_values_give_an_analysis_or_a_message():
    parts, rng, analysed = parts_of(project_bytes(small_project())), random.Random(1), 0
    for _ in range(500):
        name = rng.choice(["crowdcore.json", "dataset.json"])
        try:
            project = reopened(zipped(parts | {name: json.dumps(mutated(json.loads(parts[name]), rng))}))
            settings, rulings, _ = analysis_inputs(project)
            analyze(project.dataset.data, settings, truth=project.dataset.truth, rulings=rulings)
            analysed += 1
        except InputError:
            pass
    assert 20 < analysed < 400
