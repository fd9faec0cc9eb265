"""`crowdcore analyze`: the consensus, the verdicts and a summary, as files."""

from typing import Annotated

import typer

from crowdcore import METHODS
from crowdcore.progress import stage
from dashboard.commands.choices import Block, Model, Seed
from dashboard.commands.inputs import Inputs, reads_files
from dashboard.commands.outputs import DEFAULT_OUT, Exact, Out, save_results
from dashboard.commands.projects import load_project
from dashboard.commands.terminal import terminal_progress, warn
from dashboard.exports.bundle import Bundle
from dashboard.state.saved import analyze_project, with_choices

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
    block: Block = None,
    model: Model = None,
    seed: Seed = None,
    top_classes: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Give each item's N likeliest classes, and not a column for each."),
    ] = None,
    exact: Exact = False,
) -> None:
    """Find each item's label and judge each annotator, from label files or a project.

    Writes items.csv, annotators.csv and summary.json. Several questions get a folder each, and questions.csv.
    """
    given = {
        "phi": phi,
        "lam": lam,
        "k": k,
        "prevalence": prevalence,
        "as_published": as_published or None,
        "smoothing": smoothing,
    }
    fit = {"phi_as_published" if name == "as_published" else name: value for name, value in given.items()}
    with terminal_progress() as progress:
        loaded = load_project(inputs, stage(progress, 0, 0.3))
        project, warnings = with_choices(
            loaded, fit | {"method": method, "seed": seed}, block=block or (), model=model or ()
        )
        results = analyze_project(project, stage(progress, 0.3, 0.9))
        settings = next(iter(results.values())).settings
        warnings += [
            f"{flag} had no effect: it is no option of the method '{settings.method}'. "
            f"It goes with --method {'dawid-skene' if name == 'smoothing' else 'experts'}."
            for name, flag in _FLAGS.items()
            if given[name] is not None and not settings.offers(name)
        ]
        bundle = Bundle(project, results, exact, top_classes=top_classes, notes=tuple(warnings))
        written = save_results(out, bundle.contents(["results"], stage(progress, 0.9, 1)), inputs=inputs.every_path)
    warn(bundle.warnings)
    typer.echo(f"{bundle.findings}\n{written}")
