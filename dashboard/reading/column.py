"""A column of text, held as codes so that work is done once per distinct value and not once per row."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from dashboard.reading import spelling

_TEXT = pa.large_string()
_PADDING = " \t\r\n\v\f\x00\x1a\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Column:
    """Row `r` holds `values[codes[r]]`. The values are distinct, though some may be in no row. "" is no value."""

    codes: IntArray
    values: pa.Array

    @classmethod
    def of(cls, cells: Iterable[str] | pa.Array | pa.ChunkedArray) -> Column:
        if not isinstance(cells, pa.Array | pa.ChunkedArray):
            cells = pa.array(list(cells), _TEXT)
        encoded = pc.dictionary_encode(cells.cast(_TEXT).fill_null(""))
        chunks = encoded.chunks if isinstance(encoded, pa.ChunkedArray) else [encoded]
        if not chunks:
            return cls.repeat("", 0)
        # The chunks share one dictionary.
        return cls(np.concatenate([_to_numpy(chunk.indices) for chunk in chunks]), chunks[-1].dictionary)

    @classmethod
    def repeat(cls, value: str, n_rows: int) -> Column:
        return cls(np.broadcast_to(np.int32(0), n_rows), pa.array([value], _TEXT))

    @classmethod
    def of_numbers(cls, numbers: IntArray) -> Column:
        return cls.of(pa.array(numbers))

    @classmethod
    def stack(cls, parts: Sequence[Column]) -> Column:
        """The parts, one below the other."""
        if len(parts) == 1:
            return parts[0]
        if all(part.values is parts[0].values for part in parts):
            return cls(np.concatenate([part.codes for part in parts]), parts[0].values)
        merged = cls.of(pa.chunked_array([part.values for part in parts]))
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = [merged.codes[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
        return cls(np.concatenate(codes), merged.values)

    @classmethod
    def join(cls, parts: Sequence[Column], separator: str = " | ") -> Column:
        """The parts side by side, as one text per row; "" where all are empty."""
        if len(parts) == 1:
            return parts[0]
        cells = [part.values.take(part.codes) for part in parts]
        joined = cls.of(pc.binary_join_element_wise(*cells, pa.scalar(separator, _TEXT)))
        return joined.only(np.any([part.filled for part in parts], axis=0))

    def __len__(self) -> int:
        return len(self.codes)

    def cells(self, rows: slice | IntArray = slice(None)) -> list[str]:
        return self.values.take(np.ascontiguousarray(self.codes[rows])).to_pylist()

    def take(self, rows: IntArray | BoolArray | slice) -> Column:
        return Column(self.codes[rows], self.values)

    def map(self, change: Callable[[str], str]) -> Column:
        return self._with_values(pa.array(map(change, self.values.to_pylist()), _TEXT))

    def where(self, test: Callable[[str], Any]) -> BoolArray:
        """The rows whose value passes the test."""
        return np.array([bool(test(value)) for value in self.values.to_pylist()], dtype=bool)[self.codes]

    def equals(self, *wanted: str) -> BoolArray:
        return _to_numpy(pc.is_in(self.values, pa.array(wanted, _TEXT)))[self.codes]

    def matches(self, pattern: str) -> BoolArray:
        return _to_numpy(pc.match_substring_regex(self.values, pattern, ignore_case=True))[self.codes]

    def positions_in(self, other: Column) -> IntArray:
        """Per row, the code that its value has in the other column, or -1."""
        return _to_numpy(pc.index_in(self.values, other.values).fill_null(-1))[self.codes]

    def rows_in(self, other: Column) -> IntArray:
        """Per row, the one row of the other column that has its value, or -1 if none or several do."""
        row = np.full(len(other.values) + 1, -1)
        row[other.codes] = np.arange(len(other))
        row[:-1][other.rows_per_value != 1] = -1
        return row[self.positions_in(other)]

    def replaced(self, rows: BoolArray, by: Column | str) -> Column:
        """This column, but for the chosen rows."""
        if not rows.any():
            return self
        both = Column.stack([self, Column.repeat(by, len(self)) if isinstance(by, str) else by])
        return Column(np.where(rows, both.codes[len(self) :], both.codes[: len(self)]), both.values)

    def only(self, rows: BoolArray) -> Column:
        return self.replaced(~rows, "")

    def compact(self) -> Column:
        """Without the values that are in no row, and with the others in the order of their first row."""
        encoded = pc.dictionary_encode(pa.array(np.ascontiguousarray(self.codes)))
        return Column(_to_numpy(encoded.indices), self.values.take(encoded.dictionary))

    @cached_property
    def tidy(self) -> Column:
        """Without what cannot be seen: padding, two ways to write an accent or a line break, Excel's ="007"."""
        values = pc.utf8_trim(self.values, _PADDING)
        if not pc.all(pc.string_is_ascii(values)).as_py():
            # Arrow's own normalisation takes accents apart, and never puts them together.
            values = pa.array(
                [unicodedata.normalize("NFC", value).replace("\xa0", " ") for value in values.to_pylist()], _TEXT
            )
        if pc.any(pc.starts_with(values, '="')).as_py():
            values = pc.replace_substring_regex(values, r'^="([^"]*)"$', r"\1")
        values = pc.replace_substring(values, "\r\n", "\n")
        return Column(self.codes, self.values) if values.equals(self.values) else self._with_values(values)

    @property
    def filled(self) -> BoolArray:
        return ~self.equals("")

    @property
    def numbers(self) -> FloatArray:
        """Per row, the number that it holds, or NaN."""
        return np.array([*map(spelling.as_number, self.values.to_pylist())], dtype=float)[self.codes]

    @cached_property
    def rows_per_value(self) -> IntArray:
        """How many rows hold each value, with 0 for the empty one."""
        return np.bincount(self.codes, minlength=len(self.values)) * _to_numpy(pc.not_equal(self.values, ""))

    @property
    def n_filled(self) -> int:
        return int(self.rows_per_value.sum())

    @property
    def n_distinct(self) -> int:
        return int(np.count_nonzero(self.rows_per_value))

    def counts(self, most: int | None = None) -> dict[str, int]:
        """The values that are in some row, or the first so many, each with its number of rows."""
        used = np.flatnonzero(self.rows_per_value)[:most]
        return dict(zip(self.values.take(used).to_pylist(), self.rows_per_value[used].tolist(), strict=True))

    def _with_values(self, values: pa.Array) -> Column:
        distinct = Column.of(values)
        return Column(distinct.codes[self.codes], distinct.values)


def n_combinations(*columns: Column) -> int:
    """How many different rows the columns have between them."""
    key = columns[0].codes.astype(np.int64)
    for position, column in enumerate(columns[1:]):
        if position:
            key = np.unique(key, return_inverse=True)[1]
        key = key * len(column.values) + column.codes
    key.sort()
    return int(np.count_nonzero(np.diff(key))) + bool(len(key))


def _to_numpy(array: pa.Array) -> Any:
    return array.to_numpy(zero_copy_only=False)
