"""`crowdcore convert`: any file that Crowdcore reads, as three plain columns."""

from typing import Annotated

import numpy as np
import pandas as pd
import typer

from crowdcore import UNKNOWN
from crowdcore.ids import as_array
from dashboard.commands.inputs import Inputs, reads_files
from dashboard.commands.outputs import DEFAULT_OUT, Out, write_results
from dashboard.commands.projects import load_project
from dashboard.commands.terminal import terminal_progress, warn
from dashboard.files.dataset import Dataset
from dashboard.files.exports.writers import csv_bytes
from dashboard.files.reading import each_option
from dashboard.files.reading.gold_and_truth import merged
from dashboard.wording import count


@reads_files
def run(
    inputs: Inputs,
    out: Out = DEFAULT_OUT,
    exact: Annotated[bool, typer.Option("--exact", help="Do not escape cells that would be formulas.")] = False,
) -> None:
    """Write the labels as labels.csv (item, annotator, label), and any known answers as gold.csv."""
    with terminal_progress() as progress:
        dataset = load_project(inputs, progress).dataset
    tables = {"labels.csv": pd.DataFrame(_labels(dataset))}
    if known := _known_answers(dataset):
        tables["gold.csv"] = pd.DataFrame(known)
    if options := [pd.DataFrame({"question": option, **_labels(one)}) for option, one in each_option(dataset)]:
        tables["options.csv"] = pd.concat(options)[["item", "annotator", "question", "label"]]
    warn(dataset.warnings)
    data = dataset.data
    typer.echo(
        f"{count(data.n_labels, 'label')} on {count(data.n_items, 'item')} by {count(data.n_annotators, 'annotator')}."
    )
    files = {name: csv_bytes(table, exact=exact) for name, table in tables.items()}
    write_results(out, files, inputs=(*inputs.paths, inputs.gold, inputs.truth))


def _labels(dataset: Dataset) -> dict[str, np.ndarray]:
    data = dataset.data
    return {
        "item": as_array(data.item_ids)[data.item],
        "annotator": as_array(data.annotator_ids)[data.annotator],
        "label": as_array(data.classes)[data.label],
    }


def _known_answers(dataset: Dataset) -> dict[str, np.ndarray]:
    """Gold and truth alike: which they are is said when the file is used."""
    data, codes = dataset.data, merged([dataset.truth, dataset.gold])
    if codes is None:
        return {}
    known = codes != UNKNOWN
    return {"item": as_array(data.item_ids)[known], "answer": as_array(data.classes)[codes[known]]}
