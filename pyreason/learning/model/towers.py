"""Tunes the encoder's vectors by contrast, so that a query's vector lies near those of its answers."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pyreason.arrays import Floats, Ints
from pyreason.learning.graph import Graph, Triples
from pyreason.learning.model.tensors import as_array, on_device, rows_of
from pyreason.learning.words import Matrix

_BATCH = 512
_SMALL_BATCH = 128
_FEWEST_STEPS = 80
_LEAST_DEGREE = 4
_MOST_REMEMBERED = 20_000
_NODES_AT_ONCE = 8192


class Towers(nn.Module):
    """Nodes with several facts have a vector of their own on top of their words'; slot 0 stands for none."""

    def __init__(self, dimension: int, link_count: int, slot_count: int) -> None:
        super().__init__()
        self.own = nn.Parameter(torch.zeros(slot_count + 1, dimension))
        self.reading = nn.Sequential(nn.Linear(dimension, 512), nn.GELU(), nn.Linear(512, dimension))
        self.widening = nn.Linear(dimension, 768)
        self.narrowing = nn.Linear(768, dimension)
        self.gates = nn.Parameter(torch.ones(link_count, 768))
        self.shifts = nn.Parameter(torch.randn(link_count, 768) / 2)
        self.keeps = nn.Parameter(torch.ones(link_count, dimension))
        self.log_scale = nn.Parameter(torch.tensor(3.0))

    def nodes(self, vectors: Tensor, slots: Tensor) -> Tensor:
        size = vectors.shape[1] ** 0.5
        read = functional.dropout(vectors * size, 0.15, self.training)
        if self.training:
            # Words alone must do for nodes that were never seen.
            slots = slots * (torch.rand(len(slots), device=slots.device) > 0.3)
        return functional.normalize(read + self.reading(read) + 5 * functional.embedding(slots, self.own, 0))

    def queries(self, nodes: Tensor, links: Tensor) -> Tensor:
        """A query's product with a node is the log of how much likelier it is as an answer than its degree says."""
        read = nodes * nodes.shape[1] ** 0.5
        gates, shifts, keeps = (table.index_select(0, links) for table in (self.gates, self.shifts, self.keeps))
        moved = self.narrowing(functional.gelu(self.widening(read) * gates + shifts))
        return functional.normalize(read * keeps + moved) * self.log_scale.exp()


def remembered_nodes(graph: Graph) -> Ints:
    """Those that get a vector of their own."""
    commonest = np.argsort(-graph.degrees, kind="stable")[:_MOST_REMEMBERED]
    return commonest[graph.degrees[commonest] >= _LEAST_DEGREE]


class TunedSpace:
    """All nodes, as some towers see them."""

    @torch.no_grad()
    def __init__(self, towers: Towers, vectors: Matrix, slots: Ints, graph: Graph) -> None:
        self._towers = towers
        parts = [slice(start, start + _NODES_AT_ONCE) for start in range(0, len(slots), _NODES_AT_ONCE)]
        self.vectors: Matrix = np.vstack(
            [as_array(towers.nodes(on_device(vectors[p]), on_device(slots[p]))) for p in parts]
        )
        self.priors = np.log(graph.degrees.clip(1)).astype(np.float32)

    @torch.no_grad()
    def queries(self, sources: Ints, link: int) -> Matrix:
        return as_array(self._towers.queries(on_device(self.vectors[sources]), on_device(np.full(len(sources), link))))

    def __call__(self, sources: Ints, link: int) -> Matrix:
        scores = self.queries(sources, link) @ self.vectors.T
        scores += self.priors
        return scores


def contrastive_losses(
    towers: Towers, vectors: Matrix, slots: Ints, facts: Triples, weights: Floats, random: np.random.Generator
) -> Iterator[Tensor]:
    """An epoch, in which each end of a fact must pick out the other among all the nodes of its batch."""
    steps = max(len(weights) // _BATCH, min(_FEWEST_STEPS, len(weights) // 10))
    order = np.resize(random.permutation(len(weights)), max(len(weights), steps * min(_SMALL_BATCH, len(weights))))
    for rows in np.array_split(order, steps):
        edges = facts.take(rows).both_ways()
        nodes, places, counts = np.unique(edges.sources, return_inverse=True, return_counts=True)
        tuned = towers.nodes(on_device(vectors[nodes]), on_device(slots[nodes]))
        queries = towers.queries(rows_of(tuned, places), on_device(edges.links))
        logits = torch.addmm(on_device(np.log(counts, dtype=np.float32)), queries, tuned.T)
        losses = functional.cross_entropy(logits, on_device(np.roll(places, len(rows))), reduction="none")
        yield (losses * on_device(np.tile(weights[rows], 2).astype(np.float32))).mean()
