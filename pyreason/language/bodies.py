"""The control structure of a clause's body."""

from collections.abc import Iterator
from types import MappingProxyType

from pyreason.language.terms import Compound, Term, Var, has_functor, operands, variables

MOST_DISJUNCTS = 256

NUMERIC_TESTS = frozenset({"<", ">", "=<", ">=", "=:=", "=\\="})
TERM_TESTS = frozenset({"==", "\\==", "\\=", "dif", "@<", "@>", "@=<", "@>="})

_CONTROL_ARITIES = MappingProxyType({",": 2, ";": 2, "\\+": 1, "possibly": 1, "stored": 1})


class TooManyDisjuncts(Exception):
    pass


def is_control(goal: Term) -> bool:
    """Whether the arguments of a goal are goals: it is `,`, `;`, `\\+`, `possibly` or `stored`."""
    return isinstance(goal, Compound) and _CONTROL_ARITIES.get(goal.name) == len(goal.args)


def called_goals(body: Term) -> Iterator[Term]:
    """The goals under a body's control structure, left to right."""
    pending = [body]
    while pending:
        goal = pending.pop()
        if isinstance(goal, Compound) and is_control(goal):
            pending.extend(reversed(goal.args))
        else:
            yield goal


def disjuncts(body: Term) -> list[list[Term]]:
    """The ways through a body, each a list of goals. `stored` is moved onto single goals, and `fail` drops a way.

    >>> disjuncts(Compound(",", ("a", Compound(";", ("b", "true")))))
    [['a', 'b'], ['a']]
    """
    ways: list[list[Term]] = [[]]
    for goal in operands(body, ","):
        if has_functor(goal, ";", 2):
            choices = [way for branch in operands(goal, ";") for way in disjuncts(branch)]
        elif (
            has_functor(goal, "stored", 1) and isinstance(inner := goal.args[0], Compound) and inner.name in (",", ";")
        ):
            choices = [[Compound("stored", (part,)) for part in way] for way in disjuncts(inner)]
        elif goal in ("fail", "false"):
            choices = []
        else:
            choices = [[]] if goal == "true" else [[goal]]
        if len(ways) * len(choices) > MOST_DISJUNCTS:
            raise TooManyDisjuncts
        ways = [way + choice for way in ways for choice in choices]
    return ways


def answer_variables(goal: Term) -> list[Var]:
    """The variables that an answer can bind: those that stand outside negations."""
    parts = [part for branch in operands(goal, ";") for part in operands(branch, ",")]
    if len(parts) == 1:
        return [] if has_functor(goal, "\\+", 1) else variables(goal)
    return list(dict.fromkeys(variable for part in parts for variable in answer_variables(part)))
