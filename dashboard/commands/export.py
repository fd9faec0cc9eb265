"""`crowdcore export`: everything on the Export page, as files."""

from dataclasses import replace
from typing import Annotated

import typer

from crowdcore import METHODS, InputError
from crowdcore.progress import stage
from crowdcore.wording import count
from dashboard.commands.inputs import Inputs, reads_files
from dashboard.commands.outputs import DEFAULT_OUT, Out, write_results
from dashboard.commands.projects import load_project
from dashboard.commands.terminal import terminal_progress, warn
from dashboard.exports.bundle import KINDS, Build, Bundle
from dashboard.state.saved import analyze_project, with_choices

Ids = list[str] | None


@reads_files
def run(
    inputs: Inputs,
    out: Out = DEFAULT_OUT,
    only: Annotated[Ids, typer.Option(metavar="KIND", help=f"Write only these: {', '.join(KINDS)}.")] = None,
    method: Annotated[str | None, typer.Option(help=f"One of: {', '.join(METHODS)}.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")] = None,
    block: Annotated[Ids, typer.Option(metavar="ID", help="An annotator whose labels must not count.")] = None,
    approve: Annotated[Ids, typer.Option(metavar="ID", help="An MTurk worker to pay.")] = None,
    reject: Annotated[Ids, typer.Option(metavar="ID", help="An MTurk worker not to pay.")] = None,
    reject_reason: Annotated[str | None, typer.Option(metavar="TEXT", help="What MTurk tells them.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Write cells such as '=1+1' without an escape.")] = False,
) -> None:
    """Write the result tables, the block list, the MTurk file, the report and the project file.

    Takes label files, a project, or a project and the files of a new batch.
    """
    kinds = [kind.strip() for given in only or KINDS for kind in given.split(",")]
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise InputError(f"--only has no kind '{unknown[0]}'. Choose from: {', '.join(KINDS)}.")
    with terminal_progress() as progress:
        project, warnings = with_choices(
            load_project(inputs, stage(progress, 0, 0.3)),
            {"method": method, "seed": seed},
            block=block or (),
            approve=approve or (),
            reject=reject or (),
        )
        if reject_reason is not None:
            decisions = replace(project.dataset.decisions, reject_reason=reject_reason)
            project = replace(project, dataset=replace(project.dataset, decisions=decisions))
        bundle = Bundle(project, analyze_project(project, stage(progress, 0.3, 0.6)), exact)
        files = _files_to_write(bundle, kinds, asked=bool(only), warnings=warnings)
        contents = {
            name: build(stage(progress, 0.6 + 0.4 * done / len(files), 0.6 + 0.4 * (done + 1) / len(files)))
            for done, (name, build) in enumerate(files.items())
        }
    warn([*bundle.warnings, *warnings])
    for name, source in bundle.mturk_sources.items():
        if name in files:
            typer.echo(f"{name}: {bundle.reviewed(source).summary}")
    write_results(out, contents, inputs=(*inputs.paths, inputs.gold, inputs.truth))


def _files_to_write(bundle: Bundle, kinds: list[str], asked: bool, warnings: list[str]) -> dict[str, Build]:
    if "mturk" in kinds and asked and not bundle.mturk_sources:
        raise InputError("None of the files is an MTurk results file, so there is none to send back.")
    if "mturk" in kinds and bundle.mturk_sources and not bundle.project.work.decisions.payments:
        warnings.append(
            "No pay decision has been confirmed, so the MTurk file goes back unmarked. Decide on the dashboard's "
            "Annotators page, or pass --approve and --reject."
        )
    unconfirmed = bundle.project.work.decisions.unconfirmed
    warnings += [
        f"{source.name} was added after the pay of {count(len(unconfirmed[source.checksum]), 'worker')} was decided, "
        "so their assignments in it stay unmarked. Pass --approve and --reject to decide again."
        for source in bundle.mturk_sources.values()
        if "mturk" in kinds and source.checksum in unconfirmed
    ]
    return {name: build for kind in kinds for name, build in bundle.files(kind).items()}
