"""The sliders that describe a crowd to simulate."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from crowdcore.simulate import simulate_crowd
from crowdcore.wording import count
from dashboard.catalog.samples import simulated_dataset
from dashboard.components.controls import Slider
from dashboard.components.text import Text
from dashboard.reading.dataset import Dataset

_KINDS = ("experts", "ordinary", "spammers", "adversaries", "colluders")


class Recipe(param.Parameterized):
    experts = param.Integer(5, bounds=(0, 100), label="Experts", doc="They are right 75% to 95% of the time.")
    ordinary = param.Integer(
        5, bounds=(0, 100), label="Ordinary annotators", doc="They are right 60% to 75% of the time."
    )
    spammers = param.Integer(10, bounds=(0, 500), label="Spammers", doc="They answer without looking at the item.")
    adversaries = param.Integer(
        1, bounds=(0, 100), label="Adversaries", doc="They look, and are wrong on purpose 75% to 95% of the time."
    )
    colluders = param.Integer(0, bounds=(0, 100), label="Colluders", doc="They all copy one sheet of random answers.")
    n_items = param.Integer(300, bounds=(10, 20_000), label="Items", doc="How many things there are to label.")
    labels_per_item = param.Integer(
        10, bounds=(1, 100), label="Labels per item", doc="How many annotators, picked at random, see each item."
    )
    classes = param.Integer(2, bounds=(2, 10), label="Classes", doc="How many answers there are to choose from.")
    last_share = param.Number(
        None,
        bounds=(0.02, 0.98),
        label="Share of the last class",
        doc="How common the last class is: “yes”, where there are two. Left alone, all classes are equally common.",
    )

    @property
    def n_annotators(self) -> int:
        return sum(getattr(self, kind) for kind in _KINDS)

    def frozen(self) -> Callable[[int], Dataset]:
        """A function from a seed to the crowd that the sliders describe now."""
        values = {name: getattr(self, name) for name in (*_KINDS, "n_items", "labels_per_item", "classes")}
        if self.last_share is not None:
            values["prevalence"] = (*[(1 - self.last_share) / (self.classes - 1)] * (self.classes - 1), self.last_share)
        return lambda seed: simulated_dataset(simulate_crowd(**values, seed=seed))


class Simulator(pn.viewable.Viewer):
    def __init__(self, on_simulate: Callable[[Callable[[int], Dataset]], None]) -> None:
        super().__init__()
        self.recipe = recipe = Recipe()
        self._share = Slider(recipe.param.last_share, percent=True)
        self._size = Text(align="center")
        self._button = pmui.Button(
            label="Simulate this crowd", margin=(4, 10), on_click=lambda _: on_simulate(recipe.frozen())
        )
        sliders = [
            *(Slider(recipe.param[kind]) for kind in _KINDS),
            Slider(recipe.param.n_items, log=True),
            Slider(recipe.param.labels_per_item),
            Slider(recipe.param.classes),
            self._share,
        ]
        rows = [pn.Row(*sliders[start : start + 3], sizing_mode="stretch_width") for start in (0, 3, 6)]
        self._layout = pn.Column(
            *rows, pn.Row(self._button, self._size, sizing_mode="stretch_width"), sizing_mode="stretch_width"
        )
        recipe.param.watch(self._describe, list(recipe.param))
        self._describe()

    def _describe(self, *_events: Any) -> None:
        recipe = self.recipe
        self._share.show_automatic(1 / recipe.classes)
        self._button.disabled = not recipe.n_annotators
        n_labels = recipe.n_items * min(recipe.labels_per_item, recipe.n_annotators)
        self._size.show(
            f"{count(n_labels, 'label')} on {count(recipe.n_items, 'item')} "
            f"by {count(recipe.n_annotators, 'annotator')}."
            if n_labels
            else "A crowd needs at least one annotator."
        )

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
