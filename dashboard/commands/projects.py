"""Loading a subcommand's files as a project: label files alone, a project file, or a project and a new batch."""

from dataclasses import replace

from crowdcore import InputError, Question
from crowdcore.progress import Progress, silent, stage
from dashboard.commands.inputs import Inputs, read_source
from dashboard.projects import Project, carry_over, is_project, read_project, with_reading
from dashboard.reading import Doubt, read_again
from dashboard.reading.dataset import Dataset
from dashboard.reading.options import ReadOptions
from dashboard.reading.source import Source

_ENOUGH_TO_TELL = 64


def load_project(inputs: Inputs, progress: Progress = silent) -> Project:
    """A project's labels are those that it stored, unless further files or options call for a new reading."""
    projects = []
    for path in inputs.paths:
        if path.is_file():
            with path.open("rb") as file:
                projects += [path] * is_project(Source(path.name, file.read(_ENOUGH_TO_TELL)))
    if not projects:
        return Project(inputs.load(progress))
    if len(projects) > 1:
        raise InputError(f"{projects[0]} and {projects[1]} are both projects. Give one, with any new label files.")
    project = with_reading(read_project(read_source(projects[0])), stage(progress, 0, 0.5))
    batch = [read_source(path) for path in inputs.paths if path != projects[0]]
    options = inputs.options.to_json()
    if not (batch or options or inputs.gold or inputs.truth):
        return project
    if not project.dataset.sources:
        raise InputError(f"{projects[0]} was made from a sample, and has no files to read again. Give it alone.")
    old = project.dataset
    given = {role: read_source(path) for role, path in (("gold", inputs.gold), ("truth", inputs.truth)) if path}
    new = read_again(
        replace(old, side_files=(*old.side_files, *given.items())),
        ReadOptions.from_json(old.options.to_json() | options),
        more=batch,
        progress=stage(progress, 0.5, 1),
    )
    return replace(project, dataset=replace(new, decisions=carry_over(old.decisions, old, new)))


def one_question(dataset: Dataset, command: str) -> Question:
    """For a subcommand that works on a single question."""
    if len(dataset.questions) > 1 and not dataset.lead:
        names = [question.name for question in dataset.questions]
        raise Doubt(f"{dataset.name}: there are {len(names)} questions, and {command} takes one.", "question", names)
    return dataset.question()
