"""The fewest facts that would make a goal true. Each set is confirmed by adding it and asking the engine."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, islice, product, zip_longest

import numpy as np

from pyreason.budget import BudgetSpent
from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.language.terms import (
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    is_ground,
    predicate_of,
    subterms,
    variables,
)
from pyreason.language.waiting import is_test
from pyreason.language.writing import term_text
from pyreason.workbench.prover import Prover
from pyreason.workbench.unifying import Bindings, numbered, resolved, without_marks
from pyreason.workbench.why_not.plans import Plan, Planner, connected
from pyreason.workbench.why_not.rules import Rules

_SETS_SHOWN = 3
_FEW_CLAUSES = 200
_MOST_TRIALS = 20


Facts = tuple[Term, ...]


class Repairs:
    def __init__(self, prover: Prover, rules: Rules, may_assume: Callable[[Predicate], bool], goal: Term) -> None:
        self.found: list[Facts] = []
        self.has_stopped = False
        self._prover = prover
        self._planner = Planner(prover, rules, may_assume)
        self._goal = goal
        # Each set that is confirmed costs one more reading of the rule files.
        self._most_sets = _SETS_SHOWN if len(prover.theory.program.clauses) <= _FEW_CLAUSES else 1
        self._others: list[Iterator[Facts]] = []
        """The instances not yet tried of each plan that is as small as the smallest confirmed."""
        self._tried: set[frozenset[Term]] = set()
        self._fewest_refuted = math.inf

    @property
    def is_fewest(self) -> bool:
        size = len(self.found[0]) if self.found else 0
        return size == 1 or (self._planner.is_exhaustive and not self.has_stopped and size <= self._fewest_refuted)

    def search(self) -> None:
        """Adding the goal itself is offered only where nothing else is found."""
        trivial: Iterator[Facts] = iter(())
        try:
            for plan in self._planner.plans(self._goal):
                if [*map(numbered, plan.assumed)] == [numbered(without_marks(self._goal))]:
                    trivial = self._instances(plan)
                else:
                    self._consider(plan)
            for facts in filter(None, chain.from_iterable(zip_longest(*self._others))):
                if len(self.found) < self._most_sets and self._proves(facts):
                    self.found.append(facts)
            self.found = self.found or [*islice(filter(self._proves, trivial), 1)]
        except BudgetSpent:
            self.has_stopped = True

    def _consider(self, plan: Plan) -> None:
        size, instances = len(plan.assumed), self._instances(plan)
        if self.found and size == len(self.found[0]):
            self._others.insert(len(self._others) - 1, instances)
            if len(self._others) > _SETS_SHOWN:
                self._planner.most_assumed = size - 1
        elif facts := next(filter(self._proves, instances), None):
            self.found, self._others, self._planner.most_assumed = [facts], [instances], size
            if size == 1:
                self._planner.end_soon()
        else:
            self._fewest_refuted = min(self._fewest_refuted, size)

    def _instances(self, plan: Plan) -> Iterator[Facts]:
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
        for bindings in choices[:_SETS_SHOWN]:
            facts, tests = resolved(plan.assumed, bindings), resolved(plan.waiting, bindings)
            filled = _invented_values(variables(facts), arguments(tests))
            passing = (values for values in filled if all(map(self._may_pass, arguments(resolved(tests, values)))))
            yield from (arguments(resolved(facts, values)) for values in islice(passing, 1))

    def _may_pass(self, test: Term) -> bool:
        """A comparison does not depend on any fact, so it is judged before the rules are loaded again."""
        is_comparison = is_test(test) and is_ground(test) and not has_functor(test, "\\+", 1)
        return not is_comparison or bool(self._planner.solutions([test]))

    def _proves(self, facts: Facts) -> bool:
        prover = self._prover
        if frozenset(facts) in self._tried or len(self._tried) == _MOST_TRIALS:
            return False
        self._tried.add(frozenset(facts))
        prover.budget.charge()
        try:
            theory = prover.theory.rebuilt("".join(f"{term_text(fact)}.\n" for fact in facts))
            return Prover(theory, prover.soft, prover.budget, prover.scoring).best_proof(self._goal) is not None
        except InputError:  # Such as a cycle through negation that the new facts close.
            return False


def _familiarity(fact: Term, kb: KnowledgeBase) -> int:
    """How often its relation has the same head or tail: `is_a(whale, animal)` is likelier than `is_a(whale, sand)`."""
    rows, total = kb.relations.get(predicate_of(fact).name, range(0)), 0
    for column, node in zip((kb.heads, kb.sorted_tails), arguments(fact), strict=False):
        if isinstance(node, str) and (symbol := kb.symbols.find(node)) is not None:
            first, last = column[rows.start : rows.stop].searchsorted(np.array([symbol, symbol + 1], np.int32))
            total += int(last - first)
    return total


def _invented_values(free: list[Var], tests: tuple[Term, ...]) -> Iterator[Bindings]:
    """A new atom for each variable, or the numbers around those that its tests name."""
    choices: list[list[Term]] = []
    for place, variable in enumerate(free, 1):
        own = [part for test in tests if variable in variables(test) for part in subterms(test)]
        numbers = [part for part in own if isinstance(part, int | float)]
        nearby: list[Term] = [number + step for number in numbers for step in (0, 1, -1)]
        choices.append(nearby or ["something" if place == 1 else f"something_{place}"])
    return (dict(zip(free, values, strict=True)) for values in islice(product(*choices), _MOST_TRIALS))
