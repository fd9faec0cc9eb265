"""`dashboard.show`."""

from dataclasses import fields, replace
from typing import Any

import panel as pn

from crowdcore import Question, Study
from dashboard.app import App, view_classes
from dashboard.components.browser import Browser
from dashboard.reading.dataset import Dataset
from dashboard.state.workspace import Workspace


def show(study: Any) -> pn.viewable.Viewable:
    """The dashboard on a study, as the output of a notebook's cell. In a script, call `.show()` on the result.

    Args:
        study: A `Study`, such as `read` gives; or a `Question`, an `Annotations` or a data frame.

    Returns:
        The page. Nothing is saved as you go, so keep your decisions with the project file on its Export page.

    Example:
        >>> import crowdcore
        >>> page = show(crowdcore.simulate_crowd(20, experts=3).data)
    """
    study = Study.of(study)
    if not isinstance(study, Dataset):
        parts: dict[str, Any] = {field.name: getattr(study, field.name) for field in fields(Study)}
        parts |= {"name": study.name or "Your labels", "questions": tuple(map(_in_text, study.questions))}
        study = Dataset(**parts)
    view_classes()
    pn.extension("tabulator", "katex", inline=True)
    workspace = Workspace(study)
    workspace.start()
    return App(workspace, Browser(lambda _key: None)).page


def _in_text(question: Question) -> Question:
    """The pages and a project file hold ids as text."""
    data, pairs = question.data, question.pairs
    ids: dict[str, Any] = {
        name: tuple(map(str, getattr(data, name))) for name in ("item_ids", "annotator_ids", "classes")
    }
    pairs = pairs and replace(pairs, thing_ids=tuple(map(str, pairs.thing_ids)))
    return replace(question, data=replace(data, **ids), pairs=pairs)
