"""Scores every node as the answer to a query, by mined rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyreason.arrays import Floats, Ints
from pyreason.learning.rules import Anchor, Anchors, Chain, Rule
from pyreason.learning.walking import End, Groundings, Walker, surprise

Scores: TypeAlias = NDArray[np.floating[Any]]
Scorer: TypeAlias = Callable[[Ints, int], Scores]
"""From sources and a link, a row of scores for each source, with a column for each node. Higher is better."""


class Bounded(NamedTuple):
    scores: Scores
    lows: Scores
    highs: Scores
    groundings: Scores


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
        cells, (sums,) = self._sums(sources, link, lambda weights, chances: [surprise(weights * chances)])
        return self._table(len(sources), cells, -np.expm1(-sums))

    def bounded(self, sources: Ints, link: int) -> Bounded:
        """The bounds hold for the true probabilities, whatever facts the groundings share.

        An answer fails with the chance `exp(-s)`, where `s` adds the strengths of the groundings that hold. That is
        convex, so its mean lies between its value at the mean of `s`, and its mean if `s` were all or nothing.
        """

        def terms(weights: Floats, chances: Floats) -> list[Floats]:
            return [surprise(weights * chances), surprise(weights) * chances, surprise(weights), np.sign(chances)]

        cells, (sums, expected, most, counts) = self._sums(sources, link, terms)
        scores, low, high = -np.expm1(-sums), -np.expm1(-most) * expected / most, -np.expm1(-expected)
        low, high = (np.where(scores - low < 1e-12, scores, bound) for bound in (low, high))
        return Bounded(*(self._table(len(sources), cells, own) for own in (scores, low, high, counts)))

    def _sums(self, sources: Ints, link: int, terms: Callable[[Floats, Floats], list[Floats]]) -> tuple[Ints, Floats]:
        """The cells that some grounding reaches, and for each term its sums over their groundings."""
        width = self._walker.graph.node_count
        sums = np.zeros((len(terms(np.empty(0), np.empty(0))), len(sources) * width))
        for weights, found in self._groundings(sources, link):
            for own, values in zip(
                sums, terms(np.broadcast_to(weights, len(found.queries)), found.probabilities), strict=True
            ):
                np.add.at(own, found.queries * width + found.targets, values)
        cells = np.flatnonzero(sums[0])
        return cells, sums[:, cells]

    def _table(self, row_count: int, cells: Ints, values: Floats) -> Scores:
        table = np.zeros((row_count, self._walker.graph.node_count))
        table.put(cells, values)
        return table

    def _groundings(self, sources: Ints, link: int) -> Iterator[tuple[float | Floats, Groundings]]:
        """With the weights of their rules. A stored answer is a grounding too."""
        graph = self._walker.graph
        queries, edges = graph.leaving(sources, link)
        yield 1.0, Groundings(queries, graph.edges.targets[edges], graph.edge_probabilities[edges])
        for chain, rule in self._chains[link // 2]:
            walked = chain.along(link)
            if rule.unless is None:
                yield from ((rule.weight, found) for found in self._walker.chain(sources, walked))
            else:
                yield from ((rule.weight, found) for found in self._by_default(sources, link, walked, rule.unless))
        for rules, found in self._walker.anchors(sources, link, self._anchors):
            yield self._anchor_weights[rules], found

    def _by_default(self, sources: Ints, link: int, chain: Chain, unless: int) -> Iterator[Groundings]:
        """A grounding cannot read one of the facts that it wants missing."""
        vacant: End = "source" if unless == link else "target"
        if vacant == "target" and chain.links[-1] ^ 1 == unless:
            return
        for found in self._walker.chain(sources, chain, vacant if chain.links[0] == unless else None):
            ends = sources[found.queries] if vacant == "source" else found.targets
            yield found._replace(probabilities=found.probabilities * self._vacancy(unless)[ends])

    def _chances_of_no_edge(self, link: int) -> Floats:
        graph = self._walker.graph
        chances, rows = np.ones(graph.node_count), graph.rows_of(link)
        np.multiply.at(chances, graph.edges.sources[rows], 1 - graph.edge_probabilities[rows])
        return chances
