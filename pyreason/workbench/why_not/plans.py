"""Ways to prove a goal if a few facts are assumed.

A plan unfolds rules until each goal is assumed or left to the engine. Goals that the engine proves stay a conjunction
with variables, so one plan stands for all their solutions.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from pyreason.errors import InputError
from pyreason.language.terms import (
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    is_ground,
    joined,
    predicate_of,
    variables,
)
from pyreason.language.waiting import is_test
from pyreason.workbench.bodies import has_free_order, is_anchored, looked_up, next_goal, ways_through
from pyreason.workbench.prover import Found, Prover
from pyreason.workbench.unifying import Bindings, numbered, renamed, resolved, unify, without_marks
from pyreason.workbench.why_not.rules import Rules

SOLUTIONS_KEPT = 20
_DEEPEST_RECURSION = 4
_SOLUTIONS_MATCHED = 3
_MOST_ASSUMED = 12
# Effort counts steps and not time, so that the result is the same on every machine.
_EFFORT = 800
_EFFORT_OF_A_QUESTION = 8
_SMALL_KB = 20_000


class _Pending(NamedTuple):
    goal: Term
    above: tuple[Term, ...]


class Plan(NamedTuple):
    pending: tuple[_Pending, ...]
    held: tuple[Term, ...] = ()
    assumed: tuple[Term, ...] = ()
    waiting: tuple[Term, ...] = ()
    """Tests and built-ins that cannot be judged before the assumed facts have values."""
    unfolded: int = 0

    def bound(self, bindings: Bindings) -> "Plan":
        pending = tuple([_Pending(resolved(goal, bindings), above) for goal, above in self.pending])
        held, assumed, waiting = (
            arguments(resolved(terms, bindings)) for terms in (self.held, self.assumed, self.waiting)
        )
        return Plan(pending, held, assumed, waiting, self.unfolded)


class Planner:
    def __init__(self, prover: Prover, rules: Rules, may_assume: Callable[[Predicate], bool]) -> None:
        self.most_assumed = _MOST_ASSUMED
        """Plans that assume more facts are given up. It may be lowered between plans."""
        self.is_exhaustive = True
        """False once a limit has kept a plan from being tried."""
        self._prover = prover
        self._rules = rules
        self._may_assume = may_assume
        self._is_large = len(prover.theory.kb) > _SMALL_KB
        self._effort_left = _EFFORT * (1 if self._is_large and not prover.budget.time_is_stated else 10)
        self._found: dict[Term, Found] = {}

    def plans(self, goal: Term) -> Iterator[Plan]:
        """Finished plans, those that use fewest rules first."""
        turns = count()
        starts = (_with_goals(Plan(()), way, ()) for way in ways_through(goal))
        queue = [(0, 0, next(turns), plan) for plan in starts]
        while queue and self._effort_left > 0:
            self._prover.budget.charge()
            plan = heappop(queue)[-1]
            if len(plan.assumed) > self.most_assumed:
                continue
            if plan.pending:
                self._effort_left -= 1
                for after in self._successors(plan):
                    heappush(queue, (after.unfolded, len(after.pending), next(turns), after))
            elif plan.assumed:
                yield plan
        self.is_exhaustive &= not queue

    def end_soon(self) -> None:
        self._effort_left = min(self._effort_left, _EFFORT // 10)

    def solutions(self, goals: list[Term]) -> list[Bindings]:
        """The best few."""
        whole = joined(goals)
        return [unify(renamed(best, "found"), whole, {}) or {} for best in self._find(whole).best]

    def _successors(self, plan: Plan) -> Iterator[Plan]:
        theory, goals = self._prover.theory, [goal for goal, _ in plan.pending]
        bound = {variable for goal in plan.held if not is_test(goal) for variable in variables(goal)}
        place = next_goal(goals, bound) if has_free_order(goals, theory.plan.known) else 0
        goal, above = plan.pending[place]
        rest = plan._replace(pending=plan.pending[:place] + plan.pending[place + 1 :])
        predicate = predicate_of(looked_up(goal))
        if has_functor(goal, "=", 2):
            if (bindings := unify(goal.args[0], goal.args[1], {})) is not None:
                yield rest.bound(bindings)
        elif has_functor(goal, "possibly", 1):
            yield from (_with_goals(rest, way, above) for way in ways_through(goal.args[0]))
        elif is_test(goal) or predicate not in theory.plan.known:
            yield from self._past_test(rest, goal, above, set(variables(plan.assumed)) - bound)
        else:
            is_costly = looked_up(goal) is goal and self._rules.of(predicate) and self._is_large
            if is_costly and predicate in theory.plan.delegated and not is_anchored(goal, bound):
                self.is_exhaustive = False
            elif held := self._held(rest, goal):
                yield from held
                if is_ground(goal):
                    return
            yield from self._assuming(rest, without_marks(looked_up(goal)))
            if looked_up(goal) is goal:
                yield from self._unfolding(rest, goal, above)

    def _past_test(self, plan: Plan, goal: Term, above: tuple[Term, ...], unsettled: set[Var]) -> Iterator[Plan]:
        waiting = plan._replace(waiting=(*plan.waiting, goal))
        if not unsettled.isdisjoint(variables(goal)):
            yield waiting
        elif held := self._held(plan, goal):
            yield from held
        elif has_functor(goal, "\\+", 1):
            # What blocks a negation may rest on another negation, which a new fact can make fail.
            for solution in self.solutions(connected(goal, plan.held)[:-1] or ["true"])[:1]:
                blocker = self._prover.best_proof(resolved(goal.args[0], solution))
                for step in blocker.steps() if blocker else ():
                    if step.kind == "negation":
                        ways = ways_through(renamed(arguments(step.goal)[0], f"denied{len(above)}"))
                        undone = waiting.bound(solution)._replace(unfolded=plan.unfolded + 1)
                        yield from (_with_goals(undone, way, (*above, goal)) for way in ways)
        elif not is_test(goal) and plan.assumed:
            yield waiting

    def _held(self, plan: Plan, goal: Term) -> list[Plan]:
        group = connected(goal, plan.held)
        apart = plan._replace(held=tuple([other for other in plan.held if other not in group]))
        if len(group) > 1 and self._is_large and any(map(self._prover.may_match, group)):
            # A weak join over every solution so far would have thousands of phrases matched.
            self.is_exhaustive &= self._find(joined(group[:-1])).total <= _SOLUTIONS_MATCHED
            best = self.solutions(group[:-1])[:_SOLUTIONS_MATCHED]
            return [after for one in best for after in self._held(apart.bound(one), resolved(goal, one))]
        if self._find(joined(group)).total > 1:
            return [plan._replace(held=(*plan.held, goal))]
        return [*map(apart.bound, self.solutions(group))]

    def _assuming(self, plan: Plan, fact: Term) -> Iterator[Plan]:
        # `ok([])` beside a rule is the end of a recursion, not a table that could hold `ok([b])`.
        is_recursion = self._rules.of(predicate_of(fact)) and any(map(arguments, arguments(fact)))
        if self._may_assume(predicate_of(fact)) and not is_recursion:
            shared = [bindings for other in plan.assumed if (bindings := unify(fact, other, {})) is not None]
            yield from map(plan.bound, shared)
            if {} not in shared:
                yield plan._replace(assumed=(*plan.assumed, fact))

    def _unfolding(self, plan: Plan, goal: Term, above: tuple[Term, ...]) -> Iterator[Plan]:
        if goal in above:
            return
        if sum(predicate_of(other) == predicate_of(goal) for other in above) >= _DEEPEST_RECURSION:
            self.is_exhaustive = False
            return
        deeper = plan._replace(unfolded=plan.unfolded + 1)
        for clause, goals, bindings in self._rules.branches(goal, {}):
            if clause.weight and goals != ["fail"]:
                yield _with_goals(deeper, goals, (*above, goal)).bound(bindings)

    def _find(self, goal: Term) -> Found:
        if (key := numbered(goal)) not in self._found:
            self._effort_left -= _EFFORT_OF_A_QUESTION
            try:
                found = self._prover.find_cheaply(key, SOLUTIONS_KEPT)
            except InputError:
                found = None
            if found is None:
                self.is_exhaustive = False
                self._effort_left -= 5 * _EFFORT_OF_A_QUESTION
            self._found[key] = found or Found(0, [], 0.0)
        return self._found[key]


def connected(goal: Term, others: tuple[Term, ...]) -> list[Term]:
    """The goals that share variables with one, directly or not, and then that goal."""
    reached, members = set(variables(goal)), set[Term]()
    while joining := [other for other in others if other not in members and reached.intersection(variables(other))]:
        members.update(joining)
        reached.update(variables(tuple(joining)))
    return [*(other for other in others if other in members), goal]


def _with_goals(plan: Plan, goals: list[Term], above: tuple[Term, ...]) -> Plan:
    return plan._replace(pending=(*(_Pending(goal, above) for goal in goals), *plan.pending))
