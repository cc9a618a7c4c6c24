"""Shortlists a query's answers, and measures all that speaks for each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from pyreason.arrays import Ints, distinct, run_starts
from pyreason.learning.graph import Graph
from pyreason.learning.model.overlap import Overlap
from pyreason.learning.model.towers import TunedSpace
from pyreason.learning.scoring import Scorer, Scores
from pyreason.learning.words import Matrix

CLUE_COUNT = 57
_BY_TOWERS = 80
_BY_OTHERS = 16
_SIMILAR_FACTS = 48
_EDGES = 96


class Shortlist(NamedTuple):
    """`clues` has a row for each of `nodes`, none of which is a stored answer. `others` scores all nodes, roughly."""

    nodes: Ints
    clues: Matrix
    others: Scores


class _Rows(NamedTuple):
    """What one query makes of every node."""

    towers: Scores
    rules: Scores
    beam: Scores
    named: Scores
    naming: Scores
    plain: Scores
    tuned: Scores


class Clues:
    def __init__(
        self, graph: Graph, vectors: Matrix, space: TunedSpace, overlap: Overlap, rules: Scorer, beam: Scorer
    ) -> None:
        self._graph = graph
        self._vectors = vectors
        self._space = space
        self._overlap = overlap
        self._scorers = space, rules, beam
        self._trust = ((rankdata(graph.trust) / (len(graph) + 1)) ** 4)[graph.edge_facts]
        self._standing = np.log1p(np.bincount(graph.edges.sources, self._trust, graph.node_count))
        self._rarity = 1 / np.log(graph.degrees + 2)

    def shortlists(self, sources: Ints, link: int) -> Iterator[Shortlist]:
        graph, tuned = self._graph, self._space.vectors
        tables = [scorer(sources, link) for scorer in self._scorers]
        tables += [self._overlap.named_by(sources), self._overlap.naming(sources)]
        tables += [vectors[sources] @ vectors.T for vectors in (self._vectors, tuned)]
        edges = graph.rows_of(link)
        rows = [_Rows(*own) for own in zip(*tables, strict=True)]
        similar = [edges[_best(own.plain[graph.edges.sources[edges]], _SIMILAR_FACTS)] for own in rows]
        listed = [self._listed(*query, link) for query in zip(sources.tolist(), rows, similar, strict=True)]
        everyone = distinct(np.concatenate(listed))
        backward = self._space.queries(everyone, link ^ 1)
        standing = np.log1p(np.bincount(graph.edges.targets[edges], self._trust[edges], graph.node_count))
        for source, own, facts, nodes in zip(sources.tolist(), rows, similar, listed, strict=True):
            columns = [
                backward[everyone.searchsorted(nodes)] @ tuned[source],
                standing[nodes],
                *self._of_pairs(source, link, nodes, own),
                *self._of_their_neighbours(source, link, nodes, own),
                *self._of_own_neighbours(source, link, nodes, own, facts),
            ]
            clues = np.empty((len(nodes), CLUE_COUNT), np.float32)
            for place, column in zip(range(CLUE_COUNT), columns, strict=True):
                clues[:, place] = column
            yield Shortlist(nodes, clues, own.towers)

    def _listed(self, source: int, rows: _Rows, similar: Ints, link: int) -> Ints:
        """Also sinks the stored answers in `rows`."""
        stored = self._neighbours(source, link, None)
        rows.towers[stored] -= 100
        rows.rules[stored] = rows.beam[stored] = 0
        parts = [_best(rows.towers, _BY_TOWERS), self._graph.edges.targets[similar[:_BY_OTHERS]]]
        for scores in (rows.rules, rows.beam):
            found = np.flatnonzero(scores > 0)
            parts.append(found[_best(scores[found], 2 * _BY_OTHERS if scores is rows.rules else _BY_OTHERS // 2)])
        for found in (np.flatnonzero(np.maximum(rows.named, rows.naming) > 0.99), self._neighbours(source, None, None)):
            parts.append(found[_best(rows.towers[found], _BY_OTHERS)])
        return np.setdiff1d(np.concatenate(parts), stored)

    def _of_pairs(self, source: int, link: int, nodes: Ints, rows: _Rows) -> list[ArrayLike]:
        graph, towers, rules = self._graph, rows.towers[nodes], np.log(rows.rules[nodes] + 1e-5)
        places, edges = graph.between(np.full(len(nodes), source), nodes)
        return [
            towers - self._space.priors[nodes],
            *(towers - towers.max(initial=-200), np.log1p((-towers).argsort().argsort())),
            *(rules, rules - rules.max(initial=-20), -np.log1p(1e-6 - rows.rules[nodes])),
            np.log(rows.beam[nodes] + 1e-4),
            *(rows.named[nodes], rows.naming[nodes], rows.plain[nodes], rows.tuned[nodes], nodes == source),
            *(np.log1p(graph.degrees[nodes]), np.log1p(graph.degrees[source])),
            *(np.log1p(graph.spans(nodes, link ^ way)[1]) for way in (0, 1)),
            *(np.log1p(graph.spans(np.array([source]), link ^ way)[1]) for way in (0, 1)),
            *(self._standing[nodes], self._standing[source]),
            *(self._overlap.lengths[nodes], self._overlap.lengths[source]),
            *(np.bincount(places, graph.edges.links[edges] % 2 == way ^ link % 2, len(nodes)) for way in (0, 1)),
            np.bincount(places, self._trust[edges], len(nodes)),
        ]

    def _of_their_neighbours(self, source: int, link: int, nodes: Ints, rows: _Rows) -> Iterator[Scores]:
        """How like the source are the nodes that each candidate answers, and then all the nodes it is joined to."""
        graph = self._graph
        is_near = np.zeros(graph.node_count, np.bool_)
        is_near[self._neighbours(source, None, None)] = True
        for links, most in ((link ^ 1, 4 * _EDGES), (None, _EDGES)):
            places, edges = graph.leaving(nodes, links, most)
            others = graph.edges.targets[edges]
            places, others = places[others != source], others[others != source]
            for cosines in (rows.plain[others], rows.tuned[others]):
                yield _highest(places, cosines, len(nodes))
                yield np.log(np.bincount(places, np.exp(8 * cosines), len(nodes)) + 1)
                yield np.bincount(places, cosines, len(nodes)) / np.bincount(places, minlength=len(nodes)).clip(1)
            yield _highest(places, rows.named[others], len(nodes))
            yield np.log1p(np.bincount(places, is_near[others] * self._rarity[others], len(nodes)))

    def _of_own_neighbours(self, source: int, link: int, nodes: Ints, rows: _Rows, similar: Ints) -> Iterator[Scores]:
        """How like each candidate are the source's answers, all its neighbours, and the answers of similar sources."""
        edges, is_other = self._graph.edges, self._graph.edges.sources[similar] != source
        answers, neighbours = self._neighbours(source, link, _EDGES), self._neighbours(source, None, _EDGES)
        closeness, borrowed = rows.plain[edges.sources[similar[is_other]]], edges.targets[similar[is_other]]
        for vectors in (self._vectors, self._space.vectors):
            own = vectors[nodes]
            for others in (answers, neighbours):
                cosines = np.where(nodes[:, None] == others, 0, own @ vectors[others].T)
                yield cosines.max(axis=1, initial=0)
                yield cosines.sum(axis=1) / max(len(others), 1)
            cosines = own @ vectors[borrowed].T
            yield (cosines * closeness).max(axis=1, initial=0)
            yield np.log(np.exp(8 * cosines) @ np.exp(8 * closeness) + 1)
            yield cosines @ np.exp(8 * closeness) / (np.exp(8 * closeness).sum() + 1)

    def _neighbours(self, source: int, link: int | None, most: int | None) -> Ints:
        return self._graph.edges.targets[self._graph.leaving(np.array([source]), link, most)[1]]


def _best(scores: Scores, count: int) -> Ints:
    """The places of the highest, in order."""
    places = np.arange(len(scores))
    if len(scores) > 64 * count:
        # Every 16th score gives a floor that spares most of the sorting.
        places = np.flatnonzero(scores >= np.partition(scores[::16], -count)[-count])
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def _highest(places: Ints, values: Scores, count: int) -> Matrix:
    highest, starts = np.zeros(count, np.float32), np.flatnonzero(run_starts(places))
    highest[places[starts]] = np.maximum.reduceat(values, starts)
    return highest
