"""How far each fact, match and rule moves an answer's probability."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Flags, Floats
from pyreason.budget import Budget
from pyreason.proofs.probability.attempts import FIRST_EXCERPT_RULES, odds
from pyreason.proofs.probability.compiling import Compiler
from pyreason.proofs.probability.diagrams import Limit, TooHard
from pyreason.proofs.probability.excerpts import Excerpts
from pyreason.proofs.probability.factors import Factors
from pyreason.proofs.probability.grounding import Evidence, atom_scores
from pyreason.proofs.probability.hardness import FEW_CHOICES, behind_hopeless_cycles, worth_waiting
from pyreason.proofs.probability.layouts import STRATEGY_COUNT, Strategy, depth_first, strategies
from pyreason.proofs.probability.read_once import ReadOnce
from pyreason.proofs.probability.rules import RuleLists, Task
from pyreason.proofs.probability.search import HEAD_START_SECONDS, PATIENCE_SECONDS
from pyreason.proofs.probability.solving import Effort
from pyreason.proofs.probability.workers import Workers
from pyreason.proofs.proof import Influence
from pyreason.proofs.scores import BestProofs

_NARROWING_NODES = 50_000
_CHOICES_OF_A_SKETCH = 200
_LONGEST_WAIT = 4.0
_NO_MOVEMENT = 1e-10


class _Effects(NamedTuple):
    """For each atom that stands for a factor, the probability without the factor and with it certain."""

    by_atom: dict[int, tuple[float, float]]
    is_whole: bool


class Influences:
    """One compilation of an answer gives the effect of all its facts and matches, as the diagram's derivatives."""

    def __init__(self, best: BestProofs, evidence: Evidence, budget: Budget) -> None:
        self._best, self._budget = best, budget
        self._factors = Factors(best, evidence)
        self._program = self._factors.program
        self._rules = RuleLists(self._program)
        self._failures = 0

    def of(self, root: int) -> list[Influence]:
        """The largest movement comes first. Where the answer is too hard to compile, the figures are low bounds."""
        if root < 0:
            return self._factors.of_stored_fact(root)
        effects = self._effects(root)
        is_exact = effects.is_whole and not self._factors.is_rewritten[root]
        listed = self._factors.meaningful(root, effects.by_atom)
        found = [Influence(self._factors.step(atom), *effects.by_atom[atom], is_exact) for atom in listed]
        moving = [each for each in found if _movement(each) > _NO_MOVEMENT * max(each.without, each.if_certain)]
        return sorted(moving, key=lambda each: -float(f"{_movement(each):.9e}"))

    def _effects(self, root: int) -> _Effects:
        targets = [*self._factors.evidence, *self._factors.evidence, root]
        task, is_hopeful = Task(self._rules, self._program.weights, targets), not self._hopeless[targets].any()
        if is_hopeful and len(task.choices) <= FEW_CHOICES:
            return self._measure(task, depth_first, Limit(), True)
        found = self._race(root, task if is_hopeful else None) if self._budget.seconds_left > 0 else None
        if found and found.is_whole:
            return found
        self._failures += 1
        sketch, is_whole = self._excerpt(root, 1)
        if not found and len(sketch.choices) <= _CHOICES_OF_A_SKETCH:
            with suppress(TooHard):
                found = self._measure(sketch, depth_first, Limit(_NARROWING_NODES), is_whole)
        return found or _Effects({}, False)

    def _race(self, root: int, task: Task | None) -> _Effects | None:
        """Each answer leaves time for those after it, and gets less for each that was too hard before."""

        def whole(task: Task, rank: int) -> Iterator[_Effects]:
            yield self._measure(task, strategies(task)[rank], Limit(), True)

        jobs = [partial(whole, task, rank) for rank in range(STRATEGY_COUNT) if task]
        jobs.append(partial(self._narrowing, root))
        effort, found = Effort.of(self._budget), None
        deserved = PATIENCE_SECONDS + (min(worth_waiting(task), _LONGEST_WAIT) if task else 0)
        patience = math.inf if effort.is_stated else max(deserved / (1 + self._failures) ** 2, HEAD_START_SECONDS)
        with Workers[_Effects](effort.share(1 / 2).deadline, effort.byte_limit) as workers:
            workers.start(jobs.pop(0))
            while workers.are_running and workers.seconds_worked < patience:
                for found in workers.receive():
                    if found.is_whole:
                        return found
                while jobs and (workers.seconds_worked > HEAD_START_SECONDS / 2 or not workers.are_running):
                    workers.start(jobs.pop())
        return found

    def _narrowing(self, root: int) -> Iterator[_Effects]:
        size = FIRST_EXCERPT_RULES
        with suppress(TooHard):
            while True:
                task, is_whole = self._excerpt(root, size)
                yield self._measure(task, strategies(task)[0], Limit(_NARROWING_NODES), is_whole)
                size += size // 2

    def _excerpt(self, root: int, size: int) -> tuple[Task, bool]:
        evidence = self._factors.evidence
        excerpt = self._excerpts.around([root, *evidence], size)
        return Task(excerpt.rules, self._program.weights, [*evidence, *excerpt.possibly[1:], root]), excerpt.is_whole

    def _measure(self, task: Task, strategy: Strategy, limit: Limit, is_whole: bool) -> _Effects:
        compiler = Compiler(task, strategy, limit, keeps_certain=True)
        diagrams, outcomes = compiler.diagrams, odds(compiler, task.targets, is_low=True)
        without, if_certain = _share(*map(diagrams.log_cofactors, outcomes))
        for place, atom in enumerate(diagrams.choices):
            if (weights := self._factors.weights_if_certain(atom, diagrams.choices)) is not None:
                if_certain[place] = _share(*(np.array(diagrams.log_probability(each, weights)) for each in outcomes))
        pairs = zip(without.tolist(), if_certain.tolist(), strict=True)
        return _Effects(dict(zip(diagrams.choices, pairs, strict=True)), is_whole)

    @cached_property
    def _hopeless(self) -> Flags:
        return behind_hopeless_cycles(self._program, np.isinf(ReadOnce(self._program).tree_sizes))

    @cached_property
    def _excerpts(self) -> Excerpts:
        return Excerpts(self._program, self._rules, atom_scores(self._best, self._program))


def _share(log_holds: Floats, log_fails: Floats) -> Floats:
    """Not a number where the evidence would be impossible."""
    with np.errstate(invalid="ignore"):
        return np.exp(log_holds - np.logaddexp(log_holds, log_fails))


def _movement(influence: Influence) -> float:
    return abs(influence.if_certain - influence.without)
