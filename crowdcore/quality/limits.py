"""What a set of labels is too thin to tell."""

import numpy as np

from crowdcore.data.annotations import Annotations


def what_cannot_be_known(data: Annotations) -> list[str]:
    """One sentence for each thing that the shape of the data rules out."""
    limits = []
    if np.count_nonzero(data.labels_per_annotator) == 1:
        limits.append(
            "There is only one annotator, so the consensus is their labels. Without known answers or a second "
            "annotator, nothing can tell how good they are."
        )
    elif data.labels_per_item.max(initial=0) <= 1:
        limits.append(
            "There is no overlap: no item has more than one label, so annotators cannot be compared without known "
            "answers. Check the item column, or have some items labelled twice."
        )
    if np.count_nonzero(data.class_counts.sum(axis=0)) == 1:
        limits.append(
            "There is only one class, so a careful annotator cannot be told from one who always gives "
            "that answer, and agreement beyond chance is undefined."
        )
    return limits
