from importlib.resources import files

import numpy as np
import pytest

from crowdcore import UNKNOWN, Annotations, aggregate
from tests.public_data import load
from tests.synthetic import crowd


def published_table(name):
    ratings = np.loadtxt(files("sample_data") / f"{name}.csv", delimiter=",", skiprows=1, dtype=int)[:, 1:]
    item, annotator = np.indices(ratings.shape)
    return Annotations.from_columns(item.ravel(), annotator.ravel(), ratings.ravel())


def test_carcinoma_reaches_the_fit_that_polca_documents():
    fit = aggregate(published_table("carcinoma"), "dawid-skene")
    assert fit.log_likelihood == pytest.approx(-317.2568, abs=1e-4)
    assert fit.prevalence[1] == pytest.approx(0.5012, abs=1e-4)


def test_caries_reaches_the_published_fit():
    fit = aggregate(published_table("caries"), "dawid-skene")
    assert fit.log_likelihood == pytest.approx(-7465.385, abs=1e-3)
    assert fit.prevalence[1] == pytest.approx(0.196, abs=1e-3)
    np.testing.assert_allclose(fit.confusion[:, 1, 1], [0.403, 0.713, 0.598, 0.489, 0.915], atol=1e-3)
    np.testing.assert_allclose(fit.confusion[:, 0, 0], [0.989, 0.898, 0.986, 0.968, 0.695], atol=1e-3)


def test_bluebird():
    data, truth = load("bluebird")
    assert np.mean(aggregate(data, "dawid-skene").winner == truth) >= 0.88


@pytest.mark.filterwarnings("ignore:::crowdkit")
@pytest.mark.parametrize("shape", [(200, 10, 2, 5), (150, 200, 4, 4)], ids=["few annotators", "few labels each"])
@pytest.mark.parametrize("n_gold", [0, 20])
def test_matches_crowd_kit_iteration_for_iteration(shape, n_gold):
    peers, pd = pytest.importorskip("crowdkit.aggregation"), pytest.importorskip("pandas")
    data, truth = crowd(*shape)
    frame = pd.DataFrame({"task": data.item, "worker": data.annotator, "label": data.label})
    gold = pd.Series(truth[:n_gold]).rename_axis("task") if n_gold else None
    expected = peers.DawidSkene(n_iter=8, tol=-np.inf).fit(frame, gold).probas_.sort_index().sort_index(axis=1)
    np.testing.assert_allclose(
        aggregate(data, "dawid-skene", gold=gold, max_iter=8, tol=0).posterior, expected, atol=1e-5
    )


@pytest.mark.parametrize("smoothing", [0, 0.5])
def test_the_log_likelihood_is_that_of_the_labels_and_the_gold(smoothing):
    data, truth = crowd(60, 6, 3, 3, kept=0.7)
    gold = np.where(np.arange(60) < 15, truth, UNKNOWN)
    fit = aggregate(data, "dawid-skene", gold=gold, smoothing=smoothing)
    expected = 0
    for item in np.unique(data.item):
        rows = data.item == item
        joint = fit.prevalence * fit.confusion[data.annotator[rows], :, data.label[rows]].prod(axis=0)
        expected += np.log(joint.sum() if gold[item] == UNKNOWN else joint[gold[item]])
    assert fit.log_likelihood == pytest.approx(expected)


def test_smoothing_is_added_to_every_cell():
    data = Annotations.from_columns("abc", "xxx", [0, 0, 0], classes=[0, 1])
    fit = aggregate(data, "dawid-skene", gold={"a": 0, "b": 0, "c": 1}, smoothing=1)
    np.testing.assert_allclose(fit.confusion[0], [[3 / 4, 1 / 4], [2 / 3, 1 / 3]])


def test_thin_data_is_smoothed_unless_told_otherwise():
    data, truth = crowd(300, 400, 5, 5)
    default, plain = aggregate(data, "dawid-skene"), aggregate(data, "dawid-skene", smoothing=0)
    assert "smoothed by 0.1" in default.explanation
    assert "fewer labels than the 20 error rates" in plain.warnings[0]
    assert np.mean(default.winner == truth) > np.mean(plain.winner == truth) + 0.1
    assert aggregate(data, "dawid-skene", max_iter=2, tol=0).smoothing == 0


def test_ordinary_data_is_not_smoothed():
    fit = aggregate(crowd(300, 10, 2, 7)[0], "dawid-skene")
    assert (fit.smoothing, fit.explanation, fit.warnings) == (0, "", ())
