"""Loading a subcommand's files as a project: label files alone, a project file, or a project and a new batch."""

from dataclasses import replace
from typing import Any

from crowdcore import InputError, Question
from crowdcore.progress import Progress, silent, stage
from crowdcore.wording import listed
from dashboard.commands.inputs import Inputs, read_source
from dashboard.projects import Project, carry_over, check_batch, is_project, read_project, with_reading
from dashboard.projects.changes import cautions_for_review
from dashboard.reading import Doubt, read_again
from dashboard.reading.dataset import Dataset
from dashboard.reading.options import ReadOptions
from dashboard.reading.source import Source

_ENOUGH_TO_TELL = 64
_ADDED_UP = ("rename", "same_questions")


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
    old, options = project.dataset, inputs.options.to_json()
    paths = [path for path in inputs.paths if path != projects[0]]
    if not (paths or options or inputs.side_files):
        return project
    if not old.sources:
        raise InputError(f"{projects[0]} was made from a sample, and has no files to read again. Give it alone.")
    # Files of one name, as in ann/labels.csv and bob/labels.csv, are told apart by their folders.
    names = [*(path.name for path in paths), *(one.name.rpartition("/")[2] for one in old.sources if "/" in one.name)]
    given = [
        read_source(path, f"{path.resolve().parent.name}/{path.name}" * (names.count(path.name) > 1)) for path in paths
    ]
    batch = [source for source in given if source not in old.sources]
    side_files = dict.fromkeys([*old.side_files, *((role, read_source(path)) for role, path in inputs.side_files)])
    new = read_again(
        replace(old, side_files=tuple(side_files)),
        _with_flags(old.options, options),
        more=batch,
        progress=stage(progress, 0.5, 1),
    )
    said = [f"{source.name} is in the project already." for source in given if source in old.sources]
    if batch:
        change = check_batch(old, new, batch)
        said.append(
            " ".join([f"{listed(one.name for one in batch)} was added.", change.labels_text, *change.names_text])
        )
    decisions = carry_over(old.decisions, old, new)
    warnings = (*said, *cautions_for_review(new, decisions), *new.warnings)
    return replace(project, dataset=replace(new, decisions=decisions, warnings=warnings))


def _with_flags(stored: ReadOptions, flags: dict[str, Any]) -> ReadOptions:
    """A flag replaces the stored option, but a merge of classes or of questions is added to the earlier ones."""
    earlier = stored.to_json()
    added = {name: [*earlier[name], *flags[name]] for name in _ADDED_UP if name in flags and name in earlier}
    return ReadOptions.from_json(earlier | flags | added)


def one_question(dataset: Dataset, command: str) -> Question:
    """For a subcommand that works on a single question."""
    if len(dataset.questions) > 1 and not dataset.lead:
        names = [question.name for question in dataset.questions]
        raise Doubt(f"{dataset.name}: there are {len(names)} questions, and {command} takes one.", "question", names)
    return dataset.question()
