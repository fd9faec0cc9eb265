"""The report for the team: the findings, the plots, the settings and the input, in one offline page."""

from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version

import numpy as np
import pandas as pd

from crowdcore import METHODS, Analysis, Annotations, Estimate, StudyAnalysis
from crowdcore.analysis.findings import verdict_sentence
from crowdcore.analysis.instructions import find_confusions
from crowdcore.analysis.over_time import follow_over_time
from crowdcore.analysis.voters import is_known
from crowdcore.data.ids import as_array
from crowdcore.models.classes.registry import OPTIONS
from crowdcore.progress import Progress, silent
from crowdcore.wording import clipped, decimal
from dashboard.exports.frames import as_frame
from dashboard.exports.layout import Layout
from dashboard.exports.offline_page import OfflinePage
from dashboard.exports.writers import csv_bytes
from dashboard.plots.by_question import most_worrying_first, question_heatmap
from dashboard.plots.figures import Figure, figures
from dashboard.plots.outcomes import COLOURS, MARKERS, SYMBOLS
from dashboard.projects import Project
from dashboard.reading.dataset import Dataset

_SHORT_LIST = 15
_LONG_LIST = 200
_MOST_IN_HEATMAP = 40
_MOST_WITH_PLOTS = 12
_MACHINE_COLUMNS = r"^(p_|verdict: |tied$|basis$|used$|override$|ring$)"
_TITLES = {
    "suspect_labels": "The single labels most likely to be wrong",
    "outlying_ratings": "The ratings that stand out most",
    "divided_items": "The items that divide people most",
    "head_to_head": "Who beats whom",
}
"""The long tables, of which the report shows the start."""


def report_html(project: Project, layout: Layout, progress: Progress = silent) -> str:
    dataset, results = project.dataset, layout.results
    page = OfflinePage(f"Label quality: {dataset.name}")
    page.note(
        f"{dataset.size}{', all simulated' * dataset.simulated}. Ranges in brackets are 95% intervals. "
        f"The review so far: {dataset.decided}."
        + (f" Labels collected by: {dataset.credit}." if dataset.credit else "")
    )
    several = len(dataset.questions) > 1
    if several:
        page.heading("Questions")
        page.table(_readable(as_frame(results.question_table())))
        _annotators(page, results)
    for done, (name, analysis) in enumerate(results.items()):
        progress(done / len(results), f"Reporting on {name}")
        page.heading(f"Question: {name}" if several else "Findings")
        _question(page, analysis, with_plots=done < _MOST_WITH_PLOTS)
        if groups := layout.groups.get(name):
            page.heading(f"By {groups.column}", level=3)
            page.text(groups.finding)
            page.table(_readable(as_frame(groups.table())), decimals=2)
    if not several:
        _annotators(page, results)
    if layout.models.tests:
        page.heading("May a model replace the annotators?")
        page.bullets(map(layout.models.answer, layout.models.tests))
    _settings(page, dataset, results)
    _input(page, dataset)
    return page.html()


def _question(page: OfflinePage, analysis: Analysis, *, with_plots: bool) -> None:
    agreement = analysis.agreement
    figure = f" is {decimal(agreement.estimate, 2)}" if agreement.estimate else ""
    page.bullets([*analysis.findings(), f"Agreement ({agreement.name}){figure}: {agreement.reading}."])
    if timeline := follow_over_time(analysis):
        page.text(timeline.since_last)
    if analysis.estimated_accuracy and analysis.data.n_classes > 2:
        page.text(find_confusions(analysis).finding)
    if analysis.warnings:
        page.heading("Cautions", level=3)
        page.bullets(analysis.warnings)
    for one in figures(analysis) if with_plots else ():
        _draw(page, one, analysis.assessment.verdict)
    items = analysis.item_table()
    page.heading("The items most worth another look", level=3)
    doubtful = items.take(np.argsort(-analysis.doubt[items.codes], kind="stable")[:_SHORT_LIST])
    page.table(_readable(as_frame(doubtful)), decimals=2)
    for name, build in analysis.more_tables().items():
        if (table := build()).n_rows:
            page.heading(_TITLES.get(name, name.replace("_", " ").capitalize()), level=3)
            page.table(_readable(as_frame(table)), max_rows=_SHORT_LIST if name in _TITLES else _LONG_LIST, decimals=2)


def _draw(page: OfflinePage, figure: Figure, verdicts: np.ndarray) -> None:
    page.plot(figure.plot.opts(height=figure.height, responsive=True), figure.caption)
    if figure.marks_verdicts:
        page.legend(
            {f"{SYMBOLS[MARKERS[name]]} {name}": COLOURS[name] for name in np.unique(verdicts) if name in MARKERS}
        )


def _annotators(page: OfflinePage, results: StudyAnalysis) -> None:
    page.heading("Annotators")
    page.text(f"{verdict_sentence(results)} {results.withheld}".strip())
    if len(results) > 1 and (drawn := most_worrying_first(results)[:_MOST_IN_HEATMAP]):
        caption = "Each annotator's estimated skill on each question. Darker is better; the mark is the verdict."
        _draw(page, Figure(question_heatmap(results, drawn), caption, 110 + 20 * len(drawn), True), results.verdicts)
    to_block = as_frame(results.block_list())
    if len(to_block):
        page.heading("Block list", level=3)
        page.table(_readable(to_block), max_rows=_LONG_LIST, decimals=2)
        page.note("“Blocked” is a decision. “Suggested” follows from the verdict alone, and awaits one.")
    others = as_frame(results.annotator_table()).drop(index=to_block.index)
    if len(others):
        page.heading("Everyone else, busiest first" if len(to_block) else "Everyone, busiest first", level=3)
        others = others.sort_values("n_labels", ascending=False, kind="stable")
        page.table(_readable(others), max_rows=_LONG_LIST, decimals=2)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """For people: each estimate in one cell with its interval, and no column that only a program would want."""
    table = table.drop(columns=table.filter(regex=_MACHINE_COLUMNS).columns).dropna(axis="columns", how="all")
    for name in [name for name in table if {f"{name}_low", f"{name}_high"} <= set(table)]:
        parts = zip(table[name], table.pop(f"{name}_low"), table.pop(f"{name}_high"), strict=True)
        table[name] = [
            "–" if pd.isna(part[0]) else decimal(Estimate(*part), 2).replace(" ", "\N{NO-BREAK SPACE}")
            for part in parts
        ]
    return table.rename(columns=lambda name: name.removeprefix("n_").replace("_", " ").capitalize())


def _settings(page: OfflinePage, dataset: Dataset, results: StudyAnalysis) -> None:
    page.heading("Settings")
    facts: dict[str, str] = {}
    for name, analysis in results.items():
        question, settings, fit = analysis.question, analysis.settings, analysis.consensus
        method = METHODS.get(fit.method)
        options = {OPTIONS[key].label: str(value) for key, value in settings.method_options().items() if method}
        own = {
            "Method": f"{method.title}. {fit.explanation or method.summary}"
            if method
            else fit.explanation or fit.method,
            **options,
            "Classes, in order" if question.ordered else "Classes": clipped(", ".join(question.data.classes), 500),
            "Known answers given to the fit": f"{np.count_nonzero(is_known(analysis.data, analysis.gold)):,}",
        }
        facts |= {f"{name}: " * (len(results) > 1) + key: value for key, value in own.items()}
    decisions = dataset.decisions
    facts |= {"Random seed": str(settings.seed)}
    facts |= {
        role.capitalize(): ", ".join(sorted(getattr(decisions, role))) or "nobody"
        for role in ("blocked", "kept", "models")
    }
    facts |= {f"Reading: {name}": str(value) for name, value in dataset.options.to_json().items()}
    page.facts(facts | _release())


def _release() -> dict[str, str]:
    try:
        return {"Crowdcore": version("crowdcore")}
    except PackageNotFoundError:  # Run from a checkout in which nothing is installed.
        return {}


def _input(page: OfflinePage, dataset: Dataset) -> None:
    page.heading("Input")
    files = [
        (source.name, role, source.content)
        for role, source in (*(("labels", one) for one in dataset.sources), *dataset.side_files)
    ]
    files = files or [
        (f"{one.name}, as a CSV of item, annotator and label", "labels", _as_csv(one.data)) for one in dataset.questions
    ]
    rows = [(name, role, len(content), sha256(content).hexdigest()) for name, role, content in files]
    page.table(pd.DataFrame(rows, columns=["File", "Holds", "Bytes", "SHA-256"]), max_rows=len(rows))
    if dataset.all_warnings:
        page.bullets(dataset.all_warnings)


def _as_csv(data: Annotations) -> bytes:
    columns = {"item": data.item_ids, "annotator": data.annotator_ids, "label": data.classes}
    return csv_bytes({name: as_array(ids)[getattr(data, name)] for name, ids in columns.items()}, exact=True)
