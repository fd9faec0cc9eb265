"""What must hold for any method in the registry."""

import numpy as np
import pytest

from crowdcore import METHODS, UNKNOWN, Annotations, Cancelled, InputError, NeedsTwoClasses, aggregate
from tests.synthetic import columns, crowd

every_method = pytest.mark.parametrize("method", METHODS)
every_method_and_class_count = pytest.mark.parametrize(
    ("method", "n_classes"),
    [(name, n) for name, method in METHODS.items() for n in (2, 4) if n == 2 or not method.two_classes_only],
)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def table(rows, classes=None):
    return Annotations.from_columns(*zip(*rows, strict=True), classes=classes)


def assert_well_formed(fit, data):
    assert fit.posterior.shape == (data.n_items, data.n_classes)
    assert ((fit.posterior >= 0) & (fit.posterior <= 1 + 1e-12)).all()
    np.testing.assert_allclose(fit.posterior.sum(axis=1), 1, atol=1e-9)
    assert fit.used.shape == (data.n_annotators,)
    assert len(fit.labels) == data.n_items
    assert set(fit.labels) <= set(data.classes)
    assert not fit.stop.fell


@every_method_and_class_count
def test_an_ordinary_crowd_is_read_well(method, n_classes):
    data, truth = crowd(300, 12, n_classes, 7)
    fit = aggregate(data, method)
    assert_well_formed(fit, data)
    assert fit.method == method
    assert np.mean(fit.winner == truth) > 0.9
    assert not fit.posterior.flags.writeable


@every_method
@pytest.mark.parametrize("seed", range(12))
def test_any_small_table_gives_probabilities(method, seed):
    rng = np.random.default_rng(seed)
    n_classes = 2 if METHODS[method].two_classes_only else rng.integers(2, 7)
    n_annotators = rng.integers(1, 12)
    shape = rng.integers(3, 30), n_annotators, n_classes, rng.integers(1, n_annotators + 1)
    data, _ = crowd(*shape, seed=seed, kept=rng.uniform(0.6, 1))
    gold = rng.integers(UNKNOWN, n_classes, data.n_items) if seed % 2 else None
    assert_well_formed(aggregate(data, method, gold=gold, max_iter=30), data)


@every_method_and_class_count
@pytest.mark.parametrize("seed", range(2))
def test_row_order_and_names_change_nothing(method, n_classes, seed):
    rng = np.random.default_rng(seed)
    item, annotator, label, _ = columns(150, 15, n_classes, 6, seed=seed)
    kept = np.flatnonzero(rng.random(len(item)) < 0.8)
    plain = Annotations.from_columns(item[kept], annotator[kept], label[kept])
    rows, class_names = rng.permutation(kept), np.array(list("zcxa"))
    renamed = Annotations.from_columns(
        -item[rows], [f"w{7 * j % 15}" for j in annotator[rows]], class_names[label[rows]]
    )
    items = [renamed.item_index[-each] for each in plain.item_ids]
    classes = [renamed.classes.index(class_names[each]) for each in plain.classes]
    expected, found = aggregate(plain, method), aggregate(renamed, method)
    np.testing.assert_allclose(found.posterior[np.ix_(items, classes)], expected.posterior, atol=1e-4)
    annotators = [renamed.annotator_index[f"w{7 * j % 15}"] for j in plain.annotator_ids]
    np.testing.assert_array_equal(found.used[annotators], expected.used)


@every_method_and_class_count
def test_gold_stands_even_against_the_crowd(method, n_classes):
    data, truth = crowd(100, 8, n_classes)
    gold = np.full(data.n_items, UNKNOWN)
    gold[:20], gold[:3] = truth[:20], (truth[:3] + 1) % n_classes
    before = gold.copy()
    fit = aggregate(data, method, gold=gold)
    assert_well_formed(fit, data)
    np.testing.assert_array_equal(fit.posterior[:20], np.eye(n_classes)[gold[:20]])
    np.testing.assert_array_equal(gold, before)


@pytest.mark.parametrize("method", [name for name in METHODS if name != "majority"])
def test_gold_teaches_about_the_other_items(method):
    """Three annotators are always right, and four are right two times in five, and wrong together."""
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=200)
    wrong_together = rng.random(200) < 0.6
    data = table([(i, j, truth[i] ^ (j >= 3 and wrong_together[i])) for i in range(200) for j in range(7)])
    fit = aggregate(data, method, gold=dict(enumerate(truth[:150])))
    assert np.mean(fit.labels[150:] == truth[150:]) > 0.9


DEGENERATE = {
    "one label": lambda: table([("a", "x", "yes")], classes=["no", "yes"]),
    "one class": lambda: table([(i, j, "yes") for i in range(5) for j in range(3)]),
    "one class given of two": lambda: table([(i, j, "yes") for i in range(5) for j in range(3)], ["no", "yes"]),
    "one annotator": lambda: table([(i, "x", i % 2) for i in range(9)]),
    "one item": lambda: table([("a", j, j % 3 == 0) for j in range(9)]),
    "no overlap": lambda: table([(i, i, i % 2) for i in range(9)]),
    "unanimous": lambda: table([(i, j, i % 2) for i in range(40) for j in range(4)]),
    "always opposed": lambda: table([(i, j, (i + j) % 2) for i in range(10) for j in range(2)]),
    "constant annotators": lambda: table([(i, j, j % 2) for i in range(10) for j in range(4)]),
    "every label its own class": lambda: table([(i, j, f"{i}/{j}") for i in range(6) for j in range(3)]),
    "items and annotators with no label": lambda: crowd(40, 30, 2, 2, kept=0.3)[0],
}


@every_method
@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_data_gives_an_answer_or_says_why_not(method, case):
    data = DEGENERATE[case]()
    if METHODS[method].suits(data):
        assert_well_formed(aggregate(data, method), data)
    else:
        with pytest.raises(NeedsTwoClasses, match="needs two classes"):
            aggregate(data, method)


@every_method
def test_no_labels_is_an_error(method):
    with pytest.raises(InputError, match="no labels"):
        aggregate(crowd(5, 5, kept=0)[0], method)


@every_method
def test_a_unanimous_crowd_is_followed(method):
    assert list(aggregate(DEGENERATE["unanimous"](), method).labels) == [0, 1] * 20


@every_method
def test_an_item_with_thousands_of_labels_does_not_underflow(method):
    item, annotator, label, _ = columns(1500, 3000, 2, 6)
    everyone = np.arange(3000)
    data = Annotations.from_columns(
        np.r_[item, [-1] * 3000], np.r_[annotator, everyone], np.r_[label, everyone % 5 > 0]
    )
    fit = aggregate(data, method, max_iter=5)
    assert_well_formed(fit, data)
    assert fit.labels[-1] == 1


@every_method
def test_progress_rises_and_any_call_can_cancel(method):
    calls = []
    aggregate(crowd(100, 8)[0], method, progress=lambda *call: calls.append(call))
    shares = [share for share, _ in calls]
    assert 0 <= shares[0] <= shares[-1] <= 1
    assert (np.diff(shares) > -1e-12).all()
    assert all(doing for _, doing in calls)

    left = list(range(len(calls) // 2))

    def cancel_halfway(*_):
        if not left:
            raise Cancelled
        left.pop()

    with pytest.raises(Cancelled):
        aggregate(crowd(100, 8)[0], method, progress=cancel_halfway)


@every_method
def test_the_same_seed_gives_the_same_result(method):
    first, second = (aggregate(crowd(100, 8)[0], method, seed=3) for _ in range(2))
    np.testing.assert_array_equal(first.posterior, second.posterior)
