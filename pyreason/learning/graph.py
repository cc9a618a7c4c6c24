"""Facts as a graph that can be walked both ways, through the indexes that the chainer joins with."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from pyreason.arrays import Flags, Floats, Ints, expand_ranges, offsets, run_starts
from pyreason.engine.columnar.indexes import Run
from pyreason.kb.store import KnowledgeBase

_LARGEST_TABLE = 1 << 24


class Triples(NamedTuple):
    heads: Ints
    relations: Ints
    tails: Ints

    def take(self, rows: Ints | Flags) -> "Triples":
        return Triples(self.heads[rows], self.relations[rows], self.tails[rows])

    def both_ways(self) -> "Edges":
        """All facts forwards, then all backwards."""
        return Edges(
            np.concatenate([self.heads, self.tails], dtype=np.int64),
            np.concatenate([2 * self.relations, 2 * self.relations + 1], dtype=np.int64),
            np.concatenate([self.tails, self.heads], dtype=np.int64),
        )


class Edges(NamedTuple):
    """A link is a relation with a direction: `2 * relation` leads from head to tail, and `link ^ 1` is its inverse."""

    sources: Ints
    links: Ints
    targets: Ints

    def take(self, rows: Ints | Flags | slice) -> "Edges":
        return Edges(self.sources[rows], self.links[rows], self.targets[rows])


class Graph:
    """Each fact is two edges, sorted by source, link and target. `edge_facts` gives the fact of each.

    `trust` orders facts by how well they are attested: it is their weight, or else their probability.
    """

    def __init__(
        self, node_count: int, relations: Sequence[str], facts: Triples, probabilities: Floats, trust: Floats
    ) -> None:
        self.node_count = node_count
        self.relations = tuple(relations)
        self.link_count = 2 * len(relations)
        self.facts = facts
        self.probabilities = probabilities
        self.trust = trust
        edges = facts.both_ways()
        order = np.lexsort(edges[::-1])
        self.edges = edges.take(order)
        self.edge_facts = order % max(len(probabilities), 1)
        self.degrees = np.bincount(edges.sources, minlength=node_count)
        self.starts = offsets(self.degrees)
        self._adjacencies: dict[int, sparse.csr_array] = {}

    @classmethod
    def of(cls, kb: KnowledgeBase, node_count: int | None = None, relations: Sequence[str] | None = None) -> Self:
        """With `relations`, only the facts of those, numbered in that order."""
        names = list(kb.relations if relations is None else relations)
        ranges = [kb.relations.get(name, range(0)) for name in names]
        numbers, rows = expand_ranges(
            np.array([rows.start for rows in ranges], np.int64), np.array([len(rows) for rows in ranges], np.int64)
        )
        facts = Triples(kb.heads[rows].astype(np.int64), numbers, kb.tails[rows].astype(np.int64))
        trust = np.where(np.isnan(kb.weights), kb.probabilities, kb.weights)[rows]
        return cls(len(kb.symbols) if node_count is None else node_count, names, facts, kb.probabilities[rows], trust)

    def __len__(self) -> int:
        return len(self.probabilities)

    def keeping(self, rows: Ints | Flags) -> "Graph":
        return Graph(self.node_count, self.relations, self.facts.take(rows), self.probabilities[rows], self.trust[rows])

    def knowing(self, *more: Triples) -> "Graph":
        """With more facts, and all of them certain."""
        facts = Triples(*map(np.concatenate, zip(self.facts, *more, strict=True)))
        certain = np.ones(len(facts.heads))
        return Graph(self.node_count, self.relations, facts, certain, certain)

    @cached_property
    def relative_trust(self) -> Floats:
        """With a mean of 1, and with the highest hundredth levelled."""
        levelled = self.trust.clip(max=np.quantile(self.trust, 0.99))
        return levelled / levelled.mean()

    @cached_property
    def doubts(self) -> Floats:
        """0 for the best attested facts."""
        return 2 * (self.relative_trust.max() - self.relative_trust)

    @cached_property
    def edge_probabilities(self) -> Floats:
        return self.probabilities[self.edge_facts]

    def spans(self, nodes: Ints, links: Ints | int | None = None) -> tuple[Ints, Ints]:
        """The first edge from each node, by a link or by any, and how many there are."""
        if links is None:
            return self.starts[nodes], self.degrees[nodes]
        return self._by_source_and_link.ranges(self._keys(nodes, links))

    def leaving(self, nodes: Ints, links: Ints | int | None = None, most: int | None = None) -> tuple[Ints, Ints]:
        """Places in `nodes`, and the edges that leave them. Of more than `most`, that many are taken evenly."""
        first, counts = self.spans(nodes, links)
        if most is None:
            return expand_ranges(first, counts)
        taken = counts.clip(max=most)
        places, ranks = expand_ranges(np.zeros_like(first), taken)
        return places, first[places] + ranks * counts[places] // taken[places]

    def link_spans(self, links: Ints) -> tuple[Ints, Ints]:
        """Where the edges of each link start in `edges_by_link`, and how many there are."""
        return self._link_starts[links], self._link_starts[links + 1] - self._link_starts[links]

    def rows_of(self, link: int) -> Ints:
        return self.edges_by_link[self._link_starts[link] : self._link_starts[link + 1]]

    def edges_of(self, link: int) -> Edges:
        return self.edges.take(self.rows_of(link))

    def adjacency(self, link: int) -> sparse.csr_array:
        if link not in self._adjacencies:
            sources, _, targets = self.edges_of(link)
            shape = self.node_count, self.node_count
            self._adjacencies[link] = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape)
        return self._adjacencies[link]

    def between(self, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
        """Places in the pairs, and the edges from source to target."""
        order, run = self._by_ends
        places, found = expand_ranges(*run.ranges(sources.astype(np.int64) * self.node_count + targets))
        return places, order[found]

    def holds(self, edges: Edges) -> Flags:
        places, found = self.between(edges.sources, edges.targets)
        return np.bincount(places[self.edges.links[found] == edges.links[places]], minlength=len(edges.links)) > 0

    def are_linked(self, sources: Ints, targets: Ints) -> Flags:
        """Whether any fact joins each pair, either way."""
        return np.bincount(self.between(sources, targets)[0], minlength=len(sources)) > 0

    @cached_property
    def edges_by_link(self) -> Ints:
        return self.edges.links.argsort(kind="stable")

    def _keys(self, nodes: Ints, links: Ints | int) -> Ints:
        """Narrow keys get a table with a place for each, and wide ones a hash table."""
        keys = nodes.astype(np.int64) * self.link_count + links
        return keys if self.node_count * self.link_count > _LARGEST_TABLE else keys.astype(np.int32)

    @cached_property
    def _by_source_and_link(self) -> Run:
        return Run(self._keys(self.edges.sources, self.edges.links))

    @cached_property
    def _link_starts(self) -> Ints:
        return offsets(np.bincount(self.edges.links, minlength=self.link_count))

    @cached_property
    def _by_ends(self) -> tuple[Ints, Run]:
        keys = self.edges.sources * self.node_count + self.edges.targets
        order = keys.argsort(kind="stable")
        return order, Run(keys[order])


def ranks_within(groups: Ints) -> Ints:
    """The place of each value in its run of equal ones."""
    places = np.arange(len(groups))
    return places - np.maximum.accumulate(places * run_starts(groups))
