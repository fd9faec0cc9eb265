"""The choice of consensus method, with the options of the one that is chosen."""

from typing import Any

from crowdcore import METHODS
from dashboard.components.controls import Choice, NumberField, Slider
from dashboard.components.text import Text
from dashboard.state.workspace import Workspace


def method_controls(workspace: Workspace) -> list[Any]:
    fit = workspace.fit
    summary = Text(style="hint")
    smoothing = Slider(fit.param.smoothing, end=5, step=0.05)

    def describe(*_events: Any) -> None:
        sliders = " Its sliders are on the Annotators page." if fit.method == "experts" else ""
        summary.show(METHODS[fit.method].summary + sliders)
        smoothing.visible = workspace.settings.offers("smoothing")

    fit.param.watch(describe, "method")
    describe()
    return [Choice(fit.param.method), summary, smoothing, NumberField(fit.param.seed)]
