"""Which nodes are near which, by the encoder."""

import numpy as np
import torch

from pyreason.arrays import Ints, distinct
from pyreason.learning.model.tensors import Table, in_pieces
from pyreason.matching.vectors import Matrix, Vectors, cosines, unit_length

_KEPT = 16
_SOURCES_AT_ONCE = 128


class Directions:
    """Rows of bytes, which are scaled to a length of 1 as they are taken."""

    def __init__(self, encoded: Vectors) -> None:
        self._encoded = encoded

    def __getitem__(self, rows: Ints) -> Matrix:
        return unit_length(self._encoded[rows])


class Nearness:
    """Products of bytes add up exactly, so no result depends on what else is asked, or was asked before."""

    def __init__(self, encoded: Vectors) -> None:
        self.vectors = Directions(encoded)
        self._encoded = encoded
        self._table = Table(encoded)
        pieces = (self.vectors[nodes] for nodes in in_pieces(np.arange(len(encoded))))
        self._shrinking = np.concatenate([np.abs(own).max(axis=1) for own in pieces]) / 127
        self._nearest = np.full((len(encoded), min(1 + _KEPT, len(encoded))), -1, np.int32)

    def cosines(self, sources: Ints) -> Matrix:
        """With all nodes, to two or three digits."""
        products = self._table.products(self._encoded[sources])
        products *= self._shrinking
        products *= self._shrinking[sources, None]
        return products

    def nearest(self, nodes: Ints, count: int) -> Ints:
        """Each node, then up to `count` others."""
        if not count:
            return nodes[:, None]
        missing = distinct(nodes[self._nearest[nodes, 0] < 0])
        for start in range(0, len(missing), _SOURCES_AT_ONCE):
            own = missing[start : start + _SOURCES_AT_ONCE]
            rough = self.cosines(own)
            rough[np.arange(len(own)), own] = -2
            near = torch.from_numpy(rough).topk(self._nearest.shape[1] - 1).indices.numpy()
            order = np.argsort(-cosines(self._encoded[own, None], self._encoded[near]), kind="stable")
            self._nearest[own] = np.column_stack([own, np.take_along_axis(near, order, 1)])
        return self._nearest[nodes, : 1 + count].astype(np.int64)
