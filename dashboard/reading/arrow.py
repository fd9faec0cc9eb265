"""Arrays into and out of Arrow through their buffers. Arrow's own conversions import pandas, in half a second."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from crowdcore.arrays import IntArray

TEXT = pa.large_string()


def from_texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.Array.from_buffers(TEXT, len(encoded), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))])


def from_numbers(numbers: IntArray) -> pa.Array:
    numbers = np.ascontiguousarray(numbers)
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), [None, pa.py_buffer(numbers)])


def as_numpy(array: pa.Array) -> Any:
    """Of truth values or of 32-bit codes. What stands in the place of a null means nothing."""
    data, end = array.buffers()[1] or b"", array.offset + len(array)
    if array.type == pa.bool_():
        return np.unpackbits(np.frombuffer(data, np.uint8), count=end, bitorder="little")[array.offset :].view(bool)
    return np.frombuffer(data, np.int32, count=end)[array.offset :]
