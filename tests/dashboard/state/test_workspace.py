from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from crowdcore.data.decisions import Decisions, Review, Step
from dashboard.catalog.samples import load_sample
from dashboard.commands.inputs import load_dataset
from dashboard.state.link import apply_query, linked_parameters, query_of
from dashboard.state.origin import Origin
from dashboard.state.workspace import Workspace
from tests.studies import write_study


@pytest.fixture
def workspace():
    workspace = Workspace(load_sample("carcinoma"), origin=Origin("sample", "carcinoma"))
    workspace.start()
    return workspace


def test_a_slider_refits_only_a_method_that_reads_it(workspace):
    before = workspace.analysis
    workspace.fit.phi = 0.5
    assert workspace.analysis is before
    workspace.fit.method = "experts"
    n_used = workspace.analysis.consensus.used.sum()
    workspace.fit.phi = 0.01
    assert workspace.analysis.consensus.used.sum() > n_used


def test_other_data_clears_the_decisions_and_a_revision_keeps_them(workspace):
    item = workspace.question.data.item_ids[0]
    workspace.decisions = Decisions(blocked=frozenset({"A", "gone"}))
    workspace.record(Review((Step(item, "carcinoma"), Step("gone", "carcinoma"))))
    workspace.revise(replace(workspace.dataset))
    assert workspace.analysis.consensus.labels[0] == "carcinoma"
    assert workspace.analysis.settings.blocked == {"A"}
    assert "gone" in workspace.review.rulings
    workspace.open(load_sample("caries"))
    assert workspace.decisions == Decisions()
    assert workspace.analysis.data is workspace.question.data


def test_a_method_that_cannot_run_says_so_and_leaves_no_stale_result(workspace):
    workspace.open(load_sample("reviews"))
    workspace.fit.method = "spem"
    assert workspace.analysis is None
    assert "needs two classes" in workspace.notice.text
    workspace.fit.method = "majority"
    assert workspace.analysis.consensus.method == "majority"
    assert workspace.notice is None


def test_tabs_share_nothing(workspace):
    workspace.fit.phi = 0.3
    workspace.decisions = Decisions(blocked=frozenset({"A"}))
    other = Workspace(load_sample("carcinoma"))
    assert (other.fit.phi, other.decisions.blocked) == (None, frozenset())


def test_a_link_carries_the_page_the_sample_and_the_sliders(workspace):
    workspace.page = "budget"
    workspace.fit.param.update(phi=0.25, k=3, phi_as_published=True, method="experts", seed=7)
    query = dict(parse_qsl(query_of(workspace)))
    assert query["sample"] == "carcinoma"
    assert "lam" not in query
    reader = Workspace(workspace.dataset)
    assert apply_query(reader, query) == []
    assert (reader.page, reader.settings) == ("budget", workspace.settings)


@pytest.mark.parametrize("query", [{"phi": "2"}, {"phi": "NaN"}, {"k": "many"}, {"method": "best"}, {"seed": "[1]"}])
def test_a_bad_value_in_a_link_is_named_and_changes_nothing(workspace, query):
    before = workspace.settings
    assert apply_query(workspace, query) == list(query)
    assert workspace.settings == before


def test_no_two_linked_settings_share_a_name(workspace):
    names = [name for _, name in linked_parameters(workspace)]
    assert len(names) == len({*names} - {"sample", "crowd", "set", "public", "project", "question", "kind", "theme"})


def test_switching_question_fits_nothing_again_and_loses_nothing(tmp_path):
    workspace = Workspace(load_dataset([write_study(tmp_path / "labels.csv")]))
    workspace.start()
    workspace.show_question("tone")
    other, item = workspace.results["topic/../x"], workspace.question.data.item_ids[0]
    workspace.selected = workspace.question.data.annotator_index["sim-6"]
    workspace.record(Review((Step(item, "curt"),)))
    workspace.show_question("topic/../x")
    assert (workspace.analysis, workspace.rulings) == (other, {})
    assert workspace.question.data.annotator_ids[workspace.selected] == "sim-6"
    workspace.decisions = replace(workspace.decisions, blocked=frozenset({"sim-6"}))
    workspace.show_question("tone")
    assert workspace.rulings == {item: "curt"}
    assert [one.settings.blocked for one in workspace.results.values()] == [{"sim-6"}] * 2


def test_no_watcher_sees_results_of_other_labels(workspace):
    seen = []

    def look(*_events):
        analysis, results = workspace.analysis, workspace.results
        seen.append(
            (
                analysis is None or analysis.data is workspace.question.data,
                results is None or results.study is workspace.dataset,
            )
        )

    workspace.param.watch(look, ["dataset", "question", "analysis", "results", "decisions"])
    workspace.decisions = Decisions(blocked=frozenset({"A"}))
    workspace.open(load_sample("caries"))
    workspace.revise(load_sample("carcinoma"))
    assert set(seen) == {(True, True)}
