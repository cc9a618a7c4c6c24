"""What the towers are told about a node: how the encoders read it, its words, and its facts."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from pyreason.arrays import Ints
from pyreason.devices import best_device
from pyreason.learning.graph import Graph
from pyreason.learning.model.tensors import fast_type, on_device
from pyreason.matching.vectors import Matrix, Vectors, unit_length

SUMMARY_WIDTH = 192
_SAMPLED_NODES = 10_000
_NODES_AT_ONCE = 4096
_MOST_NEIGHBOURS = 512


class Scaling(NamedTuple):
    """Brings each view of a text to a mean of 0 and a spread of 1. `summarising` shortens the last view."""

    centre: Matrix
    spread: Matrix
    summarising: Matrix

    @classmethod
    def of(cls, views: Sequence[Vectors]) -> Self:
        samples = [unit_length(view[:: len(view) // _SAMPLED_NODES + 1]) for view in views]
        centres = [sample.mean(axis=0) for sample in samples]
        spreads = [max(sample.var(axis=0).mean() ** 0.5, 1e-3) for sample in samples]
        last = (samples[-1] - centres[-1]) / spreads[-1]
        variances, axes = np.linalg.eigh(last.T @ last / len(last))
        variances, axes = variances[-SUMMARY_WIDTH:].clip(1e-2), axes[:, -SUMMARY_WIDTH:]
        summarising = np.pad(axes / variances**0.25, ((0, 0), (0, SUMMARY_WIDTH - len(variances))))
        spread = np.repeat(spreads, [len(centre) for centre in centres]).astype(np.float32)
        return cls(np.concatenate(centres), spread, summarising / np.sqrt(variances).mean() ** 0.5)


class Inputs(NamedTuple):
    """A row for each node. `others` is all else that is dense; the words of node `i` start at `word_starts[i]`."""

    encoded: Tensor
    others: Tensor
    words: Tensor
    word_starts: Tensor
    slots: Tensor


class Features:
    """`views` are the encoder's vectors, then the reader's. `slots` number the nodes that the towers remember."""

    def __init__(self, views: Sequence[Vectors], scaling: Scaling, words: sparse.csr_array, slots: Ints) -> None:
        self._words, self._slots, self._dimension = words, slots, views[0].shape[1]
        self._scaled = torch.empty(len(slots), len(scaling.centre), dtype=fast_type(), device=best_device())
        self.summaries = np.empty((len(slots), SUMMARY_WIDTH), np.float32)
        for start in range(0, len(slots), _NODES_AT_ONCE):
            part = slice(start, start + _NODES_AT_ONCE)
            scaled = (np.hstack([unit_length(view[part]) for view in views]) - scaling.centre) / scaling.spread
            self._scaled[part] = on_device(scaled)
            self.summaries[part] = scaled[:, -len(scaling.summarising) :] @ scaling.summarising

    def __len__(self) -> int:
        return len(self._slots)

    def of(self, nodes: Ints, graph: Graph, hidden_facts: Ints | None = None) -> Inputs:
        scaled, words = self._scaled[on_device(nodes)], self._words[nodes]
        context = on_device(self._context(nodes, graph, hidden_facts)).to(scaled.dtype)
        others = torch.cat([scaled[:, self._dimension :], context], 1)
        members, starts = (on_device(column.astype(np.int64)) for column in (words.indices, words.indptr[:-1]))
        return Inputs(scaled[:, : self._dimension].float(), others, members, starts, on_device(self._slots[nodes]))

    def _context(self, nodes: Ints, graph: Graph, hidden_facts: Ints | None) -> Matrix:
        """The damped means of a node's tails and of its heads, and how many edges it has of each link."""
        if not len(graph):
            return np.zeros((len(nodes), 2 * SUMMARY_WIDTH + graph.link_count), np.float32)
        places, edges = graph.leaving(nodes, most=_MOST_NEIGHBOURS)
        if hidden_facts is not None:
            shown = ~np.isin(graph.edge_facts[edges], hidden_facts)
            places, edges = places[shown], edges[shown]
        _, links, targets = graph.edges.take(edges)
        rows, weights = 2 * places + links % 2, graph.relative_trust[graph.edge_facts[edges]]
        weights = (weights / (np.bincount(rows, weights)[rows] + 1) ** 0.75).astype(np.float32)
        means = sparse.csr_array((weights, (rows, targets)), (2 * len(nodes), len(self))) @ self.summaries
        counts = np.bincount(places * graph.link_count + links, minlength=len(nodes) * graph.link_count)
        return np.hstack([own.reshape(len(nodes), -1) for own in (means, 2 * np.log1p(counts, dtype=np.float32))])
