"""version1.crowdcore stands for every project that users have saved. Never write it again: make the code read it."""

from pathlib import Path

import numpy as np

from dashboard.projects import Decisions, read_project, with_reading
from dashboard.reading.dataset import Source
from dashboard.state.saved import SavedState
from tests.command import crowdcore
from tests.mturk_batch import WORKERS, rows_of

PATH = Path(__file__).with_name("version1.crowdcore")


def opened():
    return with_reading(read_project(Source(PATH.name, PATH.read_bytes())))


def test_its_data_opens_whole():
    dataset = opened().dataset
    data = dataset.data
    assert (data.item_ids, data.annotator_ids) == (tuple(f"HIT{number}" for number in range(3, 15)), WORKERS)
    assert (data.classes, dataset.ordered, dataset.positive) == (("low", "mid", "high"), True, 1)
    assert (data.n_labels, data.label[:8].tolist()) == (72, [2, 0, 0, 0, 0, 0, 1, 1])
    assert (dataset.gold[:3].tolist(), dataset.truth[:3].tolist()) == ([0, -1, -1], [-1, 1, 2])
    assert (dataset.seconds[:3].tolist(), dataset.timestamps[0]) == ([5, 6, 7], 1_767_632_580)
    assert dataset.item_text[0] == '=1+1 </script> café, "3"\nsecond line'
    assert dataset.item_image[0] == "https://example.org/HIT3.png"
    assert [source.name for source in (*dataset.sources, dataset.gold_source, dataset.truth_source)] == [
        "first.csv", "second.csv", "gold.csv", "truth.csv",
    ]  # fmt: skip
    assert (dataset.options.question, dataset.options.repeats) == ("tone", "first")
    assert dataset.options.rename == (("lo", "low"),)


def test_every_setting_and_decision_is_restored():
    work, state = opened().work, SavedState.fresh()
    assert state.restore(work) == []
    assert (state.fit.method, state.fit.seed, state.policy.sigma, state.plan.label_price) == ("majority", 7, 0.5, 0.4)
    assert list(state.review.rulings) == ["HIT7", "HIT6"]
    assert state.capture().decisions == Decisions(
        rulings={"HIT7": "high", "HIT6": "low"},
        skipped=frozenset({"HIT8"}),
        blocked=frozenset({"=1+1"}),
        kept=frozenset({"A5"}),
        payments={"A4": "approve", "=1+1": "reject"},
    )


def test_it_gives_its_results_and_its_mturk_files(tmp_path):
    result = crowdcore("export", PATH, "--out", tmp_path, "--only", "csv,mturk")
    assert "first_reviewed.csv: 9 assignments approved and 9 rejected" in result.out
    labels = [row[1] for row in rows_of((tmp_path / "items.csv").read_bytes())[1:]]
    expected = np.resize(["low", "mid", "high"], 12).tolist()
    expected[4] = "high"  # The ruling on HIT7 goes against the vote.
    assert labels == expected
