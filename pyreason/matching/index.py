"""FAISS searches for the vectors nearest to a query: exact among few, approximate among many."""

import math
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from pyreason.matching.vectors import Vectors, unit_length

EXACT_LIMIT = 10_000
_BLOCK = 50_000
_PROBED_LISTS = 200
# The index ranks by coarse codes, so it is asked for more than is wanted.
_SURPLUS = 2


def approximate_index(vectors: Vectors) -> faiss.IndexIVF:
    """Inverted lists of 4-bit product codes."""
    count, dimension = vectors.shape
    lists = round(2 * math.sqrt(count))
    index: Any = faiss.index_factory(
        dimension, f"IVF{lists},PQ{dimension // (2 - dimension % 2)}x4fs", faiss.METRIC_INNER_PRODUCT
    )
    index.cp.min_points_per_centroid = 1
    index.pq.cp.niter = 8
    index.train(unit_length(vectors[np.random.default_rng(0).permutation(count)[: 40 * lists]]))
    for start in range(0, count, _BLOCK):
        index.add(unit_length(vectors[start : start + _BLOCK]))
    return index


class ExactSearch:
    def __init__(self, vectors: Vectors, ids: NDArray[np.int32]) -> None:
        self._ids = ids
        self._index = faiss.IndexFlatIP(vectors.shape[1])
        self._index.add(unit_length(vectors))

    def nearest(self, queries: NDArray[np.float32], count: int) -> NDArray[np.int32]:
        """A row of ids for each query."""
        return self._ids[self._index.search(queries, min(count, len(self._ids)))[1]]


class ApproximateSearch:
    def __init__(self, index: faiss.IndexIVF, ids: NDArray[np.int32] | None) -> None:
        self._index = index
        self._parameters = faiss.SearchParametersIVF()
        self._parameters.nprobe = _PROBED_LISTS
        if ids is not None:
            allowed = np.zeros(index.ntotal, bool)
            allowed[ids] = True
            # FAISS keeps bare pointers to these two.
            self._bitmap = np.packbits(allowed, bitorder="little")
            self._selector = faiss.IDSelectorBitmap(len(self._bitmap), faiss.swig_ptr(self._bitmap))
            self._parameters.sel = self._selector
            self._parameters.nprobe = min(index.nlist, round(_PROBED_LISTS * math.sqrt(index.ntotal / len(ids))))

    def nearest(self, queries: NDArray[np.float32], count: int) -> NDArray[np.int32]:
        """A row of ids for each query, padded with -1."""
        return self._index.search(queries, _SURPLUS * count, params=self._parameters)[1].astype(np.int32)
