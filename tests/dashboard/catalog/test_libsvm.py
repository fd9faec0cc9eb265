import pytest

from crowdcore import InputError
from dashboard.catalog import libsvm
from dashboard.catalog.libsvm import learners_dataset, read_libsvm
from dashboard.reading.source import Source


def test_a_file_as_people_save_it_is_read():
    text = "\ufeff# made by hand\r\n+1 1:0.5 900:2 \r\n\r\n-1\tqid:3\t7:1e-1 # a note\r\n1.0\r\n"
    features, classes = read_libsvm(Source("a.txt", text.encode()))
    assert classes == ["1", "-1", "1"]
    assert features.tolist() == [[0.5, 0, 2], [0, 0.1, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "has no features"),
        (b"item,worker,label\n", "line 1: cannot read 'item,worker,label'"),
        (b"1 1:2\n0 3:", "line 2: cannot read '3:'"),
        (b"1 1:nan", "cannot read '1:nan'"),
        (b"1 99999999999999999999:1", "line 1"),
        (b"BZh91AY&SY\xff\x00", "compressed"),
        (b"1 1:1\n2 1:2\n3 1:3\n" * 5, "needs two classes, and this data has 3"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(content, cause):
    with pytest.raises(InputError, match=rf"bad\.txt.*{cause}"):
        learners_dataset(Source("bad.txt", content))


def test_a_file_too_large_for_the_learners_is_refused(monkeypatch):
    monkeypatch.setattr(libsvm, "MAX_CELLS", 3)
    with pytest.raises(InputError, match="2 items and 2 features"):
        read_libsvm(Source("a.txt", b"1 1:1\n0 2:1"))
