"""The jobs that look for exact probabilities, or for narrower bounds. Each yields what it finds as it goes."""

import math
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Floats
from pyreason.proofs.probability.compiling import Compiler
from pyreason.proofs.probability.diagrams import Diagram, Limit, TooHard
from pyreason.proofs.probability.excerpts import Excerpt, Excerpts
from pyreason.proofs.probability.hardness import FEW_CHOICES
from pyreason.proofs.probability.layouts import Strategy, depth_first, strategies
from pyreason.proofs.probability.problem import ImpossibleEvidence, Problem
from pyreason.proofs.probability.rules import RuleLists, Task

FIRST_EXCERPT_RULES = 12

_FIRST_NODES = 30_000
_EQUAL_RANKS = 10
_NODES_PER_RULE = 40


class Found(NamedTuple):
    root: int
    low: float
    high: float


class Attempts:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.rules = RuleLists(problem.program)

    def task(self, roots: Sequence[int]) -> Task:
        """The roots must be all conditional, or none."""
        return Task(self.rules, self._problem.program.weights, [*self._evidence(roots[0]), *roots])

    def exactly(self, roots: Sequence[int], task: Task, strategy: Strategy, limit: Limit) -> Iterator[Found]:
        compiler = Compiler(task, strategy, limit)
        diagrams = compiler.diagrams
        given = diagrams.all_of([compiler.diagram(atom) for atom in self._evidence(roots[0])])
        if given == diagrams.false:
            raise ImpossibleEvidence
        for root in roots:
            probability = diagrams.share(diagrams.all_of([compiler.diagram(root), given]), given)
            yield Found(root, probability, probability)

    def together(self, groups: list[list[int]], strategy_rank: int) -> Iterator[Found]:
        """Compiles each group into shared diagrams. A group that passes a limit waits until the others had a turn."""
        nodes = float(_FIRST_NODES)
        while groups:
            unsolved = []
            for group in groups:
                task, solved = self.task(group), 0
                limit = Limit(nodes if len(groups) > 1 else math.inf)
                try:
                    for found in self.exactly(group, task, _strategy(task, strategy_rank), limit):
                        solved += 1
                        yield found
                except TooHard:
                    unsolved.append(group[solved:])
            groups, nodes = unsolved, nodes * 10

    def one_by_one(self, roots: list[int]) -> Iterator[Found]:
        """For easy roots in a group that is hard as a whole."""
        for root in roots:
            task = self.task([root])
            try:
                yield from self.exactly([root], task, _strategy(task, 0), Limit(_FIRST_NODES))
            except TooHard:
                continue

    def narrowing(self, best_first: list[int], lows: Floats, most_nodes: float) -> Iterator[Found]:
        """Bounds from ever larger excerpts. A root's share of the work falls with its rank."""
        excerpts = Excerpts(self._problem.program, self.rules, self._steering(lows))
        queue = [(float(_EQUAL_RANKS + rank), rank, FIRST_EXCERPT_RULES) for rank in range(len(best_first))]
        self._nodes_made = 0
        while queue and self._nodes_made < most_nodes:
            turn, rank, size = heappop(queue)
            root, before = best_first[rank], self._nodes_made
            excerpt = excerpts.around([root, *self._evidence(root)], size)
            try:
                found = self._bounded(root, excerpt, Limit(_FIRST_NODES * turn / (_EQUAL_RANKS + rank)))
                yield found
                if found.low == found.high:
                    continue
                # Past some size the cost doubles every few rules, and a long stride would never end.
                size += size // 2 if self._nodes_made - before < _FIRST_NODES / 2 else size // 12
            except TooHard:
                pass
            cost = (self._nodes_made - before) / (FIRST_EXCERPT_RULES * _NODES_PER_RULE)
            heappush(queue, (turn + max(cost, 1) * (_EQUAL_RANKS + rank), rank, size))

    def _bounded(self, root: int, excerpt: Excerpt, limit: Limit) -> Found:
        evidence = [*self._evidence(root), *excerpt.possibly[1:]]
        low = self._bound(Task(excerpt.rules, self._problem.program.weights, [*evidence, root]), True, limit)
        if excerpt.is_whole:
            return Found(root, low, low)
        high = self._bound(
            Task(excerpt.rules, self._problem.program.weights, [*evidence, excerpt.possibly[0]]), False, limit
        )
        return Found(root, low, high)

    def _bound(self, task: Task, is_low: bool, limit: Limit) -> float:
        compiler = Compiler(task, _strategy(task, 0), limit)
        try:
            holds, fails = odds(compiler, task.targets, is_low)
            whole = compiler.diagrams.any_of([holds, fails])
            return float(not is_low) if whole == compiler.diagrams.false else compiler.diagrams.share(holds, whole)
        finally:
            self._nodes_made += compiler.diagrams.nodes_made + _NODES_PER_RULE * len(task.atoms)

    def _steering(self, lows: Floats) -> Floats:
        program = self._problem.program
        return np.where(program.is_choice, program.weights, np.maximum(self._problem.scores, lows))

    def _evidence(self, root: int) -> list[int]:
        evidence = self._problem.evidence
        return [evidence] if evidence is not None and self._problem.is_conditional[root] else []


def _strategy(task: Task, rank: int) -> Strategy:
    """Over few choices, a good layout takes longer to find than it saves."""
    return depth_first if len(task.choices) <= FEW_CHOICES and not rank else strategies(task)[rank]


def odds(compiler: Compiler, targets: Sequence[int], is_low: bool) -> tuple[Diagram, Diagram]:
    """Where a root holds and where it fails, with the evidence; a bound of the root is the first's share of both.

    `targets` is the root alone, or after an atom that implies the evidence and one that the evidence implies.
    """
    diagrams = compiler.diagrams
    *evidence, root = [compiler.diagram(atom) for atom in targets]
    surely, possibly = evidence or (diagrams.true, diagrams.true)
    if possibly == diagrams.false:
        raise ImpossibleEvidence
    if not evidence:
        return root, ~root
    with_root, without = (surely, possibly) if is_low else (possibly, surely)
    return diagrams.all_of([root, with_root]), diagrams.all_of([~root, without])
