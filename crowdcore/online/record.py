"""All that a policy remembers of each annotator."""

from typing import NamedTuple

import numpy as np

from crowdcore.arrays import FloatArray

PRIOR_LABELS = 4.0
"""How many labels' worth of evidence the prior on an annotator's accuracy counts for."""


class Record(NamedTuple):
    """Sums over an annotator's labels that were scored against a truth."""

    answered: FloatArray
    errors: FloatArray
    loss: FloatArray
    """Their errors less the crowd's loss on the same items, so that an absent annotator neither gains nor loses.

    On complete data this is the paper's cumulative loss less a constant, which no weight depends on.
    """

    def error_rate(self, n_classes: int) -> FloatArray:
        """Errors per label answered, drawn toward half a guesser's rate while the labels are few."""
        return (self.errors + PRIOR_LABELS * (1 - 1 / n_classes) / 2) / (self.answered + PRIOR_LABELS)


def blank_records(n_policies: int, n_annotators: int) -> FloatArray:
    """The fields of `Record` stacked, so that one `take` seats them all."""
    return np.zeros((len(Record._fields), n_policies, n_annotators))
