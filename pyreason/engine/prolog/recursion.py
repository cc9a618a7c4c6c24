"""How a group of certain predicates that call one another is run, so that it ends and is still fast."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, TypeAlias

from pyreason.components import strong_components
from pyreason.engine.prolog.calls import Call
from pyreason.language.bodies import NUMERIC_TESTS
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    has_functor,
    is_ground,
    predicate_of,
    variables,
)

Style: TypeAlias = Literal["plain", "flat", "building", "generating", "repeating"]
"""
- `plain` runs as Prolog does: each round of calls is on a smaller term or a changed counter, so none repeats.
- `flat` is tabled, unless the order of its answers can be seen. Then it runs as `building` does.
- `building` runs as Prolog does, and is tabled once a call repeats.
- `generating` computes each answer from an earlier one. It is lazy for a while, and then tabled.
- `repeating` is a program's own `repeat/0`. It is tabled only if its repeated answers cannot be seen.
"""

_ARITHMETIC = NUMERIC_TESTS | {"is"}
_STEPS = frozenset({"+", "-", "*", "/", "//", ">>"})


class _Recursion(NamedTuple):
    head: Term
    before: Sequence[Term]
    goal: Term
    after: Sequence[Term]


def style_of(clauses: Sequence[tuple[Term, Sequence[Call]]], group: Collection[Predicate], is_problog: bool) -> Style:
    """Each clause is given as its head and its calls. ProbLog tables everything, and its programs may count on it."""
    recursions = [
        _Recursion(head, [goal for goal, _ in calls[:place]], call.goal, [goal for goal, _ in calls[place + 1 :]])
        for head, calls in clauses
        for place, call in enumerate(calls)
        if predicate_of(call.goal) in group
    ]
    if len(clauses) == 2 and clauses[0] == (recursions[0].goal, []) and len(clauses[1][1]) == 1:
        return "repeating"
    level = [each for each in recursions if not _descends(each)]
    cyclic = _on_cycles(level) + [each for each in level if _may_grow(each, group)]
    if any(map(_generates, cyclic)):
        return "generating"
    earlier = {predicate_of(goal) for each in recursions for goal in each.before}
    branches, searches = not earlier.isdisjoint(group), any(name not in _ARITHMETIC for name, _ in earlier)
    if all(map(_is_flat, recursions)) and (
        branches or (searches and is_problog) or (cyclic and ("is", 2) not in earlier)
    ):
        return "flat"
    if cyclic:
        return "building"
    return "flat" if is_problog and branches and not any(map(_has_consumed, recursions)) else "plain"


def _on_cycles(recursions: Sequence[_Recursion]) -> list[_Recursion]:
    callees: dict[Predicate, list[Predicate]] = {}
    for each in recursions:
        callees.setdefault(predicate_of(each.head), []).append(predicate_of(each.goal))
    groups = strong_components(callees, lambda predicate: callees.get(predicate, ()))
    number_of = {predicate: number for number, group in enumerate(groups) for predicate in group}
    return [each for each in recursions if number_of[predicate_of(each.head)] == number_of[predicate_of(each.goal)]]


def _may_grow(recursion: _Recursion, group: Collection[Predicate]) -> bool:
    """Whether it may undo the descent of another call."""
    return not _is_flat_goal(recursion.goal) or any(predicate_of(goal) not in group for goal in recursion.before)


def _generates(recursion: _Recursion) -> bool:
    results = [goal.args[0] for goal in recursion.after if has_functor(goal, "is", 2)]
    return not recursion.before and any(result in arguments(recursion.head) for result in results)


def _is_flat_goal(goal: Term) -> bool:
    return all(isinstance(arg, Var) or is_ground(arg) for arg in arguments(goal))


def _is_flat(recursion: _Recursion) -> bool:
    terms = [recursion.head, recursion.goal, *(goal for goal in recursion.before if has_functor(goal, "=", 2))]
    return all(map(_is_flat_goal, terms))


def _descends(recursion: _Recursion) -> bool:
    if _is_left_recursive(recursion):
        return False
    whole = {arg for arg in arguments(recursion.head) if isinstance(arg, Var)}
    changed = set(variables(recursion.head)) - whole
    for goal in recursion.before:
        match goal:
            case Compound("=", (Var() as source, Compound() as parts)) if source in whole | changed:
                changed.update(set(variables(parts)) - whole)
            case Compound("is", (Var() as result, Compound(name, (Var() as start, int() | float() as step)))):
                changed.update([result] if name in _STEPS and start in whole and step else [])
            case Compound("succ", (Var(), Var())):
                changed.update(set(variables(goal)) - whole)
    return any(isinstance(arg, Var) and arg in changed for arg in arguments(recursion.goal)) or _has_consumed(recursion)


def _is_left_recursive(recursion: _Recursion) -> bool:
    """Whether it has the form of a grammar rule that has read nothing yet, and has more to read."""
    given, passed = arguments(recursion.head)[-2:], arguments(recursion.goal)[-2:]
    is_threaded = all(isinstance(arg, Var) for arg in given + passed) and len({*given, *passed}) == 3
    return is_threaded and given[0] == passed[0] and not recursion.before


def _has_consumed(recursion: _Recursion) -> bool:
    """Whether it has the form of a grammar rule that has read a word by now."""
    given, passed = arguments(recursion.head)[-2:], arguments(recursion.goal)[-2:]
    is_threaded = all(isinstance(arg, Var) for arg in given + passed) and len({*given, *passed[:1]}) == 3
    return is_threaded and any(
        has_functor(goal, "=", 2) and has_functor(goal.args[1], "[|]", 2) for goal in recursion.before
    )
