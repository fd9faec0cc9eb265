import gc
import weakref

import numpy as np
import pytest

from crowdcore import InputError, aggregate
from crowdcore.engine import kernels
from crowdcore.engine.cells import item_cells
from crowdcore.engine.incidence import Blocked, Dense, Merged, incidence
from crowdcore.engine.kernels import LabelPasses, item_runs
from tests.synthetic import crowd


def shuffled(data):
    return data.where(np.random.default_rng(0).permutation(data.n_labels))


@pytest.mark.parametrize(
    ("form", "shape", "shares"),
    [
        (Blocked, (3000, 400), (0, 0.1)),
        (Blocked, (40, 70_000), (0.1, 0.1)),
        (Blocked, (5, 5), (0, 0)),
        (Dense, (300, 40), (0, 1)),
        (Merged, (20_000, 8), (0, 1)),
        (Merged, (1000, 64), (0.999, 1)),
    ],
)
def test_each_form_multiplies_as_the_matrix_does(form, shape, shares):
    rng = np.random.default_rng(0)
    matrix = rng.random(shape) < rng.uniform(*shares, (shape[0], 1))
    matrix[0] = shares[1] > 0
    row, column = rng.permutation(np.argwhere(matrix)).T
    made = incidence(row, column, shape)
    assert isinstance(made, form)
    of_rows, of_columns, out = rng.random((7, shape[0])), rng.random((7, shape[1])), np.zeros((7, shape[0]))
    made.sum_by_row(of_columns, out)
    np.testing.assert_allclose(out, of_columns @ matrix.T)
    np.testing.assert_allclose(made.sum_by_column(of_rows), of_rows @ matrix)


def test_narrow_indexes_give_the_same_sums(monkeypatch):
    data, posterior = crowd(300, 50, 3, kept=0.8)[0], np.random.default_rng(0).random((300, 3))
    wide = LabelPasses(data).tally(posterior)
    monkeypatch.setattr("crowdcore.engine.incidence._MOST_WIDE_INDEXES", 0)
    narrow = LabelPasses(shuffled(data))
    np.testing.assert_allclose(narrow.tally(posterior), wide)
    np.testing.assert_allclose(narrow.evidence(wide), LabelPasses(data).evidence(wide))


def test_the_logarithm_of_zero_reaches_only_its_own_rows():
    out = np.zeros((1, 2))
    Dense(np.arange(2), np.arange(2), (2, 2)).sum_by_row(np.array([[-np.inf, -1]]), out)
    np.testing.assert_allclose(np.exp(out), [[0, np.exp(-1)]])


@pytest.mark.parametrize("shape", [(60, 40, 3, 3), (60, 4, 2, 4)], ids=["sparse", "dense"])
@pytest.mark.parametrize("kept", [0.6, 1], ids=["ragged", "even"])
def test_the_passes_match_their_definitions(shape, kept, monkeypatch):
    monkeypatch.setattr(kernels, "_CHUNK", 150)
    data = shuffled(crowd(*shape, kept=kept)[0])
    passes, rng = LabelPasses(data), np.random.default_rng(0)
    said = np.zeros((data.n_items, data.n_annotators, data.n_classes))
    said[data.item, data.annotator, data.label] = 1
    posterior, table = rng.random((data.n_items, data.n_classes)), rng.random((data.n_annotators, 7, data.n_classes))
    weight = table[:, 0]
    for found, expected in (
        (passes.tally(posterior), np.einsum("ijl,ik->jkl", said, posterior)),
        (passes.evidence(table), np.einsum("ijl,jkl->ik", said, table)),
        (passes.hits(posterior), np.einsum("ijl,il->jl", said, posterior)),
        (passes.weighted_votes(weight), np.einsum("ijl,jl->il", said, weight)),
        (passes.sum_by_annotator(posterior), np.einsum("ijl,ik->jk", said, posterior)),
        (passes.sum_by_item(weight), np.einsum("ijl,jk->ik", said, weight)),
        (passes.total(posterior), posterior[said.any(axis=(1, 2))].sum(axis=0)),
    ):
        np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(("method", "objective"), [("dawid-skene", "log_likelihood"), ("ebcc", "bound")])
def test_going_a_few_classes_at_a_time_changes_nothing(monkeypatch, method, objective):
    data, _ = crowd(80, 10, 5)
    whole = aggregate(data, method, max_iter=5, tol=0)
    expected = getattr(whole, objective)
    monkeypatch.setattr(kernels, "_CHUNK", 100)
    chunked = aggregate(data, method, max_iter=5, tol=0)
    np.testing.assert_allclose(chunked.posterior, whole.posterior, atol=1e-7)
    assert getattr(chunked, objective) == pytest.approx(expected)


def test_confusion_matrices_too_large_to_hold_do_not_stop_the_fit():
    data, truth = crowd(400, 5000, 200)
    fit = aggregate(data, "ibcc", max_iter=2)
    assert np.mean(fit.winner == truth) > 0.5
    with pytest.raises(InputError, match="5,000 annotators and 200 classes"):
        _ = fit.confusion


@pytest.mark.parametrize("n_classes", [2, 5, 300], ids=["full", "marked", "sorted"])
def test_cells_match_the_full_table(n_classes):
    data = shuffled(crowd(200, 30, n_classes, kept=0.6)[0])
    cells, votes = item_cells(data), data.votes
    assert np.array_equal(cells.size, votes[cells.owner, cells.label])
    assert np.array_equal((cells.owner[cells.of_row], cells.label[cells.of_row]), (data.item, data.label))
    assert np.array_equal(cells.total(cells.size), votes.sum(axis=1))
    assert np.array_equal(cells.largest(cells.size), votes.max(axis=1))
    assert np.array_equal(cells.label[cells.leader(cells.size)], votes.argmax(axis=1))


def test_runs_hold_each_item_whole_and_each_label_once():
    data = shuffled(crowd(9000, 50, 3, 4, kept=0.6)[0])
    runs = item_runs(data)
    assert len(runs) > 1
    assert [i for run in runs for i in range(data.n_items)[run.items]] == list(range(data.n_items))
    found = [row for run in runs for row in zip(run.item + run.items.start, run.annotator, run.label, strict=True)]
    assert sorted(found) == sorted(zip(data.item, data.annotator, data.label, strict=True))


def test_indexes_are_shared_between_fits_and_die_with_their_table():
    data, _ = crowd(20, 5)
    assert LabelPasses(data).cells is LabelPasses(data).cells
    index = weakref.ref(LabelPasses(data).cells.size)
    del data
    gc.collect()
    assert index() is None
