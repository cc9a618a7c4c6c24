"""Clues from the facts around a query's source, around the nodes like it, and around each candidate."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Floats, Ints, run_starts
from pyreason.learning.graph import Graph
from pyreason.learning.model.nearness import Directions
from pyreason.learning.scoring import Scores
from pyreason.matching.vectors import Matrix

_EDGES = 96
_EDGES_OF_A_MATCH = 8


class Query(NamedTuple):
    """What a query makes of every node. `plain` and `tuned` are cosines with its source."""

    source: int
    link: int
    towers: Scores
    rules: Scores
    beam: Scores
    named: Scores
    naming: Scores
    plain: Scores
    tuned: Scores


class Neighbourhoods:
    """`spaces` are the encoder's vectors and the tuned ones. `trust` is near 1 for the best attested edges alone."""

    def __init__(self, graph: Graph, spaces: tuple[Directions, Matrix]) -> None:
        self._graph = graph
        self._spaces = spaces
        self.trust = ((_mean_ranks(graph.trust) / (len(graph) + 1)) ** 4)[graph.edge_facts]
        self._rarity = 1 / np.log(graph.degrees + 2)

    def neighbours(self, source: int, link: int | None, most: int | None = _EDGES) -> Ints:
        return self._graph.edges.targets[self._graph.leaving(np.array([source]), link, most)[1]]

    def of_candidates(self, query: Query, nodes: Ints) -> tuple[list[Scores], list[Scores]]:
        """How like the source are the nodes that each candidate answers, and then all the nodes it is joined to.

        The second list goes by how well those facts are attested, and by the source's name.
        """
        graph, count = self._graph, len(nodes)
        likeness: list[Scores] = []
        attestation: list[Scores] = []
        is_near = np.zeros(graph.node_count, np.bool_)
        is_near[self.neighbours(query.source, None, None)] = True
        for links, most in ((query.link ^ 1, 4 * _EDGES), (None, _EDGES)):
            places, edges = graph.leaving(nodes, links, most)
            is_other = graph.edges.targets[edges] != query.source
            places, others, trust = places[is_other], graph.edges.targets[edges[is_other]], self.trust[edges[is_other]]
            for cosines in (query.plain[others], query.tuned[others]):
                likeness.append(_highest(places, cosines, count))
                likeness.append(np.log1p(np.bincount(places, np.exp(8 * cosines), count)))
                likeness.append(np.bincount(places, cosines, count) / np.bincount(places, minlength=count).clip(1))
            likeness.append(_highest(places, query.named[others], count))
            likeness.append(np.log1p(np.bincount(places, is_near[others] * self._rarity[others], count)))
            attestation.append(_highest(places, trust, count))
            attestation.append(np.log1p(np.bincount(places, trust * np.exp(8 * query.plain[others]), count)))
            attestation.append(np.log1p(np.bincount(places, query.naming[others] ** 2, count)))
        return likeness, attestation

    def of_source(self, query: Query, nodes: Ints, similar: Ints) -> Iterator[Scores]:
        """How like each candidate are the source's answers, all its neighbours, and the answers in `similar` edges."""
        sources, _, targets = self._graph.edges.take(similar[self._graph.edges.sources[similar] != query.source])
        answers, neighbours = self.neighbours(query.source, query.link), self.neighbours(query.source, None)
        closeness = query.plain[sources]
        for vectors in self._spaces:
            own = vectors[nodes]
            for others in (answers, neighbours):
                cosines = np.where(nodes[:, None] == others, 0, own @ vectors[others].T)
                yield cosines.max(axis=1, initial=0)
                yield cosines.sum(axis=1) / max(len(others), 1)
            cosines = own @ vectors[targets].T
            yield (cosines * closeness).max(axis=1, initial=0)
            yield np.log1p(np.exp(8 * cosines) @ np.exp(8 * closeness))
            yield cosines @ np.exp(8 * closeness) / (np.exp(8 * closeness).sum() + 1)

    def of_matches(self, query: Query, nodes: Ints, matches: Ints) -> Iterator[Scores]:
        """How like each candidate are the neighbours, by any relation, of the nodes nearest to the source."""
        edges = self._graph.leaving(matches, most=_EDGES_OF_A_MATCH)[1]
        sources, _, targets = self._graph.edges.take(edges)
        closeness = query.plain[sources]
        for vectors in self._spaces:
            cosines = vectors[nodes] @ vectors[targets].T
            yield (cosines * closeness).max(axis=1, initial=0)
            votes = np.exp(8 * (cosines + closeness))
            yield np.log1p(votes.sum(axis=1))
            yield np.log1p(votes @ self.trust[edges])


def _mean_ranks(values: Floats) -> Floats:
    """As `scipy.stats.rankdata`, which takes half a second to import."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[places]


def _highest(places: Ints, values: Scores, count: int) -> Matrix:
    highest, starts = np.zeros(count, np.float32), np.flatnonzero(run_starts(places))
    highest[places[starts]] = np.maximum.reduceat(values, starts)
    return highest
