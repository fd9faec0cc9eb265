"""Each model beside a version written straight from its equations, one label at a time."""

import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations, aggregate
from tests.synthetic import crowd

special = pytest.importorskip("scipy.special")
stats = pytest.importorskip("scipy.stats")

ITERATIONS = 6


@pytest.fixture(params=[0, 8], ids=["no gold", "gold"])
def n_gold(request):
    return request.param


class Case:
    def __init__(self, n_classes, n_gold):
        self.data, truth = crowd(30, 7, n_classes, 5, kept=0.85)
        self.gold = np.where(np.arange(30) < n_gold, truth, UNKNOWN)
        self.rows = list(zip(self.data.item, self.data.annotator, self.data.label, strict=True))
        self.shares = self.data.votes / self.data.labels_per_item[:, None]

    def pinned(self, belief):
        return np.where(self.gold[:, None] == UNKNOWN, belief, np.eye(self.data.n_classes)[self.gold])

    def posterior(self, chance, prior=1.0):
        """`chance(item, annotator, true, given)` is the probability of one label."""
        joint = np.ones(self.shares.shape) * prior
        for i, j, label in self.rows:
            joint[i] *= [chance(i, j, true, label) for true in range(self.data.n_classes)]
        self.log_likelihood = np.log((joint * self.pinned(np.ones(joint.shape))).sum(axis=1)).sum()
        return self.pinned(joint / joint.sum(axis=1, keepdims=True))

    def fit(self, method, **options):
        return aggregate(self.data, method, gold=self.gold, **{"max_iter": ITERATIONS, "tol": 0, **options})


def geometric_mean(counts):
    return np.exp(special.digamma(counts) - special.digamma(counts.sum(axis=-1, keepdims=True)))


def gradient(function, point):
    return np.array([function(point + step) - function(point - step) for step in 1e-5 * np.eye(len(point))]) / 2e-5


@pytest.mark.parametrize("smoothing", [0, 1])
def test_one_coin(n_gold, smoothing):
    case = Case(3, n_gold)

    def step(belief):
        right = np.full(7, float(smoothing))
        for i, j, label in case.rows:
            right[j] += belief[i, label]
        right /= case.data.labels_per_annotator + 2 * smoothing
        return case.posterior(lambda _, j, true, label: right[j] if true == label else (1 - right[j]) / 2), right

    belief = case.pinned(case.shares)
    for _ in range(ITERATIONS):
        belief, _ = step(belief)
    fit = case.fit("one-coin", smoothing=smoothing)
    np.testing.assert_allclose(fit.posterior, belief, atol=1e-8)
    np.testing.assert_allclose(fit.accuracy, step(belief)[1], atol=1e-8)


@pytest.mark.parametrize(("method", "options"), [("ibcc", {}), ("ebcc", {"subtypes": 1})])
def test_ibcc_and_ebcc_with_one_subtype(n_gold, method, options):
    case = Case(3, n_gold)

    def step(belief):
        counts = np.tile(1 + 3 * np.eye(3), (7, 1, 1))
        for i, j, label in case.rows:
            counts[j, :, label] += belief[i]
        prevalence = belief.sum(axis=0) + (1 if method == "ibcc" else case.shares.sum(axis=0))
        return case.posterior(
            lambda _, j, true, label: geometric_mean(counts)[j, true, label], geometric_mean(prevalence)
        )

    belief = case.pinned(case.shares)
    for _ in range(ITERATIONS):
        belief = step(belief)
    np.testing.assert_allclose(case.fit(method, **options).posterior, belief, atol=1e-8)


def test_ebcc_finds_a_kind_of_item_that_misleads_some_annotators_together():
    rng = np.random.default_rng(0)
    truth, tricky = rng.integers(2, size=1000), rng.random(1000) < 0.3
    wrong = (rng.random((1000, 12)) < 0.1) ^ np.outer(tricky & (truth == 1), np.arange(12) < 5)
    data = Annotations.from_columns(*np.indices(wrong.shape).reshape(2, -1), (truth[:, None] ^ wrong).ravel())
    fit = aggregate(data, "ebcc")
    np.testing.assert_allclose(np.sort(fit.subtype_shares[1])[-2:], [0.15, 0.35], atol=0.04)
    assert fit.bound > aggregate(data, "ebcc", subtypes=1).bound


def test_mace(n_gold):
    case = Case(3, n_gold)

    def step(guessed):
        known = case.data.labels_per_annotator - guessed.sum(axis=1)
        knows, guesses = geometric_mean(np.column_stack([known, guessed.sum(axis=1)]) + 0.5).T
        by_guess = guesses[:, None] * geometric_mean(guessed + 10)
        belief = case.posterior(lambda _, j, true, label: by_guess[j, label] + knows[j] * (true == label))
        guessed = np.zeros((7, 3))
        for i, j, label in case.rows:
            guessed[j, label] += 1 - belief[i, label] * knows[j] / (knows[j] + by_guess[j, label])
        return belief, guessed

    guessed = case.data.class_counts / 2
    for _ in range(ITERATIONS):
        belief, guessed = step(guessed)
    fit = case.fit("mace")
    np.testing.assert_allclose(fit.posterior, belief, atol=1e-8)
    np.testing.assert_allclose(fit.competence, 1 - (guessed.sum(axis=1) + 0.5) / (case.data.labels_per_annotator + 1))


def test_bwa(n_gold):
    case = Case(3, n_gold)
    vote = np.eye(3)
    prior_errors = 15 * 4 * (2 / 3) * np.mean([case.shares[i] * (1 - case.shares[i]) for i, _, _ in case.rows], axis=0)
    score = case.pinned(case.shares)
    for _ in range(ITERATIONS):
        errors = np.tile(prior_errors, (7, 1))
        for i, j, label in case.rows:
            errors[j] += (score[i] - vote[label]) ** 2
        precision = (15 + case.data.labels_per_annotator[:, None]) / errors
        above, below = np.tile(score.mean(axis=0), (30, 1)), np.ones((30, 3))
        for i, j, label in case.rows:
            above[i] += precision[j] * vote[label]
            below[i] += precision[j]
        score = case.pinned(above / below)
    np.testing.assert_allclose(case.fit("bwa").posterior, score / score.sum(axis=1, keepdims=True))


def test_glad_stops_where_its_log_posterior_is_flat(n_gold):
    case = Case(3, n_gold)

    def posterior(point):
        right = special.expit(np.outer(np.exp(point[7:]), point[:7]))
        return case.posterior(lambda i, j, true, label: right[i, j] if true == label else (1 - right[i, j]) / 2)

    def log_posterior(point):
        posterior(point)
        return case.log_likelihood + stats.norm.logpdf(point, 1).sum()

    fit = case.fit("glad", tol=1e-10, max_iter=1000)
    found = np.r_[fit.ability, np.log(fit.easiness)]
    np.testing.assert_allclose(gradient(log_posterior, found), 0, atol=1e-5)
    np.testing.assert_allclose(fit.posterior, posterior(found), atol=1e-7)


def test_welinder_stops_where_its_log_posterior_is_flat(n_gold):
    """The signal is integrated here on a finer and wider grid than the model's own."""
    case = Case(2, n_gold)
    signal = np.linspace(-6, 6, 241)

    def joint(point):
        chance = np.ones((30, len(signal)))
        for i, j, label in case.rows:
            chance[i] *= special.ndtr((2 * label - 1) * (point[j] * signal - point[7 + j]))
        by_class = chance @ stats.norm.pdf(signal[:, None], [-1, 1], 0.8) * [1 - point[14], point[14]]
        return by_class * case.pinned(np.ones((30, 2)))

    def log_posterior(point):
        priors = stats.norm.logpdf(point[:7], 1).sum() + stats.norm.logpdf(point[7:14], 0, 3).sum()
        return np.log(joint(point).sum(axis=1)).sum() + priors + stats.beta.logpdf(point[14], 2, 2)

    fit = case.fit("welinder", tol=1e-10, max_iter=1000)
    found = np.r_[fit.skill, fit.threshold, fit.prevalence[1]]
    np.testing.assert_allclose(gradient(log_posterior, found), 0, atol=0.05)
    np.testing.assert_allclose(fit.posterior, joint(found) / joint(found).sum(axis=1, keepdims=True), atol=2e-3)
    assert np.corrcoef(fit.signal, fit.posterior[:, 1])[0, 1] > 0.9
