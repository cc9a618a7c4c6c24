"""The goals that a body may call, through control constructs and meta-predicates."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pyreason.language.terms import Compound, Predicate, Term, Var, arguments, has_functor, make_term, predicate_of

_PASSING_ON = frozenset({"call", "call_nc", "try_call", "catch", "phrase", "maplist", "foldl", "scanl"})
_UNSEEN = Var("_#unseen")


class Call(NamedTuple):
    goal: Term
    """A variable where it is known only at run time."""
    is_guarded: bool
    """Whether the caller needs all its answers, or only the first: it stands under a negation, `findall` or `->`."""
    is_settled: bool
    """Whether it stands under `possibly`, so that its uncertainty does not reach the caller."""


class CallFinder:
    def __init__(
        self, is_defined: Callable[[Predicate], bool], modes_of: Callable[[Predicate], Sequence[Term]]
    ) -> None:
        self._is_defined = is_defined
        self._modes_of = modes_of

    def calls(self, body: Term) -> Iterator[Call]:
        """Left to right, with each construct before the goals in it. Commas and semicolons are left out."""
        pending = [Call(body, False, False)]
        while pending:
            call = goal, is_guarded, is_settled = pending.pop()
            if not (has_functor(goal, ",", 2) or has_functor(goal, ";", 2)):
                yield call
            if isinstance(goal, Compound) and not self._is_defined(predicate_of(goal)):
                is_settled |= has_functor(goal, "possibly", 1)
                inner = [Call(part, is_guarded or guards, is_settled) for part, guards in self._inner(goal)]
                pending += reversed(inner)

    def _inner(self, goal: Compound) -> list[tuple[Term, bool]]:
        match goal:
            case Compound("," | ";", (first, second)):
                return [(first, False), (second, False)]
            case Compound("->" | "*->", (condition, then)):
                return [(condition, True), (then, False)]
            case Compound("\\+", (inner,)):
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
    return make_term(predicate_of(closure).name, (*arguments(closure), *[_UNSEEN] * count))


def _grammar_goal(body: Term) -> Term:
    match body:
        case Compound("," | ";" | "|" | "->" | "\\+" as name, parts):
            return Compound(name.replace("|", ";"), tuple(map(_grammar_goal, parts)))
        case Compound("{}", (goal,)):
            return goal
        case "!":
            return body
    return _extended(body, 2)
