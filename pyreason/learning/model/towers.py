"""Tunes the encoders' vectors by contrast, so that a query's vector lies near those of its answers."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pyreason.arrays import Ints
from pyreason.devices import best_device, mixed_precision
from pyreason.learning.contrast import Gated
from pyreason.learning.graph import Graph
from pyreason.learning.model.features import SUMMARY_WIDTH, Features, Inputs
from pyreason.learning.model.tensors import Table, as_array, in_pieces, on_device, rows_of
from pyreason.matching.vectors import Matrix
from pyreason.progress import progress_bar

_BATCH = 1024
_SMALL_BATCH = 128
_FEWEST_STEPS = 80
_LEAST_DEGREE = 4
_MOST_REMEMBERED = 20_000
_DROPOUT = 0.25


class Towers(nn.Module):
    """Nodes with several facts have a vector of their own on top of their features'; slot 0 stands for none."""

    def __init__(self, dimension: int, read_width: int, link_count: int, slot_count: int, word_count: int) -> None:
        super().__init__()
        self.joining = nn.Linear(read_width + 2 * SUMMARY_WIDTH + link_count, dimension, bias=False)
        self.words = nn.Parameter(torch.zeros(word_count + 1, dimension))
        self.own = nn.Parameter(torch.zeros(slot_count + 1, dimension))
        self.reading = nn.Sequential(nn.Linear(dimension, 1024), nn.GELU(), nn.Linear(1024, dimension))
        self.doubting = nn.Parameter(torch.zeros(dimension))
        self.moving = Gated(dimension, 1536, dimension, link_count)
        self.keeps = nn.Parameter(torch.ones(link_count, dimension))
        self.log_scale = nn.Parameter(torch.tensor(2.5))

    def nodes(self, inputs: Inputs) -> Tensor:
        """The constant factors set how fast each part learns."""
        words = functional.embedding_bag(inputs.words, self.words, inputs.word_starts)
        read, slots = inputs.encoded + 0.3 * self.joining(inputs.others) + 8 * words, inputs.slots
        if self.training:
            read = read * ((torch.rand_like(read) > _DROPOUT) / (1 - _DROPOUT))
            # The features alone must do for nodes that were never seen.
            slots = slots * (torch.rand(len(slots), device=slots.device) > 0.3)
        return functional.normalize(read + self.reading(read) + 5 * functional.embedding(slots, self.own, 0))

    def queries(self, nodes: Tensor, links: Tensor, doubts: Tensor | None = None) -> Tensor:
        """A query's product with a node is the log of how much likelier it is as an answer than its degree says.

        In training, it is told how poorly its answer is attested. Otherwise it asks for a well attested one.
        """
        read = nodes * nodes.shape[1] ** 0.5
        if doubts is not None:
            read = read + 5 * doubts[:, None] * self.doubting
        moved = read * self.keeps.index_select(0, links) + self.moving(read, links)
        return functional.normalize(moved) * self.log_scale.exp()


def remembered_nodes(graph: Graph) -> Ints:
    """Those that get a vector of their own."""
    commonest = np.argsort(-graph.degrees, kind="stable")[:_MOST_REMEMBERED]
    return commonest[graph.degrees[commonest] >= _LEAST_DEGREE]


@torch.no_grad()
def tuned_vectors(members: Sequence[Towers], features: Features, graph: Graph) -> Matrix:
    """Each member's for a node stand side by side, so that a product is the mean of theirs."""
    vectors = np.empty((len(features), sum(len(own.doubting) for own in members)), np.float32)
    with mixed_precision(best_device()), progress_bar("tuning vectors", len(features), "node") as bar:
        for nodes in in_pieces(np.arange(len(features))):
            inputs = features.of(nodes, graph)
            vectors[nodes] = as_array(torch.cat([own.nodes(inputs) for own in members], 1) / len(members) ** 0.5)
            bar.update(len(nodes))
    return vectors


class TunedSpace:
    """All nodes, as some towers see them."""

    def __init__(self, members: Sequence[Towers], vectors: Matrix, graph: Graph) -> None:
        self._members, self._scale = members, len(members) ** 0.5
        self.vectors = vectors
        self.table = Table(vectors)
        self.priors = np.log(graph.degrees.clip(1)).astype(np.float32)

    def queries(self, sources: Ints, link: int) -> Matrix:
        with torch.no_grad(), mixed_precision(best_device()):
            return np.vstack([self._moved(nodes, link) for nodes in in_pieces(sources)])

    def _moved(self, sources: Ints, link: int) -> Matrix:
        parts = on_device(self.vectors[sources] * self._scale).chunk(len(self._members), 1)
        links = on_device(np.full(len(sources), link))
        moved = [own.queries(part, links) for own, part in zip(self._members, parts, strict=True)]
        return as_array(torch.cat(moved, 1) / self._scale)

    def __call__(self, sources: Ints, link: int) -> Matrix:
        """Training says nothing about a source as its own answer, so that comes last."""
        scores = self.table.products(self.queries(sources, link))
        scores += self.priors
        scores[np.arange(len(sources)), sources] = -100
        return scores


class Contrast:
    """Each end of a fact must pick out the other among the nodes of its batch, whose facts are hidden from them all."""

    def __init__(self, features: Features, graph: Graph, rows: Ints) -> None:
        self._features, self._graph, self._rows = features, graph, rows
        squares = graph.relative_trust.astype(np.float32) ** 2
        self._weights, self._doubts = squares / squares.mean(), graph.doubts.astype(np.float32)

    def __call__(self, towers: Towers, random: np.random.Generator) -> Sequence[Callable[[], Tensor]]:
        count = len(self._rows)
        steps = max(count // _BATCH, min(_FEWEST_STEPS, count // 10))
        order = np.resize(random.permutation(self._rows), max(count, steps * min(_SMALL_BATCH, count // 8)))
        return [partial(self._loss, towers, rows) for rows in np.array_split(order, steps)]

    def _loss(self, towers: Towers, rows: Ints) -> Tensor:
        graph, edges = self._graph, self._graph.facts.take(rows).both_ways()
        nodes, places, counts = np.unique(edges.sources, return_inverse=True, return_counts=True)
        tuned, answers, twice = (
            towers.nodes(self._features.of(nodes, graph, rows)),
            np.roll(places, len(rows)),
            np.tile(rows, 2),
        )
        queries = towers.queries(rows_of(tuned, places), on_device(edges.links), on_device(self._doubts[twice]))
        logits = torch.addmm(on_device(np.log(counts, dtype=np.float32)), queries, tuned.T)

        # Neither a query's other answers nor its own source are wrong answers.
        columns = np.full(graph.node_count, -1)
        columns[nodes] = np.arange(len(nodes))
        asked, stored = graph.leaving(edges.sources, edges.links)
        asked, spared = (
            np.append(asked, np.arange(len(places))),
            np.append(columns[graph.edges.targets[stored]], places),
        )
        kept = (spared >= 0) & (spared != answers[asked])
        with torch.no_grad():
            logits[on_device(asked[kept]), on_device(spared[kept])] = -1e4
        losses = functional.cross_entropy(logits, on_device(answers), reduction="none")
        return (losses * on_device(self._weights[twice])).mean()
