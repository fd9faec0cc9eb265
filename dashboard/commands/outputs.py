"""Writing a subcommand's results."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

import typer

from crowdcore import InputError
from crowdcore.wording import count
from dashboard.atomic import Content, write_together
from dashboard.commands.terminal import warn

Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write into.")]
Exact = Annotated[bool, typer.Option("--exact", help="Write cells such as '=1+1' without an escape.")]
DEFAULT_OUT = Path("results")

_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xlsx", ".parquet", ".html", ".zip", ".crowdcore")


def write_results(out: Path, files: Mapping[str, Content], *, inputs: Iterable[Path | None]) -> None:
    """Write the files into a folder, all or none. One that would replace an input stops them all."""
    typer.echo(save_results(out, files, inputs=inputs))


def save_results(out: Path, files: Mapping[str, Content], *, inputs: Iterable[Path | None]) -> str:
    """As `write_results`, but returns the sentence on what was written."""
    if out.exists() and not out.is_dir():
        raise InputError(f"--out takes a folder, and {out} is a file. Name a folder, such as {DEFAULT_OUT}.")
    sources = [path for path in inputs if path is not None]
    for target in (out / name for name in files):
        if target.exists() and any(target.samefile(source) for source in sources):
            raise InputError(f"{target} is an input, and a result has the same name. Pass another folder with --out.")
    try:
        write_together(out, files)
    except OSError as error:
        raise InputError(
            f"Nothing was written to {out}: {error.strerror or error}. What it held is unchanged."
        ) from None
    if out.suffix.lower() in _FILE_SUFFIXES:
        warn([f"--out takes a folder, so {out} is a folder and not a file. See {out / next(iter(files), '')}."])
    folders = {name.partition("/")[0] for name in files if "/" in name}
    written = [name for name in files if "/" not in name] + [count(len(folders), "folder")] * bool(folders)
    return f"Wrote {', '.join(written)} to {out}."
