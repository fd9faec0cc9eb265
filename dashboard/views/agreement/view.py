"""The page itself."""

from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param

from crowdcore import Annotations
from crowdcore.analysis import ClassAnalysis
from crowdcore.quality.agreement import Agreement, measure_agreement
from crowdcore.quality.pairwise import PairwiseAgreement, agreement_map
from crowdcore.rings import Rings
from crowdcore.wording import count
from dashboard.components.controls import Slider, Toggle
from dashboard.components.downloads import CsvDownload
from dashboard.components.live_plot import LivePlot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.agreement_map import agreement_heatmap
from dashboard.state.workspace import Workspace
from dashboard.views.agreement.tables import coefficients_table, group_names, pairs_table, rings_table, settling_table

_PAIR_FORMATS = {"Shared items": ",.0f", "Same label": ".0%", "Cohen's κ": ".2f", "At least": ".2f", "At most": ".2f"}


class AgreementView(View):
    tab = "agreement"

    trusted_only = param.Boolean(
        label="Leave out bad annotators",
        doc="Measure agreement without the spammers, adversaries and colluders, and without anyone you blocked. "
        "The map still shows everyone.",
    )
    n_mapped = param.Integer(
        40,
        bounds=(5, 100),
        label="Annotators on the map",
        doc="Members of rings and camps are shown first, then those with the most labels.",
    )
    fewest_shared = param.Integer(
        5,
        bounds=(1, 50),
        label="Fewest shared items",
        doc="A pair with fewer items in common is left blank, since its κ would be mostly luck.",
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._measuring, self._mapping = workspace.job("Measuring agreement"), workspace.job("Mapping agreement")
        self._mapped: tuple[ClassAnalysis, PairwiseAgreement] | None = None
        self._pair_rows = pd.DataFrame()
        self._build_layout()
        analysis = workspace.param.analysis
        self.follow(self._measure, analysis, self.param.trusted_only)
        self.follow(self._show_rings, analysis)
        self.follow(self._map_pairs, analysis, self.param.n_mapped)
        self.follow(self._draw, self.param.fewest_shared)

    def controls(self) -> list[Any]:
        return [
            *(Text("Coefficients", "heading"), Toggle(self.param.trusted_only)),
            *(Text("Map", "heading"), Slider(self.param.n_mapped), Slider(self.param.fewest_shared)),
        ]

    def _build_layout(self) -> None:
        self._headline, self._caveat, self._basis = Text(style="headline"), Text(style="info"), Text(style="hint")
        self._coefficients = Table()
        self._finding = Text()
        self._rings = Table(page_size=5, formats={"Agree with each other": ".0%"})
        self._items = Table(page_size=4)
        to_review = pmui.Button(label="Rule on disputed items", margin=(4, 10), on_click=self._go_to_review)
        self._settling = pn.Column(self._items, to_review, sizing_mode="stretch_width", visible=False)
        self._map, self._map_note = LivePlot(560, max_width=780), Text(style="hint")
        self._pairs = Table(formats=_PAIR_FORMATS)
        self._pair_list = pn.Column(
            pn.Row(
                Text("Pairs on the map, with the 95% interval of κ", "heading", align="center"),
                CsvDownload(self.workspace, "pairs.csv", lambda: self._pair_rows),
                sizing_mode="stretch_width",
            ),
            self._pairs,
            sizing_mode="stretch_width",
        )
        self._layout = pn.Column(
            *(self._headline, self._caveat, self._coefficients, self._basis),
            *(Text("Rings", "heading"), self._finding, self._rings, self._settling),
            *(Text("Who agrees with whom", "heading"), self._map_note, self._map, self._pair_list),
            sizing_mode="stretch_width",
        )

    def _go_to_review(self, _event: object) -> None:
        self.workspace.page = "review"

    def _measure(self) -> None:
        analysis, ordered, trusted_only = self.workspace.analysis, self.workspace.question.ordered, self.trusted_only
        self._layout.visible = analysis is not None
        if analysis is None:
            self._measuring.withdraw()
            return

        def measure(_progress: object) -> tuple[Agreement, int]:
            data = _trusted_labels(analysis) if trusted_only else analysis.data
            return measure_agreement(data, ordered=ordered), int(np.count_nonzero(data.labels_per_annotator))

        self._measuring.start(measure, lambda found: self._show_coefficients(*found))

    def _show_coefficients(self, agreement: Agreement, n_annotators: int) -> None:
        self._headline.show(agreement.reading)
        self._caveat.show(agreement.caveat)
        self._coefficients.show(coefficients_table(agreement))
        self._basis.show(
            f"From {count(n_annotators, 'annotator')} and {count(agreement.n_items, 'item')} with two or more labels. "
            "For α, κ and AC1, 1 is full agreement and 0 is chance. They describe single labels: a consensus of "
            "several can be good where they are low."
        )

    def _show_rings(self) -> None:
        question, analysis = self.workspace.question, self.workspace.analysis
        if analysis is None:
            return
        rings, camps = analysis.rings, analysis.rings.camps
        self._finding.show(_about_rings(rings), "warning" if rings.warnings else "body")
        if rings.rings:
            self._rings.show(rings_table(question.data, rings))
        else:
            self._rings.hide()
        self._settling.visible = camps is not None and not camps.settled and len(camps.items) > 0
        if camps is not None and self._settling.visible:
            self._items.show(settling_table(question, camps))

    def _map_pairs(self) -> None:
        analysis, limit = self.workspace.analysis, self.n_mapped
        if analysis is None:
            self._mapping.withdraw()
            self._mapped = None
            return

        def mapped(pairs: PairwiseAgreement) -> None:
            is_same_map = self._mapped is not None and np.array_equal(self._mapped[1].annotators, pairs.annotators)
            self._mapped = analysis, pairs
            self._draw(fresh=not is_same_map)

        self._mapping.start(lambda report: agreement_map(analysis.data, analysis.rings, limit, progress=report), mapped)

    def _draw(self, fresh: bool = False) -> None:
        if self._mapped is None:
            return
        analysis, pairs = self._mapped
        data = analysis.data
        self._pair_rows = pairs_table(data, pairs, self.fewest_shared)
        self._pair_list.visible = not self._pair_rows.empty
        self._pairs.show(self._pair_rows)
        if self._pair_rows["Cohen's κ"].isna().all():
            self._map.hide()
            self._map_note.show(
                f"No pair has a κ on {count(self.fewest_shared, 'shared item')} or more, so there is no map."
            )
            return
        names = [str(data.annotator_ids[code]) for code in pairs.annotators]
        self._map.show(
            agreement_heatmap(pairs, names, group_names(analysis.rings, pairs), self.fewest_shared), fresh=fresh
        )
        self._map_note.show(
            f"{len(names)} of {count(data.n_annotators, 'annotator')}, in the same order down and across, with those "
            "who agree side by side. Blue pairs agree beyond chance, orange pairs disagree, and blank pairs share too "
            "few items. Rings and camps are outlined."
        )

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _trusted_labels(analysis: ClassAnalysis) -> Annotations:
    data, left_out = analysis.data, analysis.assessment.is_bad.copy()
    for names, is_out in ((analysis.settings.kept, False), (analysis.settings.blocked, True)):
        left_out[[data.annotator_index[name] for name in names]] = is_out
    return data.where(~left_out[data.annotator])


def _about_rings(rings: Rings) -> str:
    if not rings.warnings:
        return "No ring was found: no group copies answers that the rest of the crowd rejects."
    counted = ["The verdicts and the automatic consensus count each ring once."] * bool(rings.rings)
    return "\n".join([*rings.warnings, *counted])
