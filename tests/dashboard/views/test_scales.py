"""The pages of ratings and pairs, driven without a browser, and any small table through them."""

import json
from dataclasses import replace

import numpy as np
import pytest

from crowdcore import Annotations, Question, Settings, analyze
from crowdcore.data.comparisons import pair_question
from crowdcore.simulate import simulate_pairs, simulate_ratings
from dashboard.plots.pairs import pair_figures
from dashboard.plots.ratings import rating_figures
from dashboard.reading.dataset import Dataset
from dashboard.views.scales.annotators import ScaleAnnotatorsView
from dashboard.views.scales.pairs import PairConfidenceView, RankingView
from dashboard.views.scales.ratings import RatingAgreementView, RatingScoresView
from tests.dashboard.views.showing import shown

VIEWS = (ScaleAnnotatorsView, RatingScoresView, RatingAgreementView, RankingView, PairConfidenceView)


def page_of(view, question):
    return shown(view, Dataset(name="crowd", questions=(question,)))


def small_question(kind, seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([1, 2, 4, 9, 40]))
    item, who, label = (rng.integers(rng.choice(sizes), size=n) for sizes in ([1, 3, 12], [1, 2, 6], [1, 2, 3]))
    item, who = item.astype(str), who.astype(str)
    if kind == "rating":
        return Question(data=Annotations.from_columns(item, who, label * 2.5), kind=kind, anonymous=seed % 7 == 6)
    right = (item.astype(int) + rng.integers(1, 3, n)).astype(str)
    return pair_question(item, right, who, np.array(["left", "right", "tie"])[(label + seed) % 3]).question


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", ["rating", "pair"])
def test_any_small_table_gives_results_that_are_in_order(kind):
    for seed in range(60):
        question = small_question(kind, seed)
        data = question.data
        blocked = frozenset(data.annotator_ids[1:2] if seed % 2 else ())
        gold = {data.item_ids[0]: data.classes[-1]} if seed % 3 == 0 else None
        analysis = analyze(question, Settings(blocked=blocked), gold=gold)
        fit = analysis.consensus
        assert not ((fit.low > fit.score) | (fit.score > fit.high) | np.isinf(fit.high - fit.low)).any()
        assert ((analysis.doubt >= 0) & (analysis.doubt <= 1)).all()
        assert not analysis.assessment.is_bad.any()
        tables = [
            analysis.item_table(),
            analysis.annotator_table(),
            *(one() for one in analysis.more_tables().values()),
        ]
        assert "nan" not in " ".join([json.dumps(analysis.summary()).lower(), repr(analysis), *tables[1]["evidence"]])
        assert all(len(set(map(len, table.values()))) == 1 for table in tables)


@pytest.mark.parametrize("kind", ["rating", "pair"])
@pytest.mark.parametrize("seed", [0, 6, 11])
def test_small_tables_get_a_headline_and_figures(kind, seed):
    question = small_question(kind, seed)
    for view in (view for view in VIEWS if kind in view.kinds):
        page, workspace = page_of(view, question)
        assert page.headline.text and workspace.notice is None
    assert (rating_figures if kind == "rating" else pair_figures)(workspace.analysis)


def test_the_worst_rater_is_listed_first_and_their_answers_open_in_review():
    crowd = simulate_ratings(60, ordinary=5, spammers=1)
    page, workspace = page_of(ScaleAnnotatorsView, crowd.question)
    assert "(spammer)" in page.evidence.text
    page.table.pick(3)
    assert page.evidence.text.startswith(crowd.question.data.annotator_ids[workspace.selected])
    assert "(spammer)" not in page.evidence.text
    page.answers.table.pick(0)
    assert (workspace.page, workspace.item_to_review) == ("review", page.answers.table.frame["Item"][0])


def test_leaving_out_bad_and_blocked_raters_raises_the_reliability():
    page, workspace = page_of(RatingAgreementView, simulate_ratings(60, ordinary=5, spammers=2).question)
    with_all = page.table.frame["Value"]
    page.trusted_only = True
    assert (page.table.frame["Value"] > with_all).all() and "The same 5 raters" in page.design.text
    good = workspace.question.data.annotator_ids[np.argmin(workspace.analysis.assessment.is_bad)]
    workspace.decisions = replace(workspace.decisions, blocked=frozenset({good}))
    assert "The same 4 raters" in page.design.text


def test_picking_a_thing_lists_its_comparisons():
    page, _ = page_of(RankingView, simulate_pairs(30, 200).question)
    page.table.pick(25)
    assert page.items.table.frame["Item"].str.contains(page.table.frame["Thing"][25]).all()
    assert 0 < len(page.items.table.frame) < 40
