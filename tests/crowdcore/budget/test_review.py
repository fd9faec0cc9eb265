from itertools import islice

import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations, InputError, aggregate
from crowdcore.analysis import Settings, analyze
from crowdcore.budget import ReviewQueue, audit, audit_accuracy
from crowdcore.budget.audit import audit_order
from crowdcore.simulate import add_copiers, simulate_crowd
from tests.benchmarks.decisions import accuracy, replay_review
from tests.public_data import load


@pytest.fixture(scope="module")
def crowd():
    return simulate_crowd(300, experts=3, ordinary=9, labels_per_item=3, seed=2)


def rule_on(crowd, items):
    return np.where(np.isin(np.arange(crowd.data.n_items), items), crowd.truth, UNKNOWN)


def test_the_queue_asks_about_each_open_item_once(crowd):
    gold, rulings = rule_on(crowd, range(10)), rule_on(crowd, range(10, 20))
    queue = ReviewQueue(aggregate(crowd.data, gold=gold), gold=gold)
    asked = [question.item for question in queue.questions(rulings, [*crowd.data.item_ids[20:30], "gone"])]
    assert sorted(asked) == list(range(30, 300))


def test_audits_are_evenly_mixed_in_and_resume_where_they_stopped(crowd):
    queue = ReviewQueue(aggregate(crowd.data))
    first = list(islice(queue.questions({}), 12))
    assert [question.reason for question in first] == ["doubt", "doubt", "doubt", "audit"] * 3
    assert list(islice(queue.questions(rule_on(crowd, [question.item for question in first[:5]])), 7)) == first[5:]
    with pytest.raises(InputError, match="between 0 and 1"):
        next(queue.questions({}, audit_share=2))


@pytest.mark.parametrize("name", ["rte", "dog"])
def test_the_queue_corrects_more_errors_than_random_rulings(name):
    data, truth = load(name)
    queued, random = (
        accuracy(replay_review(data, truth, 50, audit_share=share, seed=0, refit_every=25)[1], truth)
        for share in (0.25, 1)
    )
    assert queued > random


def test_two_camps_come_first_and_a_few_rulings_settle_them():
    honest = simulate_crowd(300, experts=8, seed=3)
    data, truth = add_copiers(honest, noise=0.1, seed=3).data, honest.truth
    rulings = np.full(data.n_items, UNKNOWN)
    before = analyze(data)
    for question in islice(ReviewQueue(before.consensus, rings=before.rings).questions(rulings, audit_share=0), 6):
        assert question.reason == "camps"
        rulings[question.item] = truth[question.item]
    after = analyze(data, rulings=rulings)
    assert accuracy(after.consensus, truth) > 0.95
    assert next(ReviewQueue(after.consensus, rings=after.rings).questions(rulings, audit_share=0)).reason == "doubt"


def test_the_order_is_uniform_over_seeds_although_ids_are_alike():
    data = Annotations.from_columns(range(6), "x" * 6, "a" * 6)
    pairs = np.zeros((6, 6))
    for seed in range(3000):
        pairs[tuple(audit_order(data, seed)[:2])] += 1
    chi_squared = ((pairs[~np.eye(6, dtype=bool)] - 100) ** 2 / 100).sum()
    assert chi_squared < 58.3  # The 99.9% point at 29 degrees of freedom.


def test_a_new_batch_and_another_row_order_keep_the_order_of_the_old_items():
    old = Annotations.from_columns([f"i{n}" for n in range(50)], "x" * 50, "a" * 50)
    new = Annotations.from_columns([f"i{n}" for n in range(79, -1, -1)], "y" * 80, "a" * 80)
    before, after = ([data.item_ids[item] for item in audit_order(data, 7)] for data in (old, new))
    assert [item for item in after if item in old.item_index] == before


def test_the_audit_is_unbiased_although_the_queue_takes_the_hard_items(crowd):
    fit = aggregate(crowd.data, "majority")
    estimates, naive = [], []
    for seed in range(500):
        questions = islice(ReviewQueue(fit, seed=seed).questions({}, audit_share=0.2), 120)
        rulings = rule_on(crowd, [question.item for question in questions])
        estimates.append(audit_accuracy(crowd.data, rulings, settings=Settings(method="majority", seed=seed)).accuracy)
        naive.append(accuracy(fit, rulings))
    true = accuracy(fit, crowd.truth)
    assert np.mean([estimate.value for estimate in estimates]) == pytest.approx(true, abs=0.008)
    assert np.mean([estimate.low <= true <= estimate.high for estimate in estimates]) > 0.92
    assert np.mean(naive) < true - 0.04


def test_no_audited_ruling_reaches_the_fit_that_it_scores(crowd, monkeypatch):
    order = audit_order(crowd.data)
    rulings = rule_on(crowd, [*order[:20], *order[100:110]])
    told, fit_consensus = [], audit.fit_consensus
    monkeypatch.setattr(
        audit,
        "fit_consensus",
        lambda *given, gold, **more: told.append(gold) or fit_consensus(*given, gold=gold, **more),
    )
    assert audit_accuracy(crowd.data, rulings).items.tolist() == order[:20].tolist()
    assert set(np.flatnonzero(told[0] != UNKNOWN)) == set(order[100:110])


def test_skips_keep_the_sample_whole_and_widen_the_interval(crowd):
    order = audit_order(crowd.data)
    whole = audit_accuracy(crowd.data, rule_on(crowd, order[:40]))
    skipped = [crowd.data.item_ids[item] for item in order[:8]]
    holed = audit_accuracy(crowd.data, rule_on(crowd, order[8:40]), skipped=skipped)
    assert (len(holed.items), holed.n_skipped) == (32, 8)
    assert holed.accuracy.low < whole.accuracy.low < whole.accuracy.high <= holed.accuracy.high


def test_the_audit_goes_on_past_items_that_only_blocked_annotators_labelled(crowd):
    settings = Settings(blocked=frozenset(crowd.data.annotator_ids[:9]))
    fit = analyze(crowd.data, settings).consensus
    asked = [question.item for question in islice(ReviewQueue(fit).questions({}, audit_share=1), 20)]
    assert not fit.data.labels_per_item[asked].all()
    assert audit_accuracy(crowd.data, rule_on(crowd, asked), settings=settings).items.tolist() == asked


def test_no_rulings_give_no_estimate_and_all_give_the_exact_accuracy(crowd):
    assert audit_accuracy(crowd.data, {}).accuracy is None
    exact = audit_accuracy(crowd.data, crowd.truth).accuracy
    assert exact.low == exact.value == exact.high == pytest.approx(accuracy(aggregate(crowd.data), crowd.truth))
