"""Between NumPy and Arrow, through buffers. Arrow's own conversions import pandas, if it is installed.

So does a Python value or a NumPy array that is passed to any of Arrow's functions: convert it here first.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def as_numpy(numbers: pa.Array) -> NDArray[Any]:
    """A read-only view of an array without nulls."""
    return np.from_dlpack(numbers)


def as_mask(flags: pa.BooleanArray) -> NDArray[np.bool_]:
    return as_numpy(flags.cast(pa.uint8())).view(np.bool_)


def as_arrow(values: NDArray[Any]) -> pa.Array:
    content = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(content)])


def text_array(texts: Sequence[str]) -> pa.LargeStringArray:
    encoded = list(map(str.encode, texts))
    return parted_texts(b"".join(encoded), np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded))))


def parted_texts(content: bytes | memoryview, ends: NDArray[np.int64]) -> pa.LargeStringArray:
    """The texts that lie end to end in UTF-8 `content`, without a copy."""
    return pa.LargeStringArray.from_buffers(len(ends), pa.py_buffer(np.insert(ends, 0, 0)), pa.py_buffer(content))


def is_filled(texts: pa.LargeStringArray) -> NDArray[np.bool_]:
    return as_numpy(pc.binary_length(texts)) > 0


def starts_with(texts: pa.LargeStringArray, prefix: str) -> NDArray[np.bool_]:
    return as_mask(pc.starts_with(texts, prefix))


def matches(texts: pa.LargeStringArray, pattern: str) -> NDArray[np.bool_]:
    return as_mask(pc.match_substring_regex(texts, pattern))
