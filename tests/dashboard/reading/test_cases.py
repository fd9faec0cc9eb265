"""Small files in the shapes of real ones, each read by the command as `expected.json` says."""

import json
from pathlib import Path

import pytest

from tests.command import crowdcore

CASES = Path(__file__).parents[2] / "cases"


@pytest.mark.parametrize(
    "case",
    json.loads((CASES / "expected.json").read_text()),
    ids=lambda case: " ".join([*case["files"], *case.get("args", ())]),
)
def test_a_case_is_read_as_expected(case, tmp_path):
    files = [CASES / name for name in case["files"]]
    run = crowdcore("analyze", *files, *case.get("args", ()), "--method", "majority", "--out", tmp_path)
    assert case.get("must_say", "") in run.err
    assert run.code in ((0,) if "labels" in case else (0, 2)), run.err
    if "labels" in case:
        summary = json.loads((tmp_path / "summary.json").read_text())
        for count in ("items", "annotators", "labels"):
            assert summary[count] == case[count]
        assert set(summary["classes"]) == set(case.get("classes", summary["classes"]))
