"""`crowdcore next`: which items need more labels, how many, and whom to ask."""

from pathlib import Path
from typing import Annotated

import typer

from crowdcore.analysis import Settings
from crowdcore.budget import next_batch
from crowdcore.progress import stage
from dashboard.commands.inputs import Inputs, reads_files
from dashboard.commands.terminal import terminal_progress, warn
from dashboard.files.exports.writers import csv_bytes
from dashboard.files.next_batch import ANNOTATORS_FILE, ITEMS_FILE, annotators_to_ask, describe_batch, items_to_label


@reads_files
def run(
    inputs: Inputs,
    labels: Annotated[int, typer.Option(min=0, metavar="N", help="The most labels to buy.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")] = Path("results"),
    max_per_item: Annotated[
        int | None, typer.Option(min=1, metavar="M", help="The most labels for an item, counting those it has.")
    ] = None,
    sure: Annotated[
        float | None, typer.Option(metavar="P", help="Leave out items with at least this confidence, such as 0.99.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of every random draw.")] = 0,
    exact: Annotated[bool, typer.Option("--exact", help="Do not escape ids that a spreadsheet would run.")] = False,
) -> None:
    """Say which items need more labels, how many, and whom to ask or avoid.

    Writes next.csv, with a row for each item that needs labels, and next_annotators.csv.
    """
    with terminal_progress() as progress:
        dataset = inputs.load(stage(progress, 0, 0.3))
        batch = next_batch(
            dataset.data,
            labels,
            max_per_item=max_per_item,
            sure=sure,
            gold=dataset.gold,
            settings=Settings(seed=seed),
            progress=stage(progress, 0.3, 1),
        )
    out.mkdir(parents=True, exist_ok=True)
    (out / ITEMS_FILE).write_bytes(csv_bytes(items_to_label(batch), exact=exact))
    (out / ANNOTATORS_FILE).write_bytes(csv_bytes(annotators_to_ask(batch), exact=exact))
    warn((*dataset.warnings, *batch.fit.warnings))
    typer.echo(f"{describe_batch(batch, labels)}\nWrote {ITEMS_FILE} and {ANNOTATORS_FILE} to {out}.")
