"""What `auto` chose and why, in the user's words."""

from typing import Any

import numpy as np

from crowdcore.arrays import FloatArray
from crowdcore.data.annotations import Annotations
from crowdcore.models.classes.auto.difficulty import ItemKinds
from crowdcore.models.classes.auto.gold import GoldCheck

# With fewer labels an item, the kinds of item and the correlation are mostly the prior's.
_TELLING_LABELS = 4
_NOTABLE_CORRELATION, _NOTABLE_SCALE, _NOTABLE_SHIFT = 0.01, 1.1, 0.2


def about_rings(data: Annotations, counted: Annotations) -> str:
    if counted.n_labels == data.n_labels:
        return ""
    return (
        f"Annotators who answer as a group were counted once, which set aside {data.n_labels - counted.n_labels:,} "
        f"of the {data.n_labels:,} labels."
    )


def about_model(data: Annotations, kinds: ItemKinds | None, thinness: float, correlation: float) -> str:
    if data.labels_per_item.max() < 2:
        return "No item has two labels, so nobody could be compared: the confidence is an assumption, not a finding."
    if kinds is None:
        return (
            f"Confusion matrices for {data.n_classes:,} classes would be too large for this much data, so each "
            "annotator was weighed by how often they know the class, and by what they say when they guess."
        )
    annotators = (
        "Most annotators gave few labels for each class, so they were weighed mainly by their overall skill."
        if thinness > 0.5
        else "Annotators gave enough labels to be weighed by their skill, their leanings and the classes they confuse."
    )
    if _typical_labels(data) < _TELLING_LABELS:
        return f"{annotators} Most items have too few labels to tell the hard ones from the easy ones."
    if correlation < _NOTABLE_CORRELATION:
        return f"{annotators} There is little sign that they err on the same items."
    return (
        f"{annotators} About {kinds.clear:.0%} of the items look clear, {kinds.torn:.0%} torn between two classes and "
        f"{kinds.obscure:.0%} obscure, and agreement on a hard item counts for less."
    )


def about_caution(data: Annotations, correlation: float) -> str:
    typical = _typical_labels(data)
    if correlation < _NOTABLE_CORRELATION or typical < _TELLING_LABELS:
        return "Confidence was lowered by the margin that real crowds usually need."
    worth = typical / (1 + correlation * (typical - 1))
    return (
        f"Annotators tend to err on the same items (correlation {correlation:.2f}), so {typical:,} labels are worth "
        f"about {worth:.1f} independent ones. Confidence was lowered for that, and by the usual margin for real crowds."
    )


def about_gold(check: GoldCheck | None, classes: tuple[Any, ...]) -> str:
    if check is None:
        return "There is no gold to check the confidence against."
    outcome = (
        f"Without their own answers, {check.n_right:,} of the {check.n_items:,} gold items came out right, where "
        f"{check.expected_right:,.0f} were expected."
    )
    consequence = {
        "fair": _about_scale(check.scale),
        "hard": "They are harder than the rest, so they did not set the confidence.",
        "easy": "They are easier than the rest, so they only helped to weigh the annotators.",
        "by class": "Their mix of classes is unlike the rest's, so they only helped to weigh the annotators.",
        "corrections": "They were taken for corrections, and only helped to weigh the annotators.",
    }[check.sample]
    return f"{outcome} {consequence} {_about_shift(check.shift, classes)}".strip()


def gold_warnings(check: GoldCheck | None) -> tuple[str, ...]:
    if check is None or check.sample != "corrections" or check.expected_right < 5:
        return ()
    return (
        f"The crowd contradicts {check.n_items - check.n_right:,} of the {check.n_items:,} gold answers. That is to be "
        "expected if they are corrections. If they are a random sample, the consensus cannot be trusted: check that "
        "the gold and the labels mean the same by each class.",
    )


def _typical_labels(data: Annotations) -> int:
    return int(np.median(data.labels_per_item[data.labels_per_item > 0]))


def _about_scale(scale: float) -> str:
    if max(scale, 1 / scale) < _NOTABLE_SCALE:
        return "The confidence needed little correction."
    return f"The confidence of the other items was {'raised' if scale > 1 else 'lowered'} to match."


def _about_shift(shift: FloatArray, classes: tuple[Any, ...]) -> str:
    if np.ptp(shift) < _NOTABLE_SHIFT:
        return ""
    return f"Close calls now lean toward '{classes[shift.argmax()]}', which the crowd chose too seldom."
