"""The flags that choose a consensus method and set its options, made from what the methods declare."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Annotated, Any

import typer

from crowdcore.models.classes.registry import DEFAULT_METHOD, METHODS, OPTIONS
from crowdcore.models.method import Option

_PANEL = "The consensus method"


def takes_method_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a subcommand the flags in place of its parameter `fit`, which receives those given by `FitState`'s names."""
    flags = {
        "method": _flag(str, "--method", f"One of: {', '.join(METHODS)}.  [default: {DEFAULT_METHOD}]", "NAME"),
        **{option.saved_as: _flag(option.kind, option.flag, _help(option)) for option in OPTIONS.values()},
    }

    @wraps(command)
    def with_flags(*leading: Any, **given: Any) -> None:
        fit = {name: value for name in flags if (value := given.pop(name)) is not None}
        for option in OPTIONS.values():
            if option.saved_as in fit:
                option.check(fit[option.saved_as])
        command(*leading, fit=fit, **given)

    own = [each for each in inspect.signature(command, eval_str=True).parameters.values() if each.name != "fit"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
        for name, flag in flags.items()
    ]
    with_flags.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    with_flags.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return with_flags


def idle_flags(fit: Mapping[str, Any], method: str) -> list[str]:
    """A warning for each flag that was given and is no option of the method."""
    return [
        f"{option.flag} had no effect: it is no option of the method '{method}'. "
        f"It goes with --method {' or '.join(_methods_with(option))}."
        for option in OPTIONS.values()
        if option.saved_as in fit and method not in _methods_with(option)
    ]


def _flag(kind: type, name: str, text: str, metavar: str | None = None) -> Any:
    return Annotated[kind | None, typer.Option(name, help=text, metavar=metavar, rich_help_panel=_PANEL)]


def _help(option: Option) -> str:
    return f"{', '.join(METHODS[name].title for name in _methods_with(option))}: {option.label}. {option.help}"


def _methods_with(option: Option) -> list[str]:
    return [name for name, method in METHODS.items() if option in method.offered]
