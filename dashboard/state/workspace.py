"""The one object that a browser tab's pages share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import param

from crowdcore.analysis import Analysis, Settings, analyze
from dashboard.files.dataset import Dataset
from dashboard.files.project import Project, Work, carry_over
from dashboard.state.autosave import Autosave
from dashboard.state.confidence import ConfidenceState
from dashboard.state.fit import FitState
from dashboard.state.jobs import Job
from dashboard.state.lesson import LessonState
from dashboard.state.plan import PlanState
from dashboard.state.policy import PolicyState
from dashboard.state.review import ReviewState
from dashboard.state.saved import SavedState
from dashboard.state.settings import rulings_for, settings_for

Kind = Literal["error", "warning", "success", "info"]


@dataclass(frozen=True, eq=False)
class Notice:
    text: str
    kind: Kind


class Workspace(param.Parameterized):
    """The data, the settings and the analysis that follows from them."""

    dataset = param.ClassSelector(class_=Dataset, doc="Change it with `open` or `revise`.")
    analysis = param.ClassSelector(class_=Analysis, doc="Of `dataset`; None until its first fit ends.")
    sample = param.String(doc="The name of the sample that is open, or empty for other data.")
    folder = param.ClassSelector(class_=Path, doc="The folder whose datasets the gallery lists, if one is served.")
    offered = param.Parameter(doc="Files that need a choice before they can be read, for the Data page to take on.")
    selected = param.Integer(None, doc="The code of the annotator who is selected.")
    page = param.String("annotators", doc="The name of the view that is shown.")
    notice = param.ClassSelector(class_=Notice, doc="The message above the page.")
    jobs = param.List(item_type=Job)
    opened = param.Event(doc="Fires just before other data replaces the dataset, and not when it is revised.")

    def __init__(self, dataset: Dataset | None = None, **params: Any) -> None:
        super().__init__(dataset=dataset, **params)
        self.fit = FitState()
        self.confidence = ConfidenceState()
        self.policy = PolicyState()
        self.plan = PlanState()
        self.lesson = LessonState()
        self.review = ReviewState()
        self.analysis_job = self.job("Analysing the labels")
        self._requested: object = None
        self._failure: Notice | None = None
        self._started = False
        self._saved = SavedState(self.fit, self.confidence, self.policy, self.plan, self.review)
        self.autosave = Autosave(self)
        self.fit.param.watch(self._refit, list(self.fit.param))
        self.review.param.watch(self._refit, ["rulings", "blocked", "kept"])

    def start(self) -> None:
        """Begin analysing. Until now a link or a project can set things up at no cost."""
        self._started = True
        self._refit()

    def open(self, dataset: Dataset, *, sample: str = "", work: Work | None = None) -> None:
        """Replace the data with other data. What belonged to the old is forgotten, and saved `work` taken on."""
        with self._one_refit():
            # `opened` fires first, so that the old data's saved project is let go before its decisions are cleared.
            self.param.trigger("opened")
            self.review.clear()
            self.fit.param.update(phi=None, lam=0.0, k=None, prevalence=None)
            warnings = self._saved.restore(work) if work else []
            notice = Notice("\n".join(warnings), "warning") if warnings else None
            self.param.update(dataset=dataset, analysis=None, sample=sample, selected=None, notice=notice)

    def revise(self, dataset: Dataset) -> None:
        """Replace the data with another reading or a larger batch of it, and keep the settings and decisions."""
        decisions = carry_over(self.project.work.decisions, self.dataset, dataset)
        with self._one_refit():
            self.param.update(dataset=dataset, analysis=None, sample="", selected=None, notice=None)
            self.review.param.update(vars(decisions))

    def tell(self, text: str, kind: Kind = "error") -> None:
        self.notice = Notice(text, kind)

    def job(self, title: str) -> Job:
        """A background job whose progress and Cancel button the page shows, and whose errors become notices."""
        job = Job(title, failed=self.tell)
        self.jobs = [*self.jobs, job]
        return job

    def close(self) -> None:
        for job in self.jobs:
            job.withdraw()

    @property
    def settings(self) -> Settings:
        return settings_for(self.dataset, self.fit, self.review)

    @property
    def rulings(self) -> dict[str, str]:
        return rulings_for(self.dataset, self.review)

    @property
    def project(self) -> Project:
        return Project(self.dataset, self._saved.capture())

    @contextmanager
    def _one_refit(self) -> Iterator[None]:
        started, self._started = self._started, False
        try:
            yield
        finally:
            self._started = started
        self._requested = None
        self._refit()

    def _refit(self, *_events: Any) -> None:
        if not self._started:
            return
        dataset, settings, rulings = self.dataset, self.settings, self.rulings
        # A slider that the chosen method does not read must cost nothing.
        request = (settings.method, settings.method_options(), settings.blocked, settings.kept, settings.seed, rulings)
        if request == self._requested:
            return
        self._requested = request
        self.analysis_job.start(
            lambda progress: analyze(
                dataset.data,
                settings,
                gold=dataset.gold,
                truth=dataset.truth,
                rulings=rulings,
                seconds=dataset.seconds,
                progress=progress,
            ),
            done=self._fitted,
            failed=self._fit_failed,
        )

    def _fitted(self, analysis: Analysis) -> None:
        if self.notice is self._failure:
            self.notice = None
        self.analysis = analysis

    def _fit_failed(self, message: str) -> None:
        self._failure = Notice(message, "error")
        self.param.update(analysis=None, notice=self._failure)
