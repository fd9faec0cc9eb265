"""`crowdcore learners`: the BALEA paper's simulated annotators, as files that every other subcommand reads."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from crowdcore.ids import as_array
from crowdcore.simulate import add_colluders
from dashboard.commands.inputs import read_source
from dashboard.commands.terminal import terminal_progress
from dashboard.files.exports.writers import csv_bytes
from dashboard.files.libsvm import learners_dataset
from dashboard.wording import count


def run(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write labels.csv and truth.csv into.")],
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A LIBSVM file of two classes. By default, generated items.")
    ] = None,
    cheaters: Annotated[int, typer.Option(min=0, max=100, help="Add a simulated ring of this many cheaters.")] = 0,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")] = 0,
) -> None:
    """Train Perceptron, PA, AROW, ALMA and ROMMA on a fifth of the items, and write their labels for the rest."""
    with terminal_progress() as progress:
        dataset = learners_dataset(None if file is None else read_source(file), seed, progress)
    data = add_colluders(dataset.data, cheaters, seed=seed).data
    items, annotators, classes = map(as_array, (data.item_ids, data.annotator_ids, data.classes))
    tables = {
        "labels.csv": {"item": items[data.item], "annotator": annotators[data.annotator], "label": classes[data.label]},
        "truth.csv": {"item": items, "truth": classes[dataset.truth]},
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, columns in tables.items():
        (out / name).write_bytes(csv_bytes(pd.DataFrame(columns)))
    typer.echo(
        f"Wrote {count(data.n_labels, 'simulated label')} on {count(data.n_items, 'item')} to {out / 'labels.csv'}, "
        f"and their truth to {out / 'truth.csv'}."
    )
