"""A first step that starts at any node that the source matches, as `stored(r(~X, Y))` does."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Floats, Ints, distinct
from pyreason.learning.graph import Graph
from pyreason.learning.nodes import Nodes
from pyreason.matching.neighbours import Found, NeighbourTable
from pyreason.matching.settings import MatchSettings

_KEPT_LOOKUPS = 16


class Starts(NamedTuple):
    """The source of `queries[i]` matches `matched[i]` at `scores[i]`, and `edges[i]` leaves that node.

    They are in the order of their queries, and then of their edges' targets.
    """

    queries: Ints
    matched: Ints
    scores: Floats
    edges: Ints


class WeakSteps:
    def __init__(self, graph: Graph, nodes: Nodes, settings: MatchSettings) -> None:
        self._graph = graph
        self._nodes = nodes
        self._table = NeighbourTable(nodes.kb, settings)
        self._matches = lru_cache(_KEPT_LOOKUPS)(self._matches_of)

    def starts(self, sources: Ints, link: int) -> Starts:
        """A source matches itself too. No edge leads back to it."""
        queries, matched, scores = self._matches(tuple(sources.tolist()), link)
        rows, edges = self._graph.leaving(nodes := np.append(matched, sources), link)
        asked, targets = np.append(queries, np.arange(len(sources)))[rows], self._graph.edges.targets[edges]
        order = np.lexsort((targets, asked))
        order = order[(targets != sources[asked])[order]]
        return Starts(
            asked[order], nodes[rows[order]], np.append(scores, np.ones(len(sources)))[rows[order]], edges[order]
        )

    def _matches_of(self, sources: tuple[int, ...], link: int) -> Found:
        among = distinct(self._graph.edges_of(link).sources).astype(np.int32)
        return self._table.neighbours(self._nodes.texts(np.array(sources)), among)
