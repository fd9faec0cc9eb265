"""The page, the sample, the seed and the sliders in the address bar, so that a link shows what its sender saw."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

import param

from crowdcore import InputError
from dashboard.catalog.samples import DEFAULT_SAMPLE, SAMPLES, load_sample
from dashboard.pages import TABS
from dashboard.projects import Project
from dashboard.state.workspace import Workspace


def linked_parameters(workspace: Workspace) -> Iterator[tuple[param.Parameterized, str]]:
    yield workspace, "page"
    for group in (workspace.fit, workspace.confidence, workspace.policy, workspace.plan, workspace.lesson):
        yield from ((group, name) for name in group.param if name != "name")


def query_of(workspace: Workspace) -> str:
    """The query string, which names only what differs from its default."""
    sources = {"sample": workspace.sample, "project": workspace.autosave.project_id}
    values = {name: value for name, value in sources.items() if value}
    for group, name in linked_parameters(workspace):
        value = getattr(group, name)
        if value != type(group).param[name].default:
            values[name] = value if isinstance(value, str) else json.dumps(value)
    return urlencode(values)


def open_link(workspace: Workspace, query: Mapping[str, str], served: Project | None = None) -> None:
    """Set a new tab up as its link says. Where the link names no sample, the tab opens what is `served`."""
    sample = query.get("sample", "")
    refused = ["sample"] if sample and sample not in SAMPLES else []
    on_served = served is not None and sample not in SAMPLES
    if served and on_served:
        workspace.open(served)
    refused += apply_query(workspace, query)
    if not on_served:
        sample = sample if sample in SAMPLES else DEFAULT_SAMPLE
        workspace.open(load_sample(sample, workspace.fit.seed), sample=sample)
        apply_query(workspace, query)  # Opening data resets the sliders that belong to it.
    if workspace.page not in TABS:
        refused.append("page")
        workspace.page = Workspace.page
    if refused:
        workspace.tell(f"The link's {', '.join(refused)} could not be used, so the default stands.", "warning")


def resume_link(workspace: Workspace, query: Mapping[str, str]) -> None:
    """Resume the project that a link names, if it is this browser's."""
    if "project" in query:
        try:
            workspace.autosave.resume(query["project"])
        except InputError as error:
            # A teacher's link to a sample may also name their own work on it, which the class has no need of.
            if "sample" not in query:
                workspace.tell(str(error), "warning")


def apply_query(workspace: Workspace, query: Mapping[str, str]) -> list[str]:
    """Set what the query names, and return the names whose values could not be used."""
    refused = []
    for group, name in linked_parameters(workspace):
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
    workspace.param.watch(lambda _event: callback(), "sample")
    workspace.autosave.param.watch(lambda _event: callback(), "project_id")
    for group, name in linked_parameters(workspace):
        group.param.watch(lambda _event: callback(), name)
