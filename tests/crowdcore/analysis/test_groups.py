from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from crowdcore import Annotations, InputError, Question, Study, analyze
from crowdcore.analysis.groups import compare_groups
from crowdcore.quality.means import Means
from crowdcore.simulate import simulate_opinions, simulate_ratings
from tests.public_studies import read_study


def by_team(analysis, teams):
    attributes = {"team": dict(zip(analysis.data.annotator_ids, teams, strict=True))}
    return compare_groups(Study(questions=(analysis.question,), annotator_attributes=attributes), analysis, "team")


def test_means_are_students_and_welchs():
    rng = np.random.default_rng(0)
    wide, narrow = rng.normal(0.5, 2, 150), rng.normal(0, 1, 400)
    means = Means.of(np.repeat([0, 1, 2], [150, 400, 1]), 4, np.concatenate([wide, narrow, [7]]))
    low, high = means.interval()
    assert (low[0], high[0]) == pytest.approx(stats.ttest_1samp(wide, 0).confidence_interval(), abs=0.005)
    assert means[0].p_value(means[1]) == pytest.approx(stats.ttest_ind(wide, narrow, equal_var=False).pvalue, rel=0.1)
    assert means.value[2] == 7
    assert np.isnan([low[2], means.value[3], means[0].p_value(means[2])]).all()


def test_many_labels_by_few_people_do_not_make_chance_significant():
    crowd = simulate_opinions(600, majority=12, harshness=0.8)
    analysis = analyze(crowd.data, kind="opinion")
    teams = [np.random.default_rng(seed).permutation(list("ab") * 6).tolist() for seed in range(60)]
    assert np.mean([by_team(analysis, one).differ.any() for one in teams]) <= 0.1
    table = by_team(analysis, np.where(crowd.harshness > np.median(crowd.harshness), "harsh", "mild").tolist()).table()
    assert (table["above"].tolist(), table["below"].tolist()) == (["mild", ""], ["", "harsh"])


def test_groups_that_saw_different_items_are_not_called_different():
    crowd = simulate_opinions(600, majority=12, labels_per_item=12, harshness=0)
    data = crowd.data
    sees = (data.annotator < 6) == (crowd.shares[data.item, 1] > 0.5)
    apart, overlapping = (analyze(data.where(sees | (data.item < shared)), kind="opinion") for shared in (0, 100))
    assert "nothing can be compared" in by_team(apart, "aaaaaabbbbbb").finding
    assert "do not differ" in by_team(overlapping, "aaaaaabbbbbb").finding


def test_the_two_groups_on_brexit_differ_by_their_plain_shares():
    study = read_study("opinions", "brexit")
    analysis = analyze(study.question(), kind="opinion")
    table, data = compare_groups(study, analysis, "group").table(), analysis.data
    group = np.array([study.annotator_attributes["group"][name] for name in data.annotator_ids])[data.annotator]
    assert table["mean"] == pytest.approx([data.label[group == name].mean() for name in table["group"]])
    assert table["differs"].all()


def test_ratings_by_a_column_of_the_items():
    question = simulate_ratings(300, seed=1).question
    system = np.where(question.true_scores > 4.5, "good", np.array(["x", "y", ""])[np.arange(300) % 3])
    question = replace(question, item_attributes={"system": tuple(system.tolist())})
    analysis = analyze(question)
    table = compare_groups(Study(questions=(question,)), analysis, "system").table()
    assert table["mean"] == pytest.approx(
        [analysis.item_table()["score"][system == name].mean() for name in table["group"]]
    )
    assert dict(zip(table["group"], table["above"], strict=True)) == {"good": "x; y", "x": "", "y": ""}


def test_a_column_that_is_missing_or_has_a_value_for_each_item_is_refused():
    data = Annotations.from_columns(range(300), ["ann"] * 300, [0, 1] * 150)
    question = Question(data=data, item_attributes={"url": tuple(map(str, range(300)))})
    for column, message in (("team", "Choose one of: 'url'"), ("url", "300 values")):
        with pytest.raises(InputError, match=message):
            compare_groups(Study(questions=(question,)), analyze(question), column)
