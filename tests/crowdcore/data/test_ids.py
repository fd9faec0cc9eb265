import datetime

import numpy as np
import pandas as pd
import pytest

from crowdcore import InputError
from crowdcore.data.ids import as_array, encode_ids, in_natural_order

TEXTS = ["b", "a", "b", "", "a"]
DAYS = [datetime.datetime(2024, 1, day) for day in (2, 1, 2, 3, 1)]


@pytest.mark.parametrize(
    "column",
    [
        TEXTS,
        np.array(TEXTS),
        pd.Series(TEXTS, dtype=object, index=[9, 3, 1, 0, 7]),
        pd.Series(TEXTS, dtype="string"),
        pd.Series(TEXTS, dtype=pd.CategoricalDtype(["unused", "", "a", "b"])),
        pd.Index(TEXTS),
        pd.Series([7, 5, 7, 6, 5], dtype="Int64"),
        pd.Series(DAYS),
        np.array([3, -2, 3, 0, -2]),
        np.array([127, -128, 127, 0, -128], dtype=np.int8),
        np.array([2**62, -(2**62), 2**62, 0, -(2**62)]),
        np.array([2**64 - 1, 2**64 - 2, 2**64 - 1, 2**64 - 3, 2**64 - 2], dtype=np.uint64),
        np.array([0.5, 0.25, 0.5, 1, 0.25]),
        [1, "1", 1, (1, 2), "1"],
    ],
)
def test_any_column_is_numbered_in_order_of_first_appearance(column):
    codes, ids = encode_ids(column, "item")
    assert codes.tolist() == [0, 1, 0, 2, 1]
    assert [ids[code] for code in codes] == list(column)


def test_a_generator_is_read_once():
    assert encode_ids((text for text in TEXTS), "item")[1] == ("b", "a", "")


def test_booleans_stay_booleans():
    assert [repr(value) for value in encode_ids(np.array([True, False, True]), "label")[1]] == ["True", "False"]


@pytest.mark.parametrize(
    "column",
    [
        ["a", None, float("nan")],
        np.array([1, np.nan, np.nan]),
        pd.Series([1, None, None], dtype="Int64"),
        pd.Series(["a", None, None], dtype="string"),
        pd.Series(["a", None, None], dtype="category"),
        pd.Series([DAYS[0], None, None]),
    ],
)
def test_missing_values_are_counted_and_placed(column):
    with pytest.raises(InputError, match="label is missing in 2 of 3 rows, first at position 1"):
        encode_ids(column, "label")


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (np.zeros((3, 2)), "one dimension"),
        (pd.DataFrame({"a": [1]}), "one dimension"),
        ([[1], [2]], "one text or number"),
    ],
)
def test_a_wrong_shape_is_named(column, message):
    with pytest.raises(InputError, match=message):
        encode_ids(column, "item")


def test_numbers_sort_by_size_even_as_text():
    assert in_natural_order(["b", "10", 3, "a", "-1", "2.5"]) == ("-1", "2.5", 3, "10", "a", "b")


@pytest.mark.parametrize("ids", [(1, "a"), (1, 2), (1, 2.5), (True, False), ((1, 2), (3, 4))])
def test_an_array_of_ids_keeps_each_type(ids):
    assert [(type(each), each) for each in as_array(ids).tolist()] == [(type(each), each) for each in ids]
