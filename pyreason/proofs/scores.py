"""The best proof of every atom, by its weakest step or by its product."""

import math
from operator import attrgetter
from typing import Literal, TypeAlias

import numpy as np

from pyreason.arrays import Floats, Ints
from pyreason.proofs.graph import Batch, ProofGraph

Combination: TypeAlias = Literal["min", "product"]

_SMALLEST = 1e-300


class BestProofs:
    """Scores and back-pointers. Only a strict gain moves a pointer, so following them never leads in a circle."""

    def __init__(self, graph: ProofGraph, combination: Combination) -> None:
        self.graph = graph
        self.combination = combination
        self._scores = np.zeros(0)
        self._best = np.zeros(0, np.int64)
        self._seen_batches = 0
        self._unscored: dict[int, list[int]] = {}
        self.update()

    def update(self, below_stratum: float = math.inf) -> None:
        """Score what the graph has gained since the last time, except in strata that are still being derived."""
        graph = self.graph
        if graph.atom_count > len(self._scores):
            room = max(graph.atom_count, 2 * len(self._scores))
            self._scores, self._best = _grown(self._scores, room), _grown(self._best, room)
        for number in range(self._seen_batches, len(graph.batches)):
            self._unscored.setdefault(graph.batches[number].stratum, []).append(number)
        self._seen_batches = len(graph.batches)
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
        return self.graph.batches[pointer >> 32], pointer & 0xFFFFFFFF

    def _settle(self, numbers: list[int]) -> None:
        batches = [self.graph.batches[number] for number in numbers]
        is_recursive = any(map(attrgetter("is_recursive"), batches))
        open_numbers = numbers
        while open_numbers:
            gained, still_open = False, []
            for number in open_numbers:
                has_gain, may_gain = self._relax(number)
                gained |= has_gain
                if may_gain:
                    still_open.append(number)
            open_numbers = still_open if gained and is_recursive else []

    def _relax(self, number: int) -> tuple[bool, bool]:
        """Apply one batch. Returns whether a head gained, and whether one might on a later sweep."""
        batch = self.graph.batches[number]
        factors = [self.scores(column) for column in batch.premises]
        factors += [1 - self.scores(column) for column in batch.negated]
        offered = self._combined(factors, batch.weights, len(batch.heads))
        rows = (offered > self._scores.take(batch.heads)).nonzero()[0]
        may_gain = batch.is_recursive and bool(offered.min() < 1)
        if len(rows):
            heads, offered = (batch.heads, offered) if len(rows) == len(offered) else (batch.heads[rows], offered[rows])
            # The last write to a head stays, so going backwards lets the first of equal derivations win.
            self._scores[heads[::-1]] = offered[::-1]
            if (self._scores.take(heads) < offered).any():
                np.maximum.at(self._scores, heads, offered)
            wins = (self._scores.take(heads) == offered).nonzero()[0][::-1]
            self._best[heads[wins]] = rows[wins] + (number << 32)
        return bool(len(rows)), may_gain

    def _combined(self, factors: list[Floats], weights: float | Floats, count: int) -> Floats:
        if not isinstance(weights, float) or weights < 1 or not factors:
            factors.append(np.broadcast_to(weights, count))
        combine = np.minimum if self.combination == "min" else np.multiply
        combined = factors[0]
        for factor in factors[1:]:
            combined = combine(combined, factor)
        if self.combination == "product" and combined.min() < _SMALLEST:
            # A long proof must not be lost to underflow.
            combined = np.where(np.minimum.reduce(factors) > 0, np.maximum(combined, _SMALLEST), 0.0)
        return combined


def _grown(values: np.ndarray, size: int) -> np.ndarray:
    grown = np.zeros(size, values.dtype)
    grown[: len(values)] = values
    return grown
