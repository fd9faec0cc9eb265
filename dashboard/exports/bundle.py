"""Every file that can be exported, by name. The page and the command both choose from here."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import PurePosixPath

from crowdcore import Analysis, StudyAnalysis, Table
from crowdcore.progress import Progress, stage
from crowdcore.tables import option_table, with_top_classes
from dashboard.atomic import Content
from dashboard.exports.frames import as_frame
from dashboard.exports.mturk import REJECT_REASON, WORKERS_FILE, Reviewed, reviewed, workers_csv, workers_to_block
from dashboard.exports.writers import csv_pieces, json_bytes, parquet_bytes, workbook_bytes
from dashboard.projects import SUFFIX, Project, project_bytes
from dashboard.reading.source import Source

KINDS = ("csv", "parquet", "workbook", "block-list", "mturk", "report", "project")

Build = Callable[[Progress], bytes]
Stream = Callable[[Progress], Content]


@dataclass(frozen=True)
class Bundle:
    project: Project
    results: StudyAnalysis
    exact: bool = False
    """Whether CSV files leave would-be formulas as they are."""
    decimals: int = 6
    top_classes: int | None = None
    """If set, items.csv names so many of each item's likeliest classes, in place of a column for every class."""
    notes: tuple[str, ...] = ()
    """Warnings about the run itself."""

    def files(self, kind: str) -> dict[str, Stream]:
        """The files of one of `KINDS`, or the "results" of `crowdcore analyze`. None is built until it is called."""
        if kind in ("csv", "parquet"):
            return {f"{path}.{kind}": partial(self._encode, kind, table) for path, table in self.tables.items()}
        if kind == "results":
            files = {name: build for name, build in self.files("csv").items() if "suspect_labels." not in name}
            return files | {
                f"{folder}summary.json": partial(self._summary, one) for folder, one in self._summaries.items()
            }
        return {
            "workbook": {"results.xlsx": self._workbook},
            "block-list": {
                "block_list.csv": partial(self._encode, "csv", self.results.block_list),
                **self._mturk_blocks,
            },
            "mturk": {name: partial(self._mturk, source) for name, source in self.mturk_sources.items()},
            "report": {"report.html": self._report},
            "project": {f"project{SUFFIX}": partial(project_bytes, self.project)},
        }[kind]  # type: ignore[return-value]

    def contents(self, kinds: Iterable[str], progress: Progress) -> dict[str, Iterator[bytes]]:
        """The files of these kinds. Each is built when its pieces are asked for."""
        files = {name: build for kind in kinds for name, build in self.files(kind).items()}
        spans = (
            stage(progress, done / len(files), (done + 1) / len(files), f"Writing {name}")
            for done, name in enumerate(files)
        )
        return {name: _pieces(build, span) for (name, build), span in zip(files.items(), spans, strict=True)}

    @cached_property
    def lead(self) -> Analysis | None:
        """The question whose files stand at the top: the only one, or the main one."""
        dataset = self.project.dataset
        return self.results.get(dataset.question().name) if dataset.lead or len(dataset.questions) == 1 else None

    @cached_property
    def folders(self) -> dict[str, str]:
        """By question, its folder. A single question, multi-select or not, has none."""
        if len({one.option_of or one.name for one in self.project.dataset.questions}) == 1 and self.lead:
            return {}
        return dict(zip(self.results, distinct([safe_name(name) for name in self.results]), strict=True))

    @cached_property
    def tables(self) -> dict[str, Callable[[], Table]]:
        """By its path without the suffix, each result table."""
        tables = _tables_of(self.lead) if self.lead else {}
        tables["annotators"] = self.results.annotator_table
        if self.lead and self.lead.question.option_of:
            tables["options"] = partial(option_table, self.results, self.lead.question.option_of)
        if self.folders:
            tables["questions"] = self._question_table
        for name, folder in self.folders.items():
            tables |= {f"{folder}/{key}": table for key, table in _tables_of(self.results[name]).items()}
        return tables

    @property
    def warnings(self) -> list[str]:
        named = len(self.results) > 1
        said = (
            f"{one.question.option_of or name}: " * named + text
            for name, one in self.results.items()
            for text in one.warnings
        )
        return list(dict.fromkeys((*self.notes, *self.project.dataset.all_warnings, *said)))

    @property
    def findings(self) -> str:
        return repr(self.results) if self.folders or not self.lead else "\n".join(self.lead.findings())

    @property
    def _summaries(self) -> dict[str, Analysis | None]:
        return {"": self.lead} | {f"{folder}/": self.results[name] for name, folder in self.folders.items()}

    def _summary(self, analysis: Analysis | None, _progress: Progress) -> bytes:
        summary = (analysis or self.results).summary()
        warnings = [*self.notes, *self.project.dataset.warnings, *summary["warnings"]] if analysis else self.warnings
        return json_bytes(summary | {"warnings": list(dict.fromkeys(warnings))})

    def _question_table(self) -> Table:
        table = self.results.question_table()
        table["folder"] = [self.folders.get(name, "") for name in table["question"]]
        return table

    @cached_property
    def mturk_sources(self) -> dict[str, Source]:
        """Each MTurk results file, under the name that it goes back with."""
        named: dict[str, Source] = {}
        for number, source in enumerate(self.project.dataset.mturk_files, start=1):
            name = f"{file_stem(source.name)}_reviewed.csv"
            named[f"{number}_{name}" if name.lower() in map(str.lower, named) else name] = source
        return named

    def reviewed(self, source: Source) -> Reviewed:
        dataset = self.project.dataset
        payments, reason = dataset.decisions.payments_in(source.checksum), dataset.decisions.reject_reason
        return reviewed(source, payments, reason or REJECT_REASON, dataset.options.encoding)

    def _encode(self, kind: str, build: Callable[[], Table], progress: Progress) -> Iterator[bytes]:
        table = build() if self.top_classes is None else with_top_classes(build(), self.top_classes)
        if kind == "csv":
            yield from csv_pieces(table, exact=self.exact, decimals=self.decimals, progress=progress)
        else:
            yield parquet_bytes(as_frame(table))

    def _workbook(self, progress: Progress) -> bytes:
        tables = {path: table for path, table in self.tables.items() if "/" not in path}
        tables |= {"block_list": self.results.block_list} | self.tables
        # Excel takes 31 characters, and a long table goes on in a sheet with a number after its name.
        parts = (path.replace("_", " ").rpartition("/") for path in tables)
        names = distinct([f"{name.capitalize()} {folder}".strip()[:24] for folder, _, name in parts])
        return workbook_bytes(
            {name: as_frame(table()) for name, table in zip(names, tables.values(), strict=True)}, progress
        )

    @property
    def _mturk_blocks(self) -> dict[str, Stream]:
        """MTurk acts on this file, so it holds decisions alone and no suggestion."""
        dataset = self.project.dataset
        if not (dataset.decisions.blocked and self.mturk_sources):
            return {}
        blocked = dataset.mturk_files, dataset.decisions.blocked, dataset.options.encoding
        return {WORKERS_FILE: lambda _progress: workers_csv(workers_to_block(*blocked))}

    def archive(self, progress: Progress) -> bytes:
        """What `crowdcore analyze` writes, with the block list and the suspect labels, as one zip."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, pieces in self.contents(["results", "csv", "block-list"], progress).items():
                with archive.open(name, "w", force_zip64=True) as file:
                    file.writelines(pieces)
        return packed.getvalue()

    def _mturk(self, source: Source, _progress: Progress) -> bytes:
        return self.reviewed(source).content

    def _report(self, progress: Progress) -> bytes:
        from dashboard.exports.report import report_html  # The plots are slow to import.

        return report_html(self.project, self.results, progress).encode()


def _pieces(build: Stream, progress: Progress) -> Iterator[bytes]:
    content = build(progress)
    yield from [content] if isinstance(content, bytes) else content


def whole(build: Stream) -> Build:
    return lambda progress: b"".join(_pieces(build, progress))


def _tables_of(analysis: Analysis) -> dict[str, Callable[[], Table]]:
    return {"items": analysis.item_table, "annotators": analysis.annotator_table, **analysis.more_tables()}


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
