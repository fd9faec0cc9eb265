from dataclasses import replace

import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations
from crowdcore.engine.cells import Cells
from crowdcore.engine.opinions import _WeightedVote, second_opinions
from crowdcore.quality.roc import roc_points
from crowdcore.quality.skill import measure_skill
from crowdcore.rings.merging import representatives, under_first_members
from crowdcore.simulate import simulate_crowd


@pytest.mark.parametrize("n_classes", [2, 3, 40])
@pytest.mark.parametrize("with_ring", [False, True])
def test_opinions_equal_a_slow_vote_without_the_label_or_its_ring(n_classes, with_ring):
    crowd = simulate_crowd(60, experts=5, spammers=2, adversaries=1, colluders=3, classes=n_classes, labels_per_item=5)
    voice = np.where((crowd.kind == "colluder") & with_ring, 0, -1)
    data = replace(crowd.data, annotator=under_first_members(crowd.data, voice))
    spokesman = representatives(crowd.data, voice)
    vote = _WeightedVote(data, None, spokesman if with_ring else None)
    vote.fit(lambda *_: None)
    opinions, temperatures = vote.without_each_label(), vote.temperatures()
    for row, item in enumerate(data.item):
        others = (data.item == item) & (data.annotator != data.annotator[row]) & (spokesman == np.arange(data.n_labels))
        score = np.bincount(data.label[others], vote.weight[vote.habits.of_row[others]], n_classes)
        posterior = vote.prevalence * np.exp(score / temperatures[item])
        posterior /= posterior.sum()
        assert opinions.support[row] == pytest.approx(posterior[data.label[row]], rel=1e-4)
        if others.any():
            assert opinions.sure[row] == pytest.approx(posterior[opinions.answer[row]], rel=1e-4)
            assert posterior[opinions.answer[row]] >= posterior[data.label[others]].max() * (1 - 1e-6)


def test_a_lone_label_has_no_second_opinion_but_gold():
    data = Annotations.from_columns("xxyz", "abaa", [0, 0, 1, 1])
    opinions = second_opinions(data, gold=np.array([UNKNOWN, UNKNOWN, 0]))
    assert opinions.answer[2:].tolist() == [UNKNOWN, 0]
    assert (opinions.sure[3], opinions.support[3]) == (1, 0)


@pytest.mark.parametrize(("n_owners", "n_classes"), [(30, 2), (30, 6), (30, 500), (3, 1)])
def test_cells_agree_with_a_full_table(n_owners, n_classes):
    rng = np.random.default_rng(0)
    owner, label = rng.integers(n_owners, size=100), rng.integers(n_classes, size=100)
    full = np.zeros((n_owners, n_classes))
    np.add.at(full, (owner, label), 1)
    cells = Cells(owner, label, n_owners, n_classes)
    counts = cells.count()
    assert np.array_equal(counts, full[cells.owner, cells.label])
    assert np.array_equal(cells.total(counts), full.sum(axis=1))
    assert np.array_equal(cells.label[cells.leader(counts)], full.argmax(axis=1))


def test_against_known_answers_skill_and_roc_are_the_plain_rates():
    crowd = simulate_crowd(400, experts=2, spammers=1, adversaries=1, prevalence=[0.7, 0.3])
    data, opinions = crowd.data, second_opinions(crowd.data, gold=crowd.truth)
    skill, roc = measure_skill(data, opinions), roc_points(data, opinions, 1)
    for code in range(data.n_annotators):
        label, truth = data.label[data.annotator == code], crowd.truth[data.item[data.annotator == code]]
        sensitivity, false_alarm = label[truth == 1].mean(), label[truth == 0].mean()
        assert (roc.sensitivity[code], roc.false_alarm[code]) == pytest.approx((sensitivity, false_alarm), abs=1e-3)
        assert skill.value[code] == pytest.approx(sensitivity - false_alarm)
        assert skill.accuracy[code] == pytest.approx((label == truth).mean(), abs=2e-3)
        assert skill.above_guessing[code] == pytest.approx(np.corrcoef(label, truth)[0, 1] * np.sqrt(399), rel=1e-4)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_a_guessers_distance_from_guessing_is_standard_normal(n_classes):
    crowd = simulate_crowd(3000, experts=600, spammers=400, classes=n_classes, labels_per_item=20)
    z = measure_skill(crowd.data, second_opinions(crowd.data)).above_guessing[crowd.kind == "spammer"]
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.13)
