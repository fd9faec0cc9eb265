"""What each piece of evidence counts for. A point is roughly a factor of e in the odds of a reading."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from crowdcore.arrays import IntArray
from dashboard.reading.account import Roles
from dashboard.reading.agreement import Agreement


@dataclass(frozen=True)
class Weights:
    margin: float = 1.5
    """A reading is used without a question if it leads every other by this much."""
    least: float = 2.0
    """And if it has this much: the best of several bad readings is no winner."""
    agreement: float = 3.0
    """Labels of one item agree, with an α of `full_agreement` or more."""
    full_agreement: float = 0.3
    no_agreement: float = -1.0
    """There are enough labels to tell, and they agree no more than by chance."""
    swapped: float = -2.0
    """An annotator's labels agree with each other more than an item's do."""
    more_items: float = 0.75
    """Items outnumber annotators fourfold; and the opposite counts against."""
    workloads: float = 2.0
    """Items have about equally many labels while workloads differ widely; and the opposite counts against."""
    repeated: float = -5.0
    """Times the share of labels that repeat an annotator's for the same item."""
    no_overlap: float = -2.0
    keyed: float = 2.0
    """Item and annotator tell the rows apart, where chance would have made many alike."""
    shared_labels: float = 2.0
    """Several columns draw on one set of labels, which most often makes them annotators."""
    bare_grid: float = 1.5
    """Labels alone, with no header and no ids, as MACE reads them."""
    unexplained_annotator: float = -3.0
    """A column that is named as the annotator has another role, or none."""
    named_by_user: float = 4.0
    survey: float = 3.0
    """The columns that Google Forms, Qualtrics or REDCap add."""
    criteria: float = 4.0
    """Times the share of names that are qualities to judge, such as "fluency"."""
    file_among_others: float = 3.0
    """A file that names no annotator came with others."""
    compares: float = 2.5
    """Two columns hold things, and a third says which of them won."""
    signature: float = 12.0
    """A shape that nothing else has, such as a cross table's."""


WEIGHTS = Weights()


@dataclass(frozen=True)
class Candidate:
    """One reading of a form, with the points that each piece of evidence gives it."""

    roles: Roles
    evidence: Mapping[str, float]
    doubt: str = ""
    """Why the user must confirm it, however well it scores."""
    note: str = ""

    @property
    def score(self) -> float:
        return float(sum(self.evidence.values()))


def ramp(value: float, full: float) -> float:
    """From 0 at 0 to 1 at `full`."""
    return float(np.clip(value / full, 0, 1))


def from_workloads(per_item: IntArray, per_annotator: IntArray) -> dict[str, float]:
    """A job asks for so many labels on each item, and people take as much of it as they like."""
    of_items, of_annotators = (
        float(n[n > 0].std() / n[n > 0].mean()) if n.any() else 0.0 for n in (per_item, per_annotator)
    )
    lead = ramp(of_annotators - 1.5 * of_items - 0.15, 0.4) - ramp(of_items - 1.5 * of_annotators - 0.4, 0.4)
    return {"workloads": WEIGHTS.workloads * lead}


def from_labels(on_items: Agreement, on_annotators: Agreement, n_items: int, n_annotators: int) -> dict[str, float]:
    """The evidence that any reading gets from the labels that it would give."""
    lead = on_annotators.value - on_items.value - math.hypot(on_annotators.error, on_items.error)
    return {
        "agreement": WEIGHTS.agreement * ramp(on_items.low, WEIGHTS.full_agreement),
        "no agreement": WEIGHTS.no_agreement * (on_items.high < WEIGHTS.full_agreement / 2),
        "swapped": WEIGHTS.swapped * ramp(lead, WEIGHTS.full_agreement),
        "shape": WEIGHTS.more_items * float(np.clip(math.log(max(n_items, 1) / max(n_annotators, 1), 4), -1, 1)),
    }
