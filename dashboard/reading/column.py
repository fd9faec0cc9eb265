"""A column of text, held as codes so that work is done once per distinct value and not once per row."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowdcore.arrays import BoolArray, FloatArray, IntArray
from dashboard.reading import spelling
from dashboard.reading.arrow import TEXT, as_numpy, from_numbers, from_texts

_PADDING = " \t\r\n\v\f\x00\x1a\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
_MAY_BE_UNTIDY = r'^[\x00-\x20]|[\x00-\x20]$|[^\x00-\x7f]|^="|\r\n'
_FEW = 64
"""So few values are quicker to go through in Python than to hand to Arrow, which counts with 20,000 columns."""


@dataclass(frozen=True, eq=False)
class Column:
    """Row `r` holds `values[codes[r]]`. The values are distinct, though some may be in no row. "" is no value."""

    codes: IntArray
    values: pa.Array
    _facts: dict[str, Any] = field(default_factory=dict, repr=False)
    """What has been worked out about the values. Columns that share them share this."""

    @classmethod
    def of(cls, cells: Iterable[str] | pa.Array | pa.ChunkedArray) -> Column:
        if not isinstance(cells, pa.Array | pa.ChunkedArray):
            code_of: dict[str, int] = {}
            codes = np.fromiter((code_of.setdefault(cell or "", len(code_of)) for cell in cells), np.int32)
            return cls(codes, from_texts(list(code_of) or [""]))
        texts = cells.cast(TEXT)
        encoded = pc.dictionary_encode(texts.fill_null("") if texts.null_count else texts)
        chunks = encoded.chunks if isinstance(encoded, pa.ChunkedArray) else [encoded]
        if not chunks:
            return cls.repeat("", 0)
        # The chunks share one dictionary.
        return cls(np.concatenate([as_numpy(chunk.indices) for chunk in chunks]), chunks[-1].dictionary)

    @classmethod
    def repeat(cls, value: str, n_rows: int) -> Column:
        return cls(np.broadcast_to(np.int32(0), n_rows), from_texts([value]))

    @classmethod
    def of_numbers(cls, numbers: IntArray) -> Column:
        return cls.of(from_numbers(numbers))

    @classmethod
    def stack(cls, parts: Sequence[Column]) -> Column:
        """The parts, one below the other."""
        if len(parts) == 1:
            return parts[0]
        if all(part.values is parts[0].values for part in parts):
            return cls(np.concatenate([part.codes for part in parts]), parts[0].values, parts[0]._facts)
        merged = cls.of(pa.concat_arrays([part.values for part in parts]))
        starts = np.cumsum([0, *(len(part.values) for part in parts)]).tolist()
        codes = [merged.codes[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
        return cls(np.concatenate(codes), merged.values)

    @classmethod
    def join(cls, parts: Sequence[Column], separator: str = " | ") -> Column:
        """The parts side by side, as one text per row; "" where all are empty."""
        if len(parts) == 1:
            return parts[0]
        cells = [part.values.take(from_numbers(part.codes)) for part in parts]
        joined = cls.of(pc.binary_join_element_wise(*cells, from_texts([separator])[0]))
        return joined.only(np.any([part.filled for part in parts], axis=0))

    def __len__(self) -> int:
        return len(self.codes)

    def cells(self, rows: slice | IntArray = slice(None)) -> list[str]:
        return self._texts_of(self.codes[rows])

    def take(self, rows: IntArray | BoolArray | slice) -> Column:
        return Column(self.codes[rows], self.values, self._facts)

    def map(self, change: Callable[[str], str]) -> Column:
        distinct = Column.of(map(change, self._texts()))
        return Column(distinct.codes[self.codes], distinct.values)

    def where(self, test: Callable[[str], Any]) -> BoolArray:
        """The rows whose value passes the test."""
        return np.array([bool(test(value)) for value in self._texts()], dtype=bool)[self.codes]

    def equals(self, *wanted: str) -> BoolArray:
        return self._among(wanted)[self.codes]

    def matches(self, pattern: str) -> BoolArray:
        return as_numpy(pc.match_substring_regex(self.values, pattern, ignore_case=True))[self.codes]

    def positions_in(self, other: Column) -> IntArray:
        """Per row, the code that its value has in the other column, or -1."""
        found = pc.index_in(self.values, other.values)
        return np.where(as_numpy(found.is_valid()), as_numpy(found), -1)[self.codes]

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
        encoded = pc.dictionary_encode(from_numbers(self.codes))
        return Column(as_numpy(encoded.indices), self.values.take(encoded.dictionary))

    @cached_property
    def tidy(self) -> Column:
        """Without what cannot be seen: padding, two ways to write an accent or a line break, Excel's ="007"."""
        if "tidy" not in self._facts:
            self._facts["tidy"] = None if self._is_tidy() else Column.of(map(_tidy, self._texts()))
        tidy = self._facts["tidy"]
        return self.take(slice(None)) if tidy is None else tidy.take(self.codes)

    @property
    def filled(self) -> BoolArray:
        return self._is_value[self.codes]

    @property
    def numbers(self) -> FloatArray:
        """Per row, the number that it holds, or NaN."""
        return np.array([*map(spelling.as_number, self._texts())], dtype=float)[self.codes]

    @cached_property
    def rows_per_value(self) -> IntArray:
        """How many rows hold each value, with 0 for the empty one."""
        return np.bincount(self.codes, minlength=len(self.values)) * self._is_value

    @cached_property
    def n_filled(self) -> int:
        return int(self.rows_per_value.sum())

    @cached_property
    def n_distinct(self) -> int:
        return int(np.count_nonzero(self.rows_per_value))

    def counts(self, most: int | None = None) -> dict[str, int]:
        """The values that are in some row, or the first so many, each with its number of rows."""
        used = self.rows_per_value.nonzero()[0][:most]
        return dict(zip(self._texts_of(used), self.rows_per_value[used].tolist(), strict=True))

    @property
    def _is_value(self) -> BoolArray:
        if "is value" not in self._facts:
            self._facts["is value"] = ~self._among(("",))
        return self._facts["is value"]

    def _texts(self) -> list[str]:
        if len(self.values) > _FEW:
            return self.values.to_pylist()
        if "texts" not in self._facts:
            self._facts["texts"] = self.values.to_pylist()
        return self._facts["texts"]

    def _texts_of(self, codes: IntArray) -> list[str]:
        if len(self.values) > _FEW:
            return self.values.take(from_numbers(codes)).to_pylist()
        return [*map(self._texts().__getitem__, codes.tolist())]

    def _among(self, wanted: Sequence[str]) -> BoolArray:
        if len(self.values) > _FEW:
            return as_numpy(pc.is_in(self.values, from_texts(wanted)))
        return np.array([value in wanted for value in self._texts()], dtype=bool)

    def _is_tidy(self) -> bool:
        if len(self.values) > _FEW:
            return not pc.any(pc.match_substring_regex(self.values, _MAY_BE_UNTIDY)).as_py()
        return all(_tidy(value) == value for value in self._texts())


def n_combinations(*columns: Column) -> int:
    """How many different rows the columns have between them."""
    key = columns[0].codes.astype(np.int64)
    for position, column in enumerate(columns[1:]):
        if position:
            key = np.unique(key, return_inverse=True)[1]
        key = key * len(column.values) + column.codes
    key.sort()
    return int(np.count_nonzero(np.diff(key))) + bool(len(key))


def _tidy(value: str) -> str:
    value = value.strip(_PADDING)
    value = value if value.isascii() else unicodedata.normalize("NFC", value).replace("\xa0", " ")
    is_formula = value.startswith('="') and value.endswith('"') and value.count('"') == 2
    return (value[2:-1] if is_formula else value).replace("\r\n", "\n")
