"""`crowdcore fetch`: list and download the public datasets."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from dashboard.catalog.gallery import COLLECTION, PUBLIC_SETS, fetch, public_set
from dashboard.commands.terminal import terminal_progress


def run(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Leave out to list them.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Download every dataset.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also copy each into DIR/NAME.")] = None,
) -> None:
    """Download public crowd datasets with their true labels, or list them."""
    wanted = [public_set(name) for name in (PUBLIC_SETS if everything else names or ())]
    if not wanted:
        _list_sets()
    for chosen in wanted:
        with terminal_progress() as progress:
            labels, truth = fetch(chosen, progress)
        if out and (out / chosen.name).resolve() != chosen.cache.resolve():
            (out / chosen.name).mkdir(parents=True, exist_ok=True)
            labels, truth = (shutil.copyfile(path, out / chosen.name / path.name) for path in (labels, truth))
        typer.echo(f"{chosen.name}\n  labels: {labels}\n  truth:  {truth}\n  credit: {chosen.credit}")


def _list_sets() -> None:
    typer.echo(f"{'NAME':<14}{'ITEMS':>7}{'ANNOTATORS':>12}{'CLASSES':>9}  QUESTION")
    for entry in PUBLIC_SETS.values():
        typer.echo(
            f"{entry.name:<14}{entry.items:>7,}{entry.annotators:>12,}{entry.classes:>9}  {entry.question}"
            + (" [downloaded]" if entry.is_downloaded else "")
        )
    typer.echo(f"\nDownload one with: crowdcore fetch NAME. The files come from {COLLECTION}.")
