"""What every page has in common."""

from collections.abc import Callable
from typing import Any, ClassVar

import panel as pn
import param

from dashboard.state.workspace import Workspace


class View(pn.viewable.Viewer):
    """A page or a part of one. It is built at its first visit, and does no work while it is hidden."""

    tab: ClassVar[str]
    """The name of the tab that it stands on."""
    kinds: ClassVar[tuple[str, ...]] = ("class",)
    """The kinds of question that it serves. For any other it is hidden, and so does no work."""
    order: ClassVar[int] = 0
    """Its place among the views that share its tab."""

    shown = param.Boolean(doc="Set by the application while the view is on screen.")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._is_overdue: dict[Callable[[], None], bool] = {}
        self._catching_up = False

    def controls(self) -> list[Any]:
        """What the sidebar holds while the view is shown. Called once."""
        return []

    def follow(self, refresh: Callable[[], None], *parameters: param.Parameter) -> None:
        """Call `refresh` when the view is first shown, and after any change to the parameters.

        Changes that come together, or while the view is hidden, lead to one call of each `refresh`, in the order in
        which they were followed. So an earlier one can always prepare for a later one.
        """

        def changed(*_events: Any) -> None:
            self._is_overdue[refresh] = True

        for owner in {id(parameter.owner): parameter.owner for parameter in parameters}.values():
            names = [parameter.name for parameter in parameters if parameter.owner is owner]
            # Every view hears of a change before any acts on it.
            owner.param.watch(changed, names, precedence=0)
            owner.param.watch(self._catch_up, names, precedence=2)
        changed()
        self._catch_up()

    @param.depends("shown", watch=True)
    def _catch_up(self, *_events: Any) -> None:
        if self._catching_up:
            return
        self._catching_up = True
        try:
            while self.shown and self.workspace.question.kind in self.kinds:
                refresh = next((refresh for refresh, overdue in self._is_overdue.items() if overdue), None)
                if refresh is None:
                    break
                self._is_overdue[refresh] = False
                refresh()
        finally:
            self._catching_up = False
