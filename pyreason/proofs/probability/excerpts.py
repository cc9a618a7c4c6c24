"""Small programs whose exact probabilities bound those of a large one."""

import math
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Floats
from pyreason.proofs.ground import GroundProgram
from pyreason.proofs.probability.read_once import products
from pyreason.proofs.probability.rules import Rules

_MOST_SKETCHED = 6


class Excerpt(NamedTuple):
    """In these rules a root holds only where it does in the whole program."""

    rules: Rules
    possibly: list[int]
    """For each root, an atom that holds wherever it does in the whole program."""
    is_whole: bool


class Excerpts:
    """`scores` estimates the best proof of each atom. It steers what is kept; any estimate gives sound bounds."""

    def __init__(self, program: GroundProgram, rules: Rules, scores: Floats) -> None:
        self._program, self._rules = program, rules
        factors = scores.take(program.atoms)
        factors = np.where(program.negated, 1 - factors, factors)
        self._rule_scores = products(factors, program.owners, len(program.heads))
        self._ranked: dict[int, list[tuple[float, Sequence[int]]]] = {}

    def around(self, roots: Sequence[int], size: int) -> Excerpt:
        """Keeps about `size` rules, those that matter most to the roots."""
        kept = self._kept_counts(roots, size)
        rules, count = self._rules, self._program.atom_count
        if all(len(rules[atom]) == taken for atom, taken in kept.items()):
            return Excerpt(rules, list(roots), True)

        # Each kept atom becomes two: itself, which holds surely, and `count + atom`, which holds possibly.
        def bounded(literal: int, is_sure: bool) -> int:
            return literal if is_sure != literal & 1 or literal >> 1 not in kept else literal + 2 * count

        excerpt = _Sparse()
        for atom, taken in kept.items():
            bodies = [body for _, body in self._best_first(atom)[: taken + _MOST_SKETCHED + 1]]
            sketches = [[literal for literal in body if not rules[literal >> 1]] for body in bodies[taken:]]
            excerpt[atom] = [[bounded(literal, True) for literal in body] for body in bodies[:taken]]
            if len(sketches) > _MOST_SKETCHED or [] in sketches:
                excerpt[count + atom] = [[]]
            else:
                excerpt[count + atom] = [[bounded(literal, False) for literal in body] for body in bodies[:taken]]
                excerpt[count + atom] += sketches
        return Excerpt(excerpt, [bounded(2 * root, False) >> 1 for root in roots], False)

    def _kept_counts(self, roots: Sequence[int], size: int) -> dict[int, int]:
        """How many of each atom's best rules to keep. Every atom in a kept rule keeps at least its best one.

        A rule matters as much as its head does, times its score, times the chance that the better ones fail.
        """
        kept: dict[int, int] = {}
        queue: list[tuple[float, int, float]] = []
        pending = [(root, 1.0) for root in roots]
        while pending or (queue and size > 0):
            if pending:
                atom, need = pending.pop()
                if atom in kept or not self._rules[atom]:
                    continue
            else:
                _, atom, need = heappop(queue)
            ranked, taken = self._best_first(atom), kept.get(atom, 0)
            kept[atom] = taken + 1
            size -= 1
            score, body = ranked[taken]
            pending += [(literal >> 1, need * math.sqrt(score)) for literal in body]
            if taken + 1 < len(ranked):
                need *= max(1 - score, 0.05)
                heappush(queue, (-need * ranked[taken + 1][0], atom, need))
        return kept

    def _best_first(self, atom: int) -> list[tuple[float, Sequence[int]]]:
        if atom not in self._ranked:
            scores = self._rule_scores.take(self._program.rules.of(atom)).tolist()
            self._ranked[atom] = sorted(zip(scores, self._rules[atom], strict=True), key=lambda pair: -pair[0])
        return self._ranked[atom]


class _Sparse(dict[int, list[list[int]]]):
    def __missing__(self, atom: int) -> list[list[int]]:
        return []
