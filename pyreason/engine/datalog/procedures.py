"""Join plans: a relation's rules in the order that suits the arguments its callers bind."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pyreason.components import strong_components
from pyreason.engine.datalog.factoring import factored_rules
from pyreason.engine.datalog.projection import projected
from pyreason.engine.datalog.reasons import ByBody
from pyreason.engine.datalog.relations import UNBOUND, Call, Comparison, Matches, Relation, Rule
from pyreason.engine.datalog.transitivity import Rewrites, Transitivity
from pyreason.engine.datalog.weak import WeakJoins
from pyreason.engine.questions import is_fixed
from pyreason.language.bodies import NUMERIC_TESTS
from pyreason.language.terms import Term, Var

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


@dataclass(frozen=True, slots=True)
class Filter:
    comparison: Comparison
    is_early: bool
    """An early numeric test lets other terms pass: they are an error only if the rest of the body keeps them."""


@dataclass(frozen=True, slots=True)
class RulePlan:
    rule: Rule
    steps: tuple[Join | Filter, ...]


class Entry(NamedTuple):
    """Where the answers to a question are read."""

    relation: Relation
    procedure: Procedure | None
    places: tuple[int, ...]
    """The position there of each of the question's arguments."""


class Procedures:
    """Plans each procedure when a question first needs it, and keeps the plan."""

    def __init__(self, soft: bool, rewrites: Rewrites) -> None:
        self._rewrites = rewrites
        self._weak = WeakJoins(soft, Transitivity(rewrites).rules_of)
        self._procedures: dict[tuple[Relation, tuple[int, ...], bool], Procedure] = {}
        self._planned: set[Procedure] = set()

    def entry(self, question: Relation, is_asked: bool) -> Entry:
        """A question of one plain goal reads that goal's own table, and is spared a copy of it."""
        relation = self._weak.variant(question, question.inputs)
        places = tuple(range(relation.arity))
        match relation.rules:
            case [Rule(calls=[Call(role="premise") as call], reason=ByBody(is_one_goal=True)) as rule]:
                if len(call.args) == len(set(call.args)) == relation.arity and set(rule.head) == set(call.args):
                    relation, places = call.relation, tuple(map(call.args.index, rule.head))
        bound = tuple(sorted(places[: len(question.inputs)]))
        return Entry(relation, None if relation.stored else self._planned_root(relation, bound, is_asked), places)

    def entry_of_matches(self) -> Entry:
        relation = self._weak.matches(None)
        return Entry(relation, self._planned_root(relation, (0,), False), (0, 1))

    def _planned_root(self, relation: Relation, bound: tuple[int, ...], is_asked: bool) -> Procedure:
        root = self._procedure(relation, bound, is_asked and relation.recursion is not None and bool(bound))
        for component in strong_components([root], self._plan, self._planned):
            members = set(component)
            joins = [join for member in component for join in member.joins() if join.callee]
            unfaithful = [join for join in joins if join.callee and not join.callee.is_faithful]
            rules = [plan.rule for member in component for plan in member.all_plans()]
            is_recursive = any(join.callee in members for join in joins)
            is_faithful = not unfaithful and all(rule.fidelity == "exact" for rule in rules)
            negates = any(not j.call.binds or (j.callee and j.callee.negates_unfaithful) for j in unfaithful)
            for member in component:
                member.stratum, member.is_recursive = len(self._planned) + 1, is_recursive
                member.is_faithful, member.negates_unfaithful = is_faithful, negates
            self._planned.update(component)
        return root

    def _procedure(self, relation: Relation, bound: tuple[int, ...], is_asked: bool = False) -> Procedure:
        return self._procedures.setdefault((relation, bound, is_asked), Procedure(relation, bound, is_asked))

    def _plan(self, procedure: Procedure) -> Iterator[Procedure]:
        procedure.plans = [self._rule_plan(procedure, projected(rule)) for rule in procedure.relation.rules]
        factored = factored_rules(procedure.relation, procedure.bound, self._rewrites, procedure.is_asked)
        if factored:
            procedure.plans_for_few = [self._rule_plan(procedure, rule) for rule in factored]
        return procedure.callees()

    def _rule_plan(self, procedure: Procedure, rule: Rule) -> RulePlan:
        given = rule.head_variables(frozenset(procedure.bound))
        order = _ordered(rule, given)
        needed: list[set[Term]] = [{*rule.head, *rule.grounding} - {UNBOUND}]
        for part in reversed(order[1:]):
            needed.append(
                needed[-1].union((part.comparison if isinstance(part, Filter) else rule.calls[part]).variables())
            )
        known, slots = set(given), list[int]()
        steps: list[Join | Filter] = []
        for part, later in zip(order, reversed(needed), strict=False):
            if isinstance(part, Filter):
                steps.append(part)
                continue
            call = rule.calls[part]
            positions = tuple(sorted(call.known_positions(known)))
            new = [(i, arg) for i, arg in enumerate(call.args) if i not in positions and isinstance(arg, Var)]
            repeats = tuple((call.args.index(arg), i) for i, arg in new if call.args.index(arg) < i)
            outputs = tuple((i, arg) for i, arg in new if arg in later and call.args.index(arg) == i)
            callee = self._callee(procedure, rule, call, positions)
            join = Join(call, part, callee, positions, (*(known & later), *slots), outputs, repeats)
            steps.append(replace(join, for_many=self._for_many(procedure, join)))
            known.update(call.variables())
            slots += [part] if call.role in ("premise", "negation") else []
        return RulePlan(rule, tuple(steps))

    def _for_many(self, caller: Procedure, join: Join) -> Join | None:
        relation, fixed = join.call.relation, tuple(i for i in join.positions if is_fixed(join.call.args[i]))
        is_other_recursion = relation.recursion is not None and relation.recursion is not caller.relation.recursion
        if is_other_recursion and 0 < len(fixed) < len(join.positions) and relation.inputs.issubset(fixed):
            return replace(join, callee=self._procedure(relation, fixed))
        return None

    def _callee(self, caller: Procedure, rule: Rule, call: Call, positions: tuple[int, ...]) -> Procedure | None:
        relation = call.relation
        if relation.stored is not None:
            return None
        if isinstance(relation, Matches):
            return self._procedure(relation, (0,))
        if relation is caller.relation and all(call.args[i] == rule.head[i] for i in caller.bound):
            return caller
        is_wholly_needed = (
            not caller.bound and relation.recursion is not None and relation.recursion is caller.relation.recursion
        )
        return self._procedure(relation, () if is_wholly_needed and not relation.inputs else positions)


def _ordered(rule: Rule, given: set[Var]) -> list[int | Filter]:
    """Tests and negations as soon as they can run, and otherwise the call that promises the fewest rows."""
    known, order = set(given), list[int | Filter]()
    calls, tests, rechecks = dict(enumerate(rule.calls)), list(rule.comparisons), []
    while True:
        for test in [test for test in tests if test.variables() <= known]:
            tests.remove(test)
            is_early = bool(calls or tests) and test.operator in NUMERIC_TESTS
            order.append(Filter(test, is_early))
            rechecks += [Filter(test, False)] if is_early else []
        if not calls:
            return order + rechecks
        ready = [index for index, call in calls.items() if _can_run(call, known)]
        chosen = min(ready, key=lambda index: _cost(calls[index], known, given))
        order.append(chosen)
        known.update(calls.pop(chosen).variables())


def _can_run(call: Call, known: set[Var]) -> bool:
    return call.relation.inputs <= call.known_positions(known) if call.binds else known.issuperset(call.variables())


def _cost(call: Call, known: set[Var], given: set[Var]) -> tuple[int, float]:
    shared = known.intersection(call.variables())
    stored = call.relation.stored
    if stored is not None and not stored.count:
        return 0, 0
    if known.issuperset(call.variables()):
        return 1, stored is None
    if shared:
        return (2 if shared - given else 3), 0
    return (4 if call.known_positions(known) else 5), float("inf") if stored is None else stored.count
