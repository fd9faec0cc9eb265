"""What `auto` found and what followed from it, in the user's words."""

from typing import Any

import numpy as np

from crowdcore.arrays import FloatArray
from crowdcore.data.annotations import Annotations
from crowdcore.models.classes.auto.classifier import Classifier
from crowdcore.models.classes.auto.crowd import CrowdFit
from crowdcore.models.classes.auto.gold import GoldCheck
from crowdcore.wording import listed

_NOTABLE_SCALE, _NOTABLE_SHIFT, _NOTABLE_POWER, _NOTABLE_CORRELATION = 1.1, 0.2, 0.1, 0.01
# Gold that the crowd was expected to get right less often than this says nothing by being contradicted.
_FEWEST_EXPECTED = 5


def explain(data: Annotations, crowd: CrowdFit) -> str:
    sentences = (
        _about_rings(data, crowd.parameters.annotators.data),
        _about_model(crowd),
        _about_classifier(crowd.parameters.classifier),
        _about_gold(crowd.gold_check, data.classes),
    )
    return " ".join(filter(None, sentences))


def warnings(crowd: CrowdFit) -> tuple[str, ...]:
    return (*chance_warnings(crowd), *_gold_warnings(crowd.gold_check))


def chance_warnings(crowd: CrowdFit) -> tuple[str, ...]:
    """They hold whatever the method. Where nobody can be compared, `what_cannot_be_known` says so instead."""
    data = crowd.parameters.annotators.data
    if crowd.signal.is_shown and (teams := crowd.split_teams) is not None:
        names = [data.annotator_ids[at] for at in np.flatnonzero(teams.members)]
        return (
            f"{len(names):,} annotators ({listed(names)}) share no item with the rest, and agree with each other "
            f"little more than chance could explain. Their {np.count_nonzero(teams.items):,} items may be too hard, or "
            "some of them careless, so none of them is judged. Give some of those items to others, or add gold.",
        )
    if crowd.signal.is_shown or data.labels_per_item.max() < 2 or np.count_nonzero(data.class_counts.sum(axis=0)) < 2:
        return ()
    if crowd.signal.highest_skill >= crowd.parameters.annotators.constants.most_skill:
        return ("Too few labels share an item to show that the annotators agree more often than chance would have it.",)
    return (
        "The annotators agree no more often than chance could explain, so the labels may be no better than guesses. "
        "Check the instructions and the columns that were read, or audit a random sample.",
    )


def _about_rings(data: Annotations, counted: Annotations) -> str:
    if counted.n_labels == data.n_labels:
        return ""
    return (
        f"Annotators who answer as a group were counted once, which set aside {data.n_labels - counted.n_labels:,} "
        f"of the {data.n_labels:,} labels."
    )


def _about_model(crowd: CrowdFit) -> str:
    model = crowd.parameters.annotators
    if not crowd.signal.trust:
        if model.data.labels_per_item.max() < 2:
            return (
                "No item has two labels, so nobody could be compared: the confidence is an assumption, not a finding."
            )
        return "The labels do not show who is better than whom, so every vote counts the same."
    weighed = (
        "Each annotator was weighed by how often they know the class, what they say when they guess, and the classes "
        "that they confuse."
        if model.has_confusions
        else f"Confusion matrices for {model.data.n_classes:,} classes would be too large for this much data, so each "
        "annotator was weighed by how often they know the class, and by what they say when they guess."
    )
    hard = (
        f" An estimated {crowd.parameters.hard_share:.0%} of the items are hard, and agreement there counts for less."
    )
    shared = (
        f" People err on the same items (correlation {crowd.error_correlation:.2f}), so the confidence is lower."
        if crowd.error_correlation >= _NOTABLE_CORRELATION
        else " The confidence was lowered by the margin that real crowds need for errors that their labels hide."
    )
    dealt = " Annotators were given different mixes of the classes, so who labelled an item counts as a hint too."
    return weighed + dealt * (crowd.parameters.assignment is not None) + hard * model.has_hard_items + shared


def _about_classifier(classifier: Classifier | None) -> str:
    if classifier is None:
        return ""
    if classifier.power < _NOTABLE_POWER:
        return "The classifier's probabilities hardly foretell the labels, so they count for next to nothing."
    return (
        f"The classifier's probabilities foretell the labels, and count with a weight of {classifier.power:.2f}, where "
        "1 takes them at their word."
    )


def _about_gold(check: GoldCheck | None, classes: tuple[Any, ...]) -> str:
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


def _gold_warnings(check: GoldCheck | None) -> tuple[str, ...]:
    if check is None or check.sample != "corrections" or check.expected_right < _FEWEST_EXPECTED:
        return ()
    return (
        f"The crowd contradicts {check.n_items - check.n_right:,} of the {check.n_items:,} gold answers. That is to be "
        "expected if they are corrections. If they are a random sample, the consensus cannot be trusted: check that "
        "the gold and the labels mean the same by each class.",
    )


def _about_scale(scale: float) -> str:
    if max(scale, 1 / scale) < _NOTABLE_SCALE:
        return "The confidence needed little correction."
    return f"The confidence of the other items was {'raised' if scale > 1 else 'lowered'} to match."


def _about_shift(shift: FloatArray, classes: tuple[Any, ...]) -> str:
    if np.ptp(shift) < _NOTABLE_SHIFT:
        return ""
    return f"Close calls now go to '{classes[shift.argmax()]}', which the crowd chose too seldom."
