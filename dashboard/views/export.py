"""The Export page: first the few files that most people want, and then the rest."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from crowdcore import InputError
from crowdcore.data.question import KINDS
from crowdcore.wording import count
from dashboard.components.cards import Card, Cards
from dashboard.components.controls import Toggle
from dashboard.components.downloads import FileSaver
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.exports.bundle import Bundle, whole
from dashboard.exports.layout import Layout
from dashboard.exports.mturk import MOST_REASON_CHARACTERS, REJECT_REASON, WORKERS_FILE
from dashboard.exports.names import file_stem
from dashboard.projects import SUFFIX, project_bytes
from dashboard.reading.source import Source
from dashboard.state.workspace import Workspace

_SAVING = {
    "nothing to save": "There is nothing to save yet. From your first decision on, your work is saved as you go.",
    "saving": "Saving your work…",
    "saved": "Your work is saved as you go. This browser finds it again under Data, among its recent projects.",
    "failed": "Your work is not being saved. Download the project file to keep it.",
}
_TABLES = {
    "items": ("Final labels", "The result for each item, with how sure it is."),
    "annotators": ("Annotator scorecard", "Each annotator's verdict, how good they are, and the evidence."),
    "ranking": ("Ranking", "Each thing's score and rank, with intervals."),
    "suspect_labels": (
        "Labels most likely wrong",
        "Single labels that the others contradict, the likeliest mistake first.",
    ),
    "questions": ("Questions", "A row for each question, with its counts and its agreement."),
    "options": ("Ticked options", "The result for each item on each option of the question."),
    "divided_items": ("Items that divide people", "Those on which opinion is split beyond chance."),
    "reliability": ("Reliability", "The coefficients of agreement that journals ask for, with intervals."),
    "outlying_ratings": ("Ratings that stand out", "Single ratings far from the others' on the same item."),
    "head_to_head": ("Who beats whom", "Wins, ties and losses for each pair that was compared."),
    "models": ("Models", "Whether each model may replace the people."),
}
_MOST_WANTED = ("ranking", "items")


class ExportView(View):
    tab = "export"
    kinds = KINDS

    exact = param.Boolean(
        label="Exact CSV",
        doc="A spreadsheet would run a name such as =1+1, so CSV files put an apostrophe before it. Turn this on to "
        "write every name as it is, for a file that only a program will read.",
    )
    top_classes = param.Boolean(
        label="Only the three likeliest classes",
        doc="The final labels have a column for the probability of every class. With many classes that makes a large "
        "file. Turn this on to give only each item's three likeliest.",
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._describing = workspace.job("Preparing the exports")
        self._headline, self._saved, self._saver = Text(style="headline"), Text(style="hint"), FileSaver(workspace)
        self._main, self._platform, self._more, self._project = Cards(), Cards(), Cards(), Cards()
        self._reason = pmui.TextAreaInput(
            label="Reason for a rejection",
            description="MTurk shows this to each worker whose work you reject.",
            max_length=MOST_REASON_CHARACTERS,
            rows=4,
            sizing_mode="stretch_width",
            margin=(16, 10, 0, 10),
        )
        self._reason.param.watch(lambda event: self._set_reason(event.new), "value")
        reset = pmui.Button(
            label="Reset the reason", variant="text", size="small", on_click=lambda _: self._set_reason("")
        )
        self._rejections = pn.Column(self._reason, reset, sizing_mode="stretch_width", visible=False)
        self._layout = pn.Column(
            *(self._headline, self._saved, self._main),
            *(Text("For the platform and the annotators", "heading"), self._platform),
            *(Text("To carry on elsewhere", "heading"), self._project),
            *(Text("More tables", "heading"), self._more, self._saver),
            sizing_mode="stretch_width",
        )
        about_project = (
            "The labels, their files, your settings and every decision. Open it under Data, or give it to "
            "crowdcore analyze for the same numbers."
        )
        self._project.show([Card("Project file", about_project, {"Download": self._download_project})])
        self.follow(self._describe, workspace.param.results, workspace.param.decisions, workspace.param.question)
        self.follow(self._enable, workspace.param.results, workspace.analysis_job.param.running)
        self.follow(self._show_saving, workspace.autosave.param.status)

    def controls(self) -> list[Any]:
        return [Toggle(self.param.exact), Toggle(self.param.top_classes), self._rejections]

    def _set_reason(self, reason: str) -> None:
        own = "" if reason.strip() in ("", REJECT_REASON) else reason
        if own != self.workspace.decisions.reject_reason:
            self.workspace.decisions = replace(self.workspace.decisions, reject_reason=own)

    def _show_saving(self) -> None:
        status = self.workspace.autosave.status
        self._saved.show(_SAVING[status], "warning" if status == "failed" else "hint")

    def _enable(self) -> None:
        """While a fit is under way or cancelled, the results at hand may lack the latest decisions."""
        job = self.workspace.analysis_job
        for cards in (self._main, self._platform, self._more):
            cards.disabled = self.workspace.results is None or job.running or job.cancelled

    def _bundle(self) -> Bundle:
        return Bundle(
            self.workspace.project,
            Layout(self.workspace.results, self.workspace.fit.epsilon),
            self.exact,
            top_classes=3 if self.top_classes else None,
        )

    def _describe(self) -> None:
        self._reason.value = self.workspace.decisions.reject_reason or REJECT_REASON
        if self.workspace.results is None:
            self._describing.withdraw()
            self._headline.show("The results are not ready yet. The project file can be saved at any time.")
            return
        bundle, question = self._bundle(), self.workspace.question.name

        def show(platform: list[Card]) -> None:
            tables = self._table_cards(bundle, question)
            self._headline.show(_headline(bundle))
            self._main.show(
                [*(tables.pop(name) for name in _MOST_WANTED if name in tables), *self._study_cards(bundle)]
            )
            self._platform.show(platform)
            self._more.show(tables.values())
            self._rejections.visible = bool(bundle.mturk_sources)

        self._describing.start(lambda _progress: self._platform_cards(bundle), show)

    def _table_cards(self, bundle: Bundle, question: str) -> dict[str, Card]:
        """The study's tables, and those of the question that is shown."""
        folder, cards = bundle.layout.folders.get(question), {}
        for path in bundle.layout.tables:
            place, _, name = path.rpartition("/")
            of_study = name in ("annotators", "questions", "models") or not bundle.layout.folders
            if place == ("" if of_study else folder):
                title, text = _TABLES.get(name, (name.replace("_", " ").capitalize(), ""))
                buttons = {
                    label: self._saving(label.lower(), f"{path}.{label.lower()}") for label in ("CSV", "Parquet")
                }
                cards[name] = Card(title, text, buttons, "" if of_study else f"For the question “{question}”.")
        return cards

    def _study_cards(self, bundle: Bundle) -> list[Card]:
        covers = f"all {len(bundle.results)} questions" if len(bundle.results) > 1 else "the labels and the annotators"
        every_format = {
            "Excel": self._saving("workbook", "results.xlsx"),
            "CSV files, zipped": lambda: self._saver.save("results.zip", self._bundle().archive),
        }
        return [
            Card("All results", f"Every table, on {covers}, in one file.", every_format),
            Card(
                "Report",
                "One web page with the findings, the plots, the settings and the input's checksum. It opens with no "
                "network.",
                {"Download": self._saving("report", "report.html")},
            ),
        ]

    def _platform_cards(self, bundle: Bundle) -> list[Card]:
        statuses = bundle.results.block_list()["status"].tolist()
        buttons = {"CSV": self._saving("block-list", "block_list.csv")}
        if WORKERS_FILE in bundle.files("block-list"):
            buttons["MTurk's Workers file"] = self._saving("block-list", WORKERS_FILE)
        return [
            *(self._mturk_card(bundle, name, source) for name, source in bundle.mturk_sources.items()),
            Card(
                "Block list",
                f"{count(statuses.count('blocked'), 'annotator')} blocked by you, and {statuses.count('suggested'):,} "
                "more suggested by their verdict, each with the evidence.",
                {**buttons, "Decide": self._decide},
                bundle.results.withheld,
            ),
            Card(
                "Feedback sheets",
                "A page for each annotator, with no one else's name: what they do well, what they confuse, examples.",
                {"Download": self._saving("feedback", "feedback.zip")},
            ),
        ]

    def _mturk_card(self, bundle: Bundle, name: str, source: Source) -> Card:
        title, decisions = f"MTurk file: {source.name}", bundle.project.dataset.decisions
        try:
            summary = bundle.reviewed(source).summary
        except InputError as error:
            return Card(title, str(error))
        download = {"Download": self._saving("mturk", name)} if decisions.payments_in(source.checksum) else {}
        note = "Upload it to its batch on MTurk. Only pay decisions that you confirmed are filled in."
        if source.checksum in decisions.unconfirmed:
            note += " Those made before you added this file do not cover it."
        return Card(title, summary, {**download, "Decide": self._decide}, note)

    def _decide(self) -> None:
        self.workspace.page = "overrides"

    def _saving(self, kind: str, path: str) -> Callable[[], None]:
        """What a button does. The file is of the results at the moment of the click."""

        def save() -> None:
            if build := self._bundle().files(kind).get(path):
                self._saver.save(path.replace("/", "_"), whole(build))

        return save

    def _download_project(self) -> None:
        project = self.workspace.project
        self._saver.save(f"{file_stem(project.dataset.name)}{SUFFIX}", partial(project_bytes, project))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _headline(bundle: Bundle) -> str:
    dataset, n_questions = bundle.project.dataset, len(bundle.results)
    results = count(dataset.n_items, "item") + f" and {n_questions} questions" * (n_questions > 1)
    decided = f", with {dataset.decided}" if dataset.decisions else ""
    return f"The results for {results} are ready to go{decided}."
