"""Goals and rules in English."""

import re
from collections.abc import Iterable
from types import MappingProxyType

from pyreason.explain.captions import visible
from pyreason.explain.relation_wordings import RELATION_WORDINGS
from pyreason.language.program import Clause, Template
from pyreason.language.terms import (
    Predicate,
    String,
    Term,
    Var,
    arguments,
    bindings_between,
    has_functor,
    operands,
    predicate_of,
    substitute,
    unmarked,
)
from pyreason.language.writing import term_text

_BINARY_BUILTINS = MappingProxyType(
    {
        **dict.fromkeys(["=", "=="], "{0} is the same as {1}"),
        **dict.fromkeys(["\\=", "\\==", "dif"], "{0} is not the same as {1}"),
        "=:=": "{0} equals {1}",
        "=\\=": "{0} does not equal {1}",
        "<": "{0} is less than {1}",
        ">": "{0} is greater than {1}",
        "=<": "{0} is at most {1}",
        ">=": "{0} is at least {1}",
        "@<": "{0} sorts before {1}",
        "@>": "{0} sorts after {1}",
        "@=<": "{0} does not sort after {1}",
        "@>=": "{0} does not sort before {1}",
        "is": "{1} comes to {0}",
        "length": "the length of {0} is {1}",
        "memberchk": "{0} is one of {1}",
        "member": "{0} is one of {1}",
        "match": "“{0}” means much the same as “{1}”",
    }
)
# Each with the positions of the arguments that are goals.
_CONTROL = MappingProxyType(
    {
        ("\\+", 1): ("nothing shows that {0}", (0,)),
        ("not", 1): ("nothing shows that {0}", (0,)),
        ("once", 1): ("{0}", (0,)),
        ("call", 1): ("{0}", (0,)),
        ("possibly", 1): ("it is possible that {0}", (0,)),
        ("stored", 1): ("it is on record that {0}", (0,)),
        ("->", 2): ("if {0} then {1}", (0, 1)),
        ("forall", 2): ("wherever {0}, {1}", (0, 1)),
        ("subquery", 2): ("the chance that {0} is {1}", (0,)),
        ("^", 2): ("{1}", (1,)),
        ("between", 3): ("{2} is a whole number from {0} to {1}", ()),
        **dict.fromkeys([("findall", 3), ("bagof", 3), ("setof", 3)], ("{2} lists each {0} such that {1}", (1,))),
    }
)
_AGGREGATES = MappingProxyType(
    {
        ("count", 0): "the number of cases",
        ("sum", 1): "the sum of {0} over the cases",
        ("max", 1): "the largest {0} among the cases",
        ("min", 1): "the smallest {0} among the cases",
        **dict.fromkeys([("bag", 1), ("set", 1)], "the list of each {0} among the cases"),
    }
)
_PREPOSITIONS = frozenset("about at by for from in near of on than to with".split())  # noqa: SIM905
_HELPING_VERBS = frozenset("are can cannot did had is may might must should was will would".split())  # noqa: SIM905


class Wording:
    """Users' templates come first, in the order declared; then the stock ones; then a guess from the name."""

    def __init__(self, templates: Iterable[Template] = ()) -> None:
        self._templates: dict[Predicate, list[Template]] = {}
        for template in templates:
            self._templates.setdefault(predicate_of(template.goal), []).append(template)

    def goal(self, goal: Term) -> str:
        """A clause with no capital and no full stop.

        >>> from pyreason.language.terms import Compound
        >>> Wording().goal(Compound("is_a", ("robin", "small bird")))
        'robin is a kind of small bird'
        """
        predicate, args = predicate_of(goal), arguments(goal)
        for template in self._templates.get(predicate, ()):
            if (values := _values(template.goal, goal)) is not None:
                return _filled(template.wording, values)
        name, arity = predicate
        if arity == 2 and (stock := RELATION_WORDINGS.get(name) or _BINARY_BUILTINS.get(name)):
            return stock.format(_phrase(args[0]), _phrase(args[1]))
        if arity == 2 and name in (",", ";"):
            return self._joined(goal, name)
        if name in ("aggregate_all", "aggregate") and arity == 3 and predicate_of(args[0]) in _AGGREGATES:
            amount = _AGGREGATES[predicate_of(args[0])].format(*map(_phrase, arguments(args[0])))
            return f"{_phrase(args[2])} is {amount} where {self._nested(args[1])}"
        if predicate in _CONTROL:
            wording, goals = _CONTROL[predicate]
            return wording.format(*[self._nested(arg) if n in goals else _phrase(arg) for n, arg in enumerate(args)])
        return _guessed(visible(name).replace("_", " "), [_phrase(arg) for arg in args])

    def rule(self, clause: Clause) -> str:
        head = self.goal(clause.head)
        return head if clause.body == "true" else f"{head}, provided that {self.goal(clause.body)}"

    def _joined(self, goal: Term, operator: str) -> str:
        parts = [self._nested(part) for part in operands(goal, operator) if part != "!"] or ["true"]
        return (", and " if operator == "," else ", or ").join(parts)

    def _nested(self, goal: Term) -> str:
        is_compound = has_functor(goal, ",", 2) or has_functor(goal, ";", 2)
        return f"({self.goal(goal)})" if is_compound else self.goal(goal)


def _phrase(term: Term) -> str:
    term = unmarked(term)
    if isinstance(term, str | String):
        return visible(term if isinstance(term, str) else term.text)
    if isinstance(term, tuple):
        return f"[{', '.join(map(_phrase, term))}]"
    return "something" if isinstance(term, Var) and term.anonymous else term_text(term, 999)


def _values(pattern: Term, goal: Term) -> dict[str, Term] | None:
    """What the pattern's variables stand for, if the goal is an instance of it."""
    found = bindings_between(pattern, goal)
    fits = arguments(substitute(pattern, found)) == tuple(map(unmarked, arguments(goal)))
    return {variable.name: value for variable, value in found.items()} if fits else None


def _filled(wording: str, values: dict[str, Term]) -> str:
    clause = visible(wording.strip().removesuffix("."))
    return re.sub(r"\{(\w+)\}", lambda slot: _phrase(values[slot[1]]) if slot[1] in values else slot[0], clause)


def _guessed(name: str, phrases: list[str]) -> str:
    words = name.split()
    if not phrases or not words:
        return f"“{name}” holds"
    # Many nouns and adjectives end in -ss, -us or -is, and few verbs do.
    is_verb = words[0] in _HELPING_VERBS or (words[0].endswith("s") and not words[0].endswith(("ss", "us", "is")))
    if is_verb and len(phrases) <= 2:
        return " ".join([phrases[0], name, *phrases[1:]])
    if len(phrases) == 2 and words[-1] in _PREPOSITIONS:
        return f"{phrases[0]} is {name} {phrases[1]}"
    listed = phrases[0] if len(phrases) == 1 else f"{', '.join(phrases[:-1])} and {phrases[-1]}"
    return f"“{name}” holds for {listed}"
