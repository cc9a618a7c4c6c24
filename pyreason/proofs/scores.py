"""The best proof of every atom, by its weakest step or by its product."""

import math
from bisect import bisect_right
from functools import reduce
from typing import Any, Literal, TypeAlias

import numpy as np

from pyreason.arrays import Floats, Ints
from pyreason.proofs.graph import Batch, ProofGraph

Combination: TypeAlias = Literal["min", "product"]

SMALLEST = 1e-300
"""What a score that is not 0 is raised to, so that a long proof is not lost to underflow."""


class BestProofs:
    """Scores and back-pointers. Only a strict gain moves a pointer, so following them never leads in a circle."""

    def __init__(self, graph: ProofGraph, combination: Combination) -> None:
        self.graph = graph
        self.combination = combination
        self._scores = np.zeros(0)
        self._best = np.zeros(0, np.uint32)
        self._gained_at = np.zeros(0, np.uint32)
        self._clock = self._last_gain = 0
        self._first_derivations = [0]
        self._unscored: dict[int, list[int]] = {}
        self.update()

    def update(self, below_stratum: float = math.inf) -> None:
        """Score what the graph has gained since the last time, except in strata that are still being derived."""
        graph = self.graph
        if graph.atom_count > len(self._scores):
            room = max(graph.atom_count, 2 * len(self._scores))
            self._scores, self._best, self._gained_at = (
                _grown(values, room) for values in (self._scores, self._best, self._gained_at)
            )
        for number in range(len(self._first_derivations) - 1, len(graph.batches)):
            self._first_derivations.append(self._first_derivations[-1] + len(graph.batches[number].heads))
            self._unscored.setdefault(graph.batches[number].stratum, []).append(number)
        for stratum in sorted(stratum for stratum in self._unscored if stratum < below_stratum):
            self._settle(self._unscored.pop(stratum))

    def scores(self, nodes: Ints) -> Floats:
        """0 for an atom that has no proof."""
        if not len(nodes) or nodes.min() >= 0:
            return self._scores.take(nodes)
        if nodes.max() < 0:
            return self.graph.facts.probabilities(~nodes)
        stored = nodes < 0
        found = self._scores.take(nodes, mode="clip")
        found[stored] = self.graph.facts.probabilities(~nodes[stored])
        return found

    def score(self, node: int) -> float:
        return self._scores.item(node) if node >= 0 else self.scores(np.array([node])).item()

    def derivation(self, node: int) -> tuple[Batch, int]:
        """The batch and row of the last step in a derived atom's best proof."""
        pointer = self._best.item(node)
        number = bisect_right(self._first_derivations, pointer) - 1
        return self.graph.batches[number], pointer - self._first_derivations[number]

    def offered(self, batch: Batch, rows: Ints | None = None) -> Floats:
        """What some derivations of a batch score, or all, by the best proofs of their premises."""
        factors = [self.scores(_picked(column, rows)) for column in batch.premises]
        factors += [1 - self.scores(_picked(column, rows)) for column in batch.negated]
        return self._combined(factors, _picked(batch.weights, rows), len(batch.heads if rows is None else rows))

    def _settle(self, numbers: list[int]) -> None:
        """Sweep a stratum's batches in the order they were found, then again where a premise has gained since."""
        batches = self.graph.batches
        swept_at, derived = {}, {}
        for number in numbers:
            batch = batches[number]
            self._relax(number, None, offered := self.offered(batch))
            if batch.is_recursive and offered.min() < 1:
                swept_at[number] = self._clock
                derived[number] = [column for column in batch.premises if column.max() >= 0]
        while swept_at:
            start = self._clock
            for number, last in swept_at.items():
                stale = [self._gained_at.take(column, mode="clip") >= last for column in derived[number]]
                if stale and len(rows := reduce(np.logical_or, stale).nonzero()[0]):
                    self._relax(number, rows, self.offered(batches[number], rows))
                    swept_at[number] = self._clock
            if self._last_gain <= start:
                return

    def _relax(self, number: int, rows: Ints | None, offered: Floats) -> None:
        """Apply some rows of a batch, or all, which offer these scores."""
        batch = self.graph.batches[number]
        self._clock += 1
        heads = _picked(batch.heads, rows).astype(np.intp)
        if not (is_gain := offered > self._scores.take(heads)).all():
            gains = is_gain.nonzero()[0]
            if not len(gains):
                return
            heads, offered, rows = heads.take(gains), offered.take(gains), gains if rows is None else rows.take(gains)
        np.maximum.at(self._scores, heads, offered)
        # The last write to a head stays, so going backwards lets the first of equal derivations win.
        wins = (self._scores.take(heads) == offered).nonzero()[0][::-1]
        winners = heads.take(wins)
        self._best[winners] = (wins if rows is None else rows.take(wins)) + self._first_derivations[number]
        if batch.is_recursive:
            self._gained_at[winners] = self._last_gain = self._clock

    def _combined(self, factors: list[Floats], weights: float | Floats, count: int) -> Floats:
        if not isinstance(weights, float) or weights < 1 or not factors:
            factors.append(np.full(count, weights))
        combine = np.minimum if self.combination == "min" else np.multiply
        combined = factors[0]
        for factor in factors[1:]:
            combined = combine(combined, factor)
        if self.combination == "product" and combined.min() < SMALLEST:
            combined = np.where(np.minimum.reduce(factors) > 0, np.maximum(combined, SMALLEST), 0.0)
        return combined


def _picked(column: Any, rows: Ints | None) -> Any:
    return column if rows is None or isinstance(column, float) else column.take(rows)


def _grown(values: np.ndarray, size: int) -> np.ndarray:
    grown = np.zeros(size, values.dtype)
    grown[: len(values)] = values
    return grown
