import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations
from crowdcore.arrays import softmax
from crowdcore.engine.loop import FitOptions
from crowdcore.models.classes.auto import annotators
from crowdcore.models.classes.auto.confidence import error_correlation, temper
from crowdcore.models.classes.auto.constants import Constants
from crowdcore.models.classes.auto.em import fit_parameters
from crowdcore.models.classes.auto.gold import check_gold
from crowdcore.models.classes.auto.others import second_opinions
from crowdcore.simulate import simulate_crowd


def log_likelihoods(model):
    """As {(annotator, label): the log-likelihood of each state}, up to a constant for each."""
    given = zip(*np.nonzero(model.data.class_counts), model.weights, strict=True)
    own = np.eye(model.data.n_classes)
    return {(who, label): weight if model.has_confusions else weight * own[label] for who, label, weight in given}


@pytest.mark.parametrize(("labels_per_item", "has_confusions"), [(3, True), (9, True), (3, False)])
def test_each_label_is_judged_by_the_others_as_a_slow_loop_would(monkeypatch, labels_per_item, has_confusions):
    if not has_confusions:
        monkeypatch.setattr(annotators, "_MOST_CONFUSIONS", 0)
    data = simulate_crowd(40, experts=6, spammers=4, classes=3, labels_per_item=labels_per_item).data
    data = data.where((data.item > 0) | (np.cumsum(data.item == 0) == 1))
    fitted = fit_parameters(data, FitOptions(), Constants(correlation_of_others=0))[0]
    assert fitted.annotators.has_hard_items == (labels_per_item == 9)
    table, opinions = log_likelihoods(fitted.annotators), second_opinions(fitted, None)
    prior = np.outer([1 - fitted.hard_share, fitted.hard_share][: 1 + (labels_per_item == 9)], fitted.prevalence)
    for row in range(data.n_labels):
        others = np.flatnonzero((data.item == data.item[row]) & (np.arange(data.n_labels) != row))
        joint = prior.ravel() * np.exp(sum(table[data.annotator[other], data.label[other]] for other in others))
        posterior = joint.reshape(-1, 3).sum(axis=0) / joint.sum()
        assert opinions.support[row] == pytest.approx(posterior[data.label[row]], abs=1e-6)
        assert opinions.answer[row] == (posterior.argmax() if len(others) else UNKNOWN)


def test_without_the_pull_toward_symmetry_long_records_give_the_planted_confusions():
    rng = np.random.default_rng(0)
    planted = softmax(2.5 * np.tile(np.eye(3), (5, 1)) + 0.5 * rng.normal(size=(15, 3))).reshape(5, 3, 3)
    truth, (item, annotator) = rng.integers(3, size=8000), np.indices((8000, 5)).reshape(2, -1)
    label = (np.log(planted[annotator, truth[item]]) + rng.gumbel(size=(len(item), 3))).argmax(axis=1)
    data = Annotations.from_columns(item, annotator, label)
    model = fit_parameters(data, FitOptions(), Constants(symmetry=0))[0].annotators
    assert model.skill == pytest.approx((np.einsum("jkk->j", planted) - 1) / 2, abs=0.025)
    for (who, given), weights in log_likelihoods(model).items():
        assert weights == pytest.approx(np.log(planted[who, :, given] / planted[who, 0, given]), abs=0.5)


@pytest.mark.parametrize("correlation", [0.0, 0.1, 0.3])
def test_the_correlation_of_a_beta_binomial_crowd_is_recovered(correlation):
    rng = np.random.default_rng(1)
    truth, size = rng.integers(2, size=4000), 1 / max(correlation, 1e-9) - 1
    item, annotator = np.indices((4000, 8)).reshape(2, -1)
    right = rng.random(len(item)) < rng.beta(0.75 * size, 0.25 * size, 4000)[item]
    data = Annotations(item, annotator, truth[item] ^ ~right, tuple(range(4000)), tuple(range(8)), (0, 1))
    assert error_correlation(data, truth) == pytest.approx(correlation, abs=0.02)


def test_tempering_divides_the_odds_and_keeps_the_order():
    posterior = np.array([[0.9, 0.09, 0.01], [0.2, 0.45, 0.35], [0.0, 0.0, 1.0]])
    tempered = temper(posterior.copy(), np.full(3, 2.0))
    assert tempered[0] == pytest.approx([0.75, 0.1875, 0.0625])
    assert tempered[1, 1] == pytest.approx(0.45)
    assert tempered[2] == pytest.approx([0, 0, 1])
    assert (tempered[:2].argsort() == posterior[:2].argsort()).all()


def misjudged(scale=1.0, shift=(0.0, 0.0, 0.0)):
    """A posterior, and answers drawn from its correction by `scale` and `shift`."""
    rng = np.random.default_rng(2)
    posterior = softmax(2.5 * rng.normal(size=(6000, 3)))
    answers = (scale * (np.log(posterior) + shift) + rng.gumbel(size=posterior.shape)).argmax(axis=1)
    return posterior, answers


def test_fair_gold_recovers_the_scale_and_the_shift():
    posterior, answers = misjudged(0.5, (1.0, -0.5, -0.5))
    check = check_gold(posterior, np.arange(3000), answers[:3000], Constants())
    assert check.sample == "fair"
    assert check.scale == pytest.approx(0.5, abs=0.07)  # The allowance for slips draws it a little toward 1.
    assert check.shift == pytest.approx([1.0, -0.5, -0.5], abs=0.15)
    assert np.bincount(answers) == pytest.approx(check.correct(posterior).sum(axis=0), rel=0.06)


@pytest.mark.parametrize("sample", ["hard", "easy", "by class", "corrections"])
def test_picked_gold_is_recognised_and_leaves_the_confidence_alone(sample):
    posterior, answers = misjudged()
    items = {
        "hard": np.argsort(posterior.max(axis=1))[:1500:25],
        "easy": np.argsort(posterior.max(axis=1))[-1500::25],
        "by class": np.flatnonzero(answers == 0)[:60],
        "corrections": np.flatnonzero(answers != posterior.argmax(axis=1))[:60],
    }[sample]
    check = check_gold(posterior, items, answers[items], Constants())
    assert (check.sample, check.scale) == (sample, 1)
    assert np.abs(check.shift).max() < 0.25
