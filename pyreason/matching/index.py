"""FAISS searches for the vectors nearest to a query: exact among few, approximate among many."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import faiss
import numpy as np
from numpy.typing import NDArray

from pyreason.kb.replacing import replacing
from pyreason.matching.vectors import Vectors, unit_length
from pyreason.progress import progress_bar

EXACT_LIMIT = 10_000
_BLOCK = 50_000
_PROBED_LISTS = 200
# The index ranks by coarse codes, so it is asked for more than is wanted.
_SURPLUS = 2


def kept_index(vectors: Vectors, files: Sequence[Path]) -> faiss.IndexIVF:
    """From the first of the files that is whole, or else built and written to the last."""
    if (index := _stored(files)) is not None:
        return index
    from pyreason.matching.writing import sole_writer

    with sole_writer(files[-1].parent):
        if (index := _stored(files)) is None:
            index = _approximate_index(vectors)
            with replacing(files[-1]) as stream:
                stream.write(faiss.serialize_index(index).data)
    return index


def _stored(files: Sequence[Path]) -> faiss.IndexIVF | None:
    for file in files:
        with suppress(RuntimeError):
            return cast(faiss.IndexIVF, faiss.read_index(str(file)))
    return None


def _approximate_index(vectors: Vectors) -> faiss.IndexIVF:
    """Inverted lists of 4-bit product codes."""
    count, dimension = vectors.shape
    lists = round(2 * math.sqrt(count))
    index: Any = faiss.index_factory(
        dimension, f"IVF{lists},PQ{dimension // (2 - dimension % 2)}x4fs", faiss.METRIC_INNER_PRODUCT
    )
    index.cp.min_points_per_centroid = 1
    index.pq.cp.niter = 8
    with progress_bar("indexing", count, "node") as bar:
        index.train(unit_length(vectors[np.random.default_rng(0).permutation(count)[: 40 * lists]]))
        for start in range(0, count, _BLOCK):
            index.add(unit_length(block := vectors[start : start + _BLOCK]))
            bar.update(len(block))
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
