"""The Export page: the project file, the result tables, and what goes to the platform and to the team."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from crowdcore import InputError
from crowdcore.data.question import KINDS
from crowdcore.progress import Progress
from crowdcore.wording import count
from dashboard.components.cards import Card, Cards
from dashboard.components.controls import Toggle
from dashboard.components.downloads import FileSaver
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.bundle import Bundle, file_stem, whole
from dashboard.exports.mturk import MOST_REASON_CHARACTERS, REJECT_REASON
from dashboard.projects import SUFFIX, project_bytes
from dashboard.reading.source import Source
from dashboard.state.workspace import Workspace

_SAVING = {
    "nothing to save": "There is nothing to save yet. From your first decision on, your work is saved as you go.",
    "saving": "Saving your work…",
    "saved": "Your work is saved as you go. This browser finds it again under Data, among its recent projects.",
    "failed": "Your work is not being saved. Download the project file to keep it.",
}


class ExportView(View):
    tab = "export"
    kinds = KINDS

    exact = param.Boolean(
        label="Exact CSV",
        doc="A spreadsheet would run a name such as =1+1, so CSV files put an apostrophe before it. Turn this on to "
        "write every name as it is, for a file that only a program will read.",
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._describing = workspace.job("Preparing the exports")
        self._headline, self._saved, self._saver = Text(style="headline"), Text(style="hint"), FileSaver(workspace)
        self._tables, self._actions, self._project = Cards(), Cards(), Cards()
        self._reason = pmui.TextAreaInput(
            label="Reason for a rejection",
            description="MTurk shows this to each worker whose work you reject.",
            value=REJECT_REASON,
            max_length=MOST_REASON_CHARACTERS,
            rows=4,
            sizing_mode="stretch_width",
            margin=(16, 10, 0, 10),
        )
        reset = pmui.Button(label="Reset the reason", variant="text", size="small", on_click=self._reset_reason)
        self._rejections = pn.Column(self._reason, reset, sizing_mode="stretch_width", visible=False)
        self._layout = pn.Column(
            *(self._headline, self._saved),
            *(Text("Results", "heading"), self._tables),
            *(Text("For the platform and the team", "heading"), self._actions),
            *(Text("To carry on elsewhere", "heading"), self._project, self._saver),
            sizing_mode="stretch_width",
        )
        self._project.show(
            [
                Card(
                    "Project file",
                    "The labels, their files, your settings and every decision. Open it under Data, or give it to "
                    "crowdcore analyze for the same numbers.",
                    {"Download": self._download_project},
                )
            ]
        )
        self.follow(self._describe, workspace.param.results, workspace.param.decisions)
        self.follow(self._enable, workspace.param.results, workspace.analysis_job.param.running)
        self.follow(self._show_saving, workspace.autosave.param.status)

    def controls(self) -> list[Any]:
        return [Toggle(self.param.exact), self._rejections]

    def _reset_reason(self, _event: Any) -> None:
        self._reason.value = REJECT_REASON

    def _show_saving(self) -> None:
        status = self.workspace.autosave.status
        self._saved.show(_SAVING[status], "warning" if status == "failed" else "hint")

    def _enable(self) -> None:
        """While a fit is under way or cancelled, the results at hand may lack the latest decisions."""
        job = self.workspace.analysis_job
        self._tables.disabled = self._actions.disabled = self.workspace.results is None or job.running or job.cancelled

    def _bundle(self) -> Bundle:
        return Bundle(self.workspace.project, self.workspace.results, self.exact)

    def _describe(self) -> None:
        if self.workspace.results is None:
            self._describing.withdraw()
            self._headline.show("The results are not ready yet. The project file can be saved at any time.")
            return
        bundle = self._bundle()

        def show(described: tuple[str, list[Card], list[Card]]) -> None:
            self._headline.show(described[0])
            self._tables.show(described[1])
            self._actions.show(described[2])
            self._rejections.visible = bool(bundle.mturk_sources)

        self._describing.start(
            lambda _progress: (_headline(bundle), self._table_cards(bundle), self._action_cards(bundle)), show
        )

    def _table_cards(self, bundle: Bundle) -> list[Card]:
        def card(title: str, text: str, name: str) -> Card:
            buttons = {
                "CSV": partial(self._download, "csv", f"{name}.csv"),
                "Parquet": partial(self._download, "parquet", f"{name}.parquet"),
                "Excel (all tables)": partial(self._download, "workbook", "results.xlsx"),
            }
            return Card(title, text, buttons)

        data, n_suspects = bundle.project.dataset.question().data, 0
        return [
            card(
                "Final labels",
                f"The consensus on {count(data.n_items, 'item')}, with the probability of each class.",
                "items",
            ),
            card(
                "Annotator scorecard",
                f"{count(data.n_annotators, 'annotator')}, each with a verdict, an accuracy and the evidence.",
                "annotators",
            ),
            card(
                "Labels most likely wrong",
                f"{count(n_suspects, 'single label')} that the others contradict, the likeliest mistake first.",
                "suspect_labels",
            ),
        ]

    def _action_cards(self, bundle: Bundle) -> list[Card]:
        statuses = bundle.results.block_list()["status"].tolist()
        return [
            *(self._mturk_card(bundle, name, source) for name, source in bundle.mturk_sources.items()),
            Card(
                "Block list",
                f"{count(statuses.count('blocked'), 'annotator')} blocked by you, and {statuses.count('suggested'):,} "
                "more suggested by their verdict, each with the evidence.",
                {"CSV": partial(self._download, "block-list", "block_list.csv"), "Decide": self._decide},
            ),
            Card(
                "Report",
                "One web page with the findings, the plots, the settings and the input's checksum. It opens with no "
                "network.",
                {"Download": partial(self._download, "report", "report.html")},
            ),
        ]

    def _mturk_card(self, bundle: Bundle, name: str, source: Source) -> Card:
        title = f"MTurk file: {source.name}"
        try:
            summary = bundle.reviewed(source).summary
        except InputError as error:
            return Card(title, str(error))
        decisions = bundle.project.work.decisions
        download = (
            {"Download": partial(self._download, "mturk", name)} if decisions.payments_in(source.checksum) else {}
        )
        note = "Upload it to its batch on MTurk. Only pay decisions that you confirmed are filled in."
        if source.checksum in decisions.unconfirmed:
            note += " Those made before you added this file do not cover it."
        return Card(title, summary, {**download, "Decide": self._decide}, note)

    def _decide(self) -> None:
        self.workspace.page = "overrides"

    def _download(self, kind: str, name: str) -> None:
        if build := self._bundle().files(kind).get(name):
            self._saver.save(name, whole(build))

    def _download_project(self) -> None:
        project = self.workspace.project

        def build(progress: Progress) -> bytes:
            return project_bytes(project, progress)

        self._saver.save(f"{file_stem(project.dataset.name)}{SUFFIX}", build)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _headline(bundle: Bundle) -> str:
    ready = count(bundle.project.dataset.n_items, "final label is", "final labels are")
    decisions = bundle.project.work.decisions
    return f"{ready} ready to go{f', with {decisions.summary}' if decisions else ''}."
