"""From what the user set to what the core takes. The command uses it too, so Panel stays out."""

from crowdcore import Question, Settings
from crowdcore.models.classes.registry import OPTIONS
from dashboard.state.fit import FitState


def settings_for(question: Question, fit: FitState) -> Settings:
    """The core's settings for one question, before any decision on an annotator."""
    options = {
        name: option.for_question(question, value)
        for name, option in OPTIONS.items()
        if (value := getattr(fit, option.saved_as)) is not None
    }
    return Settings(method=fit.method, models_vote=fit.models_vote, seed=fit.seed, **options)
