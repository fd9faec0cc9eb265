"""The description of a crowd to simulate."""

import json

import param

from crowdcore import InputError
from crowdcore.simulate import simulate_crowd
from dashboard.catalog.samples import simulated_dataset
from dashboard.reading.dataset import Dataset

MEMBERS = ("experts", "ordinary", "spammers", "adversaries", "colluders")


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
        return sum(getattr(self, kind) for kind in MEMBERS)

    @classmethod
    def from_json(cls, text: str) -> "Recipe":
        """From what `to_json` gave."""
        try:
            return cls(**json.loads(text))
        except (ValueError, TypeError, RecursionError):
            raise InputError("The link's crowd could not be used.") from None

    def to_json(self) -> str:
        """What differs from the defaults."""
        values = self.param.values(onlychanged=True)
        return json.dumps({name: value for name, value in values.items() if name != "name"}, separators=(",", ":"))

    def simulate(self, seed: int) -> Dataset:
        values = {name: getattr(self, name) for name in (*MEMBERS, "n_items", "labels_per_item", "classes")}
        if self.last_share is not None:
            values["prevalence"] = (*[(1 - self.last_share) / (self.classes - 1)] * (self.classes - 1), self.last_share)
        return simulated_dataset(simulate_crowd(**values, seed=seed))
