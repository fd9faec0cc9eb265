from collections import Counter

import numpy as np
import pytest

from crowdcore import InputError
from crowdcore.data.annotations import is_last_of_pair
from crowdcore.simulate import (
    UCI_SHAPES,
    add_colluders,
    add_copiers,
    add_spammers,
    balea_scenario,
    experts_scenario,
    simulate_crowd,
)


def sheet(crowd):
    """Annotators × items, with -1 where there is no label."""
    labels = np.full((crowd.data.n_annotators, crowd.data.n_items), -1)
    labels[crowd.data.annotator, crowd.data.item] = crowd.data.label
    return labels


@pytest.mark.parametrize("classes", [2, ("cat", "dog", "fox", "owl")])
def test_each_kind_behaves_as_named(classes):
    crowd = simulate_crowd(4000, experts=4, ordinary=4, spammers=4, adversaries=4, colluders=4, classes=classes)
    labels, chance = sheet(crowd), 1 / crowd.data.n_classes
    accuracy = (labels == crowd.truth).mean(axis=1)
    ranges = {"expert": (0.75, 0.95), "ordinary": (0.6, 0.75), "adversary": (0.05, 0.25)}
    for kind, (low, high) in (ranges | dict.fromkeys(("spammer", "colluder"), (chance, chance))).items():
        own = accuracy[crowd.kind == kind]
        assert len(own) == 4
        assert low - 0.03 < own.min() <= own.max() < high + 0.03
    assert len(np.unique(labels[crowd.kind == "colluder"], axis=0)) == 1


@pytest.mark.parametrize("labels_per_item", [1, 7, 30])
def test_a_sparse_crowd_gives_each_item_distinct_annotators_evenly(labels_per_item):
    data = simulate_crowd(4000, experts=40, labels_per_item=labels_per_item).data
    assert set(data.labels_per_item) == {labels_per_item}
    assert is_last_of_pair(data.item, data.annotator).all()
    assert data.labels_per_annotator == pytest.approx(100 * labels_per_item, rel=0.35)


def test_the_seed_decides_everything():
    first, again, other = (sheet(simulate_crowd(experts=3, spammers=3, seed=seed)) for seed in (5, 5, 6))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("shape", UCI_SHAPES)
def test_the_experts_scenario_has_the_papers_sizes(shape):
    crowd = experts_scenario(shape=shape)
    assert (crowd.data.n_items, crowd.truth.sum()) == UCI_SHAPES[shape]
    assert Counter(crowd.kind.tolist()) == {"expert": 15, "spammer": 85}


def test_spammers_spread_evenly_along_the_diagonal():
    data = simulate_crowd(200, spammers=2000).data
    quartiles = np.quantile(data.class_counts[:, 1] / 200, [0.25, 0.5, 0.75])
    assert quartiles == pytest.approx([0.25, 0.5, 0.75], abs=0.04)


def test_planting_leaves_the_original_labels_in_place():
    base = simulate_crowd(100, experts=20, labels_per_item=3)
    planted = add_spammers(add_spammers(base.data, 2, labels_each=30), 3, labels_each=500)
    assert np.array_equal(sheet(planted)[:20], sheet(base))
    assert planted.data.labels_per_annotator[20:].tolist() == [30, 30, 100, 100, 100]
    assert planted.kind.tolist() == ["original"] * 20 + ["spammer"] * 5
    assert len(set(planted.data.annotator_ids)) == 25
    assert add_colluders(base, 0).data.n_labels == 300


def test_planted_colluders_know_nothing_of_a_truth_from_the_same_seed():
    crowd = add_colluders(balea_scenario(colluders=0, seed=7), 2, noise=0.1, seed=7)
    first, second = sheet(crowd)[6:]
    assert np.mean(first == crowd.truth) == pytest.approx(0.5, abs=0.03)
    assert np.mean(first == second) == pytest.approx(0.9**2 + 0.1**2, abs=0.02)


def test_copiers_outnumber_the_honest_labels_or_follow_their_source():
    base = simulate_crowd(100, experts=20, labels_per_item=4)
    assert set(add_copiers(base).data.labels_per_item) == {4 + 6}
    assert np.array_equal(sheet(add_copiers(base, 2, source=3))[20:], sheet(base)[[3, 3]])


@pytest.mark.parametrize(
    "settings",
    [
        {"experts": 0}, {"spammers": -1}, {"n_items": 0}, {"classes": 1}, {"labels_per_item": 0},
        {"prevalence": 2}, {"expert_accuracy": (0.9, 0.7)}, {"colluder_noise": 10}, {"seed": -1},
        {"n_items": 10**6, "experts": 10**4}, {"spammers": 0.5},
    ],
)  # fmt: skip
def test_impossible_crowds_are_refused(settings):
    with pytest.raises(InputError):
        simulate_crowd(**{"experts": 3, **settings})
