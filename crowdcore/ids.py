"""Turning columns of arbitrary ids into integer codes."""

import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdcore.arrays import IntArray
from crowdcore.errors import InputError

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def encode_ids(column: Iterable[Any], role: str) -> tuple[IntArray, tuple[Any, ...]]:
    """Each value's code, and the distinct values in the order of their first row."""
    values = np.asarray(column) if hasattr(column, "__array__") else None
    if values is not None and values.ndim != 1:
        raise InputError(f"The {role} column must have one dimension, and it has the shape {values.shape}.")
    if values is not None and values.dtype.kind in "iub":
        return _encode_integers(values)
    rows = list(column) if values is None or values.dtype.kind in "mM" else values.tolist()
    try:
        code_of = {value: code for code, value in enumerate(dict.fromkeys(rows))}
    except TypeError as error:
        raise InputError(f"Each {role} must be one value, such as a text or a number ({error}).") from None
    if any(map(is_missing, code_of)):
        empty = [row for row, value in enumerate(rows) if is_missing(value)]
        raise InputError(
            f"The {role} is missing in {len(empty):,} of {len(rows):,} rows, first at position {empty[0]}. "
            "Leave those rows out, or fill them in."
        )
    codes = np.fromiter(map(code_of.__getitem__, rows), dtype=np.int32, count=len(rows))
    return codes, tuple(code_of)


def _encode_integers(values: NDArray[Any]) -> tuple[IntArray, tuple[Any, ...]]:
    distinct, inverse = np.unique(values, return_inverse=True)
    first_row = np.full(len(distinct), len(values))
    np.minimum.at(first_row, inverse, np.arange(len(values)))
    order = np.argsort(first_row)
    return np.argsort(order).astype(np.int32)[inverse], tuple(distinct[order].tolist())


def is_missing(value: Any) -> bool:
    """True for None, NaN, NaT and pandas' NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA refuses to be a bool
        return True


def in_natural_order(values: Iterable[Any]) -> tuple[Any, ...]:
    """Numbers first and by size, also when written as text, and then the rest by spelling."""

    def key(value: Any) -> tuple[int, float, str]:
        if isinstance(value, Real) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
            return 0, float(value), str(value)
        return 1, 0.0, str(value)

    return tuple(sorted(values, key=key))


def as_array(ids: tuple[Any, ...]) -> NDArray[Any]:
    """The ids as an array, each with its own type: numpy would otherwise turn (1, "a") into two texts."""
    if {type(value) for value in ids} in ({int}, {float}, {bool}):
        return np.array(ids)
    return np.fromiter(ids, dtype=object, count=len(ids))
