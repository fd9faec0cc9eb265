import math

import numpy as np
import pytest

from crowdcore.models.classes.experts.entropy import asymmetric_entropy, shannon_entropy


def test_shannons_entropy_of_known_distributions():
    counts = np.array([[5, 5, 0], [7, 0, 0], [2, 1, 1]])
    assert shannon_entropy(counts) == pytest.approx([math.log(2), 0, 1.5 * math.log(2)])


def test_the_asymmetric_entropy_follows_the_printed_equations():
    counts, reference = np.random.default_rng(0).integers(0, 30, (10, 3)), np.array([0.6, 0.3, 0.1])

    def printed(row):
        smoothed = [(count + 1) / (row.sum() + 3) for count in row]
        return sum(f * (1 - f) / ((-2 * w + 1) * f + w**2) for f, w in zip(smoothed, reference, strict=True))

    assert asymmetric_entropy(counts, reference) == pytest.approx([printed(row) for row in counts])


def test_the_asymmetric_entropy_peaks_at_the_reference():
    positives = np.arange(999)
    entropy = asymmetric_entropy(np.column_stack([998 - positives, positives]), np.array([0.8, 0.2]))
    assert (entropy.argmax(), entropy.max()) == (199, pytest.approx(2))
