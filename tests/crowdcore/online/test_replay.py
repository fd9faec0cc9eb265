from dataclasses import replace

import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations, Cancelled, InputError, NeedsTwoClasses
from crowdcore.online import POLICIES, Policy, replay, replay_many
from crowdcore.simulate import balea_scenario, simulate_crowd

SMALL = balea_scenario(300, seed=1)
SPARSE = simulate_crowd(200, experts=8, spammers=8, classes=4, labels_per_item=6, seed=2)
RAGGED = replace(SPARSE, data=SPARSE.data.where(np.random.default_rng(0).random(SPARSE.data.n_labels) < 0.6))
DELIBERATE = [name for name in POLICIES if not name.startswith("R")]


def with_unpaid_changed(crowd, trace, fold):
    """Every label that the fold did not buy is changed, and every truth that it did not query."""
    data, n_classes = crowd.data, crowd.data.n_classes
    labels = np.where(trace.asked[fold], data.label, (data.label + 1) % n_classes)
    paid = trace.queried & (trace.fold == fold)
    return replace(data, label=labels), np.where(paid, crowd.truth, (crowd.truth + 1) % n_classes)


def conduct(trace, fold):
    return trace.asked[fold].tolist(), trace.queried[trace.fold == fold].tolist(), trace.predicted[fold].tolist()


@pytest.mark.parametrize("name", POLICIES)
def test_a_default_policy_never_reads_a_label_or_a_truth_that_it_did_not_pay_for(name):
    for crowd in [SMALL] if "GF" in name else [SMALL, RAGGED]:
        first = replay(crowd.data, crowd.truth, name, folds=3)
        for fold in range(3):
            second = replay(*with_unpaid_changed(crowd, first.trace, fold), first.policy, folds=3)
            assert conduct(second.trace, fold) == conduct(first.trace, fold)
        assert first.labels_read.tolist() == first.trace.asked.sum(axis=1).tolist()
        assert first.queries.sum() == first.trace.queried.sum()


def test_charging_the_unasked_does_read_unpaid_labels_and_counts_them():
    policy = Policy.named("EW-Who", charge_unasked=True)
    first = replay(SMALL.data, SMALL.truth, policy, folds=3)
    second = replay(*with_unpaid_changed(SMALL, first.trace, 0), policy, folds=3)
    assert conduct(second.trace, 0) != conduct(first.trace, 0)
    streamed = first.trace.fold[SMALL.data.item] == 0
    assert first.labels_read[0] == np.count_nonzero(first.trace.asked[0] | streamed)
    assert first.labels_unpaid[0] == np.count_nonzero(~first.trace.asked[0] & streamed) > 0


def test_the_margin_as_published_spends_its_queries_on_one_class():
    crowd = balea_scenario(2000, colluders=0)
    policies = [Policy.named("MAEW", delta=0.03, published_margin=published) for published in (True, False)]
    published, corrected = (crowd.truth[replay(crowd.data, crowd.truth, each).trace.queried] for each in policies)
    assert published.mean() < 0.25
    assert 0.35 < corrected.mean() < 0.65


@pytest.mark.parametrize("crowd", [SMALL, RAGGED])
def test_a_batch_gives_what_each_policy_gives_alone(crowd):
    policies = [policy for policy in POLICIES.values() if crowd is SMALL or policy.forecaster != "gf"]
    policies += [Policy.named("EW-All", eta=1.5, sigma=1e-3), Policy.named("LO-All", charge_unasked=True)]
    for policy, together in zip(policies, replay_many(crowd.data, crowd.truth, policies, seed=3), strict=True):
        alone = replay(crowd.data, crowd.truth, policy, seed=3)
        assert together.policy == alone.policy
        assert together.fold_accuracy == pytest.approx(alone.fold_accuracy)
        assert (together.label_share, together.query_share) == (alone.label_share, alone.query_share)


def test_accuracy_is_on_held_out_items_and_items_without_truth_are_paid_for():
    truth = np.where(np.arange(300) % 3, SMALL.truth, UNKNOWN)
    result = replay(SMALL.data, truth, "LO")
    trace = result.trace
    for fold, accuracy in enumerate(result.fold_accuracy):
        scored = (truth != UNKNOWN) & (trace.fold != fold)
        assert accuracy == pytest.approx(np.mean(trace.predicted[fold][scored] == truth[scored]))
    assert result.training_items.tolist() == [20] * 10
    assert (result.label_share, result.query_share) == (1, 1)
    assert result.cost_share == pytest.approx(1 + 20 * 16 / SMALL.data.n_labels)


def test_a_tie_earns_half_a_hit():
    data = Annotations.from_columns(np.repeat(np.arange(20), 2), "ab" * 20, [0, 1] * 20)
    assert replay(data, np.zeros(20, dtype=int), Policy(when="random", query_rate=0)).accuracy.value == 0.5


@pytest.mark.parametrize("name", ["EW-Who", "REW-Who"])
def test_every_item_gets_a_label_however_small_sigma_is(name):
    data = RAGGED.data
    for asked in replay(data, RAGGED.truth, Policy.named(name, sigma=1e-30)).trace.asked:
        assert set(data.item[asked]) == set(data.item)


def test_the_weighted_difference_is_not_put_to_sleep_by_a_unanimous_start():
    crowd = balea_scenario(1000)
    data = replace(crowd.data, label=np.where(crowd.data.item < 300, crowd.truth[crowd.data.item], crowd.data.label))
    assert replay(data, crowd.truth, "WAEW").accuracy.value > 0.9


@pytest.mark.parametrize("name", DELIBERATE)
@pytest.mark.parametrize(
    "columns",
    [
        ([1, 2, 3], "aaa", "xyx"),
        ([1, 2, 3], "abc", "xyx"),
        ([1] * 500 + [2, 3], [*range(500), 0, 1], "xy" * 251),
    ],
    ids=["one annotator", "no overlap", "one crowded item"],
)
def test_degenerate_data_gives_an_answer(name, columns):
    result = replay(Annotations.from_columns(*columns), {1: "x", 2: "y", 3: "y"}, name)
    assert 0 <= result.accuracy.low <= result.accuracy.value <= result.accuracy.high <= 1
    assert np.isfinite(result.trace.regret).all()
    assert np.isfinite(result.trace.weights).all()


def test_data_that_cannot_be_replayed_says_why():
    with pytest.raises(InputError, match="at least 2 labelled items"):
        replay(SMALL.data, {SMALL.data.item_ids[0]: 1})
    with pytest.raises(InputError, match="one class"):
        replay(Annotations.from_columns([1, 2], "ab", "xx"), {1: "x", 2: "x"})


@pytest.mark.parametrize("name", [name for name in POLICIES if "GF" in name])
def test_the_greedy_forecaster_says_that_it_needs_two_classes(name):
    with pytest.raises(NeedsTwoClasses, match=f"of {name} needs two classes, and this data has 4"):
        replay(SPARSE.data, SPARSE.truth, name)


def test_the_margin_as_published_says_that_it_needs_two_classes():
    with pytest.raises(NeedsTwoClasses, match="as published"):
        replay(SPARSE.data, SPARSE.truth, Policy.named("MAEW", published_margin=True))


def test_progress_rises_and_can_cancel():
    shares = []
    replay_many(SMALL.data, SMALL.truth, ["REW-All", "LO"], progress=lambda share, _doing: shares.append(share))
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1

    def cancel(_share, _doing):
        raise Cancelled

    with pytest.raises(Cancelled):
        replay(SMALL.data, SMALL.truth, progress=cancel)
