"""The fewest facts that would make a goal true. Each set is confirmed by adding it and asking the engine."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from pyreason.budget import Budget, BudgetSpent
from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.language.terms import Predicate, Term, Var, arguments, predicate_of, subterms, variables
from pyreason.language.writing import term_text
from pyreason.workbench.prover import Prover
from pyreason.workbench.unifying import Bindings, numbered, resolved, without_marks
from pyreason.workbench.why_not.plans import Plan, Planner, connected
from pyreason.workbench.why_not.rules import Rules

_MOST_FACTS = 12
_SETS_SHOWN = 3
_MOST_TRIALS = 12


class _Candidate(NamedTuple):
    invented: int
    """How many of its values come from no fact."""
    rank: int
    facts: tuple[Term, ...]


class Repairs:
    def __init__(self, prover: Prover, rules: Rules, may_assume: Callable[[Predicate], bool]) -> None:
        self.found: list[list[Term]] = []
        self.is_fewest = False
        self._prover = prover
        self._planner = Planner(prover, rules, may_assume)

    def search(self, goal: Term) -> None:
        """Adding the goal itself is offered only where nothing else is found."""
        trivial: list[_Candidate] = []
        is_exhaustive = True
        for size in range(1, _MOST_FACTS + 1):
            candidates = self._candidates(goal, size, trivial)
            self._confirm(goal, candidates)
            if self.found or not self._planner.wants_more:
                break
            is_exhaustive &= self._planner.is_exhaustive and not candidates
        if not self.found:
            self._confirm(goal, trivial)
        self.is_fewest = bool(self.found) and (is_exhaustive or len(self.found[0]) == 1)

    def _candidates(self, goal: Term, size: int, trivial: list[_Candidate]) -> list[_Candidate]:
        candidates: list[_Candidate] = []
        # Running out of time ends the search, but what it has found is still worth confirming.
        with suppress(BudgetSpent):
            for plan in self._planner.plans(goal, size):
                own = list(self._instances(plan))
                if [*map(numbered, plan.assumed)] == [numbered(without_marks(goal))]:
                    trivial += own
                    continue
                candidates += own
                if own and not own[0].invented:
                    self._planner.end_soon()
            return candidates
        self._planner.wants_more = False
        return candidates

    def _instances(self, plan: Plan) -> Iterator[_Candidate]:
        groups, rest = [], plan.held
        while rest:
            group = connected(rest[-1], rest[:-1])
            groups.append(self._planner.solutions(group))
            rest = tuple([goal for goal in rest if goal not in group])
        choices = [
            {name: value for found in groups for name, value in found[min(rank, len(found) - 1)].items()}
            for rank in range(max(map(len, groups), default=1) if all(groups) else 0)
        ]
        kb = self._prover.theory.kb
        choices.sort(key=lambda choice: -sum(_familiarity(resolved(fact, choice), kb) for fact in plan.assumed))
        for rank, bindings in enumerate(choices[:_SETS_SHOWN]):
            facts, tests = resolved(plan.assumed, bindings), resolved(plan.waiting, bindings)
            for values in _invented_values(variables(facts), arguments(tests)):
                yield _Candidate(len(values), rank, arguments(resolved(facts, values)))

    def _confirm(self, goal: Term, candidates: list[_Candidate]) -> None:
        ordered = sorted(candidates, key=lambda candidate: candidate[:2])
        distinct = {frozenset(candidate.facts): candidate for candidate in reversed(ordered)}
        tried_shapes = set()
        for candidate in sorted(distinct.values(), key=ordered.index)[:_MOST_TRIALS]:
            shape = _shape(candidate)
            if shape not in tried_shapes and self._proves(goal, candidate.facts):
                self.found.append(list(candidate.facts))
                tried_shapes.add(shape)
            if len(self.found) == _SETS_SHOWN or (self.found and self._prover.budget.seconds_left < 0):
                return

    def _proves(self, goal: Term, facts: tuple[Term, ...]) -> bool:
        prover = self._prover
        theory = prover.theory.rebuilt("".join(f"{term_text(fact)}.\n" for fact in facts))
        try:
            return Prover(theory, prover.soft, Budget(prover.budget.seconds)).best_proof(goal) is not None
        except (InputError, BudgetSpent):
            return False


def _familiarity(fact: Term, kb: KnowledgeBase) -> int:
    """How often its relation has the same head or tail: `is_a(whale, animal)` is likelier than `is_a(whale, sand)`."""
    rows, total = kb.relations.get(predicate_of(fact).name, range(0)), 0
    for column, node in zip((kb.heads, kb.sorted_tails), arguments(fact), strict=False):
        if isinstance(node, str) and (symbol := kb.symbols.find(node)) is not None:
            first, last = column[rows.start : rows.stop].searchsorted(np.array([symbol, symbol + 1], np.int32))
            total += int(last - first)
    return total


def _shape(candidate: _Candidate) -> object:
    """Equal for candidates that differ only in a number that was made up."""
    parts = subterms(candidate.facts)
    return tuple([part for part in parts if isinstance(part, str)]) if candidate.invented else candidate.facts


def _invented_values(free: list[Var], tests: tuple[Term, ...]) -> Iterator[Bindings]:
    """A new atom for each variable, or the numbers around those that its tests name."""
    choices: list[list[Term]] = []
    for place, variable in enumerate(free, 1):
        own = [part for test in tests if variable in variables(test) for part in subterms(test)]
        numbers = [part for part in own if isinstance(part, int | float)]
        nearby: list[Term] = [number + step for number in numbers for step in (0, 1, -1)]
        choices.append(nearby or ["something" if place == 1 else f"something_{place}"])
    return (dict(zip(free, values, strict=True)) for values in islice(product(*choices), _MOST_TRIALS))
