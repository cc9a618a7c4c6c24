"""The groundings of mined rules, counted for many queries by the chainer's expansion, without its proofs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

from pyreason.arrays import Floats, Ints, expand_ranges, run_starts
from pyreason.engine.columnar.indexes import Run, range_pairs
from pyreason.learning.graph import Graph
from pyreason.learning.rules import ANY, Anchors, Chain

if TYPE_CHECKING:
    from pyreason.learning.weak_steps import WeakSteps

End: TypeAlias = Literal["source", "target"]


class Groundings(NamedTuple):
    """Grounding `i` answers the query `queries[i]` with `targets[i]`; its body holds with `probabilities[i]`."""

    queries: Ints
    targets: Ints
    probabilities: Floats


class Walker:
    def __init__(self, graph: Graph, weak_steps: "WeakSteps | None" = None) -> None:
        self.graph = graph
        self._weak_steps = weak_steps

    def chain(self, sources: Ints, chain: Chain, unmatched: End | None = None) -> Iterator[Groundings]:
        """A weak chain's first fact does not start at the end `unmatched`."""
        if chain.weak:
            return self._weakly(sources, chain.links, unmatched)
        return self._onward(np.arange(len(sources)), [sources], np.ones(len(sources)), chain.links)

    def anchors(self, sources: Ints, link: int, anchors: Anchors) -> Iterator[tuple[Ints, Groundings]]:
        """Groundings, with the row of each one's rule."""
        for walk, way in ((self._to_constants, link), (self._from_constants, link ^ 1)):
            if len(rules := np.flatnonzero(anchors.links == way)):
                yield from walk(sources, anchors, rules)

    def _weakly(self, sources: Ints, links: tuple[int, ...], unmatched: End | None) -> Iterator[Groundings]:
        """A clause's variables do not tell the matched nodes apart, so all ways to a first node are one grounding."""
        assert self._weak_steps is not None
        queries, matched, scores, edges = self._weak_steps.starts(sources, links[0])
        firsts, chances = self.graph.edges.targets[edges], self.graph.edge_probabilities[edges]
        ways = np.flatnonzero(run_starts(queries) | run_starts(firsts))
        counts, visited = np.diff(ways, append=len(edges)), [sources[queries[ways]], firsts[ways]]
        for own, seconds, so_far in self._onward(np.arange(len(ways)), visited, np.ones(len(ways)), links[1:2]):
            path = [*(nodes[own] for nodes in visited), seconds]
            for rows, targets, later in self._onward(np.arange(len(own)), path, so_far, links[2:]):
                places, starts = expand_ranges(ways[own[rows]], counts[own[rows]])
                # A second step that turns back to the matched node reads the first fact again.
                is_counted = (links[1:2] == (links[0] ^ 1,)) & (matched[starts] == seconds[rows[places]])
                values = surprise(scores[starts] * np.where(is_counted, 1, chances[starts]))
                if unmatched is not None:
                    values *= matched[starts] != (path[0][rows] if unmatched == "source" else targets)[places]
                joint = later * -np.expm1(-np.bincount(places, values, len(rows)))
                holds = joint > 0
                yield Groundings(queries[ways[own[rows[holds]]]], targets[holds], joint[holds])

    def _onward(
        self, queries: Ints, visited: list[Ints], probabilities: Floats, links: tuple[int, ...]
    ) -> Iterator[Groundings]:
        if not links:
            yield Groundings(queries, visited[-1], probabilities)
            return
        for rows, edges in range_pairs(*self.graph.spans(visited[-1], links[0])):
            targets = self.graph.edges.targets.take(edges)
            is_new = np.logical_and.reduce([nodes.take(rows) != targets for nodes in visited])
            rows, edges = rows[is_new], edges[is_new]
            earlier = [nodes.take(rows) for nodes in visited] if links[1:] else []
            joint = probabilities.take(rows) * self.graph.edge_probabilities.take(edges)
            yield from self._onward(queries.take(rows), [*earlier, targets[is_new]], joint, links[1:])

    def _to_constants(self, sources: Ints, anchors: Anchors, rules: Ints) -> Iterator[tuple[Ints, Groundings]]:
        graph, width = self.graph, self.graph.node_count + 1
        keys = anchors.bodies[rules] * width + anchors.ends[rules]
        order = keys.argsort(kind="stable")
        by_body = Run(keys[order], order)
        queries, edges = graph.leaving(sources)
        bodies = graph.edges.links[edges] * width
        for wanted in (bodies + graph.edges.targets[edges], bodies + ANY):
            for rows, places in by_body.pairs(wanted):
                fired, asked = rules[places], queries[rows]
                yield self._checked(anchors, fired, edges[rows], asked, sources[asked], anchors.constants[fired], True)

    def _from_constants(self, sources: Ints, anchors: Anchors, rules: Ints) -> Iterator[tuple[Ints, Groundings]]:
        graph = self.graph
        rules = rules[anchors.constants[rules].argsort(kind="stable")]
        queries, places = expand_ranges(*Run(anchors.constants[rules]).ranges(sources.astype(np.int64)))
        fired = rules[places]
        is_open = anchors.ends[fired] == ANY
        closed, opened = np.flatnonzero(~is_open), np.flatnonzero(is_open)
        for rows, edges in range_pairs(*graph.spans(anchors.ends[fired[closed]], anchors.bodies[fired[closed]] ^ 1)):
            found = graph.edges.targets[edges]
            yield self._checked(anchors, fired[closed[rows]], edges, queries[closed[rows]], found, found, False)
        for rows, places in range_pairs(*graph.link_spans(anchors.bodies[fired[opened]])):
            edges = graph.edges_by_link[places]
            found = graph.edges.sources[edges]
            yield self._checked(anchors, fired[opened[rows]], edges, queries[opened[rows]], found, found, True)

    def _checked(
        self, anchors: Anchors, rules: Ints, edges: Ints, queries: Ints, xs: Ints, targets: Ints, leave_x: bool
    ) -> tuple[Ints, Groundings]:
        """X is not the constant, and a fact does not prove itself. `leave_x` says which way the edges run."""
        constants = anchors.constants[rules]
        ends = (self.graph.edges.targets if leave_x else self.graph.edges.sources)[edges]
        kept = (xs != constants) & ((anchors.bodies[rules] != anchors.links[rules]) | (ends != constants))
        return rules[kept], Groundings(queries[kept], targets[kept], self.graph.edge_probabilities[edges[kept]])


def summed(keys: Ints, values: Floats, key_count: int) -> tuple[Ints, Floats]:
    """The distinct keys in order, and the sum of each one's values, which must be positive."""
    if key_count <= 16 * len(keys):
        sums = np.bincount(keys, values, key_count)
        found = np.flatnonzero(sums)
        return found, sums[found].astype(np.float64, copy=False)
    order = keys.argsort()
    starts = np.flatnonzero(run_starts(keys[order]))
    return keys[order[starts]], np.add.reduceat(values[order], starts)


def surprise(probabilities: Floats) -> Floats:
    """`-log(1 - p)`, which adds up over independent causes. Certainty is cut off where a float stops telling."""
    return -np.log1p(-np.minimum(probabilities, 1 - 1e-16))
