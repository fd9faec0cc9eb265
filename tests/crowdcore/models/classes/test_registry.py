import pickle
from dataclasses import replace

import numpy as np
import pytest

from crowdcore import METHODS, Annotations, InputError, Settings, aggregate
from crowdcore.models.classes.registry import OPTIONS
from tests.synthetic import crowd

DATA, _ = crowd(30, 6, 3)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("ds", {}, "no method 'ds'.*dawid-skene"),
        ("mace", {"smoothing": 1}, "no option 'smoothing'.*prior_habit"),
        ("majority", {"smoothing": 1}, "own options are: none"),
        ("welinder", {}, "needs two classes, and this data has 3"),
        ("glad", {"max_iter": 0}, "max_iter must be a whole number of at least 1"),
        ("glad", {"max_iter": 2.5}, "max_iter must be a whole number"),
        ("glad", {"tol": float("nan")}, "tol must be a number that is 0 or more"),
        ("glad", {"tol": "small"}, "tol must be a number"),
        ("ebcc", {"seed": -1}, "seed must be a whole number of at least 0"),
        ("ebcc", {"subtypes": 0}, "subtypes"),
        ("ebcc", {"subtypes": 10**7}, "GB of memory.*fewer subtypes"),
        ("ebcc", {"restarts": None}, "restarts"),
        ("ibcc", {"prior_wrong": 0}, "prior_wrong must be a number that is more than 0"),
        ("mace", {"prior_competence": -1}, "prior_competence"),
        ("bwa", {"prior_labels": float("inf")}, "prior_labels"),
        ("one-coin", {"smoothing": -0.1}, "Smoothing must be at least 0"),
        ("dawid-skene", {"smoothing": -0.1}, "Smoothing must be at least 0"),
        ("dawid-skene", {"start": np.ones((30, 3))}, "sum to 1"),
        ("dawid-skene", {"start": np.full((3, 3), 1 / 3)}, "30 rows of 3"),
    ],
)
def test_a_bad_option_is_named(method, options, message):
    with pytest.raises(InputError, match=message):
        aggregate(DATA, method, **options)


def test_rows_in_place_of_a_table_are_told_how_to_make_one():
    with pytest.raises(InputError, match="from_columns"):
        aggregate([("a", "x", "cat")])


@pytest.mark.parametrize("method", ["majority", "auto"])
def test_free_text_for_labels_is_refused_before_it_fills_the_memory(method):
    rows = np.arange(20_000)
    with pytest.raises(InputError, match="free text"):
        aggregate(Annotations.from_columns(rows, rows % 7, rows), method)


def test_ebcc_declines_far_more_rates_than_it_could_learn():
    with pytest.raises(InputError, match=r"rates to learn from 100,000 labels.*choose IBCC"):
        aggregate(crowd(20_000, 5000, 200)[0], "ebcc")


def test_a_method_lists_its_own_options():
    assert METHODS["dawid-skene"].options == ("smoothing", "start")


def test_majority_marks_ties_and_answers_in_the_users_classes():
    fit = aggregate(Annotations.from_columns("aaabb", "xyzxy", ["dog", "cat", "dog", "dog", "cat"]), "majority")
    np.testing.assert_allclose(fit.posterior, [[1 / 3, 2 / 3], [0.5, 0.5]])
    assert list(fit.labels) == ["dog", "cat"]
    assert list(fit.tied) == [False, True]


def test_an_option_is_a_keyword_of_its_methods_and_has_one_declaration():
    for method in METHODS.values():
        assert method.offered == tuple(OPTIONS[name] for name in method.options if name in OPTIONS)


def test_settings_take_options_as_keywords_and_pass_on_the_methods_own():
    settings = replace(Settings(method="experts", phi=0.1, smoothing=2), k=3)
    assert (settings.phi, settings.lam, settings.as_published) == (0.1, None, False)
    assert settings.method_options() == {"phi": 0.1, "k": 3, "as_published": False}
    assert {settings, pickle.loads(pickle.dumps(settings))} == {settings} != {replace(settings, k=4)}
