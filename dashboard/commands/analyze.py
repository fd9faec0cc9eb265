"""`crowdcore analyze`: the consensus, the verdicts and a summary, as files."""

from dataclasses import replace
from typing import Annotated, Any

import pandas as pd
import typer

from crowdcore import METHODS
from crowdcore.analysis import Settings, analyze, fit_consensus
from crowdcore.progress import Progress, stage
from dashboard.commands.inputs import Inputs, reads_files
from dashboard.commands.outputs import DEFAULT_OUT, Out, json_bytes, write_results
from dashboard.commands.projects import load_project
from dashboard.commands.terminal import terminal_progress, warn
from dashboard.files.dataset import Dataset
from dashboard.files.exports.summary import summary
from dashboard.files.exports.tables import annotators_table, items_table
from dashboard.files.exports.writers import csv_bytes
from dashboard.files.reading import each_option
from dashboard.findings import consensus_sentence, score_sentence, verdict_sentence
from dashboard.state.saved import analysis_inputs
from dashboard.state.settings import class_shares

_FLAGS = {
    "phi": "--phi",
    "lam": "--lambda",
    "k": "--k",
    "prevalence": "--prevalence",
    "as_published": "--as-published",
    "smoothing": "--smoothing",
}


@reads_files
def run(
    inputs: Inputs,
    out: Out = DEFAULT_OUT,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.  [default: auto]")
    ] = None,
    phi: Annotated[float | None, typer.Option(help="ExpertS: the spammer threshold φ, from 0 to 1.")] = None,
    lam: Annotated[float | None, typer.Option("--lambda", help="ExpertS: the entropy threshold λ.")] = None,
    k: Annotated[int | None, typer.Option(help="ExpertS: the annotators added each round, K.")] = None,
    prevalence: Annotated[float | None, typer.Option(help="ExpertS: the known share of the positive class.")] = None,
    as_published: Annotated[bool, typer.Option("--as-published", help="ExpertS: apply φ alone.")] = False,
    smoothing: Annotated[float | None, typer.Option(help="Dawid-Skene: a count added to each cell.")] = None,
    block: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An annotator whose labels must not count.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The same seed gives the same result.  [default: 0]")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Write cells such as '=1+1' without an escape.")] = False,
) -> None:
    """Find each item's label and judge each annotator, from label files or a project.

    Writes items.csv, annotators.csv and summary.json.
    """
    with terminal_progress() as progress:
        project = load_project(inputs, stage(progress, 0, 0.3))
        dataset, (settings, rulings, warnings) = project.dataset, analysis_inputs(project)
        flags: dict[str, Any] = {
            "method": method,
            "phi": phi,
            "lam": lam,
            "k": k,
            "prevalence": class_shares(dataset, prevalence),
            "as_published": as_published or None,
            "smoothing": smoothing,
            "blocked": settings.blocked.union(block) if block else None,
            "seed": seed,
        }
        given = {name: value for name, value in flags.items() if value is not None}
        settings = replace(settings, **given)
        analysis = analyze(
            dataset.data,
            settings,
            gold=dataset.gold,
            truth=dataset.truth,
            rulings=rulings,
            seconds=dataset.seconds,
            progress=stage(progress, 0.3, 0.9),
        )
        tables = {"items": items_table(analysis), "annotators": annotators_table(analysis)}
        if options := _option_tables(dataset, settings, stage(progress, 0.9, 1)):
            tables["options"] = pd.concat(options)
    warnings = [*warnings, *dataset.warnings, *analysis.warnings, *_unread_flags(given, settings)]
    files = {f"{name}.csv": csv_bytes(table, exact=exact) for name, table in tables.items()}
    files["summary.json"] = json_bytes(summary(dataset, analysis, warnings))
    warn(warnings)
    typer.echo("\n".join((consensus_sentence(analysis), score_sentence(analysis.score), verdict_sentence(analysis))))
    write_results(out, files, inputs=(*inputs.paths, inputs.gold, inputs.truth))


def _unread_flags(given: dict[str, Any], settings: Settings) -> list[str]:
    return [
        f"{flag} had no effect: it is no option of the method '{settings.method}'. "
        f"It goes with --method {'dawid-skene' if name == 'smoothing' else 'experts'}."
        for name, flag in _FLAGS.items()
        if name in given and not settings.offers(name)
    ]


def _option_tables(dataset: Dataset, settings: Settings, progress: Progress) -> list[pd.DataFrame]:
    """For a multi-select question, the consensus on each of its options."""
    tables = []
    for option, one in each_option(dataset):
        fit = fit_consensus(one.data, settings, gold=one.gold, progress=progress)
        columns = {"label": fit.labels, "confidence": fit.confidence, "n_labels": one.data.labels_per_item}
        tables.append(pd.DataFrame({"item": one.data.item_ids, "option": option, **columns}))
    return tables
