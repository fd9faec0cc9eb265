"""What every page has in common."""

from collections.abc import Callable
from typing import Any

import panel as pn
import param

from dashboard.state.workspace import Workspace


class View(pn.viewable.Viewer):
    """A page or a part of one. It is built at its first visit, and does no work while it is hidden."""

    shown = param.Boolean(doc="Set by the application while the view is on screen.")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._overdue: dict[Callable[[], None], None] = {}

    def controls(self) -> list[Any]:
        """What the sidebar holds while the view is shown. Called once."""
        return []

    def follow(self, refresh: Callable[[], None], *parameters: param.Parameter) -> None:
        """Call `refresh` when the view is first shown, and after any change to the parameters.

        Changes made while the view is hidden lead to one call, when it is shown again.
        """

        def changed(*_events: Any) -> None:
            if self.shown:
                refresh()
            else:
                self._overdue[refresh] = None

        for owner in {id(parameter.owner): parameter.owner for parameter in parameters}.values():
            owner.param.watch(changed, [parameter.name for parameter in parameters if parameter.owner is owner])
        changed()

    @param.depends("shown", watch=True)
    def _catch_up(self) -> None:
        while self.shown and self._overdue:
            refresh = next(iter(self._overdue))
            del self._overdue[refresh]
            refresh()
