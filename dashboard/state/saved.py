"""Between a tab's parameters and a project's plain values. The command uses it too, so Panel stays out."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from crowdcore import METHODS, InputError, StudyAnalysis
from crowdcore.analysis import analyze_study
from crowdcore.progress import Progress, silent
from crowdcore.wording import count
from dashboard.projects import Project
from dashboard.projects.work import Settings
from dashboard.state.confidence import ConfidenceState
from dashboard.state.fit import FitState
from dashboard.state.plan import PlanState
from dashboard.state.policy import PolicyState
from dashboard.state.settings import settings_for

SETTING_GROUPS = ("fit", "confidence", "policy", "plan")


class SavedState(NamedTuple):
    """The groups of parameters that a project holds."""

    fit: FitState
    confidence: ConfidenceState
    policy: PolicyState
    plan: PlanState

    @classmethod
    def fresh(cls) -> "SavedState":
        return cls(FitState(), ConfidenceState(), PolicyState(), PlanState())

    def capture(self) -> Settings:
        """Defaults are saved too, so that a later release with other defaults gives the same results."""
        return {name: _values_of(getattr(self, name)) for name in SETTING_GROUPS}

    def restore(self, settings: Settings) -> list[str]:
        """Take on a project's settings, and return a warning about any that cannot be used."""
        refused = [name for group in settings if group not in SETTING_GROUPS for name in settings[group]]
        for group_name in SETTING_GROUPS:
            group, stored = getattr(self, group_name), settings.get(group_name, {})
            defaults = {name: type(group).param[name].default for name in _values_of(group)}
            refused += [name for name in stored if name not in defaults]
            for name, default in defaults.items():
                try:
                    setattr(group, name, stored.get(name, default))
                except (ValueError, TypeError):
                    setattr(group, name, default)
                    refused.append(name)
        if not refused:
            return []
        return [f"Of the project's settings, {', '.join(map(ascii, refused))} could not be used, so defaults stand."]


def _values_of(group: Any) -> dict[str, Any]:
    return {name: value for name, value in group.param.values().items() if name != "name"}


def fit_state_of(project: Project) -> FitState:
    state = SavedState.fresh()
    state.restore(project.settings)
    return state.fit


def analyze_project(project: Project, progress: Progress = silent) -> StudyAnalysis:
    """The same results as the page gives for the project."""
    fit = fit_state_of(project)
    return analyze_study(project.dataset, lambda question: settings_for(question, fit), progress)


def with_choices(
    project: Project,
    fit: Mapping[str, Any],
    *,
    block: Collection[str] = (),
    model: Collection[str] = (),
    approve: Collection[str] = (),
    reject: Collection[str] = (),
) -> tuple[Project, list[str]]:
    """The project with further settings (None leaves one as it is) and decisions, and warnings about its own."""
    dataset, state = project.dataset, SavedState.fresh()
    everyone = set(dataset.annotator_ids)
    if strangers := [name for name in (*block, *model, *approve, *reject) if name not in everyone]:
        raise InputError(f"The annotator '{strangers[0]}' is not in the data. Check the spelling.")
    if both := sorted(set(approve) & set(reject)):
        raise InputError(f"'{both[0]}' is given to both --approve and --reject. Choose one.")
    warnings = state.restore(project.settings)
    if fit.get("method") not in (None, *METHODS):
        raise InputError(f"There is no method '{fit['method']}'. Choose one of: {', '.join(METHODS)}.")
    state.fit.param.update({name: value for name, value in fit.items() if value is not None})
    old = dataset.decisions
    if dormant := dataset.n_dormant:
        warnings.append(f"{count(dormant, 'ruling')} had no effect, as the item or the class is not in these labels.")
    decisions = replace(
        old, blocked=old.blocked.union(block), kept=old.kept.difference(block), models=old.models.union(model)
    )
    decisions = decisions.with_payment(approve, "approve").with_payment(reject, "reject")
    return Project(replace(dataset, decisions=decisions), state.capture()), warnings
