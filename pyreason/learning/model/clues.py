"""Shortlists a query's answers, and measures all that speaks for each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyreason.arrays import Ints, distinct
from pyreason.learning.graph import Graph
from pyreason.learning.model.nearness import Nearness
from pyreason.learning.model.neighbourhoods import Neighbourhoods, Query
from pyreason.learning.model.overlap import Company, Overlap
from pyreason.learning.model.towers import TunedSpace
from pyreason.learning.scoring import Scorer, Scores
from pyreason.matching.vectors import Matrix

CLUE_COUNT = 80
TOWERS_CLUE = 3
_BY_TOWERS = 80
_BY_OTHERS = 16
_SIMILAR_FACTS = 48
_MATCHES = 16


class Wording(NamedTuple):
    """What is known of nodes from their texts alone. `read` has the reader's vectors, shortened, or the encoder's."""

    nearness: Nearness
    overlap: Overlap
    read: Matrix


class Shortlist(NamedTuple):
    """`clues` has a row for each of `nodes`, none of which is a stored answer. `others` scores all nodes, roughly."""

    nodes: Ints
    clues: Matrix
    others: Scores


class Clues:
    """A new clue goes last, since stored rankers know them by their places."""

    def __init__(self, graph: Graph, wording: Wording, space: TunedSpace, rules: Scorer, beam: Scorer) -> None:
        self._graph = graph
        self._nearness, self._overlap, self._read = wording
        self._space = space
        self._scorers = space, rules, beam
        self._company = Company(self._overlap, graph)
        self._around = Neighbourhoods(graph, (self._nearness.vectors, space.vectors))
        self._standing = np.log1p(np.bincount(graph.edges.sources, self._around.trust, graph.node_count))

    def shortlists(self, sources: Ints, link: int) -> Iterator[Shortlist]:
        graph, space, around = self._graph, self._space, self._around
        tables = [scorer(sources, link) for scorer in self._scorers]
        tables += [self._overlap.named_by(sources), self._overlap.naming(sources)]
        tables += [self._nearness.cosines(sources), space.table.products(space.vectors[sources])]
        queries = [Query(source, link, *rows) for source, *rows in zip(sources.tolist(), *tables, strict=True)]
        edges = graph.rows_of(link)
        similar = [edges[_best(query.plain[graph.edges.sources[edges]], _SIMILAR_FACTS)] for query in queries]
        listed = list(map(self._listed, queries, similar))
        everyone = distinct(np.concatenate(listed))
        forward, backward = space.queries(sources, link), space.queries(everyone, link ^ 1)
        standing = np.log1p(np.bincount(graph.edges.targets[edges], around.trust[edges], graph.node_count))
        matches, company = self._nearness.nearest(sources, _MATCHES)[:, 1:], self._company.of(sources, link)
        for row, (query, nodes) in enumerate(zip(queries, listed, strict=True)):
            towers = space.vectors[nodes] @ forward[row] + space.priors[nodes]
            is_source = nodes == query.source
            towers[is_source] = towers[~is_source].min(initial=5)
            likeness, attestation = around.of_candidates(query, nodes)
            columns = [
                backward[everyone.searchsorted(nodes)] @ space.vectors[query.source] * ~is_source,
                standing[nodes],
                *self._of_pairs(query, nodes, towers),
                *likeness,
                *around.of_source(query, nodes, similar[row]),
                *attestation,
                *around.of_matches(query, nodes, matches[row]),
                *np.log(self._overlap.names[nodes] @ company[row] + 1e-3).T,
                self._read[nodes] @ self._read[query.source],
                *self._of_rivals(query, nodes, towers, forward[row]),
            ]
            clues = np.empty((len(nodes), CLUE_COUNT), np.float32)
            for place, column in zip(range(CLUE_COUNT), columns, strict=True):
                clues[:, place] = column
            yield Shortlist(nodes, clues, query.towers)

    def _listed(self, query: Query, similar: Ints) -> Ints:
        """Also sinks the stored answers in the query's rows."""
        stored = self._around.neighbours(query.source, query.link, None)
        query.towers[stored] -= 100
        query.rules[stored] = query.beam[stored] = 0
        parts = [_best(query.towers, _BY_TOWERS), self._graph.edges.targets[similar[:_BY_OTHERS]]]
        for scores, count in ((query.rules, 2 * _BY_OTHERS), (query.beam, _BY_OTHERS // 2)):
            found = np.flatnonzero(scores > 0)
            parts.append(found[_best(scores[found], count)])
        worded = np.flatnonzero(np.maximum(query.named, query.naming) > 0.99)
        for found in (worded, self._around.neighbours(query.source, None, None)):
            parts.append(found[_best(query.towers[found], _BY_OTHERS)])
        return np.setdiff1d(np.concatenate([*parts, [query.source]]), stored)

    def _of_pairs(self, query: Query, nodes: Ints, towers: Matrix) -> list[ArrayLike]:
        graph, source, link, rules = self._graph, query.source, query.link, np.log(query.rules[nodes] + 1e-5)
        places, edges = graph.between(np.full(len(nodes), source), nodes)
        return [
            towers - self._space.priors[nodes],
            *(towers - towers.max(initial=-200), np.log1p((-towers).argsort().argsort())),
            *(rules, rules - rules.max(initial=-20), -np.log1p(1e-6 - query.rules[nodes])),
            np.log(query.beam[nodes] + 1e-4),
            *(query.named[nodes], query.naming[nodes], query.plain[nodes], query.tuned[nodes], nodes == source),
            *(np.log1p(graph.degrees[nodes]), np.log1p(graph.degrees[source])),
            *(np.log1p(graph.spans(nodes, link ^ way)[1]) for way in (0, 1)),
            *(np.log1p(graph.spans(np.array([source]), link ^ way)[1]) for way in (0, 1)),
            *(self._standing[nodes], self._standing[source]),
            *(self._overlap.lengths[nodes], self._overlap.lengths[source]),
            *(np.bincount(places, graph.edges.links[edges] % 2 == way ^ link % 2, len(nodes)) for way in (0, 1)),
            np.bincount(places, self._around.trust[edges], len(nodes)),
        ]

    def _of_rivals(self, query: Query, nodes: Ints, towers: Matrix, forward: Matrix) -> Iterator[Scores]:
        """By the towers: against the stored answers and all nodes, and how like the likelier candidates each one is."""
        space, stored, best = self._space, self._around.neighbours(query.source, query.link), towers.max(initial=-200)
        yield towers - ((space.vectors[stored] @ forward + space.priors[stored]).mean() if len(stored) else best)
        yield towers - best - np.log(np.exp(query.towers[query.towers > best - 12] - best).sum().clip(1))
        chances, vectors = np.exp(towers - best), self._nearness.vectors[nodes]
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, 0)
        yield np.log(np.exp(8 * cosines) @ chances / chances.sum())
        yield (cosines * (towers > towers[:, None])).max(axis=1, initial=0)


def _best(scores: Scores, count: int) -> Ints:
    """The places of the highest, in order."""
    places = np.arange(len(scores))
    if len(scores) > 64 * count:
        # Every 16th score gives a floor that spares most of the sorting.
        places = np.flatnonzero(scores >= np.partition(scores[::16], -count)[-count])
    return places[np.argsort(-scores[places], kind="stable")[:count]]
