"""Between a tab's parameters and a project's plain values. The command uses it too, so Panel stays out."""

from dataclasses import fields
from typing import Any, NamedTuple

from crowdcore.analysis import Settings
from dashboard.files.project import Decisions, Project, Work
from dashboard.state.confidence import ConfidenceState
from dashboard.state.fit import FitState
from dashboard.state.plan import PlanState
from dashboard.state.policy import PolicyState
from dashboard.state.review import ReviewState
from dashboard.state.settings import rulings_for, settings_for
from dashboard.wording import count

SETTING_GROUPS = ("fit", "confidence", "policy", "plan")
DECISIONS = tuple(field.name for field in fields(Decisions))


class SavedState(NamedTuple):
    """The groups of parameters that a project holds."""

    fit: FitState
    confidence: ConfidenceState
    policy: PolicyState
    plan: PlanState
    review: ReviewState

    @classmethod
    def fresh(cls) -> "SavedState":
        return cls(FitState(), ConfidenceState(), PolicyState(), PlanState(), ReviewState())

    def capture(self) -> Work:
        """Defaults are saved too, so that a later release with other defaults gives the same results."""
        settings = {name: _values_of(getattr(self, name)) for name in SETTING_GROUPS}
        return Work(settings, Decisions(**{name: getattr(self.review, name) for name in DECISIONS}))

    def restore(self, work: Work) -> list[str]:
        """Take on the work's values, and return a warning about any that cannot be used."""
        refused = [name for group in work.settings if group not in SETTING_GROUPS for name in work.settings[group]]
        for group_name in SETTING_GROUPS:
            group, stored = getattr(self, group_name), work.settings.get(group_name, {})
            defaults = {name: type(group).param[name].default for name in _values_of(group)}
            refused += [name for name in stored if name not in defaults]
            for name, default in defaults.items():
                try:
                    setattr(group, name, stored.get(name, default))
                except (ValueError, TypeError):
                    setattr(group, name, default)
                    refused.append(name)
        self.review.param.update(vars(work.decisions))
        if not refused:
            return []
        return [f"Of the project's settings, {', '.join(map(ascii, refused))} could not be used, so defaults stand."]


def _values_of(group: Any) -> dict[str, Any]:
    return {name: value for name, value in group.param.values().items() if name != "name"}


def analysis_inputs(project: Project) -> tuple[Settings, dict[str, str], list[str]]:
    """The settings and rulings that the page would analyse the project with, and warnings about them."""
    state = SavedState.fresh()
    warnings = state.restore(project.work)
    rulings = rulings_for(project.dataset, state.review)
    if dormant := len(state.review.rulings) - len(rulings):
        warnings.append(f"{count(dormant, 'ruling')} had no effect, as the item or the class is not in these labels.")
    return settings_for(project.dataset, state.fit, state.review), rulings, warnings
