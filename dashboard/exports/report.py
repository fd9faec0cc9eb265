"""The report for the team: the findings, the plots, the settings and the input, in one offline page."""

from importlib.metadata import PackageNotFoundError, version
from typing import Any, cast

import numpy as np
import pandas as pd

from crowdcore import METHODS
from crowdcore.analysis import ClassAnalysis, StudyAnalysis
from crowdcore.analysis.findings import FEWEST_AUDITS, consensus_sentence, score_sentence, verdict_sentence
from crowdcore.budget import audit_accuracy
from crowdcore.data.ids import as_array
from crowdcore.progress import Progress, silent, stage
from crowdcore.quality.agreement import measure_agreement
from crowdcore.quality.calibration import expected_wrong
from crowdcore.wording import count, percent
from dashboard.exports.frames import as_frame
from dashboard.exports.offline_page import OfflinePage
from dashboard.exports.writers import csv_bytes
from dashboard.plots.consensus import class_shares, confidence_histogram
from dashboard.plots.outcomes import COLOURS, MARKERS, SYMBOLS
from dashboard.plots.roc_map import roc_layers, roc_map, roc_selection
from dashboard.projects import Project
from dashboard.reading.dataset import Dataset, Source

_SHORT_LIST = 15
_LONG_LIST = 200
_OPTION_NAMES = {
    "phi": "Spammer threshold φ",
    "lam": "Entropy threshold λ",
    "k": "Annotators per round K",
    "prevalence": "Known class shares",
    "as_published": "φ alone, as published",
    "smoothing": "Smoothing",
}


def report_html(project: Project, results: StudyAnalysis, progress: Progress = silent) -> str:
    analysis = cast(ClassAnalysis, next(iter(results.values())))
    dataset, data = project.dataset, analysis.data
    page = OfflinePage(f"Label quality: {dataset.name}")
    page.note(
        f"{count(data.n_labels, 'simulated label' if dataset.simulated else 'label')} on {count(data.n_items, 'item')} "
        f"by {count(data.n_annotators, 'annotator')}. Ranges in brackets are 95% intervals."
        + (f" Labels collected by: {dataset.credit}." if dataset.credit else "")
    )
    _findings(page, project, analysis, stage(progress, 0, 0.4))
    progress(0.4, "Drawing the annotators")
    _annotators(page, results, analysis)
    progress(0.7, "Drawing the labels")
    _labels(page, dataset, analysis)
    progress(0.9, "Checking the input")
    _settings(page, project, analysis)
    _input(page, dataset)
    return page.html()


def _findings(page: OfflinePage, project: Project, analysis: ClassAnalysis, progress: Progress) -> None:
    page.heading("Findings")
    wrong = expected_wrong(analysis.consensus.confidence[analysis.data.labels_per_item > 0])
    agreement = measure_agreement(analysis.data, ordered=analysis.question.ordered)
    page.bullets(
        [
            f"{consensus_sentence(analysis)} {score_sentence(analysis.score)}",
            f"By its own confidence about {wrong.value:,.0f} ({wrong.low:,.0f}–{wrong.high:,.0f}) of its labels are "
            "wrong. That leaves out items on which the crowd is wrong together, which only known answers can show.",
            *_audit(project, analysis, progress),
            f"{agreement.reading} {agreement.caveat}".strip(),
            verdict_sentence(analysis),
            *(f"Ring {number}: {ring.evidence}" for number, ring in enumerate(analysis.rings.rings[:10], start=1)),
            f"The review so far: {project.work.decisions.summary}.",
        ]
    )
    if analysis.warnings:
        page.heading("Cautions", level=3)
        page.bullets(dict.fromkeys(analysis.warnings))


def _audit(project: Project, analysis: ClassAnalysis, progress: Progress) -> list[str]:
    data, decisions = analysis.data, project.work.decisions.review_of(analysis.question.name)
    rulings = {item: answer for item, answer in decisions.rulings.items() if answer in data.classes}
    if not any(item in data.item_index for item in rulings):
        return []
    audit = audit_accuracy(
        data,
        rulings,
        skipped=decisions.skipped,
        gold=analysis.question.gold,
        settings=analysis.settings,
        progress=progress,
    )
    if audit.accuracy is None:
        return []
    found = f"In a random audit of {count(len(audit.items), 'item')}, it was right on {percent(audit.accuracy)}."
    return [found + " That is too few to say much." * (len(audit.items) < FEWEST_AUDITS)]


def _annotators(page: OfflinePage, results: StudyAnalysis, analysis: ClassAnalysis) -> None:
    page.heading("Annotators")
    data, assessment = analysis.data, analysis.assessment
    if data.n_classes > 1 and not np.isnan(assessment.accuracy).all():
        positive = analysis.question.positive % data.n_classes
        points = pd.DataFrame(vars(assessment.roc(positive))).assign(
            annotator=data.annotator_ids, outcome=assessment.verdict, n_labels=data.labels_per_annotator
        )
        page.plot(
            _sized(roc_map(roc_layers(points, phi=0) | roc_selection(points, None)), 460),
            f"How often each annotator says “{data.classes[positive]}” when it is true (up) and when it is not "
            "(right). Guessing lands on the dashed line. Point at a mark to see who it is.",
        )
        page.legend({f"{SYMBOLS[MARKERS[name]]} {name}": COLOURS[name] for name in np.unique(assessment.verdict)})
    to_block = as_frame(results.block_list())
    if len(to_block):
        page.heading("Block list", level=3)
        page.table(_readable_scorecard(to_block), max_rows=_LONG_LIST)
        page.note("“Blocked” is a decision. “Suggested” follows from the verdict alone, and awaits one.")
    others = as_frame(results.annotator_table()).drop(index=to_block.index)
    if len(others):
        page.heading("Everyone else, busiest first" if len(to_block) else "Everyone, busiest first", level=3)
        others = others.sort_values("n_labels", ascending=False, kind="stable")
        page.table(_readable_scorecard(others), max_rows=_LONG_LIST)


def _readable_scorecard(table: pd.DataFrame) -> pd.DataFrame:
    accuracy = [
        "–"
        if np.isnan(value)
        else f"{value:.0%}\N{NO-BREAK SPACE}({100 * low:.0f}\N{WORD JOINER}–\N{WORD JOINER}{high:.0%})"
        for value, low, high in table[["accuracy", "accuracy_low", "accuracy_high"]].to_numpy()
    ]
    return _titled(
        table.assign(accuracy=accuracy), "annotator", "status", "verdict", "n_labels", "accuracy", "evidence"
    )


def _labels(page: OfflinePage, dataset: Dataset, analysis: ClassAnalysis) -> None:
    page.heading("Labels")
    data, fit = analysis.data, analysis.consensus
    items = as_frame(analysis.item_table())
    shares = pd.DataFrame(
        {
            "name": data.classes,
            "consensus": np.bincount(fit.winner[items.index], minlength=data.n_classes) / len(items),
            "votes": data.class_counts.sum(axis=0) / data.n_labels,
        }
    )
    page.plot(_sized(class_shares(shares), 110 + 28 * min(data.n_classes, 10)), "What the items turned out to be.")
    page.plot(_sized(confidence_histogram(items["confidence"].to_numpy()), 240), "How sure the consensus is.")
    page.heading("The least certain items", level=3)
    doubtful = items.nsmallest(_SHORT_LIST, "confidence")
    page.table(_titled(doubtful, "item", "text", "label", "confidence", "n_labels", "n_agreeing"), decimals=2)
    if len(suspects := as_frame(analysis.suspect_table())):
        page.heading("The single labels most likely to be wrong", level=3)
        columns = ("item", "text", "annotator", "label", "suggested", "chance_wrong")
        page.table(_titled(suspects, *columns), max_rows=_SHORT_LIST)


def _settings(page: OfflinePage, project: Project, analysis: ClassAnalysis) -> None:
    page.heading("Settings")
    dataset, settings, fit = project.dataset, analysis.settings, analysis.consensus
    options = {title: getattr(settings, name) for name, title in _OPTION_NAMES.items() if settings.offers(name)}
    facts = {
        "Method": f"{METHODS[fit.method].title}. {fit.explanation or METHODS[fit.method].summary}",
        **{title: "automatic" if value is None else str(value) for title, value in options.items()},
        "Random seed": str(settings.seed),
        "Classes, in order" if analysis.question.ordered else "Classes": ", ".join(analysis.data.classes),
        "Known answers given to the fit": 0 if analysis.gold is None else np.count_nonzero(analysis.gold >= 0),
        "Blocked": ", ".join(sorted(settings.blocked)) or "nobody",
        "Kept": ", ".join(sorted(settings.kept)) or "nobody",
        **{f"Reading: {name}": str(value) for name, value in dataset.options.to_json().items()},
    }
    page.facts(facts | _release())


def _release() -> dict[str, str]:
    try:
        return {"Crowdcore": version("crowdcore")}
    except PackageNotFoundError:  # Run from a checkout in which nothing is installed.
        return {}


def _input(page: OfflinePage, dataset: Dataset) -> None:
    page.heading("Input")
    files = [*(("labels", one) for one in dataset.sources), *dataset.side_files]
    if not files:
        files = [("labels", Source("The labels, as a CSV of item, annotator and label", _as_csv(dataset)))]
    rows = [(source.name, role, len(source.content), source.checksum) for role, source in files]
    page.table(pd.DataFrame(rows, columns=["File", "Holds", "Bytes", "SHA-256"]), max_rows=len(rows))
    if dataset.all_warnings:
        page.bullets(dataset.all_warnings)


def _as_csv(dataset: Dataset) -> bytes:
    data = dataset.question().data
    columns = {"item": data.item_ids, "annotator": data.annotator_ids, "label": data.classes}
    return csv_bytes(
        pd.DataFrame({name: as_array(ids)[getattr(data, name)] for name, ids in columns.items()}), exact=True
    )


def _titled(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Those of the columns that the table has, under headings for people."""
    present = table[[column for column in columns if column in table]]
    return present.rename(columns=lambda name: name.removeprefix("n_").replace("_", " ").capitalize())


def _sized(plot: Any, height: int) -> Any:
    return plot.opts(height=height, responsive=True)
