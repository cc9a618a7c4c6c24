"""Prolog terms as small hashable values.

An atom is a `str`, a number an `int` or a `float`, and a proper list a `tuple`.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeGuard


@dataclass(frozen=True, slots=True)
class Var:
    """A variable. Names that start with `_#` stand for `_`."""

    name: str

    @property
    def anonymous(self) -> bool:
        return self.name.startswith("_#")

    def __str__(self) -> str:
        return "_" if self.anonymous else self.name


@dataclass(frozen=True, slots=True)
class String:
    """Text in double quotes."""

    text: str


@dataclass(frozen=True, slots=True)
class Compound:
    """A name with one or more arguments. A list with an open tail is a chain of `'[|]'` pairs."""

    name: str
    args: tuple["Term", ...]

    def __str__(self) -> str:
        from pyreason.language.writing import term_text

        return term_text(self)


Term: TypeAlias = str | int | float | Var | String | Compound | tuple["Term", ...]


class Predicate(NamedTuple):
    name: str
    arity: int

    def __str__(self) -> str:
        from pyreason.language.writing import atom_text

        return f"{atom_text(self.name)}/{self.arity}"


def make_term(name: str, args: tuple[Term, ...]) -> Term:
    return Compound(name, args) if args else name


def arguments(term: Term) -> tuple[Term, ...]:
    """The arguments of a compound term, or the items of a list."""
    return term.args if isinstance(term, Compound) else term if isinstance(term, tuple) else ()


def predicate_of(goal: Term) -> Predicate:
    return Predicate(goal.name, len(goal.args)) if isinstance(goal, Compound) else Predicate(str(goal), 0)


def has_functor(term: Term | None, name: str, arity: int) -> TypeGuard[Compound]:
    return isinstance(term, Compound) and term.name == name and len(term.args) == arity


def subterms(term: Term) -> Iterator[Term]:
    """The term and all that it holds, left to right."""
    pending = [term]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(arguments(current)))


def variables(term: Term) -> list[Var]:
    """The distinct variables of a term, in order of first appearance."""
    found: dict[str, Var] = {}
    pending = [term]
    while pending:
        current = pending.pop()
        if isinstance(current, Var):
            found[current.name] = current
        elif not isinstance(current, str):
            pending += arguments(current)[::-1]
    return list(found.values())


def is_ground(term: Term) -> bool:
    return isinstance(term, str) or not (isinstance(term, Var) or variables(term))


def map_leaves(term: Term, change: Callable[[Term], Term]) -> Term:
    """The term with `change` applied to each atom, number, string and variable."""
    if isinstance(term, Compound):
        args = tuple([map_leaves(arg, change) for arg in term.args])
        if term.name == "[|]" and isinstance(args[-1], tuple):
            return (args[0], *args[-1])
        return Compound(term.name, args)
    if isinstance(term, tuple):
        return tuple([map_leaves(item, change) for item in term])
    return change(term)


def substitute(term: Term, bindings: Mapping[Var, Term]) -> Term:
    return map_leaves(term, lambda leaf: bindings.get(leaf, leaf) if isinstance(leaf, Var) else leaf)


def operands(term: Term, operator: str) -> list[Term]:
    """The parts of a nest of one binary operator: `a, (b, c)` gives `[a, b, c]`."""
    parts, pending = [], [term]
    while pending:
        current = pending.pop()
        if has_functor(current, operator, 2):
            pending.extend(reversed(current.args))
        else:
            parts.append(current)
    return parts


def joined(parts: list[Term], operator: str = ",") -> Term:
    """The inverse of `operands`; no parts give `true`."""
    term = parts[-1] if parts else "true"
    for part in reversed(parts[:-1]):
        term = Compound(operator, (part, term))
    return term


def marked_positions(goal: Term) -> list[int]:
    """Which of a goal's arguments have a weak mark."""
    return [position for position, argument in enumerate(arguments(goal)) if has_functor(argument, "~", 1)]


def unmarked(term: Term) -> Term:
    """An argument without its weak mark."""
    while has_functor(term, "~", 1):
        term = term.args[0]
    return term


def bindings_between(pattern: Term, instance: Term) -> dict[Var, Term]:
    """What the variables of `pattern` stand for in an instance of it. Weak marks on either side are passed over."""
    found: dict[Var, Term] = {}
    pending = [(pattern, instance)]
    while pending:
        general, special = map(unmarked, pending.pop())
        if isinstance(general, Var):
            found[general] = special
        elif has_functor(general, "[|]", 2) and isinstance(special, tuple):
            pending += [(general.args[1], special[1:]), (general.args[0], special[0])]
        else:
            pending.extend(reversed(list(zip(arguments(general), arguments(special), strict=False))))
    return found
