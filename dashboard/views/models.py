"""Marking annotators as models, and whether a model may replace the people."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param

from crowdcore import Analysis
from crowdcore.analysis.judges import ModelComparison, compare_models, departing_classes, departing_items
from crowdcore.data.question import KINDS
from crowdcore.quality.model_names import suggest_models
from crowdcore.wording import count
from dashboard.components.controls import Choice, Slider, Toggle
from dashboard.components.downloads import CsvDownload
from dashboard.components.frames import headed
from dashboard.components.item_list import ItemList
from dashboard.components.plot import Plot
from dashboard.components.table import Table
from dashboard.components.text import Text
from dashboard.components.view import View
from dashboard.plots.estimates import estimate_rows
from dashboard.state.workspace import Workspace

_MOST_ROWS = 14
_NO_MODELS = (
    "No annotator is marked as a model. If a language model or a classifier gave some of these labels, mark it below. "
    "It is then scored against the people, and has no say in their verdicts."
)
_MODEL_HEADINGS = {
    "model": "Model",
    "winning_rate": "People it can replace (winning rate)",
    "n_people": "People tested",
    "advantage_probability": "At least as good (advantage)",
    "advantage_low": "Low",
    "advantage_high": "High",
}
_CLASS_HEADINGS = {
    "class": "A person says",
    "n_labels": "Labels",
    "people": "Another person agrees",
    "model": "The model agrees",
    "model_low": "Low",
    "model_high": "High",
    "instead": "The model's commonest other answer",
}
_ITEM_HEADINGS = {
    "item": "Item",
    "text": "Text",
    "model": "The model says",
    "people": "People say",
    "n_saying_so": "Saying so",
    "n_people": "People",
}


class _Found(NamedTuple):
    comparison: ModelComparison
    table: pd.DataFrame
    model: str
    classes: pd.DataFrame
    items: pd.DataFrame


class ModelsView(View):
    tab = "models"
    kinds = KINDS

    model = param.String(label="Model", doc="The one whose answer and departures are shown.")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = workspace.job("Scoring the models")
        self.headline, self._detail, self._caption = Text(style="headline"), Text(), Text(style="hint")
        self._suggestion, self._classes_heading = Text(style="warning"), Text(style="heading")
        self.accept = pmui.Button(label="Mark them as models", margin=(4, 10), on_click=self._accept)
        self.decline = pmui.Button(label="Keep them as people", variant="outlined", margin=(4, 10), on_click=self._keep)
        self._answers = pn.Row(self.accept, self.decline, visible=False)
        self._plot, self._choice = Plot(300), Choice(self.param.model)
        shares = dict.fromkeys([*_MODEL_HEADINGS.values()][1::2], ".0%")
        self.models = Table(
            formats=shares, intervals={"At least as good (advantage)": ("Low", "High")}, on_select=self._turn
        )
        shares = dict.fromkeys(("The model agrees", "Another person agrees"), ".0%")
        self.classes = Table(page_size=6, formats=shares, intervals={"The model agrees": ("Low", "High")})
        self.items = ItemList(workspace, page_size=6)
        self.everyone = Table(page_size=6, on_select=self._offer_marking)
        self._picked: str | None = None
        self._drawn: Analysis | None = None
        self.mark = pmui.Button(label="Mark as a model", variant="outlined", margin=(4, 10), on_click=self._mark)
        download = CsvDownload(workspace, "models.csv", self._as_file, "start")
        self._scores = pn.Column(
            *(self._detail, self._plot, self._caption, self.models, download),
            *(self._classes_heading, self.classes, self.items),
            sizing_mode="stretch_width",
        )
        self._layout = pn.Column(
            *(self.headline, self._suggestion, self._answers, self._scores),
            *(
                Text("Who is a model", "heading"),
                Text("Pick an annotator to change this.", "hint"),
                self.everyone,
                self.mark,
            ),
            sizing_mode="stretch_width",
        )
        self.follow(self._list_everyone, workspace.param.dataset, workspace.param.decisions)
        self.follow(self._score, workspace.param.analysis, workspace.fit.param.epsilon, self.param.model)

    def controls(self) -> list[Any]:
        fit = self.workspace.fit.param
        return [self._choice, Slider(fit.epsilon), Toggle(fit.models_vote)]

    @property
    def _suggested(self) -> list[str]:
        decisions = self.workspace.decisions
        study, decided = self.workspace.dataset, decisions.models | decisions.kept
        return [name for name in suggest_models(study.annotator_ids, study.annotator_attributes) if name not in decided]

    def _list_everyone(self) -> None:
        suggested, marked = self._suggested, self.workspace.decisions.models
        looks = count(len(suggested), "annotator looks like a model", "annotators look like models")
        self._suggestion.show(f"{looks}: {', '.join(suggested[:12])}{', …' * (len(suggested) > 12)}." * bool(suggested))
        self._answers.visible = bool(suggested)
        names = pd.Series(self.workspace.dataset.annotator_ids)
        place = np.select([names.isin(marked), names.isin(suggested)], [0, 1], 2)
        roles = np.array(["A model", "A person, but looks like a model", "A person"])[place]
        self.everyone.show(
            pd.DataFrame({"Annotator": names, "Counts as": roles}).iloc[np.argsort(place, kind="stable")]
        )
        self._offer_marking(None)

    def _offer_marking(self, position: int | None) -> None:
        self._picked = None if position is None else self.everyone.frame["Annotator"][position]
        role = "person" if self._picked in self.workspace.decisions.models else "model"
        self.mark.param.update(label=f"Mark as a {role}", disabled=position is None)

    def _mark(self, _event: Any) -> None:
        if self._picked is not None:
            self._set_models(self.workspace.decisions.models ^ {self._picked})

    def _accept(self, _event: Any) -> None:
        self._set_models(self.workspace.decisions.models.union(self._suggested))

    def _keep(self, _event: Any) -> None:
        decisions = self.workspace.decisions
        self.workspace.decisions = replace(decisions, kept=decisions.kept.union(self._suggested) - decisions.blocked)

    def _set_models(self, models: frozenset[str]) -> None:
        if models.issuperset(self.workspace.dataset.annotator_ids):
            self.workspace.tell("A model is scored against people, so at least one annotator must stay a person.")
        else:
            self.workspace.decisions = replace(self.workspace.decisions, models=models)

    def _score(self) -> None:
        analysis, epsilon, model = self.workspace.analysis, self.workspace.fit.epsilon, self.model
        if analysis is None or not analysis.settings.models:
            self._job.withdraw()
            self._scores.visible = self._choice.visible = False
            elsewhere = "No model answered this question." if self.workspace.decisions.models else _NO_MODELS
            self.headline.show("Waiting for the analysis." if analysis is None else elsewhere)
            return
        self._job.start(lambda _progress: _find(analysis, epsilon, model), self._show)

    def _show(self, found: _Found) -> None:
        self._scores.visible = self._choice.visible = True
        self.model = found.model
        self._choice.offer({name: name for name in found.comparison.tests})
        self.headline.show(found.comparison.verdict(found.model))
        self._detail.show(found.comparison.grounds(found.model))
        self.models.show(headed(found.table, _MODEL_HEADINGS))
        self.models.highlight(found.table["model"].tolist().index(found.model))
        if self._drawn is not self.workspace.analysis:
            self._drawn = self.workspace.analysis
            self._draw(pd.DataFrame(found.comparison.closeness))
        self._classes_heading.show(f"Where {found.model} departs from people, by class")
        self.classes.show(found.classes)
        self.items.show("Items on which it stands apart from everyone", found.items)

    def _draw(self, near: pd.DataFrame) -> None:
        measure = "distance" if "distance" in near else "agreement"
        names = {"annotator": "name", measure: "value", f"{measure}_low": "low", f"{measure}_high": "high"}
        rows = near.rename(columns={**names, "is_model": "marked"}).dropna(subset="value")
        people = rows["value"][~rows["marked"]]
        if people.empty:
            self._plot.hide()
            self._caption.show("No person shares enough items with another to give a range.")
            return
        shown = rows.sort_values(["marked", "n_items"], ascending=False).head(max(_MOST_ROWS, rows["marked"].sum()))
        shown = shown.sort_values("value", ascending=measure == "distance")
        axis = {
            "agreement": "People who give the same answer",
            "distance": "Distance from people's mean (less is better)",
        }
        band = people.min(), people.max()
        self._plot.show(estimate_rows(shown, axis[measure], percent=measure == "agreement", band=band), fresh=True)
        cut = " The busiest are drawn." * (len(shown) < len(rows))
        self._caption.show(
            f"◆ models and ● people, with 95% intervals. The band is the range of all {len(people):,} people, each "
            f"compared with the others.{cut}"
        )

    def _turn(self, position: int | None) -> None:
        if position is not None:
            self.model = self.models.frame["Model"][position]

    def _as_file(self) -> pd.DataFrame:
        return pd.DataFrame(compare_models(self.workspace.analysis, self.workspace.fit.epsilon).table())

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _find(analysis: Analysis, epsilon: float, model: str) -> _Found:
    comparison = compare_models(analysis, epsilon)
    table = pd.DataFrame(comparison.table()).reindex(columns=list(_MODEL_HEADINGS))
    table = table.astype(dict.fromkeys(table.columns.difference(["model", "n_people"]), float))
    table = table.sort_values("advantage_probability", ascending=False)
    model = model if model in comparison.tests else table["model"].iloc[0]
    classes, items = departing_classes(analysis, model), departing_items(analysis, model)
    return _Found(comparison, table, model, headed(classes, _CLASS_HEADINGS), headed(items, _ITEM_HEADINGS))
