"""Join plans: a relation's rules in the order that suits the arguments its callers bind."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, cast

from pyreason.components import strong_components
from pyreason.engine.datalog.factoring import factored_rules
from pyreason.engine.datalog.ordering import interchangeable, ordered
from pyreason.engine.datalog.plans import Filter, Join, Procedure, RulePlan
from pyreason.engine.datalog.projection import projected
from pyreason.engine.datalog.reasons import ByBody
from pyreason.engine.datalog.relations import UNBOUND, Call, Matches, Relation, Rule
from pyreason.engine.datalog.transitivity import Rewrites, Transitivity
from pyreason.engine.datalog.weak import WeakJoins
from pyreason.engine.questions import is_fixed
from pyreason.language.terms import Term, Var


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
        order = ordered(rule, rule.head_variables(frozenset(procedure.bound)))
        steps = self._steps(procedure, rule, order)
        for start, end in reversed(interchangeable(procedure, steps)):
            swapped = [*order[:start], order[end], *order[start + 1 : end], order[start], *order[end + 1 :]]
            rival = RulePlan(rule, (*self._steps(procedure, rule, swapped)[: end + 1], *steps[end + 1 :]))
            steps[start] = replace(cast(Join, steps[start]), rival=rival)
        return RulePlan(rule, tuple(steps))

    def _steps(self, procedure: Procedure, rule: Rule, order: list[int | Filter]) -> list[Join | Filter]:
        needed: list[set[Term]] = [{*rule.head, *rule.grounding} - {UNBOUND}]
        for part in reversed(order[1:]):
            needed.append(
                needed[-1].union((part.comparison if isinstance(part, Filter) else rule.calls[part]).variables())
            )
        known, slots = rule.head_variables(frozenset(procedure.bound)), list[int]()
        read_whole: dict[Relation, Procedure] = {}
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
            callee = read_whole.get(call.relation) or self._callee(procedure, rule, call, positions)
            if callee and not callee.bound:
                read_whole[call.relation] = callee
            join = Join(call, part, callee, positions, (*(known & later), *slots), outputs, repeats)
            steps.append(replace(join, for_many=self._for_many(procedure, join)) if callee and callee.bound else join)
            known.update(call.variables())
            slots += [part] if call.role in ("premise", "negation") else []
        return steps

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
