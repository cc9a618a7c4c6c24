"""Chains forward by weak unification under a `Guide`. A path scores as its weakest step, a node as its best path."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pyreason.arrays import Flags, Ints, run_starts
from pyreason.devices import best_device
from pyreason.learning.graph import Edges, Graph, ranks_within
from pyreason.learning.model.nearness import Nearness
from pyreason.learning.model.predictors import Guide, Neighbourhoods
from pyreason.learning.model.tensors import as_array, on_device, rows_of
from pyreason.learning.rules import Chain
from pyreason.matching.vectors import Matrix

_WIDTH = 8
_MATCHES = 5
_EDGES_OF_A_NODE = 24
_LEAVES = 8
_BATCH = 64
_BATCHES_AN_EPOCH = 60


class _Step(NamedTuple):
    """All the edges that one step tried. `parents` are rows of the step before, and `kept` the rows that went on."""

    queries: Ints
    parents: Ints
    edges: Ints
    logits: Tensor
    scores: Tensor
    kept: Ints


class Beam:
    def __init__(self, graph: Graph, nearness: Nearness, depth: int, weak: bool) -> None:
        self._graph = graph
        self._nearness = nearness
        self._vectors = nearness.vectors
        self._depth = depth
        self._match_count = _MATCHES if weak else 0

    @torch.no_grad()
    def scores(self, guide: Guide, sources: Ints, link: int) -> Matrix:
        found = np.zeros((len(sources), self._graph.node_count), np.float32)
        for step in self._search(guide, Edges(sources, np.full(len(sources), link), np.full(len(sources), -1))):
            np.maximum.at(found, (step.queries, self._graph.edges.targets[step.edges]), as_array(step.scores))
        return found

    def losses(self, guide: Guide, random: np.random.Generator) -> list[Callable[[], Tensor]]:
        return [partial(self._loss, guide, random)] * min(_BATCHES_AN_EPOCH, len(self._graph) // 5)

    def _loss(self, guide: Guide, random: np.random.Generator) -> Tensor:
        """The cross-entropy of each reached node's score. A minimum teaches only one step, so each has its own too."""
        graph = self._graph
        # Paths are ordered by their scores, for which bfloat16 has too few digits.
        with torch.autocast(best_device().type, enabled=False):
            asked = graph.edges.take(random.integers(len(graph.edge_facts), size=_BATCH))
            steps = self._search(guide, asked, random)
            cells = np.concatenate(
                [step.queries * graph.node_count + graph.edges.targets[step.edges] for step in steps]
            )
            scores = torch.cat([step.scores for step in steps])
            order = np.lexsort((-as_array(scores), cells))
            best = order[run_starts(cells[order])]
            is_true, counts = self._labels(asked, *np.divmod(cells[best], graph.node_count))
            loss = functional.binary_cross_entropy(
                rows_of(scores, best), _floats(is_true), _floats(counts), reduction="sum"
            )
            leading = np.empty(0, np.int64)
            for step in reversed(steps):
                is_true, counts = self._labels(asked, step.queries, graph.edges.targets[step.edges])
                loss += _logit_loss(step.logits[:, 1], is_true, counts)
                loss += _logit_loss(rows_of(step.logits[:, 0], step.kept), np.isin(step.kept, leading), None)
                leading = np.append(step.parents[is_true], step.parents[leading])
            return loss / _BATCH

    @torch.no_grad()
    def chains(self, guide: Guide, asked: Edges) -> Counter[tuple[int, Chain]]:
        """For each relation and chain, how often the beam took it to a fact's other end. Matches are left out."""
        found: Counter[tuple[int, Chain]] = Counter()
        for start in range(0, len(asked.links), _BATCH):
            own = asked.take(slice(start, start + _BATCH))
            paths = np.empty((len(own.links), 0), np.int64)
            for step in self._search(guide, own):
                paths = np.column_stack([paths[step.parents], self._graph.edges.links[step.edges]])
                hits = self._graph.edges.targets[step.edges] == own.targets[step.queries]
                for link, path in zip(own.links[step.queries[hits]].tolist(), paths[hits].tolist(), strict=True):
                    found[link // 2, Chain(tuple(path)).along(link)] += 1
        return found

    def _search(self, guide: Guide, asked: Edges, exploring: np.random.Generator | None = None) -> list[_Step]:
        """Where a query has a target, that fact is hidden."""
        graph, steps = self._graph, []
        queries = parents = np.arange(len(asked.links))
        nodes, last, scores = asked.sources, np.full(len(queries), graph.link_count), _floats(np.ones(len(queries)))
        for depth in range(self._depth):
            near = self._nearness.nearest(nodes, self._match_count)
            places, edges = graph.leaving(near.ravel(), most=_EDGES_OF_A_NODE)
            states, found = places // near.shape[1], graph.edges.take(edges)
            own = asked.take(queries[states])
            is_hidden = (found.sources == own.sources) & (found.links == own.links) & (found.targets == own.targets)
            allowed = ~is_hidden & (found.targets != own.sources)
            places, edges, states, found = places[allowed], edges[allowed], states[allowed], found.take(allowed)

            matches, around = self._read(guide, near, states, found)
            logits = guide.next_links(on_device(asked.links[queries]), on_device(last), depth, around)
            logits = rows_of(logits, states * graph.link_count + found.links)
            so_far = torch.minimum(rows_of(scores, states), rows_of(matches, places))
            onward, ending = torch.minimum(so_far[:, None], logits.sigmoid()).unbind(1)

            merit = as_array(onward) * (np.exp(exploring.normal(size=len(edges))) if exploring else 1)
            order = np.lexsort((-merit, queries[states]))
            kept = order[ranks_within(queries[states[order]]) < _WIDTH * (depth + 1 < self._depth)]
            steps.append(_Step(queries[states], parents[states], edges, logits, ending, kept))
            queries, parents, scores = queries[states[kept]], kept, rows_of(onward, kept)
            nodes, last = found.targets[kept], found.links[kept]
        return steps

    def _read(self, guide: Guide, near: Ints, states: Ints, found: Edges) -> tuple[Tensor, Neighbourhoods]:
        """How well each state's node matches each node near it, and a sample of the edges from those."""
        strides = -(-np.bincount(states)[states] // _LEAVES)
        sampled = (ranks_within(states) % strides == 0) & (guide.convolution is not None)
        nodes, places = np.unique(np.append(near, found.targets[sampled]), return_inverse=True)
        tuned = rows_of(guide.represented(on_device(self._vectors[nodes])), places)
        rows = tuned[: near.size].view(*near.shape, tuned.shape[1])
        cosines = on_device(np.vecdot(self._vectors[near[:, :1]], self._vectors[near[:, 1:]]))
        matches = functional.pad(guide.match_scores(rows[:, :1], rows[:, 1:], cosines), (1, 0), value=1)
        around = Neighbourhoods(
            rows[:, 0], tuned[near.size :], on_device(states[sampled]), on_device(found.links[sampled])
        )
        return matches.flatten(), around

    def _labels(self, asked: Edges, queries: Ints, targets: Ints) -> tuple[Flags, Flags]:
        """Which are the hidden answers, and which count: other stored answers are neither right nor wrong."""
        is_true = targets == asked.targets[queries]
        return is_true, is_true | ~self._graph.holds(Edges(asked.sources[queries], asked.links[queries], targets))


def _floats(values: np.ndarray) -> Tensor:
    return on_device(values.astype(np.float32))


def _logit_loss(logits: Tensor, is_true: Flags, counts: Flags | None) -> Tensor:
    weights = None if counts is None else _floats(counts)
    return functional.binary_cross_entropy_with_logits(logits, _floats(is_true), weights, reduction="sum")
