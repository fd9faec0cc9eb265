import numpy as np
import pytest

from crowdcore import Annotations
from crowdcore.arrays import softmax
from crowdcore.models.classes.auto.caution import error_correlation, soften
from crowdcore.models.classes.auto.constants import Constants
from crowdcore.models.classes.auto.gold import check_gold
from crowdcore.models.classes.auto.responses import Responses


def test_the_responses_reach_the_maximum_that_scipy_finds():
    optimize = pytest.importorskip("scipy.optimize")
    rng, constants = np.random.default_rng(0), Constants()
    look = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.2, 0, 0], [0, 0.7, 0.3]])
    counts = rng.poisson(1 + 6 * look[:, :, None] * rng.random(4)).astype(np.float32)
    responses = Responses(look, 4, constants)
    for _ in range(400):
        responses.learn(counts)

    def probability(flat):
        skill, lean, quirk = flat[0], flat[1:4], flat[4:].reshape(3, 3)
        return softmax(look @ (skill * responses.pattern + quirk) + lean)

    centre = np.append(1, np.zeros(12))
    spread = np.repeat([constants.skill_spread, constants.lean_spread, constants.quirk_spread], [1, 3, 9])

    def loss(flat, seen):
        return (((flat - centre) / spread) ** 2).sum() / 2 - (seen * np.log(probability(flat))).sum()

    for annotator in range(4):
        best = optimize.minimize(loss, centre, args=(counts[:, :, annotator],))
        assert responses.probability[:, :, annotator] == pytest.approx(probability(best.x), abs=1e-3)


@pytest.mark.parametrize("correlation", [0.0, 0.1, 0.3])
def test_the_correlation_of_a_beta_binomial_crowd_is_recovered(correlation):
    rng = np.random.default_rng(1)
    truth, size = rng.integers(2, size=4000), 1 / max(correlation, 1e-9) - 1
    item, annotator = np.indices((4000, 8)).reshape(2, -1)
    right = rng.random(len(item)) < rng.beta(0.75 * size, 0.25 * size, 4000)[item]
    data = Annotations(item, annotator, truth[item] ^ ~right, tuple(range(4000)), tuple(range(8)), (0, 1))
    assert error_correlation(data, np.eye(2)[truth]) == pytest.approx(correlation, abs=0.02)


def test_softening_divides_the_odds_and_keeps_the_order():
    posterior = np.array([[0.9, 0.09, 0.01], [0.2, 0.45, 0.35], [0.0, 0.0, 1.0]])
    softened = soften(posterior.copy(), np.full(3, 2.0))
    assert softened[0] == pytest.approx([0.75, 0.1875, 0.0625])
    assert softened[1, 1] == pytest.approx(0.45)
    assert softened[2] == pytest.approx([0, 0, 1])
    assert (softened[:2].argsort() == posterior[:2].argsort()).all()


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
