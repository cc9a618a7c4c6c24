"""Datalog as the chainer sees it: relations, and rules with flat arguments."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from pyreason.engine.columnar.rows import AtomRows
from pyreason.language.program import Clause
from pyreason.language.terms import Term, Var
from pyreason.proofs.graph import Fidelity, Reason

Role: TypeAlias = Literal["premise", "negation", "possibly", "guard"]
"""A `guard` only binds variables; `possibly` is a guard over the atoms that have a proof."""

UNBOUND = Var("_#unbound")
"""Stands, in a grounding, for a variable that has no value."""


@dataclass(eq=False)
class Relation:
    """Stored rows, or what some rules derive. The name of a helper starts with `$`."""

    name: str
    arity: int
    define: Callable[[], list["Rule"]] = field(default=list, repr=False)
    stored: AtomRows | None = None
    inputs: frozenset[int] = frozenset()
    """The positions that every call must bind."""
    is_lookup: bool = False
    """Whether it holds stored facts only, even if rules gather them from several places."""
    recursion: object = None
    """Shared by relations that are defined through each other; None if it is not recursive."""

    @cached_property
    def rules(self) -> list["Rule"]:
        return self.define()

    def callees(self) -> Iterator["Relation"]:
        return (call.relation for rule in self.rules for call in rule.calls)


@dataclass(eq=False)
class Matches(Relation):
    """Each asked symbol with itself and with its weak matches."""

    among: tuple[Relation, int] | None = None
    """A lookup and one of its positions: only the symbols that stand there are candidates."""


@dataclass(frozen=True, slots=True)
class Call:
    relation: Relation
    args: tuple[Term, ...]
    role: Role = "premise"
    marked: frozenset[int] = frozenset()

    @property
    def binds(self) -> bool:
        return self.role != "negation"

    def variables(self) -> list[Var]:
        return [arg for arg in self.args if isinstance(arg, Var)]

    def known_positions(self, bound: set[Var]) -> frozenset[int]:
        return frozenset(i for i, arg in enumerate(self.args) if not isinstance(arg, Var) or arg in bound)


class Comparison(NamedTuple):
    operator: str
    left: Term
    right: Term

    def variables(self) -> set[Var]:
        return {side for side in (self.left, self.right) if isinstance(side, Var)}


@dataclass(frozen=True, slots=True)
class Rule:
    """Its reason gets the premises and negations in the order of `calls`."""

    head: tuple[Term, ...]
    calls: tuple[Call, ...]
    reason: Reason
    comparisons: tuple[Comparison, ...] = ()
    clause: Clause | None = None
    grounding: tuple[Term, ...] = ()
    """What names the random choice of a weighted clause."""
    fidelity: Fidelity = "exact"

    @property
    def weight(self) -> float:
        return 1.0 if self.clause is None else self.clause.weight

    def head_variables(self, positions: frozenset[int]) -> set[Var]:
        return {arg for i, arg in enumerate(self.head) if i in positions and isinstance(arg, Var)}

    def calling(self, index: int, relation: Relation) -> "Rule":
        """The same rule, with one call sent to another relation."""
        calls = list(self.calls)
        calls[index] = replace(calls[index], relation=relation)
        return replace(self, calls=tuple(calls))


def fresh_variables(count: int, prefix: str) -> tuple[Var, ...]:
    return tuple(Var(f"${prefix}{number}") for number in range(count))
