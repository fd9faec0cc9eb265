"""The project file: a zip of JSON, bare arrays and the original files. docs/projects.md describes it.

The labels are stored as they were read, so that a project opens the same whatever later readers make of its files.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdcore import Annotations, InputError
from crowdcore.annotations import is_last_of_pair
from crowdcore.progress import Progress, silent
from dashboard.files.dataset import Dataset, Source
from dashboard.files.options import ReadOptions
from dashboard.files.project.checks import Damaged, parse_object, take, take_texts
from dashboard.files.project.work import Project, Work
from dashboard.files.reading import limits

SUFFIX = ".crowdcore"
VERSION = 1
MAX_UNPACKED_BYTES = 4 * 1024**3

_MANIFEST = "crowdcore.json"
_DATASET = "dataset.json"
_FIRST_NAME_OFFSET = 30
_ARRAY_TYPES = {"i32": "<i4", "f64": "<f8"}
_CHUNK = 1 << 24
# What the zipfile module raises on a file that is cut off or garbled.
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, RuntimeError, ValueError)


def is_project(source: Source) -> bool:
    """Told by the name or by the first bytes, so that a renamed or a damaged project is still recognised."""
    return source.name.lower().endswith(SUFFIX) or (
        source.content.startswith(b"PK") and source.content.startswith(_MANIFEST.encode(), _FIRST_NAME_OFFSET)
    )


def project_bytes(project: Project, progress: Progress = silent) -> bytes:
    """The same project always gives the same bytes."""
    manifest = {"format": "crowdcore project", "version": VERSION, **project.work.to_json()}
    parts = {_MANIFEST: memoryview(json.dumps(manifest, indent=1).encode()), **dict(_parts_of(project.dataset))}
    total, written, file = sum(map(len, parts.values())), 0, io.BytesIO()
    _check_size(project.dataset.name, total)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            with archive.open(name, "w", force_zip64=len(content) > 1024**3) as part:
                for start in range(0, len(content), _CHUNK):
                    progress(written / total, "Packing the project")
                    written += part.write(content[start : start + _CHUNK])
    return file.getvalue()


def _parts_of(dataset: Dataset) -> Iterator[tuple[str, memoryview]]:
    data = dataset.data
    files = [("labels", source) for source in dataset.sources]
    files += [(role, one) for role, one in (("gold", dataset.gold_source), ("truth", dataset.truth_source)) if one]
    possible: dict[str, NDArray[Any] | None] = {
        "item.i32": data.item,
        "annotator.i32": data.annotator,
        "label.i32": data.label,
        "gold.i32": dataset.gold,
        "truth.i32": dataset.truth,
        "seconds.f64": dataset.seconds,
        "timestamps.f64": dataset.timestamps,
    }
    arrays = {name: array for name, array in possible.items() if array is not None}
    facts = {
        "name": dataset.name,
        "credit": dataset.credit,
        "simulated": dataset.simulated,
        "n_labels": data.n_labels,
        "arrays": list(arrays),
        "classes": data.classes,
        "ordered": bool(dataset.ordered),
        "positive": int(dataset.positive),
        "files": [{"name": source.name, "role": role} for role, source in files],
        "options": dataset.options.to_json(),
        "tables": [
            {"name": table.name, "platform": table.platform, "layout": table.layout, "roles": asdict(table.roles)}
            for table in (dataset.reading.tables if dataset.reading else ())
        ],
        "warnings": dataset.warnings,
        "items": data.item_ids,
        "annotators": data.annotator_ids,
        "item_text": dataset.item_text,
        "item_image": dataset.item_image,
    }
    yield _DATASET, memoryview(json.dumps(facts).encode())
    for name, array in arrays.items():
        yield name, np.ascontiguousarray(array, _ARRAY_TYPES[name[-3:]]).data.cast("B")
    for number, (_, source) in enumerate(files):
        yield f"files/{number}", memoryview(source.content)


def read_project(source: Source) -> Project:
    """The project as it was saved. Its dataset has no `reading` until `with_reading` gives it one."""
    try:
        parts = _Parts(source)
        manifest = parse_object(parts.read(_MANIFEST), _MANIFEST)
        check_version(manifest, source.name)
        _check_size(source.name, parts.size)
        return Project(_read_dataset(parts), Work.from_json(manifest))
    except Damaged as damage:
        raise InputError(
            f"{source.name} is damaged, or is not a Crowdcore project: {damage}. It was left as it is. "
            "Copy or download it again, or start from the label files."
        ) from None


def check_version(manifest: dict[str, Any], name: str) -> None:
    version = take(manifest, "version", int)
    if version > VERSION:
        raise InputError(
            f"{name} was saved by a newer Crowdcore, in format {version}, and this one reads up to format {VERSION}. "
            "It was left as it is. Upgrade Crowdcore to open it."
        )
    if version < 1:
        raise Damaged(f"there is no format {version}")


def _check_size(name: str, n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name} is too large for a project: it holds {n_bytes / 1024**3:,.1f} GB unpacked, and the limit is "
            f"{MAX_UNPACKED_BYTES / 1024**3:g} GB. Split the label files into several projects."
        )


class _Parts:
    """The members of the zip, none of which is unpacked past the size that it declares."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(source.content))
        except _BROKEN_ZIP:
            raise Damaged("it is cut off, or is not a zip archive" if source.content else "it is empty") from None
        self._members = {member.filename: member for member in self._archive.infolist()}
        self.size = sum(member.file_size for member in self._members.values())

    def read(self, name: str) -> bytes:
        member = self._members.get(name)
        if member is None:
            raise Damaged(f"{name} is missing")
        _check_size(self._name, member.file_size)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Damaged(f"{name} is packed in an unknown way")
        try:
            with self._archive.open(member) as part:
                return part.read(member.file_size + 1)
        except _BROKEN_ZIP:
            raise Damaged(f"{name} is garbled") from None

    def array(self, name: str, length: int) -> NDArray[Any]:
        kind = np.dtype(_ARRAY_TYPES[name[-3:]])
        declared_right = name not in self._members or self._members[name].file_size == length * kind.itemsize
        if not declared_right or len(content := self.read(name)) != length * kind.itemsize:
            raise Damaged(f"{name} does not hold {length:,} values")
        return np.frombuffer(content, kind)


def _read_dataset(parts: _Parts) -> Dataset:
    facts = parse_object(parts.read(_DATASET), _DATASET)
    data, present = _read_labels(parts, facts), take_texts(facts, "arrays")
    files = _read_files(parts, facts)
    positive = take(facts, "positive", int)
    if not -data.n_classes <= positive < data.n_classes:
        raise Damaged("the positive class is not among the classes")

    def per_item(key: str) -> tuple[str, ...] | None:
        texts = None if facts.get(key) is None else take_texts(facts, key)
        if texts is not None and len(texts) != data.n_items:
            raise Damaged(f"{key!r} does not have one text for each item")
        return texts

    def optional(name: str, length: int) -> NDArray[Any] | None:
        return parts.array(name, length) if name in present else None

    gold, truth = optional("gold.i32", data.n_items), optional("truth.i32", data.n_items)
    try:
        gold, truth = (None if codes is None else data.encode_answers(codes) for codes in (gold, truth))
        options = ReadOptions.from_json(take(facts, "options", dict))
    except InputError:
        raise Damaged("its known answers or its options for reading the files make no sense") from None
    return Dataset(
        name=take(facts, "name", str),
        data=data,
        gold=gold,
        truth=truth,
        ordered=take(facts, "ordered", bool),
        positive=positive,
        item_text=per_item("item_text"),
        item_image=per_item("item_image"),
        seconds=optional("seconds.f64", data.n_labels),
        timestamps=optional("timestamps.f64", data.n_labels),
        credit=take(facts, "credit", str),
        simulated=take(facts, "simulated", bool),
        warnings=take_texts(facts, "warnings"),
        sources=tuple(files["labels"]),
        gold_source=next(iter(files["gold"]), None),
        truth_source=next(iter(files["truth"]), None),
        options=options,
    )


def _read_labels(parts: _Parts, facts: dict[str, Any]) -> Annotations:
    n_labels = take(facts, "n_labels", int)
    items, annotators, classes = (take_texts(facts, key) for key in ("items", "annotators", "classes"))
    if not 0 < n_labels <= limits.MAX_LABELS or len(classes) > limits.MAX_CLASSES:
        raise Damaged(f"it claims {n_labels:,} labels in {len(classes):,} classes")
    if any(len(set(ids)) < len(ids) for ids in (items, annotators, classes)):
        raise Damaged("an item, annotator or class is listed twice")
    item, annotator, label = (parts.array(f"{name}.i32", n_labels) for name in ("item", "annotator", "label"))
    try:
        data = Annotations(item, annotator, label, items, annotators, classes)
    except InputError:
        raise Damaged("a label points to an item, annotator or class that is not listed") from None
    if not is_last_of_pair(item, annotator).all():
        raise Damaged("an annotator has two labels for one item")
    return data


def _read_files(parts: _Parts, facts: dict[str, Any]) -> dict[str, list[Source]]:
    files: dict[str, list[Source]] = {"labels": [], "gold": [], "truth": []}
    for number, entry in enumerate(take(facts, "files", list)):
        role = take(entry, "role", str)
        if role not in files:
            raise Damaged("one of its files has an unknown role")
        files[role].append(Source(take(entry, "name", str), parts.read(f"files/{number}")))
    return files
