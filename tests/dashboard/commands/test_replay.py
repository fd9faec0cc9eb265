import json

import pytest

from tests.command import crowdcore
from tests.public_data import folder


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """The five learners on a LIBSVM file, and ten cheaters, as `crowdcore learners` writes them."""
    home = tmp_path_factory.mktemp("crowd")
    lines = (f"{(-1) ** row:+} 1:{(-1) ** row + row % 7 / 3:.2f} 2:{row % 5}" for row in range(1000))
    (home / "items.txt").write_text("\n".join(lines))
    assert crowdcore("learners", home / "items.txt", "--cheaters", 10, "--out", home).code == 0
    return home / "labels.csv", "--truth", home / "truth.csv"


@pytest.fixture
def summary(tmp_path):
    def run(*arguments):
        done = crowdcore("replay", *arguments, "--out", tmp_path)
        assert done.code == 0, done.err
        return json.loads((tmp_path / "summary.json").read_text(encoding="utf-8"))

    return run


def test_the_summary_has_accuracy_and_spending(crowd, summary):
    full, thrifty = (summary(*crowd, "--policy", name) for name in ("EW", "EW-All"))
    assert (full["items"], full["annotators"], full["label_share"], full["query_share"]) == (800, 15, 1, 1)
    assert full["regret"] <= full["regret_bound"]
    assert thrifty["accuracy"] > 0.8
    assert thrifty["label_share"] < 0.7
    assert thrifty["query_share"] < 0.5


def test_each_flag_reaches_the_policy(crowd, summary):
    usual = summary(*crowd)
    assert summary(*crowd) == usual
    assert summary(*crowd, "--sigma", 1e-4)["label_share"] < usual["label_share"]
    assert summary(*crowd, "--delta", 5)["query_share"] > usual["query_share"]
    by_beta = [summary(*crowd, "--policy", "WAGF", "--beta", beta)["query_share"] for beta in (0.001, 0.5)]
    assert by_beta[0] > by_beta[1]
    assert summary(*crowd, "--as-published")["unpaid_label_share"] > usual["unpaid_label_share"] == 0
    assert summary(*crowd, "--cheaters", 3)["annotators"] == 18
    for flag in (["--eta", 2], ["--seed", 1], ["--published-margin"], ["--charge-unasked"], ["--folds", 4]):
        assert summary(*crowd, *flag)["regret"] != usual["regret"]


def test_bad_input_exits_with_2_and_the_remedy(crowd, tmp_path):
    for arguments, remedy in [
        (crowd[:1], "--truth"),
        ((*crowd, "--policy", "best"), "EW-All"),
        ((*crowd, "--sigma", 0), "above 0"),
    ]:
        done = crowdcore("replay", *arguments, "--out", tmp_path / "out")
        assert (done.code, remedy in done.err) == (2, True), done.err
    assert not (tmp_path / "out").exists()


def test_four_classes_work_with_ew_and_are_refused_by_gf(summary, tmp_path):
    dog = folder() / "datasets" / "dog"
    files = dog / "label.csv", "--truth", dog / "truth.csv"
    assert summary(*files, "--policy", "MAEW")["accuracy"] > 0.78
    done = crowdcore("replay", *files, "--policy", "GF", "--out", tmp_path)
    assert done.code == 2
    assert "needs two classes" in done.err


def test_the_learners_run_on_generated_features(summary, tmp_path):
    assert crowdcore("learners", "--out", tmp_path).code == 0
    assert summary(tmp_path / "labels.csv", "--truth", tmp_path / "truth.csv", "--policy", "EW")["accuracy"] > 0.85
