"""Blocking, keeping and paying, driven without a browser."""

from dataclasses import replace

import numpy as np
import pytest
from panel.util import edit_readonly

from dashboard.reading import read_again, read_dataset
from dashboard.reading.dataset import Source
from dashboard.views.overrides import OverridesView
from tests.dashboard.views.showing import shown
from tests.mturk_batch import mturk_batch
from tests.studies import write_study


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = write_study(tmp_path_factory.mktemp("study") / "study.csv")
    return read_dataset([Source(path.name, path.read_bytes())])


def confirm(view, button):
    button.clicks += 1
    view._dialog.confirm()


def test_a_block_changes_exactly_the_labels_that_its_preview_listed_in_every_question(study):
    view, workspace = shown(OverridesView, study)
    before, best = workspace.results, ["sim-1", "sim-2", "sim-3"]
    view._propose_standing(best, "blocked")
    assert workspace.results is before
    listed = set(zip(view._changes.frame["Question"], view._changes.frame["Item"], strict=True))
    view._dialog.confirm()
    assert listed == {
        (name, one.data.item_ids[item])
        for name, one in workspace.results.items()
        for item in np.flatnonzero(one.answer != before[name].answer)
    }
    assert {question for question, _ in listed} == set(before)
    view._propose_standing(best, "kept")
    view._dialog.confirm()
    assert (workspace.decisions.blocked, workspace.decisions.kept) == (set(), set(best))


def test_blocking_everyone_cannot_be_confirmed_and_no_proposal_outlives_its_data(study):
    view, workspace = shown(OverridesView, study)
    view._propose_standing(list(study.annotator_ids), "blocked")
    assert "Every annotator is blocked" in view._consequence.text
    view._dialog.confirm()
    view._propose_pay(["sim-1"], "reject")
    workspace.open(replace(study, name="other"))
    view._dialog.confirm()
    assert not workspace.decisions


def test_buttons_and_the_download_reach_nobody_whom_the_search_hides(study):
    view, workspace = shown(OverridesView, study)
    view._table.pick(0)
    assert view._chosen.text.startswith("sim-6 (spammer)")
    with edit_readonly(view._search):
        view._search.value_input = "sim-2"
    assert all(button.disabled for button in (*view._actions, view._block_all))
    assert list(view._matching()["Annotator"]) == ["sim-2"]
    confirm(view, view._actions[0])
    confirm(view, view._approve_all)
    assert (workspace.decisions.blocked, workspace.decisions.payments) == (set(), {"sim-2": "approve"})


def test_a_model_is_neither_paid_nor_blocked_by_suggestion(study):
    view, workspace = shown(OverridesView, study)
    assert not view._block_all.disabled
    workspace.decisions = replace(workspace.decisions, models=frozenset(["sim-6"]))
    assert view._block_all.disabled
    confirm(view, view._approve_all)
    assert set(workspace.decisions.payments) == set(study.annotator_ids) - {"sim-6"}


def test_a_verdict_that_is_withheld_suggests_no_block(study):
    view, workspace = shown(OverridesView, study)
    waiting = {name: replace(one, withheld="Choose the kind first.") for name, one in workspace.results.items()}
    workspace.results = replace(workspace.results, analyses=waiting)
    assert view._block_all.disabled
    assert view._withheld.text == "Choose the kind first."


def test_a_pay_decision_covers_a_later_batch_only_once_it_is_confirmed_again():
    first, second = Source("1.csv", mturk_batch(n_items=30)), Source("2.csv", mturk_batch(first=30, n_items=10))
    view, workspace = shown(OverridesView, read_dataset([first]))
    workspace.decisions = workspace.decisions.with_payment(["A4"], "approve").with_payment(["A5"], "reject")
    workspace.revise(read_again(workspace.dataset, more=[second]))
    assert workspace.decisions.payments_in(first.checksum) == {"A4": "approve", "A5": "reject"}
    assert workspace.decisions.payments_in(second.checksum) == {}
    assert "reject (earlier batches)" in set(view._table.frame["Pay"])
    assert {"A4", "A5"} & view._roster.to_approve == {"A4"}
    view._propose_pay(["A4"], "approve")
    view._dialog.confirm()
    assert workspace.decisions.payments_in(second.checksum) == {"A4": "approve"}


def test_only_open_assignments_can_be_rejected():
    batch = mturk_batch(n_items=30).replace(b'"A4","Submitted"', b'"A4","Approved"', 4)
    batch = batch.replace(b'"A5","Submitted"', b'"A5","Approved"')
    view, workspace = shown(OverridesView, read_dataset([Source("1.csv", batch)]))
    view._propose_pay(["A4"], "reject")
    assert view._consequence.text.startswith("Reject 26 open assignments by A4? These go unpaid")
    assert "already approved 4 and rejected 0" in view._consequence.text
    view._propose_pay(["A5"], "reject")
    assert view._consequence.text.startswith("There is nothing to reject for A5. MTurk has already approved 30")
    view._dialog.confirm()
    assert not workspace.decisions.payments
