"""The papers' tables and figures, run again from the page."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from crowdcore.data.question import KINDS
from crowdcore.experiments import EXPERIMENTS, Chart, Reproduction, reproduce
from crowdcore.experiments import Table as Figures
from dashboard.components.controls import Choice, NumberField, Toggle
from dashboard.components.downloads import FileSaver
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.reproduction import reproduction_page, table_frame, tally
from dashboard.plots.chart import chart_plot
from dashboard.state.workspace import Workspace

_WIDE = {"sizing_mode": "stretch_width"}

Request = tuple[str, int, bool]
"""An experiment's name, the seed, and whether the run is a quick one."""


class PapersView(View):
    """A quick run starts by itself. A full one takes minutes, so it waits for the button, also in a shared link."""

    tab = "papers"
    kinds = KINDS

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = state = workspace.lesson
        self._job = workspace.job("Running the experiment")
        self._results: dict[Request, Reproduction] = {}
        self._headline, self._body = Text(style="headline"), pn.Column(**_WIDE)
        self._saver = FileSaver(workspace)
        self._layout = pn.Column(self._headline, self._body, self._saver, **_WIDE)
        button = {"margin": (6, 10), **_WIDE}
        self._run_button = pmui.Button(label="Run", on_click=lambda _: self._run(), **button)
        self._download = pmui.Button(label="Save as a page", on_click=self._save, variant="outlined", **button)
        self._job.param.watch(lambda *_: self._show(), ["running", "cancelled"])
        if state.experiment not in EXPERIMENTS:
            workspace.tell("The link's experiment could not be used, so the default stands.", "warning")
            state.experiment = state.param.experiment.default
        self.follow(self._refresh, state.param.experiment, state.param.experiment_in_full, state.param.lesson_seed)

    def controls(self) -> list[Any]:
        choice = Choice(self._state.param.experiment)
        choice.offer({experiment.title: name for name, experiment in EXPERIMENTS.items()})
        settings = [Toggle(self._state.param.experiment_in_full), NumberField(self._state.param.lesson_seed)]
        note = Text("The command crowdcore reproduce runs them all, and writes their numbers as CSV files.", "hint")
        return [choice, *settings, self._run_button, self._download, note]

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    @property
    def _request(self) -> Request:
        return self._state.experiment, self._state.lesson_seed, not self._state.experiment_in_full

    def _refresh(self) -> None:
        self._job.withdraw()
        if self._request in self._results or self._state.experiment_in_full:
            self._show()
        else:
            self._run()

    def _run(self) -> None:
        name, seed, quick = request = self._request
        self._results.pop(request, None)
        self._job.start(
            lambda progress: reproduce(name, seed=seed, quick=quick, progress=progress)[name],
            partial(self._finish, request),
        )
        self._show()

    def _finish(self, request: Request, result: Reproduction) -> None:
        self._results[request] = result
        self._show()

    def _status(self) -> str:
        if self._job.running:
            return "is running"
        return (
            "was cancelled. Press Run" if self._job.cancelled else "has not been run with these settings yet. Press Run"
        )

    def _show(self) -> None:
        name = self._state.experiment
        title, result = EXPERIMENTS[name].title, self._results.get(self._request)
        self._download.disabled = result is None
        self._run_button.label = "Run" if result is None else "Run again"
        if result is None:
            self._headline.show(f"{title.partition(':')[0]} {self._status()}.")
            self._body.objects = []
            return
        self._headline.show(f"{title}. {tally({name: result})}")
        claims = [
            Text(
                f"{'Held' if claim.held else 'Did not hold'}: {claim.paper}\nWe measure: {claim.measured}",
                "success" if claim.held else "warning",
            )
            for claim in result.claims
        ]
        charts = [_chart(chart) for chart in result.charts]
        self._body.objects = [
            Text(result.setting, "hint"),
            *(pn.Row(*charts[first : first + 2], **_WIDE) for first in range(0, len(charts), 2)),
            *map(_table, result.tables),
            *claims,
        ]

    def _save(self, _event: Any) -> None:
        name, seed, quick = self._request
        if result := self._results.get(self._request):
            self._saver.save(f"{name}.html", lambda _progress: reproduction_page({name: result}, seed, quick).encode())


def _chart(chart: Chart) -> pn.Column:
    plot = Plot(340)
    plot.show(chart_plot(chart))
    return pn.Column(Text(chart.title, "heading"), plot, **_WIDE)


def _table(figures: Figures) -> pn.Column:
    frame = table_frame(figures)
    table = Table(page_size=30, formats=dict.fromkeys(frame.select_dtypes(float), ",.3f"))
    table.show(frame)
    return pn.Column(Text(figures.title, "heading"), table, **_WIDE)
