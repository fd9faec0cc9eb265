import pandas as pd

from crowdcore.simulate import simulate_crowd
from tests.command import crowdcore


def write_crowd(folder, n_classes):
    crowd = simulate_crowd(200, experts=5, classes=n_classes)
    folder.mkdir()
    labels = {"item": crowd.data.item, "worker": crowd.data.annotator, "label": crowd.data.label}
    pd.DataFrame(labels).to_csv(folder / "label.csv", index=False)
    pd.DataFrame({"item": range(200), "truth": crowd.truth}).to_csv(folder / "truth.csv", index=False)
    return folder


def test_a_figure_is_written_as_data_and_as_a_page(tmp_path):
    for out in ("first", "again"):
        result = crowdcore("reproduce", "experts-figure-1", "--out", tmp_path / out, "--seed", 3)
    assert (result.code, "1 of 1 held" in result.out) == (0, True)
    points = pd.read_csv(tmp_path / "first" / "experts-figure-1.csv")
    assert points["series"].value_counts().to_dict() == {"Spammers": 80, "Experts": 20, "Chance": 2}
    assert pd.read_csv(tmp_path / "first" / "claims.csv")["held"].tolist() == [True]
    assert "ExpertS Figure 1" in (tmp_path / "first" / "index.html").read_text(encoding="utf-8")
    assert points.equals(pd.read_csv(tmp_path / "again" / "experts-figure-1.csv"))


def test_baleas_figures_can_use_the_users_crowd(tmp_path):
    folder = write_crowd(tmp_path / "birds", 2)
    result = crowdcore("reproduce", "balea-figure-3", "--quick", "--data", folder, "--out", tmp_path / "out")
    assert result.code == 0
    assert "birds" in (tmp_path / "out" / "balea-figure-3.csv").read_text(encoding="utf-8")


def test_bad_input_is_named_before_anything_is_written(tmp_path):
    cases = {
        "experts-table-1": ("table-9",),
        "label.csv and truth.csv": ("--data", tmp_path),
        "needs two classes": ("--data", write_crowd(tmp_path / "dogs", 3)),
    }
    for remedy, arguments in cases.items():
        result = crowdcore("reproduce", *arguments, "--out", tmp_path / "out")
        assert (result.code, remedy in result.err) == (2, True)
    assert not (tmp_path / "out").exists()
