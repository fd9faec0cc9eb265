"""The How sure tab: how many labels are wrong, whether the confidence can be believed, and which labels to accept."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import panel as pn

from crowdcore import UNKNOWN, Estimate
from crowdcore.analysis import ClassAnalysis
from crowdcore.estimate import wilson_interval
from crowdcore.quality.calibration import (
    Coverage,
    Reliability,
    audit_size,
    coverage_curve,
    expected_wrong,
    reliability,
    right_above,
)
from crowdcore.wording import count, percent
from dashboard.components.controls import Slider
from dashboard.components.layered_plot import LayeredPlot
from dashboard.components.method_controls import method_controls
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.confidence import coverage_layers, coverage_plot, reliability_plot
from dashboard.plots.layers import Layers
from dashboard.state.workspace import Workspace

_PLOT_HEIGHT = 270
# An accuracy measured on fewer known answers than this is mostly noise, and would stretch the axis.
_LEAST_MEASURED = 10


@dataclass(frozen=True, eq=False)
class _Findings:
    """About the open items: those with a label, and no answer that the fit was given."""

    analysis: ClassAnalysis
    wrong: Estimate
    coverage: Coverage
    expected: pd.DataFrame
    measured: pd.DataFrame
    """The rows of `expected` that enough known answers reach, with the accuracy on those."""
    bins: Reliability | None

    @property
    def n_items(self) -> int:
        return int(self.coverage.n_accepted[-1])


class ConfidenceView(View):
    tab = "confidence"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Checking the confidence")
        self._found: _Findings | None = None
        self._headline, self._caveat, self._audit = Text(style="headline"), Text(style="warning"), Text(style="info")
        self._accepted, self._believed = Text(), Text()
        self._coverage_key, self._reliability_key = Text(style="hint"), Text(style="hint")
        self._coverage, self._reliability = LayeredPlot(_PLOT_HEIGHT), LayeredPlot(_PLOT_HEIGHT)
        self._diagram = pn.Column(self._reliability, self._reliability_key, sizing_mode="stretch_width", margin=0)
        halves = (
            (Text("Accept fewer, and more are right", "heading"), self._coverage, self._coverage_key, self._accepted),
            (Text("Can the confidence be believed?", "heading"), self._diagram, self._believed),
        )
        columns = pn.Row(
            *(pn.Column(*half, sizing_mode="stretch_width") for half in halves), sizing_mode="stretch_width"
        )
        self._results = pn.Column(self._caveat, columns, self._audit, sizing_mode="stretch_width")
        self._layout = pn.Column(self._headline, self._results, sizing_mode="stretch_width")
        self.follow(self._measure, workspace.param.analysis)
        self.follow(self._accept, workspace.confidence.param.coverage)
        self.follow(self._size_audit, workspace.confidence.param.audit_margin)

    def controls(self) -> list[Any]:
        state = self.workspace.confidence.param
        sliders = Slider(state.coverage, percent=True), Slider(state.audit_margin, percent=True, step=0.005)
        return [*sliders, *method_controls(self.workspace)]

    def _measure(self) -> None:
        analysis = self.workspace.analysis
        if analysis is None:
            self._job.withdraw()
            self._show_nothing("There is no consensus yet.")
        else:
            self._job.start(lambda _progress: _findings(analysis), self._show)

    def _show_nothing(self, reason: str) -> None:
        self._found, self._results.visible = None, False
        self._headline.show(reason)

    def _show(self, found: _Findings | None) -> None:
        if found is None:
            self._show_nothing("Every item has a known answer, so no label is in doubt.")
            return
        self._found, self._results.visible = found, True
        self._headline.show(_wrong_sentence(found))
        self._caveat.show(_caveat(found.analysis))
        measured = " Orange: measured on the known answers." if len(found.measured) else ""
        self._coverage_key.show(f"Blue: what the confidence promises.{measured} Bands show the uncertainty.")
        lowest = min([found.expected["low"].iloc[-1], *found.measured["accuracy"], 0.95])
        self._coverage.draw(coverage_plot(self._layers(found), floor=max(0.0, lowest - 0.05)))
        self._diagram.visible = found.bins is not None
        if found.bins is not None:
            self._reliability.draw(reliability_plot(found.bins))
            self._reliability_key.show("Dots below the dashed line were too sure. Larger dots hold more items.")
        self._believed.show(_belief_sentence(found.bins, self.workspace.dataset.simulated))
        self._accept()
        self._size_audit()

    def _layers(self, found: _Findings) -> Layers:
        chosen = found.coverage.nearest(self.workspace.confidence.coverage)
        return coverage_layers(found.expected, found.measured, chosen)

    def _accept(self) -> None:
        if self._found is not None:
            self._coverage.update(self._layers(self._found))
            self._accepted.show(_accepted_sentence(self._found, self.workspace.confidence.coverage))

    def _size_audit(self) -> None:
        if self._found is not None:
            self._audit.show(_audit_sentence(self._found, self.workspace.confidence.audit_margin))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _findings(analysis: ClassAnalysis) -> _Findings | None:
    is_open = analysis.data.labels_per_item > 0
    if analysis.gold is not None:
        is_open &= analysis.gold == UNKNOWN
    if not is_open.any():
        return None
    confidence = analysis.consensus.confidence[is_open]
    curve = coverage_curve(confidence)
    expected = pd.DataFrame({"share": curve.share, "accuracy": curve.expected, "low": curve.low, "high": curve.high})
    measured, bins = expected[:0], None
    if (score := analysis.score) is not None:
        scored, right = score.posterior.max(axis=1), score.winner == score.truth
        hits, n_known = right_above(curve.threshold, scored, right)
        low, high = wilson_interval(hits, n_known)
        measured = expected.assign(accuracy=hits / np.maximum(n_known, 1), low=low, high=high, n_known=n_known)
        measured, bins = measured[n_known >= _LEAST_MEASURED], reliability(scored, right)
    return _Findings(analysis, expected_wrong(confidence), curve, expected, measured, bins)


def _wrong_sentence(found: _Findings) -> str:
    wrong, score = found.wrong, found.analysis.score
    which = "" if found.analysis.gold is None else " without gold"
    sentence = (
        f"By its own confidence, the consensus is wrong on about {wrong.value:,.0f} of the "
        f"{count(found.n_items, 'item')}{which} ({wrong.low:,.0f} to {wrong.high:,.0f})."
    )
    if score is None:
        return sentence
    n_wrong = np.count_nonzero(score.winner != score.truth)
    return f"{sentence} It is wrong on {n_wrong:,} of {count(score.n_items, 'known answer')}."


def _caveat(analysis: ClassAnalysis) -> str:
    if analysis.rings.camps is not None and not analysis.rings.camps.settled:
        return f"These figures hold only if the consensus follows the right camp. {analysis.rings.warnings[-1]}"
    if analysis.consensus.method != "auto":
        return "Only the Automatic method calibrates its confidence. Most others are far too sure on real crowds."
    return ""


def _accepted_sentence(found: _Findings, share: float) -> str:
    row = found.coverage.nearest(share)
    n_accepted, threshold = int(found.coverage.n_accepted[row]), found.coverage.threshold[row]

    def accuracy(table: pd.DataFrame) -> str:
        return percent(Estimate(*table.loc[row, ["accuracy", "low", "high"]]))

    sentence = (
        f"Accept the {count(n_accepted, 'label')} with a confidence of {threshold:.1%} or more, and leave "
        f"{found.n_items - n_accepted:,} for review. Expect {accuracy(found.expected)} of them to be right"
    )
    if row not in found.measured.index:
        return f"{sentence}."
    return f"{sentence}; of {found.measured.loc[row, 'n_known']:,} with a known answer, {accuracy(found.measured)} are."


def _belief_sentence(bins: Reliability | None, simulated: bool) -> str:
    if bins is None:
        return (
            "That cannot be checked without known answers. Add some on the Data page, and a diagram here will set "
            "the confidence against how often it was right."
        )
    promised, right = (np.average(shares, weights=bins.n_items) for shares in (bins.confidence, bins.accuracy))
    aside = " The confidence allows for shared mistakes, which simulated annotators seldom make."
    aside *= simulated and bool(right - promised > bins.error_by_chance)
    return (
        f"It was {promised:.1%} sure on average, and right on {right:.1%}. Bin by bin the two differ by "
        f"{100 * bins.error:.1f} points (the calibration error), where chance alone would give about "
        f"{100 * bins.error_by_chance:.1f}.{aside}"
    )


def _audit_sentence(found: _Findings, margin: float) -> str:
    size = audit_size(found.n_items, margin, accuracy=1 - found.wrong.high / found.n_items)
    return (
        "Without gold, a crowd that is wrong together cannot be seen: it looks just like one that is right. Checking "
        f"{count(size, 'item')} drawn at random would settle the accuracy to within ±{100 * margin:.3g} points. "
        "The Review page draws such an audit."
    )
