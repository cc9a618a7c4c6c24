"""Unification that passes over weak marks, for tools that walk clauses without the engine."""

from collections.abc import Container, Mapping
from typing import TypeAlias

from pyreason.language.terms import Compound, Term, Var, arguments, has_functor, map_leaves, subterms, unmarked

Bindings: TypeAlias = Mapping[Var, Term]

_WAS_ANONYMOUS = "_Anonymous"


def unify(left: Term, right: Term, bindings: Bindings, fixed: Container[Var] = ()) -> Bindings | None:
    """`bindings`, extended so that the terms are equal, without binding a variable in `fixed`.

    >>> unify(Compound("p", (Var("X"), 1)), Compound("p", ("a", 1)), {})
    {Var(name='X'): 'a'}
    >>> unify(1, 1.0, {}) is None
    True
    """
    found, pending = dict(bindings), [(left, right)]
    while pending:
        first, second = (_value(term, found) for term in pending.pop())
        if isinstance(first, Var) and first == second:
            continue
        if not isinstance(first, Var) or first in fixed:
            first, second = second, first
        if isinstance(first, Var) and first not in fixed:
            if arguments(second) and first in subterms(resolved(second, found)):
                return None
            found[first] = second
        elif (pairs := _argument_pairs(first, second)) is not None:
            pending += pairs
        else:
            return None
    return found


def resolved(term: Term, bindings: Bindings) -> Term:
    """The term with its bound variables filled in."""

    def filled(leaf: Term) -> Term:
        return resolved(_value(leaf, bindings), bindings) if isinstance(leaf, Var) and leaf in bindings else leaf

    return map_leaves(term, filled) if bindings else term


def renamed(term: Term, tag: object) -> Term:
    """The term with variables of its own. `as_written` gives them their names back."""

    def own(leaf: Term) -> Term:
        # Unification can make `_` stand in two places, so it needs a name.
        return Var(f"{leaf.name.replace('_#', _WAS_ANONYMOUS)}__{tag}") if isinstance(leaf, Var) else leaf

    return map_leaves(term, own)


def as_written(term: Term) -> Term:
    """Undo `renamed`. Where two variables would get one name, the second gets a digit."""
    owners: dict[str, Var] = {}

    def restored(leaf: Term) -> Term:
        if not isinstance(leaf, Var):
            return leaf
        name = (leaf.name.rpartition("__")[0] or leaf.name).replace(_WAS_ANONYMOUS, "_#")
        while owners.setdefault(name, leaf) != leaf:
            name += "1"
        return Var(name)

    return map_leaves(term, restored)


def numbered(term: Term) -> Term:
    """Equal for terms that differ only in the names of their variables."""
    names: dict[Var, Var] = {}
    return map_leaves(
        term, lambda leaf: names.setdefault(leaf, Var(f"V{len(names)}")) if isinstance(leaf, Var) else leaf
    )


def without_marks(goal: Term) -> Term:
    return Compound(goal.name, tuple(map(unmarked, goal.args))) if isinstance(goal, Compound) else goal


def with_argument(goal: Compound, position: int, argument: Term) -> Compound:
    return Compound(goal.name, (*goal.args[:position], argument, *goal.args[position + 1 :]))


def _value(term: Term, bindings: Bindings) -> Term:
    term = unmarked(term)
    while isinstance(term, Var) and term in bindings:
        term = unmarked(bindings[term])
    return term


def _argument_pairs(first: Term, second: Term) -> list[tuple[Term, Term]] | None:
    """What must unify for two terms to, or None if they cannot."""
    if isinstance(second, tuple):
        first, second = second, first
    if isinstance(first, tuple):
        if first and has_functor(second, "[|]", 2):
            return [(first[0], second.args[0]), (first[1:], second.args[1])]
        fits = isinstance(second, tuple) and len(first) == len(second)
    elif isinstance(first, Compound):
        fits = has_functor(second, first.name, len(first.args))
    else:
        fits = type(first) is type(second) and first == second
    return list(zip(arguments(first), arguments(second), strict=True)) if fits else None
