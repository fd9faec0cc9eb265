"""`crowdcore convert`: any file that Crowdcore reads, as three plain columns."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from crowdcore import UNKNOWN
from crowdcore.ids import as_array
from dashboard.commands.inputs import Inputs, reads_files
from dashboard.commands.terminal import terminal_progress, warn
from dashboard.files.dataset import Dataset
from dashboard.files.reading import each_option
from dashboard.wording import count


@reads_files
def run(
    inputs: Inputs,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")] = Path("crowdcore-out"),
    exact: Annotated[bool, typer.Option("--exact", help="Do not escape cells that would be formulas.")] = False,
) -> None:
    """Write the labels as labels.csv (item, annotator, label), and any known answers as gold.csv."""
    import pandas as pd

    from dashboard.files.exports.writers import csv_bytes

    with terminal_progress() as progress:
        dataset = inputs.load(progress)
    tables = {"labels.csv": pd.DataFrame(_labels(dataset))}
    if known := _known_answers(dataset):
        tables["gold.csv"] = pd.DataFrame(known)
    if options := [pd.DataFrame({"question": option, **_labels(one)}) for option, one in each_option(dataset)]:
        tables["options.csv"] = pd.concat(options)[["item", "annotator", "question", "label"]]
    out.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        (out / name).write_bytes(csv_bytes(table, exact=exact))
    warn(dataset.warnings)
    data = dataset.data
    typer.echo(
        f"{count(data.n_labels, 'label')} by {count(data.n_annotators, 'annotator')} on "
        f"{count(data.n_items, 'item')}. Wrote {', '.join(tables)} in {out}."
    )


def _labels(dataset: Dataset) -> dict[str, np.ndarray]:
    data = dataset.data
    return {
        "item": as_array(data.item_ids)[data.item],
        "annotator": as_array(data.annotator_ids)[data.annotator],
        "label": as_array(data.classes)[data.label],
    }


def _known_answers(dataset: Dataset) -> dict[str, np.ndarray]:
    """Gold and truth alike: which they are is said when the file is used."""
    data = dataset.data
    codes = np.full(data.n_items, UNKNOWN)
    for answers in (dataset.truth, dataset.gold):
        codes = codes if answers is None else np.where(answers != UNKNOWN, answers, codes)
    known = codes != UNKNOWN
    return (
        {"item": as_array(data.item_ids)[known], "answer": as_array(data.classes)[codes[known]]} if known.any() else {}
    )
