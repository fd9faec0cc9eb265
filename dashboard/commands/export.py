"""`crowdcore export`: everything on the Export page, as files."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from crowdcore import METHODS, InputError
from crowdcore.analysis import analyze
from crowdcore.progress import stage
from dashboard.commands.inputs import Inputs, reads_files
from dashboard.commands.outputs import DEFAULT_OUT, Out, write_results
from dashboard.commands.projects import load_project
from dashboard.commands.terminal import terminal_progress, warn
from dashboard.files.exports.bundle import KINDS, Build, Bundle
from dashboard.files.exports.mturk import REJECT_REASON
from dashboard.files.project import Project
from dashboard.state.saved import SavedState, analysis_inputs
from dashboard.wording import count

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
    reject_reason: Annotated[str, typer.Option(metavar="TEXT", help="What MTurk tells them.")] = REJECT_REASON,
    exact: Annotated[bool, typer.Option("--exact", help="Write cells such as '=1+1' without an escape.")] = False,
) -> None:
    """Write the result tables, the block list, the MTurk file, the report and the project file.

    Takes label files, a project, or a project and the files of a new batch.
    """
    kinds = [kind.strip() for given in only or KINDS for kind in given.split(",")]
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise InputError(f"--only has no kind '{unknown[0]}'. Choose from: {', '.join(KINDS)}.")
    if method is not None and method not in METHODS:
        raise InputError(f"There is no method '{method}'. Choose one of: {', '.join(METHODS)}.")
    with terminal_progress() as progress:
        loaded = load_project(inputs, stage(progress, 0, 0.3))
        project = _with_flags(loaded, {"method": method, "seed": seed}, block or [], approve or [], reject or [])
        dataset, (settings, rulings, _), warnings = (
            project.dataset,
            analysis_inputs(project),
            analysis_inputs(loaded)[2],
        )
        answers: dict[str, Any] = {"gold": dataset.gold, "truth": dataset.truth, "rulings": rulings}
        analysis = analyze(
            dataset.data, settings, **answers, seconds=dataset.seconds, progress=stage(progress, 0.3, 0.6)
        )
        bundle = Bundle(project, analysis, exact, reject_reason)
        files = _files_to_write(bundle, kinds, asked=bool(only), warnings=warnings)
        contents = {
            name: build(stage(progress, 0.6 + 0.4 * done / len(files), 0.6 + 0.4 * (done + 1) / len(files)))
            for done, (name, build) in enumerate(files.items())
        }
    warn([*dataset.warnings, *analysis.warnings, *warnings])
    for name, source in bundle.mturk_sources.items():
        if name in files:
            typer.echo(f"{name}: {bundle.reviewed(source).summary}")
    write_results(out, contents, inputs=(*inputs.paths, inputs.gold, inputs.truth))


def _with_flags(
    project: Project, fit: dict[str, Any], block: list[str], approve: list[str], reject: list[str]
) -> Project:
    if strangers := [name for name in (*block, *approve, *reject) if name not in project.dataset.data.annotator_index]:
        raise InputError(f"The annotator '{strangers[0]}' is not in the data. Check the spelling.")
    if both := sorted(set(approve) & set(reject)):
        raise InputError(f"'{both[0]}' is given to both --approve and --reject. Choose one.")
    state = SavedState.fresh()
    state.restore(project.work)
    state.fit.param.update({name: value for name, value in fit.items() if value is not None})
    state.review.param.update(blocked=state.review.blocked.union(block), kept=state.review.kept.difference(block))
    state.review.pay(approve, "approve")
    state.review.pay(reject, "reject")
    return replace(project, work=state.capture())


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
