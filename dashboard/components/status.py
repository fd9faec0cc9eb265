"""The strip that shows slow work with its Cancel button, and the latest notice."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.components.text import Text
from dashboard.state.jobs import Job
from dashboard.state.workspace import Workspace

# Floating over the page's foot, the strip never moves a plot from under the pointer.
_FLOATING = {
    "position": "fixed",
    "right": "16px",
    "bottom": "16px",
    "z-index": "1300",
    "border-radius": "6px",
    "background": "var(--mui-palette-background-paper)",
    "border": "1px solid var(--mui-palette-divider)",
    "box-shadow": "0 2px 12px rgb(0 0 0 / 0.3)",
}


class ProgressStrip(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._watched: set[Job] = set()
        self._text = Text(align="center")
        self._bar = pn.indicators.Progress(max=100, width=110, align="center")
        self._button = pmui.Button(label="Cancel", variant="text", align="center", on_click=self._press)
        self._row = pn.Row(self._text, self._bar, self._button, width=560, styles=_FLOATING, visible=False)
        workspace.param.watch(self._watch_jobs, "jobs")
        workspace.param.watch(self._forget_cancelled, "dataset")
        self._watch_jobs()

    def _watch_jobs(self, *_events: Any) -> None:
        for job in set(self._workspace.jobs) - self._watched:
            self._watched.add(job)
            job.param.watch(self._refresh, ["share", "doing", "cancelled"])

    def _forget_cancelled(self, _event: Any) -> None:
        for job in self._workspace.jobs:
            job.cancelled = False

    def _refresh(self, *_events: Any) -> None:
        slow = [job for job in self._workspace.jobs if job.share is not None]
        cancelled = [job for job in self._workspace.jobs if job.cancelled]
        self._row.visible = bool(slow or cancelled)
        if slow:
            self._text.show(f"{slow[0].title}: {slow[0].doing}")
            self._bar.param.update(value=min(100, max(0, round(100 * slow[0].share))), visible=True)
            self._button.label = "Cancel"
        elif cancelled:
            self._text.show(f"Cancelled: {cancelled[0].title.lower()}. The page may be out of date.")
            self._bar.visible = False
            self._button.label = "Run again"

    def _press(self, _event: Any) -> None:
        running = [job for job in self._workspace.jobs if job.running]
        if self._button.label == "Cancel":
            for job in running:
                job.cancel()
        else:
            for job in self._workspace.jobs:
                if job.cancelled:
                    job.resume()

    def __panel__(self) -> pn.viewable.Viewable:
        return self._row


class NoticeBar(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._text = Text()
        dismiss = pmui.Button(
            label="Dismiss", variant="text", align="center", on_click=lambda _: workspace.param.update(notice=None)
        )
        self._row = pn.Row(self._text, dismiss, sizing_mode="stretch_width")
        workspace.param.watch(self._refresh, "notice")
        self._refresh()

    def _refresh(self, *_events: Any) -> None:
        notice = self._workspace.notice
        self._row.visible = notice is not None
        if notice:
            self._text.show(notice.text, notice.kind)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._row
