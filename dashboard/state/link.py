"""The page, the sample, the seed and the sliders in the address bar, so that a link shows what its sender saw."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

import param

from dashboard.state.workspace import Workspace


def _linked(workspace: Workspace) -> Iterator[tuple[param.Parameterized, str]]:
    yield workspace, "page"
    for group in (workspace.fit, workspace.confidence, workspace.policy, workspace.plan, workspace.lesson):
        yield from ((group, name) for name in group.param if name != "name")


def query_of(workspace: Workspace) -> str:
    """The query string, which names only what differs from its default."""
    values = {"sample": workspace.sample} if workspace.sample else {}
    for group, name in _linked(workspace):
        value = getattr(group, name)
        if value != type(group).param[name].default:
            values[name] = value if isinstance(value, str) else json.dumps(value)
    return urlencode(values)


def apply_query(workspace: Workspace, query: Mapping[str, str]) -> list[str]:
    """Set what the query names, and return the names whose values could not be used."""
    refused = []
    for group, name in _linked(workspace):
        if name in query:
            try:
                setattr(group, name, _parse(group.param[name], query[name]))
            except (ValueError, TypeError):
                refused.append(name)
    return refused


def _parse(parameter: param.Parameter, text: str) -> Any:
    if isinstance(parameter, param.String) or text in getattr(parameter, "objects", ()):
        return text
    value = json.loads(text)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(text)
    return value


def on_link_change(workspace: Workspace, callback: Callable[[], None]) -> None:
    for group, name in ((workspace, "sample"), *_linked(workspace)):
        group.param.watch(lambda _event: callback(), name)
