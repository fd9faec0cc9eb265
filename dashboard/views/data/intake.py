"""Reading what the user drops, in the background, without ever losing the data that is open."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import param

from crowdcore import InputError
from crowdcore.progress import Progress
from dashboard.projects import Project, is_project, read_project, with_reading
from dashboard.reading import ReadOptions, read_again, read_dataset
from dashboard.reading.dataset import Dataset, Source
from dashboard.reading.source import side_files
from dashboard.state.workspace import Workspace

_OF_ONE_QUESTION: dict[str, Any] = {"rename": (), "missing": (), "order": (), "ordered": None, "positive": ""}


@dataclass(frozen=True)
class Attempt:
    """Files and a way to read them."""

    sources: tuple[Source, ...]
    options: ReadOptions = field(default_factory=ReadOptions)
    gold: Source | None = None
    truth: Source | None = None
    revises: Dataset | None = None
    """The open data, if these are its files again."""

    def read(self, progress: Progress) -> Dataset:
        if self.revises is None:
            return read_dataset(
                self.sources, self.options, side_files=side_files(gold=self.gold, truth=self.truth), progress=progress
            )
        files = replace(self.revises, sources=self.sources, side_files=side_files(gold=self.gold, truth=self.truth))
        return read_again(files, self.options, progress=progress)


class Intake(param.Parameterized):
    problem = param.ClassSelector(class_=InputError, doc="Why the last attempt failed. It can be corrected.")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._job = workspace.job("Reading the files")
        self._pending: Attempt | None = None
        workspace.param.watch(lambda _event: self.give_up(), "dataset")

    @property
    def attempt(self) -> Attempt:
        """What a change applies to: the attempt that failed or is under way, or else the open data."""
        return self._pending if self._pending and not self._job.cancelled else self._again()

    def open(self, sources: list[Source]) -> None:
        """Other data: label files, or a project with or without a new batch."""
        projects = [source for source in sources if is_project(source)]
        if not projects:
            self._start(Attempt(tuple(sources)))
        elif len(sources) > 1:
            self._fail(InputError(f"{projects[0].name} is a project. Open it alone, and then add other files to it."))
        else:
            self._pending = None
            self._job.start(
                lambda progress: with_reading(read_project(projects[0]), progress),
                done=self._resume,
                failed=lambda message: self._fail(InputError(message)),
            )

    def take_offered(self) -> None:
        """Files that another page could not read without asking."""
        if self._workspace.offered:
            (sources, gold, truth), self._workspace.offered = self._workspace.offered, None
            self._start(Attempt(tuple(sources), gold=gold, truth=truth))

    def add_batch(self, sources: list[Source]) -> None:
        attempt = self._again()
        self._start(replace(attempt, sources=(*attempt.sources, *sources)))

    def use_answers(self, **sources: Source | None) -> None:
        """Set or remove the `gold` or the `truth` file."""
        self._start(replace(self.attempt, **sources))  # type: ignore[arg-type]

    def change(self, **options: Any) -> None:
        attempt = self.attempt
        if not options.keys().isdisjoint({"label", "sheet", "questions"}):
            options = {"questions": (), **_OF_ONE_QUESTION, **options}
        self._start(replace(attempt, options=replace(attempt.options, **options)))

    def guess_again(self) -> None:
        self._start(replace(self.attempt, options=ReadOptions(questions=self.attempt.options.questions)))

    def give_up(self) -> None:
        self._job.withdraw()
        self._pending = None
        self.problem = None

    def _again(self) -> Attempt:
        dataset = self._workspace.dataset
        gold, truth = (next(iter(dataset.files_for(role)), None) for role in ("gold", "truth"))
        return Attempt(dataset.sources, dataset.options, gold, truth, revises=dataset)

    def _start(self, attempt: Attempt) -> None:
        def work(progress: Progress) -> Dataset | InputError:
            try:
                return attempt.read(progress)
            except InputError as problem:
                # Its traceback would keep all that was parsed in memory.
                return problem.with_traceback(None)

        self._pending = attempt
        self._job.start(work, done=lambda result: self._finish(attempt, result))

    def _finish(self, attempt: Attempt, result: Dataset | InputError) -> None:
        old = attempt.revises
        if isinstance(result, InputError):
            self.problem = result
        elif old is None:
            self._workspace.open(result)
        else:
            self._workspace.revise(result)
            if len(result.sources) > len(old.sources):
                self._tell_of_batch(old, result)

    def _tell_of_batch(self, old: Dataset, new: Dataset) -> None:
        text = f"The batch was added: {old.n_labels:,} labels have become {new.n_labels:,}."
        kind: Literal["success", "warning"] = "success"
        if self._workspace.decisions.unconfirmed:
            text += " Your earlier pay decisions do not cover it: confirm them again under Block, keep and pay."
            kind = "warning"
        self._workspace.tell(text, kind)

    def _resume(self, project: Project) -> None:
        self._workspace.open(project)

    def _fail(self, problem: InputError) -> None:
        self._pending = None
        self.problem = problem
