"""In a Datalog body, a test, a negation or a weak goal waits for the later goals that bind its variables."""

from collections.abc import Callable, Iterator
from itertools import count

from pyreason.language.bodies import NUMERIC_TESTS, TERM_TESTS, TooManyDisjuncts, called_goals, disjuncts
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    is_ground,
    joined,
    predicate_of,
    unmarked,
    variables,
)

_TESTS = NUMERIC_TESTS | TERM_TESTS


def with_waiting(head: Term, body: Term, is_defined: Callable[[Predicate], bool]) -> Term:
    """The body with `'$wait'(Variables, Slot, Goal)` and `'$resume'(Slot, Goal)`, where it needs them."""
    goals = list(called_goals(body))
    is_datalog = all(
        isinstance(goal, str | Compound)
        and (is_defined(predicate_of(goal)) or _is_test(goal) or has_functor(goal, "=", 2) or goal in ("true", "fail"))
        for goal in goals
    )
    args = (unmarked(arg) for goal in (head, *goals) for arg in arguments(goal))
    if len(goals) < 2 or not is_datalog or not all(isinstance(arg, Var) or is_ground(arg) for arg in args):
        return body
    try:
        return _rewritten(body, (Var(f"_#slot{number}") for number in count()))
    except TooManyDisjuncts:
        return body


def _rewritten(body: Term, slots: Iterator[Var]) -> Term:
    ways = disjuncts(body)
    changed = [_way(goals, slots) for goals in ways]
    return body if changed == ways else joined([joined(goals) for goals in changed], ";")


def _way(goals: list[Term], slots: Iterator[Var]) -> list[Term]:
    binder: dict[Var, int] = {}
    for place, goal in enumerate(goals):
        if not _is_check(goal) and not has_functor(goal, "=", 2):
            for variable in variables(goal):
                if variable not in _marked_variables(goal):
                    binder.setdefault(variable, place)
    rewritten: list[Term] = []
    resumed: dict[int, list[Term]] = {}
    for place, goal in enumerate(goals):
        later = set(variables(tuple(other for other in goals[place + 1 :] if not _is_check(other))))
        wanted = variables(goal) if _is_check(goal) else _marked_variables(goal)
        needed = tuple(each for each in wanted if each in later and binder.get(each, len(goals)) > place)
        if has_functor(goal, "\\+", 1) and (inner := _rewritten(goal.args[0], slots)) != goal.args[0]:
            goal = Compound("\\+", (Compound("$waiting", (goal.args[0], inner)),))
        if needed:
            slot = next(slots)
            rewritten.append(Compound("$wait", (needed, slot, goal)))
            ready = max(binder.get(variable, len(goals) - 1) for variable in needed)
            queue = resumed.setdefault(ready, [])
            queue.insert(len(queue) if _is_check(goal) else 0, Compound("$resume", (slot, goal)))
        else:
            rewritten.append(goal)
        rewritten += resumed.pop(place, ())
    return rewritten


def _is_test(goal: Term) -> bool:
    return isinstance(goal, Compound) and len(goal.args) == 2 and goal.name in _TESTS


def _is_check(goal: Term) -> bool:
    return _is_test(goal) or has_functor(goal, "\\+", 1)


def _marked_variables(goal: Term) -> list[Var]:
    return variables(tuple(arg for arg in arguments(goal) if has_functor(arg, "~", 1)))
