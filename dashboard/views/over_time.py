"""Quality by batch or by week, for the question and for each annotator."""

from typing import Any, NamedTuple

import pandas as pd
import panel as pn
import param

from crowdcore import Analysis
from crowdcore.analysis.over_time import NO_PERIODS, Timeline, follow_over_time
from crowdcore.data.periods import period_units
from crowdcore.quality.changes import FEWEST_LABELS
from dashboard.components.controls import Choice
from dashboard.components.downloads import CsvDownload
from dashboard.components.frames import headed
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.frames import as_frame
from dashboard.plots.estimates import estimate_line
from dashboard.state.workspace import Workspace

_AXES = {"agreement": "Agreement with others", "distance": "Distance from the others' mean"}
_ABOUT = {
    "agreement": "Agreement is how often another person gave the same answer to the item.",
    "distance": "Distance is how far a rating lies from the mean of the item's other ratings. Less is better.",
}
_HOW_MARKED = (
    "Bars are 95% intervals, and ◆ marks a change beyond chance. A harder batch lowers everyone's figure, so an "
    "annotator is marked only if they changed against the others. Each is compared with people who have no bad "
    f"verdict, and needs {FEWEST_LABELS} shared items on each side of a change."
)
_BEYOND_CHANCE = "Change beyond chance"


class _Found(NamedTuple):
    timeline: Timeline
    units: tuple[str, ...]
    sentence: str
    periods: pd.DataFrame


class OverTimeView(View):
    tab = "time"
    kinds = ("class", "opinion", "rating")

    unit = param.String(label="Split by", doc="Batches, or stretches of time in UTC. A week starts on Monday.")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Following the job over time")
        self._found: _Found | None = None
        self._units, self._about = Choice(self.param.unit), Text(style="hint")
        self.headline, self.person = Text(style="headline"), Text(style="heading")
        self._study_plot, self._person_plot = Plot(230), Plot(230)
        shares = dict.fromkeys(("Agreement before", "Agreement after", "Agreement", "From bad annotators"), ".0%")
        formats = shares | dict.fromkeys(("Distance before", "Distance after", "Distance"), ".2f")
        self.changes = Table(page_size=6, formats=formats, on_select=self._pick)
        intervals = dict.fromkeys(("Agreement", "Distance"), ("Low", "High"))
        self.periods = Table(page_size=8, formats=formats, intervals=intervals)
        self._changes_heading = Text(style="heading")
        self._results = pn.Column(
            pn.Row(
                pn.Column(Text("Everyone", "heading"), self._study_plot, sizing_mode="stretch_width"),
                pn.Column(self.person, self._person_plot, sizing_mode="stretch_width"),
                sizing_mode="stretch_width",
            ),
            *(self._changes_heading, self.changes, Text("Each period", "heading"), self.periods),
            CsvDownload(workspace, "over_time.csv", lambda: self._found and self._found.periods, "start"),
            sizing_mode="stretch_width",
        )
        self._layout = pn.Column(self.headline, self._results, sizing_mode="stretch_width")
        self.follow(self._refresh, workspace.param.analysis, self.param.unit)
        self.follow(self._show_person, workspace.param.selected)

    def controls(self) -> list[Any]:
        return [self._units, self._about]

    def _refresh(self) -> None:
        analysis, unit = self.workspace.analysis, self.unit
        if analysis is None:
            self._job.withdraw()
            self._show(None, "Waiting for the analysis.")
        elif not (
            self._found and self._found.timeline.analysis is analysis and self._found.timeline.periods.unit == unit
        ):
            self._found = None
            self._job.start(lambda _progress: _find(analysis, unit), self._show)

    def _show(self, found: _Found | None, why_not: str = NO_PERIODS) -> None:
        self._found = found
        self._results.visible = self._units.visible = found is not None
        self.headline.show(found.sentence if found else why_not)
        self._about.show(f"{_ABOUT[found.timeline.measure]} {_HOW_MARKED}" if found else "")
        if found is None:
            return
        timeline, measure = found.timeline, found.timeline.measure
        self.unit = timeline.periods.unit
        self._units.offer({unit.capitalize(): unit for unit in found.units})
        self._draw(self._study_plot, timeline, found.periods.assign(marked=found.periods["change"] != ""))
        title = measure.capitalize()
        headings = {"period": "Period", "n_labels": "Labels", "n_annotators": "Annotators"}
        headings |= {measure: title, f"{measure}_low": "Low", f"{measure}_high": "High"}
        change = (found.periods["change"] + " than " + found.periods["compared_with"]).where(
            found.periods["change"] != "", ""
        )
        headings |= {"bad_share": "From bad annotators", "change": _BEYOND_CHANCE}
        self.periods.show(headed(found.periods.assign(change=change), headings))
        headings = {"annotator": "Annotator", "change": _BEYOND_CHANCE, "since": "Likeliest turning point"}
        headings |= {"before": f"{title} before", "n_before": "Labels before", "after": f"{title} after"}
        self.changes.show(headed(timeline.annotator_changes, headings | {"n_after": "Labels after"}))
        self._changes_heading.show(f"Annotators with enough labels to test: {timeline.annotator_changes.n_rows:,}")
        self._show_person()

    def _show_person(self) -> None:
        if self._found is None:
            return
        timeline = self._found.timeline
        changes, code = timeline.annotator_changes, self.workspace.selected
        listed = changes.codes.tolist()
        code = next(iter(listed), -1) if code is None else code
        rows = as_frame(timeline.of_annotator(code))
        self.changes.highlight(listed.index(code) if code in listed else None)
        if rows.empty:
            self.person.show("No annotator with shared items is selected")
            self._person_plot.hide()
            return
        has_changed = code in listed and bool(changes["change"][listed.index(code)])
        self.person.show(f"{timeline.analysis.data.annotator_ids[code]}, beside the others (dashed)")
        marked = has_changed and rows["period"] == changes["since"][listed.index(code)]
        self._draw(self._person_plot, timeline, rows.assign(marked=marked))

    def _draw(self, plot: Plot, timeline: Timeline, rows: pd.DataFrame) -> None:
        measure = timeline.measure
        rows = rows.rename(
            columns={"period": "name", measure: "value", f"{measure}_low": "low", f"{measure}_high": "high"}
        )
        plot.show(
            estimate_line(rows, timeline.periods.names, _AXES[measure], percent=measure == "agreement"), fresh=True
        )

    def _pick(self, position: int | None) -> None:
        if self._found and position is not None:
            self.workspace.selected = int(self._found.timeline.annotator_changes.codes[position])

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _find(analysis: Analysis, unit: str) -> _Found | None:
    units = period_units(analysis.question)
    timeline = follow_over_time(analysis, unit if unit in units else None)
    return None if timeline is None else _Found(timeline, units, timeline.since_last, as_frame(timeline.table()))
