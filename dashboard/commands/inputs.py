"""The arguments that every subcommand which reads files shares, and the loading of those files."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from crowdcore import InputError
from crowdcore.progress import Progress, silent
from dashboard.reading import limits, read_dataset
from dashboard.reading.dataset import Dataset, Source
from dashboard.reading.options import KNOWN_USES, REPEAT_RULES, ReadOptions
from dashboard.reading.source import side_files


def _option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, show_default=False, rich_help_panel="Reading the files")


Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Label files, as they were exported or saved.")]
Item = Annotated[list[str] | None, _option("--item", "COLUMN", "The item's column. Repeat it to join several.")]
Annotator = Annotated[
    list[str] | None, _option("--annotator", "COLUMN", "The annotator's column, or one for each --label.")
]
Label = Annotated[
    list[str] | None, _option("--label", "COLUMN", "The label's column. Repeat it for one column per annotator.")
]
Question = Annotated[list[str] | None, _option("--question", "NAME", "Read only this question. Repeat it for several.")]
Gold = Annotated[Path | None, _option("--gold", "FILE", "Known answers that a fit may use: item and answer.")]
Truth = Annotated[Path | None, _option("--truth", "FILE", "Known answers that only score a fit: item and answer.")]

_GUESS_ALL = ReadOptions()


@dataclass(frozen=True)
class Inputs:
    """The files that a subcommand was given, and how they are to be read."""

    paths: tuple[Path, ...]
    options: ReadOptions = _GUESS_ALL
    gold: Path | None = None
    truth: Path | None = None

    @property
    def every_path(self) -> list[Path]:
        return [*self.paths, *filter(None, (self.gold, self.truth))]

    def load(self, progress: Progress = silent) -> Dataset:
        return load_dataset(self.paths, self.options, gold=self.gold, truth=self.truth, progress=progress)


def load_dataset(
    paths: Sequence[Path],
    options: ReadOptions = _GUESS_ALL,
    *,
    gold: Path | None = None,
    truth: Path | None = None,
    progress: Progress = silent,
) -> Dataset:
    # Files of one name, as in ann/labels.csv and bob/labels.csv, are told apart by their folders.
    alike = len({path.name for path in paths}) < len(paths)
    sources = [read_source(path, f"{path.resolve().parent.name}/{path.name}" if alike else "") for path in paths]
    gold_source, truth_source = (None if path is None else read_source(path) for path in (gold, truth))
    return read_dataset(
        sources, options, side_files=side_files(gold=gold_source, truth=truth_source), progress=progress
    )


def read_source(path: Path, name: str = "") -> Source:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the files in it, as in {path / '*.csv'}.")
    try:
        limits.check_size(str(path), path.stat().st_size)
        return Source(name or path.name, path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the name and the folder.") from None


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a subcommand the shared arguments in place of its first parameter, which receives them as `Inputs`."""
    shared = inspect.signature(_inputs).parameters
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]

    @wraps(command)
    def with_inputs(**given: Any) -> None:
        command(_inputs(**{name: given.pop(name) for name in shared}), **given)

    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *shared.values())]
    with_inputs.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_inputs.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_inputs


def _inputs(
    files: Files,
    item: Item = None,
    annotator: Annotator = None,
    label: Label = None,
    question: Question = None,
    gold: Gold = None,
    truth: Truth = None,
    known: Annotated[str, _option("--known", "COLUMN", "The column of known answers.")] = "",
    question_column: Annotated[str, _option("--question-column", "COLUMN", "The column that names the question.")] = "",
    known_as: Annotated[
        str, _option("--known-as", "|".join(KNOWN_USES), "The use of known answers inside the label files.")
    ] = "",
    sheet: Annotated[str, _option("--sheet", "NAME", "The sheet of a workbook, or '(all sheets)'.")] = "",
    encoding: Annotated[str, _option("--encoding", "NAME", "For text that is not Unicode or Windows-1252.")] = "",
    header_row: Annotated[int | None, _option("--header-row", "N", "The row of column names; 0 for none.")] = None,
    repeats: Annotated[
        str, _option("--repeats", "|".join(REPEAT_RULES), "Which of an annotator's rows for an item counts: the last.")
    ] = "last",
    keep: Annotated[
        list[str] | None, _option("--keep", "WORD", "Count rows left out as 'rejected' or the like, or a class 'NA'.")
    ] = None,
    missing: Annotated[list[str] | None, _option("--missing", "LABEL", "A label that means 'no label'.")] = None,
    rename: Annotated[list[str] | None, _option("--rename", "OLD=NEW", "Rename a label, or merge two.")] = None,
    exact_labels: Annotated[bool, _option("--exact-labels", "", "Keep 'Cat' and 'cat' apart.")] = False,
    order: Annotated[
        list[str] | None, _option("--order", "A,B,C", "The classes as a scale, from the lowest to the highest.")
    ] = None,
    positive: Annotated[str, _option("--positive", "CLASS", "The class that counts as 'yes'.")] = "",
) -> Inputs:
    if unpaired := [pair for pair in rename or () if "=" not in pair]:
        raise InputError(f"--rename takes OLD=NEW, and '{unpaired[0]}' has no '='.")
    options = ReadOptions(
        item=tuple(item or ()),
        annotator=tuple(annotator or ()),
        label=tuple(label or ()),
        questions=tuple(question or ()),
        question_column=question_column,
        known=known,
        known_as=known_as,
        sheet=sheet,
        encoding=encoding,
        header_row=header_row,
        repeats=repeats,
        keep=tuple(keep or ()),
        missing=tuple(missing or ()),
        rename=tuple(pair.rpartition("=")[::2] for pair in rename or ()),
        merge_spellings=not exact_labels,
        order=tuple(order[0].split(",") if order and len(order) == 1 else order or ()),
        positive=positive,
    )
    return Inputs(tuple(files), options, gold, truth)
