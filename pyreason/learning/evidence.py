"""What a relation's candidate rules say about its own facts, each judged as if it were missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pyreason.arrays import Flags, Floats, Ints, concatenated, offsets
from pyreason.learning.anchoring import Anchored
from pyreason.learning.rules import Chain, Record
from pyreason.learning.walking import Walker, summed

_LEAST_GAIN = 1.25


@dataclass(frozen=True)
class Evidence:
    """A row for each query and node that some rule reaches, and a column of groundings for each weight to be fitted."""

    counts: sparse.csc_array
    queries: Ints
    is_true: Flags
    answer_counts: Ints
    """For each query, how many true answers it has, reached or not."""
    node_count: int


class _Column(NamedTuple):
    cells: Ints
    counts: Floats


class Gathering:
    """Asks from `heads` and from `tails`. A chain's nodes are distinct, so it never uses the fact that it predicts."""

    def __init__(self, walker: Walker, relation: int, heads: Ints, tails: Ints) -> None:
        self._walker = walker
        self._graph = graph = walker.graph
        self._sides = [(2 * relation, heads, 0), (2 * relation + 1, tails, len(heads))]
        self._head_count = len(heads)
        self._sources = np.append(heads, tails)
        self._links = 2 * relation + (np.arange(len(self._sources)) >= len(heads))
        self._answer_counts = graph.spans(self._sources, self._links)[1]
        self._cell_count = len(self._sources) * graph.node_count
        queries, edges = graph.leaving(self._sources, self._links)
        self._true_cells = queries * graph.node_count + graph.edges.targets[edges]
        self._columns: list[_Column] = []

    def add_chain(self, chain: Chain, vacancies: Sequence[int]) -> dict[int | None, Record]:
        """A column for the chain, and one for each link that makes it more precise as `Rule.unless`."""
        keys, counts = [], []
        for link, sources, start in self._sides:
            walked = chain.along(link)
            for found in self._walker.chain(sources, walked, "source" if walked.links == (link,) else None):
                own_keys, own_counts = self._summed(found.queries + start, found.targets, found.probabilities)
                keys.append(own_keys)
                counts.append(own_counts)
        cells, totals = summed(concatenated(keys).astype(np.int64), np.concatenate([[], *counts]), self._cell_count)
        queries, is_true = cells // self._graph.node_count, self._are_true(cells)
        if not chain.weak:
            first_links = np.where(queries < self._head_count, chain.links[0], chain.links[-1] ^ 1)
            totals *= self._share_left(queries, (first_links == self._links[queries]) & ~is_true)
        records = {}
        for unless in (None, *vacancies):
            kept = np.ones(len(cells), np.bool_) if unless is None else self._are_vacant(cells, is_true, unless)
            if unless is None or is_true[kept].sum() * len(cells) > _LEAST_GAIN * is_true.sum() * kept.sum():
                self._columns.append(_Column(cells[kept & (totals > 0)], totals[kept & (totals > 0)]))
                records[unless] = self._record(cells[kept], is_true[kept])
        return records

    def add_anchors(self, anchored: Anchored, families: Ints) -> None:
        """The rules of a family share one weight, times the confidence of each without the fact that it predicts."""
        family_count = int(families.max(initial=-1)) + 1
        anchors, confidence, held_out = anchored.anchors, anchored.confidence(), anchored.held_out_confidence()
        keys, counts = [np.empty(0, np.int64)], [np.empty(0)]
        for link, sources, start in self._sides:
            for rules, found in self._walker.anchors(sources, link, anchors):
                queries = found.queries + start
                cells = queries * self._graph.node_count + found.targets
                is_true = self._are_true(cells)
                values = found.probabilities * np.where(is_true, held_out[rules], confidence[rules])
                uses_answers = (anchors.links[rules] == link) & (anchors.bodies[rules] == link)
                values *= self._share_left(queries, uses_answers & ~is_true)
                keys.append((families[rules] * self._cell_count + cells)[values > 0])
                counts.append(values[values > 0])
        found_keys, totals = summed(np.concatenate(keys), np.concatenate(counts), family_count * self._cell_count)
        bounds = found_keys.searchsorted(np.arange(family_count + 1) * self._cell_count)
        for start, stop in pairwise(bounds):
            self._columns.append(_Column(found_keys[start:stop] % self._cell_count, totals[start:stop]))

    def evidence(self) -> Evidence:
        listed = np.concatenate([column.cells for column in self._columns])
        cells, rows = _numbered(listed, self._cell_count)
        starts = offsets(np.array([len(column.cells) for column in self._columns])).astype(np.int32)
        values = np.concatenate([column.counts for column in self._columns], dtype=np.float32)
        counts = sparse.csc_array((values, rows.astype(np.int32), starts), (len(cells), len(self._columns)))
        node_count = self._graph.node_count
        return Evidence(counts, cells // node_count, self._are_true(cells), self._answer_counts, node_count)

    def _summed(self, queries: Ints, targets: Ints, values: Floats) -> tuple[Ints, Floats]:
        if not len(queries):
            return queries, values
        width, first = self._graph.node_count, queries[0]
        cells, sums = summed((queries - first) * width + targets, values, (queries[-1] - first + 1) * width)
        return cells + first * width, sums

    def _share_left(self, queries: Ints, uses_answers: Flags) -> Floats:
        """A grounding that starts with one of a query's k answers is lost one time in k, when that one is held out."""
        return 1 - uses_answers / self._answer_counts[queries]

    def _are_vacant(self, cells: Ints, is_true: Flags, link: int) -> Flags:
        """Whether the link has no edge from that end of each pair, once the query's answer is held out."""
        queries, targets = np.divmod(cells, self._graph.node_count)
        at_target = self._graph.spans(targets, link)[1] == is_true
        return np.where(self._links[queries] == link, self._answer_counts[queries] == 1, at_target)

    def _are_true(self, cells: Ints) -> Flags:
        return np.isin(cells, self._true_cells)

    def _record(self, cells: Ints, is_true: Flags) -> Record:
        """From the heads, unless only the tails have a supporting fact."""
        queries, targets = np.divmod(cells, self._graph.node_count)
        forward = queries < self._head_count
        is_forward = bool((is_true & forward).any())
        side = forward == is_forward
        right = np.flatnonzero(is_true & side)
        pair = (int(self._sources[queries[right[0]]]), int(targets[right[0]])) if len(right) else (0, 0)
        return Record(len(right), int(side.sum()), pair if is_forward else pair[::-1])


def _numbered(values: Ints, bound: int) -> tuple[Ints, Ints]:
    """The distinct values, and the place of each value among them."""
    if bound > 4 * len(values):
        return np.unique(values, return_inverse=True)
    is_used = np.zeros(bound, np.bool_)
    is_used[values] = True
    return np.flatnonzero(is_used), (is_used.cumsum(dtype=np.int32) - 1)[values]
