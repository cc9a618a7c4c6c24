"""A body as lists of goals, in an order in which each can be asked after those before it."""

from collections.abc import Container, Sequence

from pyreason.language.bodies import TooManyDisjuncts, called_goals, disjuncts
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    is_ground,
    joined,
    operands,
    unmarked,
    variables,
)
from pyreason.language.waiting import awaited_variables, is_test, may_stand_anywhere


def ways_through(body: Term) -> list[list[Term]]:
    """The goals of each branch. Cuts are left out, and an else branch starts with its negated condition."""
    plain = _without_commitment(body)
    try:
        return disjuncts(plain)
    except TooManyDisjuncts:
        return [operands(plain, ",")]


def looked_up(goal: Term) -> Term:
    """The goal inside `stored`."""
    return goal.args[0] if has_functor(goal, "stored", 1) else goal


def has_free_order(goals: Sequence[Term], known: Container[Predicate]) -> bool:
    """Whether a body calls no built-in but tests, so that the order of its goals does not matter."""
    return all(may_stand_anywhere(called, known) for goal in goals for called in called_goals(goal))


def in_asking_order(goals: Sequence[Term], keeps_joins: bool) -> list[Term]:
    waiting, ordered, bound = list(goals), list[Term](), set[Var]()
    while waiting:
        ordered.append(waiting.pop(next_goal(waiting, bound, keeps_joins)))
        bound.update(() if is_test(ordered[-1]) else variables(ordered[-1]))
    return ordered


def next_goal(goals: Sequence[Term], bound: set[Var], keeps_joins: bool = False) -> int:
    """The first goal that need not wait for another to bind its variables.

    Unless `keeps_joins`, one that would list a whole relation also waits.
    """
    exact = {
        variable
        for goal in goals
        if not is_test(goal)
        for argument in arguments(looked_up(goal))
        if not has_functor(argument, "~", 1)
        for variable in variables(argument)
    } - bound
    bindable = {variable for goal in goals if not is_test(goal) for variable in variables(goal)} - bound

    def delay(place: int) -> int:
        goal = goals[place]
        if is_test(goal):
            return 3 * (not bindable.isdisjoint(awaited_variables(goal)))
        if not exact.isdisjoint(awaited_variables(goal)):
            return 2
        return not (keeps_joins or is_anchored(goal, bound))

    return min(range(len(goals)), key=delay)


def is_anchored(goal: Term, bound: set[Var]) -> bool:
    """Whether some argument of a goal has a value."""
    args = [unmarked(argument) for argument in arguments(looked_up(goal))]
    return not args or any(is_ground(argument) or bound.issuperset(variables(argument)) for argument in args)


def _without_commitment(body: Term) -> Term:
    match body:
        case Compound(";", (Compound("->" | "*->", (condition, then)), otherwise)):
            branches = joined([condition, then]), joined([Compound("\\+", (condition,)), otherwise])
            return Compound(";", tuple(map(_without_commitment, branches)))
        case Compound("->" | "*->", parts):
            return _without_commitment(Compound(",", parts))
        case Compound("," | ";" as name, (_, _)):
            parts = tuple(operands(body, name)) if name == "," else body.args
            return joined([_without_commitment(part) for part in parts], name)
        case Compound("once" | "call", (str() | Compound() as inner,)):
            return _without_commitment(inner)
    return "true" if body == "!" else body
