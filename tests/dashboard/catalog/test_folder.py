import pytest

from crowdcore import InputError
from dashboard.catalog.folder import list_folder


@pytest.fixture
def served(tmp_path):
    names = ["birds/label.csv", "birds/truth.csv", "birds/README.md", "two/a.tsv", "two/b.json", "two/Gold.csv"]
    for name in (*names, "loose.xlsx", "~$loose.xlsx", ".hidden/x.csv", "too/deep/x.csv", "../outside/secret.csv"):
        path = tmp_path / "served" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    return tmp_path / "served"


def test_datasets_are_listed_with_their_known_answers(served):
    found = [(one.name, one.gold and one.gold.name, one.truth and one.truth.name) for one in list_folder(served)]
    assert found == [
        ("birds", None, "truth.csv"),
        ("two/a.tsv", "Gold.csv", None),
        ("two/b.json", "Gold.csv", None),
        ("loose.xlsx", None, None),
    ]


def test_links_lead_nowhere_outside_the_folder(served):
    before = list_folder(served)
    (served / "link").symlink_to(served.parent / "outside")
    (served / "link.csv").symlink_to(served.parent / "outside" / "secret.csv")
    (served / "loop.csv").symlink_to("loop.csv")
    assert list_folder(served) == before
    birds = before[0]
    assert birds.read(birds.labels).content == b"birds/label.csv"
    birds.labels.unlink()
    with pytest.raises(InputError, match=r"^label\.csv cannot be read"):
        birds.read(birds.labels)
    birds.labels.symlink_to(served.parent / "outside" / "secret.csv")
    with pytest.raises(InputError, match="no longer in the served folder"):
        birds.read(birds.labels)
