import numpy as np
import pytest

from crowdcore import UNKNOWN
from crowdcore.quality.scores import accuracy, auc, auc_estimate

stats = pytest.importorskip("scipy.stats")


def mann_whitney_auc(score, positive):
    return stats.mannwhitneyu(score[positive], score[~positive]).statistic / positive.sum() / (~positive).sum()


def test_accuracy_counts_only_known_truths():
    assert accuracy(np.array([0, 1, 1, 0]), np.array([0, 0, UNKNOWN, UNKNOWN])) == 0.5
    assert np.isnan(accuracy(np.array([0]), np.array([UNKNOWN])))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_auc_is_the_mean_mann_whitney_statistic_with_ties(n_classes):
    rng = np.random.default_rng(0)
    truth = rng.integers(UNKNOWN, n_classes, 300)
    posterior = rng.multinomial(8, (1 + np.eye(n_classes)[truth]) / (n_classes + 1)) / 8
    known = truth != UNKNOWN
    expected = np.mean([mann_whitney_auc(posterior[known, k], truth[known] == k) for k in range(n_classes)])
    assert auc(posterior, truth) == pytest.approx(expected)


def test_auc_ranks_probabilities_that_have_rounded_to_one():
    assert auc(np.array([[1e-20, 1], [1e-30, 1]]), np.array([0, 1])) == 1


def test_one_true_class_has_no_auc():
    assert np.isnan(auc(np.eye(2), np.array([1, 1])))
    assert auc_estimate(np.eye(2), np.array([1, UNKNOWN])) is None


@pytest.mark.parametrize("separation", [0.5, 2.5])
def test_the_auc_interval_covers_the_true_area(separation):
    rng = np.random.default_rng(0)
    truth, area = (np.arange(120) < 30).astype(int), stats.norm.cdf(separation / np.sqrt(2))
    chances = stats.norm.cdf(rng.normal(separation * truth, size=(400, 120)))
    estimates = [auc_estimate(np.column_stack([1 - chance, chance]), truth) for chance in chances]
    assert np.mean([each.low <= area <= each.high for each in estimates]) > 0.92
    assert np.mean([each.high - each.low for each in estimates]) < 2 * 3.92 * np.std([each.value for each in estimates])
