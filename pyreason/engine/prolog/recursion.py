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

Style: TypeAlias = Literal["plain", "tabled", "building", "linear", "generating", "repeating"]
"""
- `plain` runs as Prolog does: each round of calls is on a smaller term or a changed counter, so none repeats.
- `tabled` is tabled, unless the order of its answers can be seen. Then it runs as `building` does.
- `building` runs as Prolog does, and is tabled once a call repeats.
- `linear` is as `building`, with only arithmetic after each recursive call. A loop soon runs deep, so few are checked.
- `generating` computes each answer from an earlier one. It is lazy for a while, and then tabled.
- `repeating` is a program's own `repeat/0`. It is tabled only if its repeated answers cannot be seen.
"""

_ARITHMETIC = NUMERIC_TESTS | {"is"}
_STEPS = frozenset({"+", "-", "*", "/", "//", ">>"})


class Outline(NamedTuple):
    """What is known of a clause."""

    head: Term
    calls: Sequence[Call]
    is_grammar: bool


class _Recursion(NamedTuple):
    head: Term
    before: Sequence[Term]
    goal: Term
    after: Sequence[Term]
    is_grammar: bool


def style_of(clauses: Sequence[Outline], group: Collection[Predicate], is_problog: bool, is_weighted: bool) -> Style:
    """ProbLog tables everything, and its programs may count on that, above all those with probabilities."""
    recursions = []
    for head, calls, is_grammar in clauses:
        goals = [call.goal for call in calls]
        places = [place for place, goal in enumerate(goals) if predicate_of(goal) in group]
        recursions += [_Recursion(head, goals[:i], goals[i], goals[i + 1 :], is_grammar) for i in places]
    if [len(each.calls) for each in clauses] == [0, 1] and clauses[0].head == recursions[0].goal:
        return "repeating"
    level = [each for each in recursions if not _descends(each)]
    cyclic = _on_cycles(level) + [each for each in level if _may_grow(each, group)]
    if any(map(_generates, cyclic)):
        return "generating"
    earlier = {predicate_of(goal) for each in recursions for goal in each.before}
    branches, searches = not earlier.isdisjoint(group), any(name not in _ARITHMETIC for name, _ in earlier)
    is_flat = all(map(_is_flat, recursions))
    gains_by_tabling = (
        is_flat and (branches or (bool(cyclic) and ("is", 2) not in earlier)),
        bool(_on_cycles([each for each in level if not each.before])),
        is_problog and is_flat and searches,
        is_problog and branches and not cyclic and not any(each.is_grammar for each in recursions),
        is_weighted and (bool(cyclic) or searches or len(recursions) > 1),
    )
    if any(gains_by_tabling):
        return "tabled"
    if not cyclic:
        return "plain"
    is_linear = all(predicate_of(goal).name in _ARITHMETIC for each in recursions for goal in each.after)
    return "linear" if is_linear else "building"


def _on_cycles(recursions: Sequence[_Recursion]) -> list[_Recursion]:
    callees: dict[Predicate, list[Predicate]] = {}
    for each in recursions:
        callees.setdefault(predicate_of(each.head), []).append(predicate_of(each.goal))
    groups = strong_components(callees, lambda predicate: callees.get(predicate, ()))
    number_of = {predicate: number for number, group in enumerate(groups) for predicate in group}
    return [each for each in recursions if number_of[predicate_of(each.head)] == number_of[predicate_of(each.goal)]]


def _may_grow(recursion: _Recursion, group: Collection[Predicate]) -> bool:
    """Whether it may undo the descent of another call."""
    is_passed_on = _is_flat_goal(recursion.goal) and all(predicate_of(goal) in group for goal in recursion.before)
    return not (is_passed_on or recursion.is_grammar)


def _generates(recursion: _Recursion) -> bool:
    results = [goal.args[0] for goal in recursion.after if has_functor(goal, "is", 2)]
    return not recursion.before and any(result in arguments(recursion.head) for result in results)


def _is_flat_goal(goal: Term) -> bool:
    return all(isinstance(arg, Var) or is_ground(arg) for arg in arguments(goal))


def _is_flat(recursion: _Recursion) -> bool:
    terms = [recursion.head, recursion.goal, *(goal for goal in recursion.before if has_functor(goal, "=", 2))]
    return all(map(_is_flat_goal, terms))


def _descends(recursion: _Recursion) -> bool:
    if recursion.is_grammar:
        return bool(recursion.before)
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
    return any(isinstance(arg, Var) and arg in changed for arg in arguments(recursion.goal))
