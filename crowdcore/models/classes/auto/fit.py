"""The default method, from labels to calibrated probabilities. docs/auto.md has the model and its figures."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crowdcore.arrays import BoolArray, FloatArray
from crowdcore.data.annotations import Annotations
from crowdcore.engine.loop import FitOptions
from crowdcore.engine.stop import Stop
from crowdcore.models.classes.auto import explanation
from crowdcore.models.classes.auto.crowd import CrowdFit, fit_crowd
from crowdcore.models.classes.auto.gold import GoldCheck
from crowdcore.models.consensus import Consensus
from crowdcore.models.method import Method
from crowdcore.progress import stage
from crowdcore.rings import Rings, find_rings
from crowdcore.rings.merging import ALONE

# An item is torn when its second class is at least this likely.
_TORN = 1 / 3


@dataclass(frozen=True)
class ItemKinds:
    """The estimated shares of the items. Hard ones are torn between two classes, or else obscure."""

    clear: float
    obscure: float
    torn: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AutoFit(Consensus):
    rings: Rings
    crowd: CrowdFit | None = None
    """The fitted annotator model. None where there is only one class."""

    @property
    def gold_check(self) -> GoldCheck | None:
        return self.crowd.gold_check if self.crowd else None

    @cached_property
    def item_kinds(self) -> ItemKinds | None:
        """None where items have too few labels to tell the hard ones apart."""
        if self.crowd is None or not (hard := self.crowd.parameters.hard_share):
            return None
        torn = min(hard, float(np.mean(np.partition(self.posterior, -2, axis=1)[:, -2] >= _TORN)))
        return ItemKinds(1 - hard, hard - torn, torn)

    @property
    def error_correlation(self) -> float:
        """Between two annotators being right on one item. It takes about four labels an item to measure."""
        return self.crowd.error_correlation if self.crowd else 0.0


def auto(
    data: Annotations,
    options: FitOptions,
    *,
    keep: BoolArray | None = None,
    rings: Rings | None = None,
    ruled: BoolArray | None = None,
    probabilities: FloatArray | None = None,
    anonymous: bool = False,
) -> AutoFit:
    """Count each ring once, fit the annotator model, and lower its confidence for the errors that crowds share.

    Args:
        data: The labels.
        options: The gold, and when to stop.
        keep: Per annotator, whether they count on their own even in a ring.
        rings: The rings, to save searching for them again.
        ruled: Per item, whether its gold is a reviewer's ruling. Those were chosen, so they never set the confidence.
        probabilities: A classifier's, as items × classes, with a row of NaN for an item that it did not see.
        anonymous: Whether the annotators only number an item's votes. All then count the same.

    Returns:
        The consensus, with the fitted model.

    Example:
        >>> data = Annotations.from_columns([1, 1, 1], ["ann", "bob", "cy"], ["cat", "cat", "dog"])
        >>> auto(data, FitOptions()).labels.tolist()
        ['cat']
    """
    if anonymous:
        alone = np.full(data.n_annotators, ALONE)
        rings = Rings(rings=(), camps=None, group=alone, merged=alone, weight=np.ones(data.n_annotators))
    elif rings is None:
        rings = find_rings(data, gold=options.gold, seed=options.seed, progress=stage(options.progress, 0, 0.2))
    counted = rings.counted_once(data, keep)
    used = (counted.labels_per_annotator > 0) | (data.labels_per_annotator == 0)
    if data.n_classes == 1:
        certain, nothing_to_choose = np.ones((data.n_items, 1)), "There is only one class, so every item has it."
        return AutoFit(
            data=data, method="auto", posterior=certain, used=used, stop=Stop("direct"), rings=rings,
            explanation=nothing_to_choose,
        )  # fmt: skip
    fitting = replace(options, progress=stage(options.progress, 0.2, 1))
    crowd = fit_crowd(counted, fitting, ruled=ruled, probabilities=probabilities, anonymous=anonymous)
    return AutoFit(
        data=data,
        method="auto",
        posterior=crowd.posterior,
        used=used,
        stop=crowd.stop,
        rings=rings,
        crowd=crowd,
        explanation=explanation.explain(data, crowd),
        warnings=(*rings.warnings, *explanation.warnings(crowd)),
    )


METHOD = Method(
    auto,
    "Automatic",
    "Allows for hard items and shared mistakes, counts a ring of copiers once, and calibrates its confidence.",
)
