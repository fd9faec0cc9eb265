import numpy as np

from crowdcore import UNKNOWN, aggregate
from crowdcore.quality.held_out import cross_validate
from crowdcore.quality.scores import auc_estimate
from crowdcore.simulate import simulate_crowd


def test_each_item_is_predicted_by_a_fit_that_lacked_its_gold():
    crowd = simulate_crowd(23, ordinary=3, seed=0)
    hidden = []

    def fit_with(gold, _progress):
        hidden.extend(np.flatnonzero(gold == UNKNOWN))
        return aggregate(crowd.data, "majority", gold=gold)

    score = cross_validate(fit_with, crowd.truth, np.arange(23), seed=0)
    assert sorted(hidden) == list(range(23))
    assert np.array_equal(score.winner, aggregate(crowd.data, "majority").winner[score.items])


def test_the_auc_interval_covers_the_true_area_about_95_times_in_100():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1], [90, 30])
    true_area = 0.855578  # Φ(1.5 / √2), for two unit normals 1.5 apart.
    covered = []
    for _ in range(400):
        positive = 1 / (1 + np.exp(-rng.normal(1.5 * truth)))
        area = auc_estimate(np.column_stack([1 - positive, positive]), truth)
        covered.append(area.low <= true_area <= area.high)
    assert 0.93 <= np.mean(covered) <= 0.995
