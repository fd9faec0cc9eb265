import math

import numpy as np
import pytest

from crowdcore import Annotations
from crowdcore.online import Learner, Policy, regret_bound, replay
from crowdcore.simulate import simulate_crowd


def as_printed(forecaster, eta, losses, advice):
    """Eq. 3 and Eq. 4, from the raw cumulative losses."""
    if forecaster == "ew":
        weights = [math.exp(-eta * loss) for loss in losses]
        return sum(weight * said for weight, said in zip(weights, advice, strict=True)) / sum(weights)
    e = [
        sum(math.exp(-eta * (loss + abs(said - y))) for loss, said in zip(losses, advice, strict=True)) for y in (0, 1)
    ]
    return max(0, min(1, 0.5 + math.log(e[1] / e[0]) / (2 * eta)))


@pytest.mark.parametrize("forecaster", ["ew", "gf"])
@pytest.mark.parametrize("eta", [0.05, 0.7, 4.0])
def test_forecasts_are_the_papers_equations(forecaster, eta):
    rng = np.random.default_rng(1)
    learner, losses = Learner(range(5), [0, 1], Policy(forecaster, eta=eta)), np.zeros(5)
    for advice, truth in zip(rng.integers(2, size=(60, 5)).tolist(), rng.integers(2, size=60).tolist(), strict=True):
        forecast = learner.predict(dict(enumerate(advice)))
        assert forecast.probabilities[1] == pytest.approx(as_printed(forecaster, eta, losses, advice))
        learner.update(forecast, truth)
        losses += np.not_equal(advice, truth)


@pytest.mark.parametrize("forecaster", ["ew", "gf"])
@pytest.mark.parametrize("seed", range(25))
def test_theorem_1_holds_at_every_step(forecaster, seed):
    rng = np.random.default_rng(seed)
    crowd = simulate_crowd(
        int(rng.integers(4, 300)),
        **dict(
            zip(
                ["experts", "spammers", "adversaries", "colluders"], rng.integers([1, 0, 0, 0], 8).tolist(), strict=True
            )
        ),
        classes=2 if forecaster == "gf" else int(rng.integers(2, 6)),
        labels_per_item=[None, 2, 4][seed % 3],
        seed=seed,
    )
    policy = Policy(forecaster, eta=None if seed % 2 else float(10 ** rng.uniform(-2, 1)))
    trace = replay(crowd.data, crowd.truth, policy, folds=2, seed=seed).trace
    assert (trace.regret <= trace.bound + 1e-9).all()


@pytest.mark.parametrize("forecaster", ["ew", "gf"])
def test_theorem_1_holds_and_is_nearly_reached_when_the_truth_is_chosen_to_hurt(forecaster):
    n_items, rng = 400, np.random.default_rng(0)
    learner = Learner(range(16), [0, 1], Policy(forecaster), n_items=n_items)
    own, theirs = 0.0, np.zeros(16)
    for advice in rng.integers(2, size=(n_items, 16)).tolist():
        forecast = learner.predict(dict(enumerate(advice)))
        truth = 1 - forecast.label
        own, theirs = own + 1 - forecast.probabilities[truth], theirs + np.not_equal(advice, truth)
        learner.update(forecast, truth)
    bound = math.sqrt(n_items / 2 * math.log(16))
    assert regret_bound(16, learner.policy.learning_rate(16, n_items), n_items) == pytest.approx(bound)
    assert bound / 2 < own - theirs.min() <= bound


def test_regret_is_the_forecasters_loss_less_the_best_annotators():
    items = np.repeat(np.arange(6), 2)
    data = Annotations.from_columns(items, ["right", "wrong"] * 6, [1, 0] * 6)
    trace = replay(data, np.ones(6, dtype=int), Policy(eta=math.log(2)), folds=2).trace
    assert trace.regret[0] == pytest.approx(np.cumsum([0, 1 / 2, 1 / 3, 1 / 5]))
    assert trace.weights[:, 1] == pytest.approx([1 / 2, 1 / 3, 1 / 5, 1 / 9])


def test_an_absent_annotator_neither_gains_nor_loses():
    learner = Learner("abc", "xy", Policy(eta=1.0))
    for _ in range(5):
        learner.update(learner.predict({"a": "x", "b": "y"}), "x")
    assert learner.weights["c"] == pytest.approx(1 / 3)
    assert learner.weights["a"] / learner.weights["b"] == pytest.approx(math.exp(5))


@pytest.mark.parametrize("forecaster", ["ew", "gf", "log-odds"])
def test_annotators_far_behind_the_best_can_still_be_combined(forecaster):
    learner = Learner("abc", "xy", Policy(forecaster, eta=400))
    for _ in range(20):
        learner.update(learner.predict({"a": "x", "b": "y", "c": "y"}), "x")
    assert learner.predict({"b": "x", "c": "y"}).probabilities == pytest.approx({"x": 0.5, "y": 0.5})


def test_log_odds_weighs_by_accuracy_reads_an_adversary_backwards_and_ignores_a_guesser():
    accuracies = {"good": 0.9, "fair": 0.7, "guesser": 0.5, "adversary": 0.2}
    learner = Learner(accuracies, [0, 1], "LO")
    for step in range(1000):
        learner.update(learner.predict({name: int(step % 10 < 10 * right) for name, right in accuracies.items()}), 1)
    for name, right in accuracies.items():
        assert learner.predict({name: 1}).probabilities[1] == pytest.approx(right, abs=0.005)
