"""Scores every node as the answer to a query, by mined rules."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyreason.arrays import Floats, Ints
from pyreason.learning.rules import Anchor, Anchors, Chain, Rule
from pyreason.learning.walking import Groundings, Walker, surprise

Scores: TypeAlias = NDArray[np.floating[Any]]
Scorer: TypeAlias = Callable[[Ints, int], Scores]
"""From sources and a link, a row of scores for each source, with a column for each node. Higher is better."""


class RuleScorer:
    """Gives the probability of each answer, taking its groundings as independent: exact where the facts are certain."""

    def __init__(self, walker: Walker, rules: Sequence[Rule]) -> None:
        self._walker = walker
        self._chains: dict[int, list[tuple[Chain, Rule]]] = defaultdict(list)
        for rule in rules:
            if isinstance(rule.body, Chain):
                self._chains[rule.relation].append((rule.body, rule))
        self._vacancy = cache(self._chances_of_no_edge)
        self._anchors = Anchors.of([rule.body for rule in rules if isinstance(rule.body, Anchor)])
        self._anchor_weights = np.array([rule.weight for rule in rules if isinstance(rule.body, Anchor)])

    def __call__(self, sources: Ints, link: int) -> Scores:
        graph = self._walker.graph
        sums = np.zeros(len(sources) * graph.node_count)
        queries, edges = graph.leaving(sources, link)
        stored = Groundings(queries, graph.edges.targets[edges], graph.edge_probabilities[edges])
        for weights, found in itertools.chain([(1.0, stored)], self.groundings(sources, link)):
            np.add.at(sums, found.queries * graph.node_count + found.targets, surprise(weights * found.probabilities))
        cells = np.flatnonzero(sums)
        sums[cells] = -np.expm1(-sums[cells])
        return sums.reshape(len(sources), -1)

    def groundings(self, sources: Ints, link: int) -> Iterator[tuple[float | Floats, Groundings]]:
        """With the weights of their rules."""
        for chain, rule in self._chains[link // 2]:
            for found in self._walker.chain(sources, chain.along(link)):
                if rule.unless is None:
                    yield rule.weight, found
                else:
                    ends = sources[found.queries] if rule.unless == link else found.targets
                    yield rule.weight * self._vacancy(rule.unless)[ends], found
        for rules, found in self._walker.anchors(sources, link, self._anchors):
            yield self._anchor_weights[rules], found

    def _chances_of_no_edge(self, link: int) -> Floats:
        graph = self._walker.graph
        chances, rows = np.ones(graph.node_count), graph.rows_of(link)
        np.multiply.at(chances, graph.edges.sources[rows], 1 - graph.edge_probabilities[rows])
        return chances
