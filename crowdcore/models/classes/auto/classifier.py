"""A classifier's probabilities, as a prior for each item that counts for what it proves to be worth.

An item's prior is prevalence · probability^power · exp(offset), and the power and each class's offset are fitted
with the annotators. Probabilities that do not foretell the labels get a power of 0.
"""

from dataclasses import dataclass, replace

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray, IntArray, softmax
from crowdcore.data.annotations import Annotations
from crowdcore.engine.ties import leaders
from crowdcore.errors import InputError
from crowdcore.models.classes.auto.constants import Constants

_LONGEST_STEP = 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Classifier:
    log_probabilities: FloatArray
    """Items × classes, with 0 for an item that it did not see."""
    seen: BoolArray
    taught_by: BoolArray
    """The items that it saw and somebody labelled."""
    constants: Constants
    offset: FloatArray
    power: float = 0.0
    sureness: float = 0.0
    """From 0 to 1, how far beyond the prevalence it settles the average item on its own."""

    @classmethod
    def of(cls, probabilities: FloatArray, data: Annotations, constants: Constants) -> "Classifier":
        """`probabilities` are items × classes, with a row of NaN for an item that has none."""
        given = np.asarray(probabilities, dtype=float)
        if given.shape != (data.n_items, data.n_classes) or (given < 0).any() or np.isinf(given).any():
            raise InputError(
                f"probabilities must be an array of {data.n_items:,} items × {data.n_classes:,} classes, none negative."
            )
        totals = given.sum(axis=1)
        seen = totals > 0
        logs = np.zeros(given.shape, order="F")
        logs[seen] = np.log(given[seen] / totals[seen, None] + constants.classifier_floor)
        return cls(
            log_probabilities=logs,
            seen=seen,
            taught_by=seen & (data.labels_per_item > 0),
            constants=constants,
            offset=np.zeros(data.n_classes),
        )

    def evidence(self) -> FloatArray:
        """Items × classes: what it adds to the log of the prevalence."""
        return self.power * self.log_probabilities + self.seen[:, None] * self.offset

    def boost(self, crowd_skill: float) -> float:
        """What its evidence is multiplied by beside the crowd's calibrated confidence.

        It was fitted to a crowd that errs too. So where a sure classifier is not borne out by careful annotators,
        as a power under 1 shows, their shared error takes part of the blame.
        """
        constants = self.constants
        blamed = constants.usual_boost / np.clip(self.power, constants.classifier_floor, 1) ** constants.boost_growth
        return float(min(blamed, constants.least_boost + constants.most_boost * crowd_skill**2 * self.sureness**3))

    def conflict_with(self, votes: IntArray, prevalence: FloatArray) -> FloatArray:
        """Per item, from 0 to 1, how much likelier it finds its own class than any that leads the votes."""
        prior = softmax(self.evidence() + np.log(prevalence))
        return self.seen * (prior.max(axis=1) - (prior * leaders(votes)).max(axis=1))

    def learn(self, posterior: FloatArray, prevalence: FloatArray) -> "Classifier":
        """One Newton step for the power and one of iterative scaling for the offsets, toward the posterior."""
        logs, target = self.log_probabilities[self.taught_by], posterior[self.taught_by]
        prior = softmax(self.power * logs + self.offset + np.log(prevalence))
        centred = logs - (prior * logs).sum(axis=1, keepdims=True)
        step = (target * centred).sum() / ((prior * centred**2).sum() + 1)
        power = np.clip(
            self.power + np.clip(step, -_LONGEST_STEP, _LONGEST_STEP), 0, self.constants.most_classifier_power
        )
        offset = self.offset + np.log((target.sum(axis=0) + 1) / (prior.sum(axis=0) + 1)) / 2
        sureness = (prior.max(axis=1) - prevalence.max()).sum() / ((1 - prevalence.max()) * len(prior) + 1)
        return replace(self, power=float(power), offset=offset, sureness=max(float(sureness), 0))
