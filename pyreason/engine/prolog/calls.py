"""The goals that a body may call, through control constructs and meta-predicates."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pyreason.language.terms import Compound, Predicate, Term, Var, arguments, has_functor, make_term, predicate_of
from pyreason.language.waiting import is_comparison

_PASSING_ON = frozenset({"call", "call_nc", "try_call", "catch", "phrase", "maplist", "foldl", "scanl"})
_NEGATING = frozenset({"\\+", "not", "tnot", "not_exists", "forall"})
_SET_APART = frozenset({("stored", 1), ("subquery", 2), ("subquery", 3)})
UNSEEN = Var("_#unseen")
"""Stands for each argument that a meta-predicate adds to a closure."""


class Call(NamedTuple):
    goal: Term
    """A variable where it is known only at run time."""
    is_guarded: bool = False
    """Whether the caller needs all its answers, or only the first: it stands under a negation, `findall` or `->`."""
    is_settled: bool = False
    """Whether it stands under `possibly`, so that its uncertainty does not reach the caller."""
    is_negated: bool = False
    is_apart: bool = False
    """Whether it stands under `stored` or `subquery`, so that the caller does not itself run its rules."""
    is_construct: bool = False
    """Whether it has goals among its arguments."""


class CallFinder:
    def __init__(
        self, is_defined: Callable[[Predicate], bool], modes_of: Callable[[Predicate], Sequence[Term]]
    ) -> None:
        self._is_defined = is_defined
        self._modes_of = modes_of

    def calls(self, body: Term) -> Iterator[Call]:
        """Left to right, with each construct before the goals in it. Commas and semicolons are left out."""
        pending = [Call(body)]
        while pending:
            call = pending.pop()
            goal, predicate = call.goal, predicate_of(call.goal)
            inner = self._inner(goal) if isinstance(goal, Compound) and not self._is_defined(predicate) else []
            if predicate not in ((",", 2), (";", 2)):
                yield call._replace(is_construct=True) if inner else call
            pending += [
                Call(
                    part,
                    call.is_guarded or guards,
                    call.is_settled or predicate == ("possibly", 1),
                    call.is_negated or predicate.name in _NEGATING,
                    call.is_apart or predicate in _SET_APART,
                )
                for part, guards in reversed(inner)
            ]

    def _inner(self, goal: Compound) -> list[tuple[Term, bool]]:
        """Each goal in it, and whether that is guarded. Datalog's built-ins need no word from Prolog."""
        if is_comparison(goal) or has_functor(goal, "=", 2):
            return []
        if predicate_of(goal) in _SET_APART:
            return [(goal.args[0], True)]
        match goal:
            case Compound("," | ";", (first, second)):
                return [(first, False), (second, False)]
            case Compound("->" | "*->", (condition, then)):
                return [(condition, True), (then, False)]
            case Compound("\\+" | "possibly", (inner,)):
                return [(inner, True)]
            case Compound(":" | "^", (_, inner)):
                return [(inner, False)]
            case Compound(">>", (parameters, inner, *extra)):
                named = parameters.args[1] if has_functor(parameters, "/", 2) else parameters
                return [(_extended(inner, max(len(extra) - len(arguments(named)), 0)), False)]
        found = []
        for mode, argument in zip(self._modes_of(predicate_of(goal)), goal.args, strict=False):
            if mode == "//":
                found.append(_grammar_goal(argument))
            elif mode == "^" or isinstance(mode, int):
                found.append(_extended(argument, mode if isinstance(mode, int) else 0))
        return [(part, goal.name not in _PASSING_ON) for part in found]


def _extended(closure: Term, count: int) -> Term:
    if has_functor(closure, ":", 2):
        return Compound(":", (closure.args[0], _extended(closure.args[1], count)))
    if not isinstance(closure, str | Compound):
        return closure
    return make_term(predicate_of(closure).name, (*arguments(closure), *[UNSEEN] * count))


def _grammar_goal(body: Term) -> Term:
    match body:
        case Compound("," | ";" | "|" | "->" | "\\+" as name, parts):
            return Compound(name.replace("|", ";"), tuple(map(_grammar_goal, parts)))
        case Compound("{}", (goal,)):
            return goal
        case "!":
            return body
    return _extended(body, 2)
