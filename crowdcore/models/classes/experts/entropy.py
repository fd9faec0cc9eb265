"""How an annotator spreads their labels over the classes, measured without knowing any answer."""

import numpy as np

from crowdcore.arrays import FloatArray, IntArray, normalise


def shannon_entropy(counts: IntArray | FloatArray) -> FloatArray:
    """In nats, for label counts with the classes on the last axis. It peaks where all are used equally."""
    shares = normalise(counts)
    return 0.0 - (shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=-1)


def asymmetric_entropy(counts: IntArray | FloatArray, reference: FloatArray) -> FloatArray:
    """Zighed, Ritschard and Marcellin's entropy, as in Eq. 10 and 11 of the ExpertS paper.

    It peaks, at the number of classes, where the smoothed label shares equal the `reference` distribution.
    """
    smoothed = (counts + 1) / (counts.sum(axis=-1, keepdims=True) + counts.shape[-1])
    spread = smoothed * (1 - smoothed)
    # The paper's denominator, (1 − 2w)λ + w², rearranged. It is zero only where there is one class.
    denominator = spread + (smoothed - reference) ** 2
    return np.divide(spread, denominator, out=np.ones_like(spread), where=denominator > 0).sum(axis=-1)
