"""What a join plan is made of."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pyreason.engine.datalog.relations import Call, Comparison, Relation, Rule
from pyreason.language.terms import Var

Slot = Var | int
"""A column of a partly solved body: a variable's values, or the nodes that answered the call with this index."""


@dataclass(eq=False)
class Procedure:
    relation: Relation
    bound: tuple[int, ...]
    is_asked: bool
    plans: list["RulePlan"] = field(default_factory=list)
    plans_for_few: list["RulePlan"] | None = None
    """Factored plans, which win until very many different calls have been made."""
    stratum: int = 0
    is_recursive: bool = False
    is_faithful: bool = True
    """Whether its probabilities, and those of all it calls, are exact."""
    negates_unfaithful: bool = False

    def all_plans(self) -> list["RulePlan"]:
        return self.plans + (self.plans_for_few or [])

    def joins(self) -> Iterator["Join"]:
        steps = [step for plan in self.all_plans() for step in plan.steps if isinstance(step, Join)]
        return (join for step in steps for join in (step, step.for_many) if join)

    def callees(self) -> Iterator["Procedure"]:
        return (join.callee for join in self.joins() if join.callee)


@dataclass(frozen=True, slots=True, eq=False)
class Join:
    call: Call
    slot: int
    callee: Procedure | None
    """None for stored rows."""
    positions: tuple[int, ...]
    """The arguments that are known before it."""
    carried: tuple[Slot, ...]
    """The columns that later steps still need."""
    outputs: tuple[tuple[int, Var], ...]
    repeats: tuple[tuple[int, int], ...]
    """Pairs of positions that hold the same new variable."""
    for_many: "Join | None" = None
    """The same join, whose callee is told only the fixed arguments: one search from those, not one from each row."""
    rival: "RulePlan | None" = None
    """The plan in which this join has changed places with the one that checks it, for rows where that finds less."""


@dataclass(frozen=True, slots=True)
class Filter:
    comparison: Comparison
    is_early: bool
    """An early numeric test lets other terms pass: they are an error only if the rest of the body keeps them."""


@dataclass(frozen=True, slots=True)
class RulePlan:
    rule: Rule
    steps: tuple[Join | Filter, ...]
