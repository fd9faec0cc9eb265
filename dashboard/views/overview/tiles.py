"""The state of each question in five figures."""

from html import escape
from typing import NamedTuple

import numpy as np

from crowdcore import Analysis, Estimate
from crowdcore.analysis.voters import is_known
from crowdcore.arrays import BoolArray, IntArray
from crowdcore.wording import clipped

DOUBTFUL = 0.25
"""The doubt from which an item is worth a reviewer's time. For classes it is the chance of a wrong label."""

TITLES = ("Labels right", "Agreement", "Annotators to look at", "Items to review", "Money spent")

STYLESHEET = """
table { width: 100%; table-layout: fixed; border-spacing: 6px 5px; color: var(--mui-palette-text-primary); }
thead th { font-size: 13px; font-weight: 500; color: var(--mui-palette-text-secondary); text-align: left;
           padding: 0 10px; }
tbody th { font-size: 14px; font-weight: 400; text-align: left; padding: 0 8px; overflow-wrap: anywhere;
           border-left: 3px solid transparent; }
tr[aria-current] th { font-weight: 600; border-color: var(--mui-palette-primary-main); }
td { padding: 5px 10px; border-radius: 6px; background: rgb(128 128 128 / 0.1); vertical-align: top; }
b { font-size: 20px; font-weight: 600; line-height: 1.2; display: block; }
small { font-size: 12px; line-height: 1.3; color: var(--mui-palette-text-secondary); display: block; }
:host { max-height: max(270px, 36vh); overflow-y: auto; }
"""


class Tile(NamedTuple):
    figure: str
    detail: str


class Prices(NamedTuple):
    label: float
    review: float
    currency: str

    def shown(self, amount: float) -> str:
        return f"{self.currency}{amount:,.{0 if amount >= 100 else 2}f}"


def suspects(analysis: Analysis) -> BoolArray:
    """Per annotator, whether they have a bad verdict on which the user has not decided."""
    settings = analysis.settings
    return analysis.assessment.is_bad & ~analysis.data.annotators_among(settings.blocked | settings.kept)


def doubtful_items(analysis: Analysis) -> IntArray:
    """The most doubtful first."""
    data, doubt = analysis.data, analysis.doubt
    items = np.flatnonzero((doubt >= DOUBTFUL) & (data.labels_per_item > 0) & ~is_known(data, analysis.gold))
    return items[np.argsort(-doubt[items], kind="stable")]


def tiles_of(analysis: Analysis, n_reviewed: int, prices: Prices) -> tuple[Tile, ...]:
    n_paid = int(analysis.data.labels_per_annotator[~analysis.is_model].sum())
    spent = n_paid * prices.label + n_reviewed * prices.review
    reviewed = f", and {n_reviewed:,} reviewed" * bool(n_reviewed)
    return (
        _labels_right(analysis),
        _agreement(analysis),
        _annotators(analysis),
        _items(analysis),
        Tile(prices.shown(spent), f"{n_paid:,} labels at {prices.currency}{prices.label:g}{reviewed}"),
    )


def share_range(estimate: Estimate) -> str:
    """Rounded outwards, so that the range is never narrower than the estimate's."""
    return f"{np.floor(100 * estimate.low):.0f}–{np.ceil(100 * estimate.high):.0f}%"


def _labels_right(analysis: Analysis) -> Tile:
    measured = analysis.score.accuracy if analysis.score and analysis.score.basis == "truth" else None
    share = measured or analysis.estimated_accuracy
    if share is None:
        return Tile("–", f"{analysis.question.kind}s have none")
    basis = "on true labels" if measured else "estimated" if analysis.question.audit is None else "after the audit"
    return Tile(f"{share.value:.0%}", f"{share_range(share)}, {basis}")


def _agreement(analysis: Analysis) -> Tile:
    alpha = analysis.agreement.estimate
    if alpha is None:
        return Tile("–", "nothing to compare")
    return Tile(f"{alpha.value:.2f}", f"{alpha.low:.2f} to {alpha.high:.2f}; 0 is chance")


def _annotators(analysis: Analysis) -> Tile:
    if analysis.question.anonymous:
        return Tile("–", "the votes are anonymous")
    if analysis.withheld:
        return Tile("?", "waits for your answer below")
    n_people, n_undecided = (
        int(np.count_nonzero(mask)) for mask in (~analysis.is_model, analysis.verdict == "undecided")
    )
    return Tile(
        f"{np.count_nonzero(suspects(analysis)):,}",
        f"of {n_people:,}" + f"; {n_undecided:,} undecided" * bool(n_undecided),
    )


def _items(analysis: Analysis) -> Tile:
    which = f"under {1 - DOUBTFUL:.0%} sure" if analysis.estimated_accuracy else "in most doubt"
    return Tile(f"{len(doubtful_items(analysis)):,}", f"of {analysis.data.n_items:,}; {which}")


def tiles_html(rows: dict[str, tuple[Tile, ...] | str], shown: str) -> str:
    """A row for each question, or in its place a sentence on why it has no figures. Every text is escaped."""
    named = len(rows) > 1
    head = "<th>Question</th>" * named + "".join(f"<th>{title}</th>" for title in TITLES)
    body = []
    for name, tiles in rows.items():
        if isinstance(tiles, str):
            cells = f'<td colspan="{len(TITLES)}"><small>{escape(tiles)}</small></td>'
        else:
            cells = "".join(f"<td><b>{escape(one.figure)}</b><small>{escape(one.detail)}</small></td>" for one in tiles)
        heading = f'<th scope="row">{escape(clipped(name, 60))}</th>' * named
        body.append(f"<tr{' aria-current=true' * (name == shown)}>{heading}{cells}</tr>")
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(body)}</tbody></table>"
