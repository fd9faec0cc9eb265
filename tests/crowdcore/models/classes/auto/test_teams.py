"""Teams that each label their own items, of which the last is unlike the others."""

import numpy as np
import pytest

from crowdcore import Annotations, aggregate, analyze

GOOD = 0.85
N_ITEMS = 120


def teams(last, seed, n_classes=3, n_items=N_ITEMS, n_good_teams=4):
    """`last` has each member's chance of knowing an item. The last team's items and members have the last codes."""
    rng, rows = np.random.default_rng(seed), []
    truth = rng.integers(n_classes, size=(n_good_teams + 1) * n_items)
    for item, answer in enumerate(truth):
        team = item // n_items
        for member, skill in enumerate(last if team == n_good_teams else [GOOD] * len(last)):
            rows.append((item, team * len(last) + member, answer if rng.random() < skill else rng.integers(n_classes)))
    return Annotations.from_columns(*zip(*rows, strict=True)), truth


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("last", [(GOOD, 0), (GOOD, 0, 0), (0.15,) * 5])
def test_nobody_is_judged_by_a_team_that_does_not_agree(last, n_classes):
    for seed in range(5):
        analysis = analyze(teams(last, seed, n_classes)[0])
        found, real = analysis.assessment, np.add(last, (1 - np.array(last)) / n_classes)
        assert set(found.verdict[-len(last) :]) == {"undecided"}
        assert set(found.verdict[: -len(last)]) <= {"expert", "ordinary"}
        assert np.all((found.low[-len(last) :] <= real) & (real <= found.high[-len(last) :]))
        assert sum(f"Their {N_ITEMS} items may be too hard" in text for text in analysis.warnings) == 1


def test_the_confidence_on_a_guessing_teams_items_is_near_chance():
    confidence = np.array([aggregate(teams((0, 0, 0), seed)[0]).confidence for seed in range(5)])
    assert confidence[:, -N_ITEMS:].mean() == pytest.approx(1 / 3, abs=0.1)
    assert confidence[:, :-N_ITEMS].mean() > 0.85


def test_gold_lets_such_a_team_be_judged():
    data, truth = teams((GOOD, 0, 0), 0)
    verdict = analyze(data, gold={item: truth[item] for item in range(len(truth))[-80:]}).verdict
    assert verdict[-3] in ("expert", "ordinary")
    assert verdict[-2:].tolist() == ["spammer", "spammer"]


def test_two_good_members_still_expose_a_third():
    assert analyze(teams((GOOD, GOOD, 0), 0)[0]).verdict[-1] == "spammer"


def test_many_small_teams_are_taken_to_be_like_the_rest():
    split = aggregate(teams((GOOD,) * 3, 0, n_items=5, n_good_teams=400)[0]).crowd.split_teams
    assert split is None or split.members.mean() < 0.02
