"""Controls that edit one parameter each. They take their label, help and default from it, and offer a reset."""

from collections.abc import Mapping
from typing import Any

import param
from panel.custom import JSComponent

from dashboard.components.assets import script, stylesheets


class Control(JSComponent):
    kind = param.Selector(objects=["slider", "choice", "toggle", "number"])
    label = param.String()
    help = param.String()
    value = param.Parameter()
    disabled = param.Boolean()
    at_default = param.Boolean()
    automatic = param.Boolean(doc="Whether the parameter is None, and the value shown was chosen for the user.")
    start = param.Number(None)
    end = param.Number(None)
    step = param.Number(None)
    log = param.Boolean()
    percent = param.Boolean()
    options = param.List()

    _esm = script(__file__, "control")
    _stylesheets = stylesheets(__file__, "control")

    def __init__(self, parameter: param.Parameter, **params: Any) -> None:
        self._owner, self._name = parameter.owner, parameter.name
        self._showing = False
        self._automatic_value: float | None = None
        text = {"label": parameter.label, "help": " ".join((parameter.doc or "").split())}
        layout = {"margin": (6, 10)} if "width" in params else {"margin": (6, 10), "sizing_mode": "stretch_width"}
        super().__init__(**{**text, **layout, **params})
        self._owner.param.watch(self._show, self._name)
        self.param.watch(self._edit, "value")
        self._show()

    def show_automatic(self, value: float) -> None:
        """The value to show for as long as the parameter is None."""
        self._automatic_value = value
        self._show()

    def _to_control(self, setting: Any) -> Any:
        return self._automatic_value if setting is None else setting

    def _to_setting(self, value: Any) -> Any:
        is_whole = isinstance(self._owner.param[self._name], param.Integer)
        return round(value) if is_whole and value is not None else value

    def _show(self, *_events: Any) -> None:
        setting = getattr(self._owner, self._name)
        self._showing = True
        try:
            self.param.update(
                value=self._to_control(setting),
                automatic=setting is None,
                at_default=setting == self._owner.param[self._name].default,
            )
        finally:
            self._showing = False

    def _edit(self, event: Any) -> None:
        if self._showing:
            return
        try:
            setattr(self._owner, self._name, self._to_setting(event.new))
        except ValueError:  # A typed number is empty, or outside the parameter's bounds.
            self._show()

    def _handle_msg(self, _reset: Any) -> None:
        setattr(self._owner, self._name, self._owner.param[self._name].default)


class Slider(Control):
    """Give `start` and `end` (the parameter's bounds by default), and `step` or `log=True`; also `percent=True`."""

    def __init__(self, parameter: param.Parameter, **params: Any) -> None:
        start, end = parameter.get_soft_bounds()
        step = 1 if isinstance(parameter, param.Integer) else 0.01
        super().__init__(parameter, **{"kind": "slider", "start": start, "end": end, "step": step, **params})


class Choice(Control):
    """A drop-down of a Selector's objects, or of the options given to `offer`."""

    def __init__(self, parameter: param.Parameter, **params: Any) -> None:
        options = parameter.get_range() if isinstance(parameter, param.Selector) else {}
        self._settings = list(options.values())
        super().__init__(parameter, kind="choice", options=list(options), **params)

    def offer(self, options: Mapping[str, Any]) -> None:
        """Replace the options, given as {text shown: setting}."""
        self._settings = list(options.values())
        self.options = list(options)
        self._show()

    def _to_control(self, setting: Any) -> int | None:
        return self._settings.index(setting) if setting in self._settings else None

    def _to_setting(self, value: int) -> Any:
        return self._settings[value]


class Toggle(Control):
    def __init__(self, parameter: param.Parameter, **params: Any) -> None:
        super().__init__(parameter, kind="toggle", **params)


class NumberField(Control):
    def __init__(self, parameter: param.Parameter, **params: Any) -> None:
        start, end = parameter.bounds or (None, None)
        step = 1 if isinstance(parameter, param.Integer) else None
        super().__init__(parameter, **{"kind": "number", "start": start, "end": end, "step": step, **params})
