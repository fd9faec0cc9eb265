import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations, Cancelled, InputError, aggregate
from crowdcore.models.classes.experts import OUTCOMES
from crowdcore.quality.scores import accuracy
from crowdcore.simulate import experts_scenario, simulate_crowd
from tests.public_data import BENCHMARK, QUIZZES, load


def algorithm_1(data, ranking, k, phi, iterations):
    """The paper's algorithm in loops, with our Laplace smoothing. Returns the experts after each round."""
    given = [{} for _ in data.annotator_ids]
    for item, annotator, label in zip(data.item, data.annotator, data.label, strict=True):
        given[annotator][item] = label

    def rates(labels, mu, extra):
        hits = sum(mu[i] for i, y in labels.items() if y) + extra
        rejections = sum(1 - mu[i] for i, y in labels.items() if not y) + extra
        positives = sum(mu[i] for i in labels)
        return hits / (positives + 2 * extra), rejections / (len(labels) - positives + 2 * extra)

    history = [[]]
    for start in range(0, len(ranking), k):
        group = [*history[-1], *ranking[start : start + k]]
        items = {i for t in group for i in given[t]}
        mu = {i: np.mean([given[t][i] for t in group if i in given[t]]) for i in items}
        for _ in range(iterations):
            p = (sum(mu.values()) + 1) / (len(mu) + 2)
            a, b = dict.fromkeys(items, p), dict.fromkeys(items, 1 - p)
            for t in group:
                alpha, beta = rates(given[t], mu, 1)
                for i, y in given[t].items():
                    a[i] *= alpha if y else 1 - alpha
                    b[i] *= 1 - beta if y else beta
            mu = {i: a[i] / (a[i] + b[i]) for i in items}
        history.append([t for t in group if (sum(rates(given[t], mu, 0)) - 1) ** 2 > phi])
        if history[-1] and history[-1] == history[-2]:
            break
    return history[1:]


@pytest.mark.parametrize("labels_per_item", [None, 16, 4], ids=["complete", "dense", "sparse"])
def test_each_round_matches_the_algorithm_in_loops(labels_per_item):
    data = simulate_crowd(150, experts=7, adversaries=1, spammers=16, labels_per_item=labels_per_item, seed=3).data
    fit = aggregate(data, "experts", k=7, phi=0.08, as_published=True, max_iter=6, tol=0)
    assert len(fit.rounds) > 2
    assert [each.kept.tolist() for each in fit.rounds] == algorithm_1(data, fit.ranking.tolist(), 7, 0.08, 6)


@pytest.mark.parametrize("n_annotators", [1000, 10_000])
def test_large_crowds_need_the_significance_test(n_annotators):
    crowd = experts_scenario(n_annotators)
    fit, published = (aggregate(crowd.data, "experts", as_published=flag) for flag in (False, True))
    spammers = crowd.kind == "spammer"
    assert np.mean(~fit.used[spammers]) >= 0.98
    assert np.mean(fit.used[~spammers]) >= 0.95
    assert np.mean(~published.used[spammers]) < 0.6
    assert np.all(published.threshold == 1 / n_annotators)


def test_every_annotator_is_described_in_keeping_with_their_outcome():
    crowd = experts_scenario(shape="Cleveland")
    fit = aggregate(crowd.data, "experts", k=15, lam=1.0)
    assert {"expert", "spammer", "low entropy", "not reached"} == set(fit.outcome) <= set(OUTCOMES)
    assert np.all(np.diff(fit.entropy[fit.ranking]) <= 0)
    assert np.array_equal(fit.outcome == "low entropy", fit.entropy <= 1)
    assert np.array_equal(fit.used, fit.evaluated & (fit.score > fit.threshold))
    assert np.array_equal(np.flatnonzero(fit.batch == 1), np.sort(fit.rounds[1].added))
    sensitivity, false_alarm = fit.roc(1)
    assert (sensitivity - false_alarm) ** 2 == pytest.approx(fit.score)
    said_yes = np.bincount(crowd.data.annotator, crowd.data.label * crowd.truth[crowd.data.item])
    assert sensitivity[~fit.evaluated] == pytest.approx(said_yes[~fit.evaluated] / crowd.truth.sum(), abs=0.01)


def test_the_defaults_are_the_papers():
    fit = aggregate(experts_scenario(200).data, "experts")
    assert (fit.phi, fit.lam, fit.k) == (1 / 200, 0, 60)


def test_a_known_prevalence_brings_the_experts_to_the_front():
    crowd = simulate_crowd(400, experts=10, spammers=90, prevalence=0.15, expert_accuracy=(0.96, 0.99))
    pooled, known = (aggregate(crowd.data, "experts", prevalence=share) for share in (None, {1: 0.15}))
    assert np.all(known.batch[crowd.kind == "expert"] == 0)
    assert np.all(pooled.batch[crowd.kind == "expert"] > 0)
    assert np.all(pooled.used[crowd.kind == "expert"])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_inverted_annotators_are_marked_and_their_votes_turned_round(n_classes):
    crowd = simulate_crowd(400, experts=7, classes=n_classes, seed=1)
    data = crowd.data
    turned = replace(data, label=np.where(data.annotator < 2, (data.label + 1) % n_classes, data.label))
    fit = aggregate(turned, "experts", k=7)
    assert fit.inverted.tolist() == [True] * 2 + [False] * 5
    assert fit.posterior == pytest.approx(data.votes / 7)


def test_items_with_no_expert_fall_back_on_everyone():
    crowd = simulate_crowd(300, experts=6, spammers=5)
    data = crowd.data.where((crowd.data.item > 9) | (crowd.kind == "spammer")[crowd.data.annotator])
    fit = aggregate(data, "experts", k=11, phi=0.1)
    assert np.flatnonzero(fit.fallback).tolist() == list(range(10))
    assert fit.posterior[:10] == pytest.approx(data.votes[:10] / 5)
    assert "10 of the 300 items" in fit.warnings[0]


def test_a_lucky_few_do_not_outvote_a_crowd_that_cannot_be_judged():
    data = simulate_crowd(15, experts=5, ordinary=25).data
    fit = aggregate(data, "experts")
    assert "spammer" not in fit.outcome
    assert fit.fallback.all()
    assert fit.posterior == pytest.approx(aggregate(data, "majority").posterior)


@pytest.mark.parametrize(("settings", "remedy"), [({"lam": 2.5}, "Lower λ"), ({"phi": 1}, "Lower φ")])
def test_thresholds_that_leave_nobody_say_so(settings, remedy):
    fit = aggregate(experts_scenario(20).data, "experts", **settings)
    assert not fit.used.any()
    assert fit.fallback.all()
    assert remedy in fit.warnings[0]


def test_gold_turns_the_fit_from_a_ring_to_the_honest():
    crowd = simulate_crowd(300, experts=5, adversaries=9, seed=2)
    gold = np.where(np.arange(300) < 200, crowd.truth, UNKNOWN)
    blind, told = (aggregate(crowd.data, "experts", k=14, gold=answers) for answers in (None, gold))
    assert np.mean(blind.winner[200:] == crowd.truth[200:]) < 0.1
    assert np.mean(told.winner[200:] == crowd.truth[200:]) > 0.9


def test_a_kept_annotator_votes():
    crowd = experts_scenario(40)
    keep = np.arange(40) == np.flatnonzero(crowd.kind == "spammer")[0]
    free, bound = (aggregate(crowd.data, "experts", keep=mask) for mask in (None, keep))
    assert np.array_equal(bound.used & ~free.used, keep)
    assert bound.outcome[keep] == "kept by you"
    assert np.abs(bound.posterior - free.posterior).max() > 0.1


def test_refits_equal_fresh_fits_and_hold_on_to_nothing():
    data = experts_scenario().data
    for settings in ({}, {"phi": 0.4}, {"k": 12}, {"prevalence": 0.2}, {"lam": 1.7}, {"max_iter": 1}, {}):
        again, fresh = (aggregate(table, "experts", **settings) for table in (data, replace(data)))
        assert np.array_equal(again.score, fresh.score)
        assert np.array_equal(again.posterior, fresh.posterior)
    watched = weakref.ref(data)
    del data, again
    gc.collect()
    assert watched() is None


def test_row_order_does_not_decide_ties_in_entropy():
    data = simulate_crowd(40, experts=40, spammers=160, seed=4).data
    rows = np.random.default_rng(0).permutation(data.n_labels)
    shuffled = Annotations.from_columns(data.item[rows], data.annotator[rows], data.label[rows])
    first, second = (aggregate(table, "experts", k=25) for table in (data, shuffled))
    assert np.array_equal(first.batch[list(shuffled.annotator_ids)], second.batch)


def test_a_fit_can_be_cancelled():
    def cancel(share, doing):
        raise Cancelled

    with pytest.raises(Cancelled):
        aggregate(experts_scenario().data, "experts", progress=cancel)


@pytest.mark.parametrize(
    "settings",
    [
        {"phi": 1.5}, {"phi": float("nan")}, {"phi": "low"}, {"lam": -1}, {"k": 0}, {"k": 2.5}, {"prevalence": 30},
        {"prevalence": [0.2, 0.2]}, {"prevalence": {"cat": 0.2}}, {"prevalence": "half"}, {"keep": [0, 1]},
    ],
)  # fmt: skip
def test_settings_that_make_no_sense_are_refused(settings):
    with pytest.raises(InputError):
        aggregate(experts_scenario(10).data, "experts", **settings)


def test_it_beats_majority_vote_on_bluebird():
    data, truth = load("bluebird")
    assert accuracy(aggregate(data, "experts").winner, truth) > 0.8


@pytest.mark.parametrize("name", BENCHMARK + QUIZZES)
def test_it_is_never_far_behind_majority_vote_on_real_crowds(name):
    data, truth = load(name)
    experts, majority = (accuracy(aggregate(data, method).winner, truth) for method in ("experts", "majority"))
    assert experts > majority - 0.03
