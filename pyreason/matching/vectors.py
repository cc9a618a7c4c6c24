"""Vectors as bytes. Their dot products are exact, so a cosine is the same in any batch and from either side."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.int8]
Matrix: TypeAlias = NDArray[np.float32]

_NEXT_TO_NOTHING = 1e-12


def rounded(floats: Matrix) -> Vectors:
    return np.rint(floats * (127 / np.abs(floats).max(axis=-1, keepdims=True))).astype(np.int8)


def unit_length(vectors: NDArray[Any]) -> Matrix:
    """Zeros stay zeros."""
    floats = vectors.astype(np.float32)
    floats /= np.sqrt(np.einsum("...i,...i", floats, floats))[..., None] + _NEXT_TO_NOTHING
    return floats


def cosines(left: Vectors, right: Vectors) -> NDArray[np.float64]:
    """Along the last axis; the others broadcast."""
    # Whole numbers are exact in single precision up to 2**24.
    exact = np.float32 if left.shape[-1] * 127**2 < 2**24 else np.float64
    first, second = left.astype(exact), right.astype(exact)
    squares = np.vecdot(first, first).astype(np.float64) * np.vecdot(second, second)
    return np.vecdot(first, second) / np.sqrt(squares)
