"""In a Datalog body, a test, a negation or a weak goal waits for the later goals that bind its variables."""

from collections.abc import Container, Iterator
from itertools import count
from typing import NamedTuple

from pyreason.language.bodies import TooManyDisjuncts, called_goals, disjuncts
from pyreason.language.terms import Compound, Predicate, Term, Var, arguments, is_ground, joined, unmarked, variables
from pyreason.language.waiting import (
    awaited_variables,
    bound_variables,
    is_test,
    may_stand_anywhere,
    through_equations,
)


class _Waiter(NamedTuple):
    needed: tuple[Var, ...]
    slot: Var
    goal: Term
    code: Term


def with_waiting(head: Term, body: Term, known: Container[Predicate]) -> Term:
    """The body with `'$wait'(Variables, Slot, Goal)` and `'$resume'(Slot, Goal)`, where it needs them."""
    goals = list(called_goals(body))
    is_datalog = all(may_stand_anywhere(goal, known) for goal in goals)
    args = (unmarked(arg) for goal in (head, *goals) for arg in arguments(goal))
    if len(goals) < 2 or not is_datalog or not all(isinstance(arg, Var) or is_ground(arg) for arg in args):
        return body
    try:
        return _rewritten(body, (Var(f"_#slot{number}") for number in count()))
    except TooManyDisjuncts:
        return body


def _rewritten(body: Term, slots: Iterator[Var]) -> Term:
    ways = disjuncts(body, keeps_failures=True)
    changed = [_way(goals, slots) for goals in ways]
    return body if changed == ways else joined([joined(goals) for goals in changed], ";")


def _way(goals: list[Term], slots: Iterator[Var]) -> list[Term]:
    rewritten, done, waiters = list[Term](), list[Term](), list[_Waiter]()
    for place, goal in enumerate(goals):
        code = _with_inner_waiting(goal, slots)
        if needed := _needed(goal, done, [*(waiter.goal for waiter in waiters), *goals[place + 1 :]]):
            waiter = _Waiter(needed, next(slots), goal, code)
            waiters.insert(len(waiters) if is_test(goal) else 0, waiter)
            rewritten.append(Compound("$wait", (needed, waiter.slot, code)))
        else:
            done.append(goal)
            rewritten.append(code)
        while ready := _next_to_resume(waiters, done, place == len(goals) - 1):
            waiters.remove(ready)
            done.append(ready.goal)
            rewritten.append(Compound("$resume", (ready.slot, ready.code)))
    return rewritten


def _needed(goal: Term, done: list[Term], to_come: list[Term]) -> tuple[Var, ...]:
    if not (awaited := awaited_variables(goal)):
        return ()
    mentioned = variables(tuple([other for other in to_come if not is_test(other)]))
    bindable = through_equations(mentioned, done) - bound_variables(done)
    return tuple([variable for variable in awaited if variable in bindable])


def _next_to_resume(waiters: list[_Waiter], done: list[Term], is_at_end: bool) -> _Waiter | None:
    """At the end all must run, and weak goals stand before the tests that they may bind."""
    if not waiters:
        return None
    bound = bound_variables(done)
    return next((waiter for waiter in waiters if bound.issuperset(waiter.needed)), waiters[0] if is_at_end else None)


def _with_inner_waiting(goal: Term, slots: Iterator[Var]) -> Term:
    match goal:
        case Compound("\\+" | "possibly" as name, (inner,)) if (rewritten := _rewritten(inner, slots)) != inner:
            return Compound(name, (Compound("$waiting", (inner, rewritten)),))
    return goal
