"""The choice of consensus method, with the options of the one that is chosen."""

from typing import Any

from crowdcore.models.classes.registry import METHODS, OPTIONS
from crowdcore.models.method import Option
from dashboard.components.controls import Choice, NumberField, Slider, Toggle
from dashboard.components.text import Text
from dashboard.state.fit import FitState
from dashboard.state.workspace import Workspace


def method_controls(workspace: Workspace) -> list[Any]:
    fit, summary = workspace.fit, Text(style="hint")
    controls = {name: _control(fit, option) for name, option in OPTIONS.items()}

    def describe(*_events: Any) -> None:
        method = METHODS[fit.method]
        summary.show(method.summary)
        for name, control in controls.items():
            control.visible = name in method.options

    fit.param.watch(describe, "method")
    describe()
    return [Choice(fit.param.method), summary, *controls.values(), NumberField(fit.param.seed)]


def _control(fit: FitState, option: Option) -> Any:
    parameter = fit.param[option.saved_as]
    if option.slider:
        end, step = option.slider
        return Slider(parameter, end=end, step=step)
    return Toggle(parameter) if option.kind is bool else NumberField(parameter)
