"""Writing a subcommand's results."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

import typer

from crowdcore import InputError
from dashboard.atomic import write_atomically

Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write into.")]
DEFAULT_OUT = Path("results")


def write_results(out: Path, files: Mapping[str, bytes], *, inputs: Iterable[Path | None]) -> None:
    """Write finished files into a folder, unless one of them would replace an input."""
    sources = [path for path in inputs if path is not None]
    for target in (out / name for name in files):
        if target.exists() and any(target.samefile(source) for source in sources):
            raise InputError(f"{target} is an input, and a result has the same name. Pass another folder with --out.")
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).parent.mkdir(exist_ok=True)
        write_atomically(out / name, content)
    typer.echo(f"Wrote {', '.join(files)} to {out}.")
