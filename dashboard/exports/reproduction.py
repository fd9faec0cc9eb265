"""The papers' experiments as files: a CSV for each table and figure, the claims, and one offline page."""

from collections.abc import Mapping

import pandas as pd

from crowdcore.experiments import EXPERIMENTS, Reproduction, Table
from dashboard.exports.offline_page import OfflinePage
from dashboard.exports.writers import csv_bytes
from dashboard.plots.chart import chart_plot


def reproduction_files(results: Mapping[str, Reproduction], seed: int, quick: bool) -> dict[str, bytes]:
    """The content of each file, by its name."""
    frames: dict[str, pd.DataFrame] = {}
    for name, result in results.items():
        own = [*([_points_frame(result)] if result.charts else []), *map(table_frame, result.tables)]
        frames |= {f"{name}{f'-part-{part}' if part > 1 else ''}.csv": frame for part, frame in enumerate(own, 1)}
    frames["claims.csv"] = pd.DataFrame(
        [
            (name, claim.paper, claim.measured, claim.held)
            for name, result in results.items()
            for claim in result.claims
        ],
        columns=["experiment", "paper", "measured", "held"],
    )
    files = {name: csv_bytes(frame) for name, frame in frames.items()}
    return files | {"index.html": reproduction_page(results, seed, quick).encode()}


def reproduction_page(results: Mapping[str, Reproduction], seed: int, quick: bool) -> str:
    page = OfflinePage("The ExpertS and BALEA papers, run again")
    page.text(tally(results))
    page.note(f"Seed {seed}. {'A quick run, with few repetitions.' if quick else 'A full run.'}")
    for name, result in results.items():
        page.heading(EXPERIMENTS[name].title)
        page.note(result.setting)
        if result.claims:
            rows = [(claim.paper, claim.measured, claim.held) for claim in result.claims]
            page.table(pd.DataFrame(rows, columns=["The paper says", "We measure", "Held"]))
        for table in result.tables:
            page.heading(table.title, 3)
            page.table(table_frame(table))
        for chart in result.charts:
            page.heading(chart.title, 3)
            page.plot(chart_plot(chart).opts(height=400, responsive=True))
    return page.html()


def tally(results: Mapping[str, Reproduction]) -> str:
    held = [claim.held for result in results.values() for claim in result.claims]
    return f"Of the published claims that this run tested, {sum(held)} of {len(held)} held."


def table_frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame(list(table.rows), columns=list(table.columns))


def _points_frame(result: Reproduction) -> pd.DataFrame:
    frames = [
        pd.DataFrame(
            {
                "chart": chart.title,
                "series": series.name,
                "x_axis": chart.x_label,
                "y_axis": chart.y_label,
                "x": series.x,
                "y": series.y,
                "low": float("nan") if series.low is None else series.low,
                "high": float("nan") if series.high is None else series.high,
            }
        )
        for chart in result.charts
        for series in chart.series
    ]
    return pd.concat(frames).round(6)
