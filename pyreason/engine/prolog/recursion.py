"""How a group of certain predicates that call one another is run, so that it ends and is still fast."""

from collections.abc import Container, Sequence
from typing import Literal, TypeAlias

from pyreason.engine.prolog.calls import Call
from pyreason.language.terms import (
    Compound,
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

Style: TypeAlias = Literal["plain", "flat", "building", "generating"]
"""
- `plain` runs as Prolog does: each recursive call is on a smaller term or a changed counter, so none repeats.
- `flat` has no compound arguments, so tabling is cheap. It is tabled unless the order of its answers can be seen.
- `building` runs as Prolog does, and is tabled once a call repeats.
- `generating` computes each answer from an earlier one. It is lazy for a while, and then tabled.
"""


def style_of(clauses: Sequence[tuple[Term, Sequence[Call]]], group: Container[Predicate]) -> Style:
    """Each clause is given as its head and its calls."""
    is_flat, descends, branches, generates = True, True, False, False
    for head, calls in clauses:
        goals = [call.goal for call in calls]
        places = [place for place, goal in enumerate(goals) if _is_in(goal, group)]
        terms = [head, *(goals[place] for place in places)]
        is_flat &= all(isinstance(arg, Var) or is_ground(arg) for term in terms for arg in arguments(term))
        branches |= len(places) > 1
        for place in places:
            if not _descends(head, goals[:place], goals[place]):
                descends = False
                generates |= any(
                    has_functor(goal, "is", 2) and goal.args[0] in arguments(head) for goal in goals[place:]
                )
    if descends:
        return "flat" if is_flat and branches and not _takes_apart(clauses) else "plain"
    return "generating" if generates else "flat" if is_flat else "building"


def _is_in(goal: Term, group: Container[Predicate]) -> bool:
    return isinstance(goal, str | Compound) and predicate_of(goal) in group


def _takes_apart(clauses: Sequence[tuple[Term, Sequence[Call]]]) -> bool:
    return any(_inner_variables(head, [call.goal for call in calls]) for head, calls in clauses)


def _descends(head: Term, earlier: Sequence[Term], call: Term) -> bool:
    changed = _inner_variables(head, earlier)
    for goal in earlier:
        match goal:
            case Compound(
                "is", (Var() as result, Compound("+" | "-" | "*" | "/" | "//" | ">>", (Var() as start, step)))
            ):
                if start in arguments(head) and isinstance(step, int | float) and step:
                    changed.add(result)
            case Compound("succ", (Var() as first, Var() as second)):
                changed.update({first, second}.difference(variables(head)))
    return any(isinstance(arg, Var) and arg in changed for arg in arguments(call))


def _inner_variables(head: Term, goals: Sequence[Term]) -> set[Var]:
    """Those that stand for a proper part of one of the head's arguments."""
    whole = {arg for arg in arguments(head) if isinstance(arg, Var)}
    inner = {part for arg in arguments(head) if not isinstance(arg, Var) for part in subterms(arg)}
    for goal in goals:
        if has_functor(goal, "=", 2) and goal.args[0] in whole | inner and not isinstance(goal.args[1], Var):
            inner.update(subterms(goal.args[1]))
    return {part for part in inner if isinstance(part, Var)} - whole
