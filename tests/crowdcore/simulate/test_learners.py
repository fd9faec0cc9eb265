import math

import numpy as np
import pytest

from crowdcore import InputError, NeedsTwoClasses
from crowdcore.simulate import learners
from crowdcore.simulate.learners import LEARNERS, generate_features, simulate_learners


def trained(learn, *examples):
    weights = np.zeros(len(examples[0]))
    learn(np.array(examples, dtype=float), weights)
    return weights


def test_the_perceptron_adds_only_its_mistakes():
    assert trained(learners.perceptron, [1, 0], [1, 1], [-1, 2]).tolist() == [0, 2]


def test_passive_aggressive_steps_to_a_margin_of_1_unless_c_forbids():
    assert trained(learners.passive_aggressive, [3, 4]) @ [3, 4] == pytest.approx(1)
    assert trained(learners.passive_aggressive, [0.1, 0]) == pytest.approx([0.5, 0])


def test_arow_is_ridge_regression_while_every_margin_falls_short():
    examples = np.random.default_rng(0).normal(scale=0.1, size=(12, 3))
    ridge = np.linalg.solve(np.eye(3) + examples.T @ examples, examples.sum(axis=0))
    assert trained(learners.arow, *examples) == pytest.approx(ridge)


def test_alma_takes_shrinking_steps_inside_the_unit_ball():
    assert trained(learners.alma, [5, 0], [0, 2]) == pytest.approx([math.sqrt(0.5)] * 2)


def test_romma_fits_the_new_example_and_keeps_to_the_old_weights():
    old, new = trained(learners.romma, [2, 1, 0]), trained(learners.romma, [2, 1, 0], [-1, 1, 3])
    assert (new @ [-1, 1, 3], new @ old) == pytest.approx((1, old @ old))


@pytest.mark.parametrize("n_features", [5, 600])
def test_all_five_learn_and_label_only_the_items_that_they_did_not_train_on(n_features):
    features, classes = generate_features(2000, n_features, separation=8)
    crowd = simulate_learners(features * 1000 + 50, classes)
    assert (crowd.data.n_items, crowd.data.annotator_ids) == (1600, tuple(LEARNERS))
    assert crowd.truth.tolist() == [classes[int(item) - 1] for item in crowd.data.item_ids]
    assert (crowd.data.label.reshape(-1, 5) == crowd.truth[:, None]).mean(axis=0).min() > 0.9


def test_on_pure_noise_they_stay_finite_and_guess():
    crowd = simulate_learners(*generate_features(20_000, 2, prevalence=0.5, separation=0))
    assert np.mean(crowd.data.label == crowd.truth[crowd.data.item]) == pytest.approx(0.5, abs=0.02)


def test_unusable_features_are_explained():
    with pytest.raises(NeedsTwoClasses):
        simulate_learners(np.ones((12, 2)), "abc" * 4)
    with pytest.raises(InputError, match="finite"):
        simulate_learners(np.full((12, 2), np.nan), "ab" * 6)
    with pytest.raises(InputError, match="at least 10 items"):
        simulate_learners(np.ones((4, 2)), "abab")
