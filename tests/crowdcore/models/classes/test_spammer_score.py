from itertools import combinations

import numpy as np
import pytest

from crowdcore.models.classes.experts.spammer_score import chance_score, roc_point, spammer_score


def test_two_classes_give_the_papers_score():
    specificity, sensitivity = np.array([0.9, 0.3, 0.1]), np.array([0.8, 0.7, 0.2])
    counts = np.array([[60 * specificity, 60 - 60 * specificity], [40 - 40 * sensitivity, 40 * sensitivity]])
    assert spammer_score(counts.transpose(2, 0, 1)) == pytest.approx([0.49, 0, 0.49], abs=1e-12)


@pytest.mark.parametrize("n_classes", [3, 6])
def test_more_classes_give_the_mean_over_pairs_of_rows(n_classes):
    counts = np.random.default_rng(0).uniform(0.5, 9, (20, n_classes, n_classes))
    counts[:5, 0] = 0
    expected = [
        np.mean([np.sum((a - b) ** 2) / 2 for a, b in combinations([r / r.sum() for r in own if r.any()], 2)])
        for own in counts
    ]
    assert spammer_score(counts) == pytest.approx(expected)


def test_an_annotator_who_met_one_class_proves_nothing():
    counts = np.array([[[9.0, 1], [0, 0]], [[0, 0], [0, 0]]])
    assert spammer_score(counts).tolist() == [0, 0]
    assert chance_score(counts).tolist() == [1, 1]
    assert np.array(roc_point(counts, 1)).tolist() == [[0.1, 0], [0.1, 0]]


def test_with_two_classes_passing_the_chance_score_is_pearsons_test():
    stats = pytest.importorskip("scipy.stats")
    counts = np.random.default_rng(1).integers(5, 40, (200, 2, 2)).astype(float)
    pearson = np.array([stats.chi2_contingency(table, correction=False).statistic for table in counts])
    assert spammer_score(counts) / chance_score(counts) == pytest.approx(pearson / stats.chi2.isf(0.01, 1))


@pytest.mark.parametrize(
    ("sizes", "habits"),
    [([160, 50], [0.7, 0.3]), ([80, 80, 80], [1 / 3] * 3), ([200, 40, 90, 30, 60], [0.4, 0.3, 0.1, 0.1, 0.1])],
)
def test_one_spammer_in_a_hundred_beats_the_chance_score(sizes, habits):
    counts = np.random.default_rng(2).multinomial(sizes, habits, (20_000, len(sizes))).astype(float)
    assert 0.006 < np.mean(spammer_score(counts) > chance_score(counts)) < 0.018


def test_the_roc_point_is_one_class_against_the_rest():
    counts = np.array([[[8.0, 1, 1], [3, 6, 1], [0, 5, 15]]])
    assert np.ravel(roc_point(counts, 1)) == pytest.approx([6 / 10, 6 / 30])
