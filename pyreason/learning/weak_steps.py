"""A first step that starts at any node that the source matches, as `stored(r(~X, Y))` does."""

import numpy as np

from pyreason.arrays import Floats, Ints, distinct
from pyreason.learning.graph import Graph
from pyreason.learning.nodes import Nodes
from pyreason.learning.walking import Groundings, summed, surprise
from pyreason.matching.neighbours import NeighbourTable
from pyreason.matching.settings import MatchSettings


class WeakSteps:
    def __init__(self, graph: Graph, nodes: Nodes, settings: MatchSettings) -> None:
        self._graph = graph
        self._nodes = nodes
        self._table = NeighbourTable(nodes.kb, settings)
        self._known: dict[tuple[int, bytes], tuple[Ints, Ints, Floats]] = {}

    def groundings(self, sources: Ints, link: int, by_other_nodes: bool) -> Groundings:
        """One for each source and target: a clause's variables do not tell the matched nodes apart."""
        graph = self._graph
        queries, matched, scores = self._matches(sources, link)
        if not by_other_nodes:
            queries, matched = np.append(queries, np.arange(len(sources))), np.append(matched, sources)
            scores = np.append(scores, np.ones(len(sources)))
        rows, edges = graph.leaving(matched, link)
        keys = queries[rows] * graph.node_count + graph.edges.targets[edges]
        keys, sums = summed(
            keys, surprise(scores[rows] * graph.edge_probabilities[edges]), len(sources) * graph.node_count
        )
        queries, targets = np.divmod(keys, graph.node_count)
        kept = targets != sources[queries]
        return Groundings(queries[kept], targets[kept], -np.expm1(-sums[kept]))

    def _matches(self, sources: Ints, link: int) -> tuple[Ints, Ints, Floats]:
        key = link, sources.tobytes()
        if key not in self._known:
            among = distinct(self._graph.edges_of(link).sources).astype(np.int32)
            self._known[key] = self._table.neighbours(self._nodes.texts(sources), among)
        return self._known[key]
