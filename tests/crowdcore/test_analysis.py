from dataclasses import replace

import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations, Cancelled, InputError, aggregate
from crowdcore.analysis import Settings, analyze, fit_consensus
from crowdcore.simulate import simulate_crowd


@pytest.fixture(scope="module")
def crowd():
    return simulate_crowd(150, experts=2, ordinary=3, spammers=5, labels_per_item=5, seed=3)


def only(codes, items):
    kept = np.full(len(codes), UNKNOWN)
    kept[items] = codes[items]
    return kept


def test_truth_never_changes_the_fit_or_the_verdicts(crowd):
    plain, right, wrong = (analyze(crowd.data, truth=truth) for truth in (None, crowd.truth, 1 - crowd.truth))
    for scored in (right, wrong):
        assert np.array_equal(scored.consensus.posterior, plain.consensus.posterior)
        assert np.array_equal(scored.assessment.accuracy, plain.assessment.accuracy)
    assert plain.score is None
    assert right.score.accuracy.value == pytest.approx(np.mean(plain.consensus.winner == crowd.truth))
    assert wrong.score.accuracy.value == pytest.approx(1 - right.score.accuracy.value)


def test_items_with_gold_or_a_ruling_are_not_scored(crowd):
    gold, rulings = only(crowd.truth, slice(0, 30)), only(crowd.truth, slice(30, 40))
    score = analyze(crowd.data, gold=gold, rulings=rulings, truth=crowd.truth).score
    assert score.basis == "truth"
    assert score.items.tolist() == list(range(40, 150))


def test_gold_alone_is_scored_by_cross_validation(crowd):
    noise = np.random.default_rng(0).integers(2, size=150)
    analysis = analyze(crowd.data, gold=noise, truth=noise)
    assert np.array_equal(analysis.consensus.winner, noise)
    assert analysis.score.basis == "cross-validation"
    assert sorted(analysis.score.items) == list(range(150))
    assert analysis.score.accuracy.value < 0.65


def test_rulings_override_gold_and_never_score(crowd):
    data = crowd.data
    gold = {data.item_ids[0]: data.classes[0]}
    analysis = analyze(data, gold=gold, rulings={data.item_ids[0]: data.classes[1]})
    assert analysis.consensus.labels[0] == data.classes[1]
    assert analysis.score is None


def test_blocking_equals_leaving_the_labels_out_and_keeps_the_verdict(crowd):
    data = crowd.data
    settings = Settings(method="dawid-skene", blocked=frozenset(data.annotator_ids[:2]))
    analysis = analyze(data, settings)
    without = aggregate(data.where(data.annotator >= 2), "dawid-skene")
    assert np.allclose(analysis.consensus.posterior, without.posterior)
    assert analysis.consensus.used.tolist() == [False] * 2 + [True] * 8
    assert np.array_equal(analysis.assessment.verdict, analyze(data).assessment.verdict)


def test_a_kept_spammer_counts_in_experts(crowd):
    settings = Settings(method="experts")
    dropped = int(np.flatnonzero(~fit_consensus(crowd.data, settings).used)[0])
    kept = replace(settings, kept=frozenset({crowd.data.annotator_ids[dropped]}))
    assert fit_consensus(crowd.data, kept).used[dropped]


def test_a_method_gets_only_the_settings_that_it_has_options_for():
    assert Settings(method="experts", phi=0.2, smoothing=1).method_options() == {"phi": 0.2, "as_published": False}
    assert Settings(method="majority", phi=0.2).method_options() == {}


def test_blocking_everyone_or_a_stranger_is_refused(crowd):
    with pytest.raises(InputError, match="Every annotator is blocked"):
        analyze(crowd.data, Settings(blocked=frozenset(crowd.data.annotator_ids)))
    with pytest.raises(InputError, match="'nobody' is not in the data"):
        analyze(crowd.data, Settings(blocked=frozenset({"nobody"})))


@pytest.mark.parametrize(
    ("items", "annotators", "labels", "limit"),
    [
        ("abc", "xxx", "010", "one annotator"),
        ("abc", "xyz", "010", "no item has more than one label"),
        ("aabb", "xyxy", "0000", "only one class"),
    ],
)
def test_thin_data_says_what_cannot_be_known(items, annotators, labels, limit):
    analysis = analyze(Annotations.from_columns(items, annotators, labels))
    assert any(limit in warning for warning in analysis.warnings)
    assert set(analysis.assessment.verdict) == {"undecided"}


def test_progress_stays_in_range_and_cancels(crowd):
    shares = []
    analyze(crowd.data, gold=only(crowd.truth, slice(0, 20)), progress=lambda share, _: shares.append(share))
    assert 0 <= min(shares) < 0.1 < 0.7 < max(shares) <= 1

    def cancel(_share, _doing):
        raise Cancelled

    with pytest.raises(Cancelled):
        analyze(crowd.data, progress=cancel)
