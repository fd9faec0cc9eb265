import numpy as np
import pytest

from crowdcore import InputError
from crowdcore.quality.calibration import (
    audit_size,
    calibration_error,
    coverage_curve,
    reliability,
    right_above,
)


def honest(n_items, seed):
    rng = np.random.default_rng(seed)
    confidence = 0.3 + 0.7 * rng.beta(3, 1, n_items)
    return confidence, rng.random(n_items) < confidence


def test_a_worked_example():
    bins = reliability(np.array([0.55, 0.55, 0.92, 0.98, 1.0]), np.array([True, False, True, False, True]))
    assert bins.n_items.tolist() == [2, 3]
    assert bins.accuracy == pytest.approx([1 / 2, 2 / 3])
    assert bins.error == pytest.approx((0.1 + 0.9) / 5)
    assert ((bins.low < bins.accuracy) & (bins.accuracy < bins.high)).all()


def test_honest_confidence_errs_by_what_chance_explains():
    found = [reliability(*honest(300, seed)) for seed in range(200)]
    by_chance = np.mean([bins.error_by_chance for bins in found])
    assert np.mean([bins.error for bins in found]) == pytest.approx(by_chance, rel=0.08)


def test_overconfidence_is_measured():
    confidence, right = honest(20_000, 0)
    assert calibration_error(np.ones_like(confidence), right) == pytest.approx(1 - right.mean())


def test_the_coverage_curve_matches_a_loop_and_keeps_ties_together():
    confidence, right = honest(500, 2)
    confidence = confidence.round(1)
    curve = coverage_curve(confidence, np.array([confidence, confidence**2, confidence**0.5]))
    hits, n_known = right_above(curve.threshold, confidence, right)
    for row, threshold in enumerate(curve.threshold):
        accepted = confidence >= threshold
        assert curve.n_accepted[row] == n_known[row] == accepted.sum()
        assert curve.expected[row] == pytest.approx(confidence[accepted].mean())
        assert curve.low[row] < (confidence[accepted] ** 2).mean() <= curve.expected[row] <= curve.high[row]
        assert hits[row] == right[accepted].sum()
    assert (np.diff(curve.threshold) < 0).all()
    assert curve.n_accepted[curve.nearest(1)] == 500


def test_audit_sizes_match_the_survey_tables():
    # Krejcie and Morgan (1970) give 80, 278 and 384, rounded to the nearest.
    assert [audit_size(n, 0.05) for n in (100, 1000, 10**6)] == [80, 278, 384]
    assert audit_size(10**6, 0.05, accuracy=0.9) == 139
    assert audit_size(10**6, 0.05, accuracy=1.0) > 60
    assert audit_size(1, 0.01) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: coverage_curve(np.array([]), np.zeros((3, 0))),
        lambda: coverage_curve(np.array([0.5, np.nan]), np.zeros((3, 2))),
        lambda: reliability(np.array([0.5, 0.6]), np.array([True])),
        lambda: audit_size(100, 5),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
