"""Every file that can be exported, by name. The page and the command both choose from here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import PurePosixPath

import pandas as pd

from crowdcore.analysis import Analysis
from crowdcore.progress import Progress
from dashboard.files.exports.mturk import REJECT_REASON, Reviewed, reviewed
from dashboard.files.exports.tables import annotators_table, block_list, items_table, suspect_labels_table
from dashboard.files.exports.writers import csv_bytes, parquet_bytes, workbook_bytes
from dashboard.files.project import SUFFIX, Project, project_bytes
from dashboard.files.source import Source

TABLES = ("items", "annotators", "suspect_labels")
KINDS = ("csv", "parquet", "workbook", "block-list", "mturk", "report", "project")

Build = Callable[[Progress], bytes]


@dataclass(frozen=True)
class Bundle:
    project: Project
    analysis: Analysis
    exact: bool = False
    """Whether CSV files leave would-be formulas as they are."""
    reject_reason: str = REJECT_REASON

    def files(self, kind: str) -> dict[str, Build]:
        """The files of one of `KINDS`. None is built until its function is called."""
        return {
            "csv": {f"{name}.csv": partial(self._csv, name) for name in TABLES},
            "parquet": {f"{name}.parquet": partial(self._parquet, name) for name in TABLES},
            "workbook": {"results.xlsx": self._workbook},
            "block-list": {"block_list.csv": partial(self._csv, "block_list")},
            "mturk": {name: partial(self._mturk, source) for name, source in self.mturk_sources.items()},
            "report": {"report.html": self._report},
            "project": {f"project{SUFFIX}": partial(project_bytes, self.project)},
        }[kind]  # type: ignore[return-value]

    @cached_property
    def mturk_sources(self) -> dict[str, Source]:
        """Each MTurk results file, under the name that it goes back with."""
        named: dict[str, Source] = {}
        for number, source in enumerate(self.project.dataset.mturk_files, start=1):
            name = f"{file_stem(source.name)}_reviewed.csv"
            named[f"{number}_{name}" if name.lower() in map(str.lower, named) else name] = source
        return named

    def reviewed(self, source: Source) -> Reviewed:
        payments = self.project.work.decisions.payments_in(source)
        return reviewed(source, payments, self.reject_reason, self.project.dataset.options.encoding)

    def _table(self, name: str) -> pd.DataFrame:
        if name == "items":
            return items_table(self.analysis, self.project.dataset.item_text)
        if name == "suspect_labels":
            return suspect_labels_table(self.analysis, self.project.dataset.item_text)
        return annotators_table(self.analysis) if name == "annotators" else block_list(self.analysis)

    def _csv(self, name: str, _progress: Progress) -> bytes:
        return csv_bytes(self._table(name), exact=self.exact)

    def _parquet(self, name: str, _progress: Progress) -> bytes:
        return parquet_bytes(self._table(name))

    def _workbook(self, progress: Progress) -> bytes:
        sheets = {name.replace("_", " ").capitalize(): self._table(name) for name in (*TABLES, "block_list")}
        return workbook_bytes(sheets, progress)

    def _mturk(self, source: Source, _progress: Progress) -> bytes:
        return self.reviewed(source).content

    def _report(self, progress: Progress) -> bytes:
        from dashboard.files.exports.report import report_html  # The plots are slow to import.

        return report_html(self.project, self.analysis, progress).encode()


def file_stem(name: str) -> str:
    """The start of a file's name that is safe on any system, whatever the name that it is made from."""
    return re.sub(r"[^\w-]+", "_", PurePosixPath(name).stem).strip("_-")[:60] or "labels"
