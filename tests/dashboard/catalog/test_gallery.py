import csv
import socket
from dataclasses import replace
from hashlib import sha256

import pytest

from crowdcore import Cancelled, InputError
from dashboard.catalog import gallery
from dashboard.catalog.gallery import MIRROR_VARIABLE, PUBLIC_SETS, fetch
from tests import public_data
from tests.command import crowdcore
from tests.dataset_host import dataset_host

LABELS = b"item,worker,label\n" + b"".join(b"%d,%d,%d\n" % (n // 3, n % 3, n // 3 % 2) for n in range(9000))
TRUTH = b"item,truth\n0,0\n1,1\n"
TOY = replace(
    PUBLIC_SETS["rte"],
    name="toy",
    folder="toy",
    label_sha256=sha256(LABELS).hexdigest(),
    truth_sha256=sha256(TRUTH).hexdigest(),
)


@pytest.fixture
def contents():
    return {"toy/label.csv": LABELS, "toy/truth.csv": TRUTH}


@pytest.fixture(autouse=True)
def host(contents, monkeypatch, tmp_path):
    with dataset_host(contents) as server:
        monkeypatch.setenv(MIRROR_VARIABLE, server.url)
        monkeypatch.setenv("CROWDCORE_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


def test_a_download_reports_progress_and_is_not_repeated(host):
    shares = []
    assert not TOY.is_downloaded
    paths = fetch(TOY, lambda share, _doing: shares.append(share))
    assert [path.read_bytes() for path in paths] == [LABELS, TRUTH]
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.5 < shares[-1] == 1
    assert fetch(TOY) == paths
    assert len(host.asked) == 2


def test_a_damaged_copy_in_the_cache_is_replaced():
    fetch(TOY)[0].write_bytes(b"damaged")
    assert fetch(TOY)[0].read_bytes() == LABELS


def test_a_wrong_checksum_leaves_nothing_behind(contents):
    contents["toy/label.csv"] = b"<html>Sign in</html>"
    with pytest.raises(InputError, match="checksum"):
        fetch(TOY)
    assert list(TOY.cache.iterdir()) == []


def test_a_cancelled_download_leaves_nothing_behind():
    def cancel(_share, _doing):
        raise Cancelled

    with pytest.raises(Cancelled):
        fetch(TOY, cancel)
    assert list(TOY.cache.iterdir()) == []


def test_a_missing_file_is_told_from_being_offline(contents):
    contents.clear()
    with pytest.raises(InputError, match="error 404"):
        fetch(TOY)


def test_offline_there_is_a_clear_message_and_the_cache_still_serves(monkeypatch):
    paths = fetch(TOY)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv(MIRROR_VARIABLE, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        result = crowdcore("fetch", "bluebird")
        assert fetch(TOY) == paths
    assert result.code == 2
    assert "offline" in result.err


def test_the_command_lists_without_downloading_and_refuses_an_unknown_name(host):
    assert all(name in crowdcore("fetch").out for name in PUBLIC_SETS)
    result = crowdcore("fetch", "bluebird", "../nonsense")
    assert (result.code, host.asked) == (2, [])
    assert "zencrowd_us" in result.err


def test_the_command_fetches_all_thirteen_sets_with_their_credit(contents, tmp_path):
    reference = public_data.folder() / "datasets"
    with (reference / "sources.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            path = row["url"].removeprefix(f"{gallery._ADDRESS}/")
            contents[path] = (reference / row["dataset"] / row["file"]).read_bytes()
    result = crowdcore("fetch", "--all", "--out", tmp_path / "sets")
    assert (result.code, len(PUBLIC_SETS)) == (0, 13)
    for name, entry in PUBLIC_SETS.items():
        data, _ = public_data.load(name)
        assert (entry.items, entry.annotators, entry.classes) == (data.n_items, data.n_annotators, data.n_classes)
        assert (tmp_path / "sets" / name / "truth.csv").read_bytes() == (reference / name / "truth.csv").read_bytes()
        assert entry.credit in result.out
