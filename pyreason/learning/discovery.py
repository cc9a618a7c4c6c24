"""Finds the chains worth weighing for a relation, from paths between the ends of its facts."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pyreason.arrays import Floats, Ints, run_starts
from pyreason.engine.columnar.indexes import range_pairs
from pyreason.learning.graph import Graph, Triples, ranks_within
from pyreason.learning.rules import Chain
from pyreason.learning.walking import summed

_EDGES_FROM_AN_END = 40
_VOTES = 3
_USUAL_MATCHES = 3
_DOUBT = 5
"""This many wrong groundings are added to each chain's, so that luck on a few does not win."""
_LEAST_PRECISION = 5e-4


class Candidate(NamedTuple):
    chain: Chain
    groundings: float
    """About how many it has in the whole graph, from the nodes that are asked about."""


class Discovery:
    def __init__(self, graph: Graph, depth: int, least_support: int) -> None:
        self._graph = graph
        self._depth = depth
        self._least_support = least_support
        self._base = graph.link_count + 1

    def candidates(self, relation: int, facts: Triples) -> list[Candidate]:
        """Best first. Each of `facts`, a sample of the relation's, votes for its most precise chains of each length."""
        share = len(facts.heads) / len(self._graph.edges_of(2 * relation).sources)
        by_length = [self._voted(relation, facts, length, share) for length in range(1, self._depth + 1)]
        return [candidate for _, candidate in sorted((pair for pairs in by_length for pair in pairs), reverse=True)]

    def priced(self, relation: int, chain: Chain) -> Candidate:
        links = np.array(chain.links)[:, None]
        both = self._groundings(2 * relation, links) + self._groundings(2 * relation + 1, links[::-1] ^ 1)
        return Candidate(chain, float(both[0]) * (_USUAL_MATCHES if chain.weak else 1))

    def _voted(self, relation: int, facts: Triples, length: int, share: float) -> list[tuple[float, Candidate]]:
        owners, codes, weights = self._paths(facts, length)
        kept = codes != 2 * relation + 1
        code_count = self._base**length
        keys, hits = summed(owners[kept] * code_count + codes[kept], weights[kept], len(facts.heads) * code_count)
        owners, codes = np.divmod(keys, code_count)
        codes, chains, support = np.unique(codes, return_inverse=True, return_counts=True)
        links = np.stack([codes // self._base**place % self._base - 1 for place in reversed(range(length))])
        totals = self._groundings(2 * relation, links), self._groundings(2 * relation + 1, links[::-1] ^ 1)
        right = np.bincount(chains, hits, len(codes)) * (1 - 1 / support)
        precision = right / (share * np.maximum(np.minimum(*totals), right / share) + _DOUBT)
        fit = ((support >= self._least_support) & (precision >= _LEAST_PRECISION))[chains]
        owners, chains = owners[fit], chains[fit]
        order = np.argsort(owners - precision[chains], kind="stable")
        ranks = ranks_within(owners[order])
        voted = ranks < _VOTES
        merit = np.bincount(chains[order[voted]], 1 / (1 + ranks[voted]), len(codes)) * np.sqrt(precision)
        return [
            (merit[i], Candidate(Chain(tuple(links[:, i].tolist())), totals[0][i] + totals[1][i]))
            for i in np.flatnonzero(merit).tolist()
        ]

    def _paths(self, facts: Triples, length: int) -> tuple[Ints, Ints, Floats]:
        """For each path found: its fact, its links as the digits of a number, and how many paths it stands for."""
        owners, near, codes, weights = self._steps(facts.heads, facts.tails, length > 1)
        far_owners, far, far_codes, far_weights = self._steps(facts.tails, facts.heads, length > 2)
        far_counts = np.bincount(far_owners, minlength=len(facts.heads))
        parts = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
        for left, right in range_pairs((far_counts.cumsum() - far_counts)[owners], far_counts[owners]):
            pairs, edges = self._graph.between(near[left], far[right])
            is_step = near[left[pairs]] != far[right[pairs]]
            left, right = left[pairs[is_step]], right[pairs[is_step]]
            joined = codes[left] * self._base + self._graph.edges.links[edges[is_step]] + 1
            if length > 2:
                joined = joined * self._base + ((far_codes[right] - 1) ^ 1) + 1
            parts.append((owners[left], joined, weights[left] * far_weights[right]))
        owners, codes, weights = map(np.concatenate, zip(*parts, strict=True))
        return owners, codes, weights

    def _steps(self, starts: Ints, avoided: Ints, moves: bool) -> tuple[Ints, Ints, Ints, Floats]:
        if not moves:
            return np.arange(len(starts)), starts, np.zeros(len(starts), np.int64), np.ones(len(starts))
        graph = self._graph
        owners, edges = graph.leaving(starts, most=_EDGES_FROM_AN_END)
        reached = graph.edges.targets[edges]
        kept = (reached != avoided[owners]) & (reached != starts[owners])
        weights = np.maximum(graph.degrees[starts] / _EDGES_FROM_AN_END, 1)[owners[kept]]
        return owners[kept], reached[kept], graph.edges.links[edges[kept]] + 1, weights

    def _groundings(self, asked: int, links: Ints) -> Floats:
        """The walks along each column of `links` from the sources of a link, less those that turn straight back."""
        graph = self._graph
        sources = graph.edges_of(asked).sources
        _, edges = graph.leaving(sources[run_starts(sources)])
        first = graph.edges.take(edges[np.isin(np.arange(graph.link_count), links[0])[graph.edges.links[edges]]])
        firsts = np.bincount(first.links, minlength=graph.link_count).astype(np.float64)
        if len(links) == 1 or not links.size:
            return firsts[links[0]]
        reached = _tally(first.links, first.targets, (graph.link_count, graph.node_count))
        pairs = (reached @ self._degrees).toarray()
        back = links[1] == links[0] ^ 1
        if len(links) == 2:
            return pairs[links[0], links[1]] - back * firsts[links[0]]
        by_links = reached @ self._two_steps
        by_links.sort_indices()
        walks = by_links[links[0], links[1] * graph.link_count + links[2]]
        returns = (_tally(first.links, first.sources, reached.shape) @ self._degrees).toarray()
        turned = np.maximum(back * returns[links[0], links[2]], (links[2] == links[1] ^ 1) * pairs[links[0], links[1]])
        return np.maximum(walks - turned, 0)

    @cached_property
    def _two_steps(self) -> sparse.csr_array:
        """The walks from each node by each pair of links. Counted once, since every relation leads to the same hubs."""
        graph, (sources, links, targets) = self._graph, self._graph.edges
        runs = np.flatnonzero(run_starts(sources) | run_starts(links))
        cells = np.ones(len(targets)), targets.astype(np.int32), np.append(runs, len(targets)).astype(np.int32)
        onward = sparse.csr_array(cells, (len(runs), graph.node_count)) @ self._degrees
        onward.indices += np.repeat((links[runs] * graph.link_count).astype(np.int32), np.diff(onward.indptr))
        cells = onward.data, onward.indices, onward.indptr[runs.searchsorted(graph.starts)]
        return sparse.csr_array(cells, (graph.node_count, graph.link_count**2))

    @cached_property
    def _degrees(self) -> sparse.csr_array:
        edges, shape = self._graph.edges, (self._graph.node_count, self._graph.link_count)
        return _tally(edges.sources, edges.links, shape)


def _tally(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """With narrow indices, as a product would otherwise widen a copy of the other's."""
    return sparse.csr_array((np.ones(len(rows)), (rows.astype(np.int32), columns.astype(np.int32))), shape)
