"""Finds rules with constants."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pyreason.arrays import Flags, Floats, Ints
from pyreason.learning.graph import Graph, ranks_within
from pyreason.learning.rules import ANY, Anchors

_DOUBT = 5
_LEAST_CONFIDENCE = 0.002
_MOST_FOR_A_CONSTANT = 24
_MOST_PAIRS_AT_A_NODE = 20_000
"""A hub says little about its neighbours, and pairing all its facts would take most of the time."""


class Anchored(NamedTuple):
    """`support` of the `sizes` nodes that satisfy a body satisfy the head too.

    `cutoffs` is the confidence under which each rule would not have been picked.
    """

    anchors: Anchors
    support: Ints
    sizes: Ints
    cutoffs: Floats

    @classmethod
    def none(cls) -> "Anchored":
        return cls(Anchors.of([]), np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))

    def take(self, rows: Ints | Flags) -> "Anchored":
        return Anchored(self.anchors.take(rows), self.support[rows], self.sizes[rows], self.cutoffs[rows])

    def confidence(self) -> Floats:
        """The first supporting fact only suggests a rule, so it does not count."""
        return (self.support - 1) / (self.sizes + _DOUBT)

    def held_out_confidence(self) -> Floats:
        """What it would have been without one supporting fact: 0 if the rule would then have been passed over."""
        confidence = (self.support - 2) / (self.sizes + _DOUBT)
        return confidence * (confidence >= self.cutoffs)


class Anchoring:
    def __init__(self, graph: Graph, least_support: int) -> None:
        self._graph = graph
        self._least_support = least_support

    def candidates(self, relation: int, most: int) -> Anchored:
        first, second = self._of_link(2 * relation), self._of_link(2 * relation + 1)
        anchors = Anchors(*map(np.append, first.anchors, second.anchors))
        support, sizes = np.append(first.support, second.support), np.append(first.sizes, second.sizes)
        both = Anchored(anchors, support, sizes, np.append(first.cutoffs, second.cutoffs))
        worth = both.confidence() * both.support
        order = np.argsort(-worth, kind="stable")
        cutoffs = np.maximum(both.cutoffs, worth[order[most:]].max(initial=0) / (both.support - 1))
        return both._replace(cutoffs=cutoffs).take(order[:most])

    def _of_link(self, link: int) -> Anchored:
        graph, (keys, satisfied) = self._graph, self._bodies
        heads = graph.edges_of(link)
        fanout = np.bincount(heads.sources, minlength=graph.node_count)
        heads = heads.take((fanout * graph.degrees <= _MOST_PAIRS_AT_A_NODE)[heads.sources])
        heads = heads.take(heads.sources != heads.targets)
        toward = sparse.csr_array((np.ones(len(heads.links)), (heads.targets, heads.sources)), (graph.node_count,) * 2)
        together = toward @ satisfied
        cells = np.flatnonzero(together.data >= self._least_support)
        constants = together.indptr.searchsorted(cells, "right") - 1
        features, support = together.indices[cells], together.data[cells].astype(np.int64)
        bodies, ends = np.divmod(keys[features], graph.node_count + 1)
        ends -= 1
        # A node satisfies `link(X, _)` by the very fact that is predicted, so it takes a second one.
        alone = np.bincount(heads.targets[fanout[heads.sources] == 1], minlength=graph.node_count)
        support -= ((bodies == link) & (ends == ANY)) * alone[constants]
        anchors = Anchors(np.full(len(ends), link), constants, bodies, ends)
        found = Anchored(anchors, support, self._sizes[features], np.full(len(ends), _LEAST_CONFIDENCE))
        is_fit = (support >= self._least_support) & (found.confidence() >= _LEAST_CONFIDENCE)
        found = found.take(is_fit & ((bodies != link) | (ends != constants)))
        found = found.take(np.lexsort((-found.confidence(), found.anchors.constants)))
        ranks = ranks_within(found.anchors.constants)
        cutoffs = np.full(graph.node_count, _LEAST_CONFIDENCE)
        first_refused = found.take(ranks == _MOST_FOR_A_CONSTANT)
        cutoffs[first_refused.anchors.constants] = first_refused.confidence()
        return found._replace(cutoffs=cutoffs[found.anchors.constants]).take(ranks < _MOST_FOR_A_CONSTANT)

    @cached_property
    def _bodies(self) -> tuple[Ints, sparse.csr_array]:
        """A key for each body, of its link and its end, and which nodes satisfy which."""
        edges, width = self._graph.edges, self._graph.node_count + 1
        listed = np.append(edges.links * width + edges.targets + 1, edges.links * width + ANY + 1)
        keys, columns = np.unique(listed, return_inverse=True)
        cells = np.ones(len(columns)), (np.tile(edges.sources, 2), columns)
        return keys, sparse.csr_array(cells, (self._graph.node_count, len(keys))).sign()

    @cached_property
    def _sizes(self) -> Ints:
        return self._bodies[1].sum(axis=0).astype(np.int64)
