"""Which goals of a Datalog body wait, and for what. The two grounders and the workbench each order goals by this."""

from collections.abc import Container, Iterable, Sequence

from pyreason.language.bodies import NUMERIC_TESTS, TERM_TESTS, called_goals
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    marked_positions,
    predicate_of,
    variables,
)

_COMPARISONS = NUMERIC_TESTS | TERM_TESTS


def is_comparison(goal: Term) -> bool:
    return isinstance(goal, Compound) and len(goal.args) == 2 and goal.name in _COMPARISONS


def is_test(goal: Term) -> bool:
    """Whether a goal only checks its variables: it is a comparison or a negation."""
    return is_comparison(goal) or has_functor(goal, "\\+", 1)


def may_stand_anywhere(goal: Term, known: Container[Predicate]) -> bool:
    """Whether it is no built-in but a test or an equation. In a body of such goals, their order does not matter."""
    if is_test(goal) or has_functor(goal, "=", 2) or goal in ("true", "fail", "false"):
        return True
    return isinstance(goal, str | Compound) and predicate_of(goal) in known


def awaited_variables(goal: Term) -> list[Var]:
    """Those that it lets other goals bind first: all of a test's, and otherwise those that are marked `~`."""
    if is_test(goal):
        return variables(goal)
    return variables(tuple([arguments(each)[i] for each in called_goals(goal) for i in marked_positions(each)]))


def bound_variables(goals: Sequence[Term]) -> set[Var]:
    """Those that have a value once the goals have run."""
    calls = [goal for goal in goals if not is_test(goal) and not has_functor(goal, "=", 2)]
    return through_equations(variables(tuple(calls)), goals)


def through_equations(bound: Iterable[Var], goals: Sequence[Term]) -> set[Var]:
    """Some variables, and those that the equations among the goals bind once these have values."""
    found, equations = set(bound), [goal.args for goal in goals if has_functor(goal, "=", 2)]
    for _ in equations:
        for sides in equations:
            if any(arguments(side) or found.issuperset(variables(side)) for side in sides):
                found.update(variables(sides))
    return found
