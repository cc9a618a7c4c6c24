"""Weak marks, `--soft` included, as joins through the table of matches."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pyreason.engine.datalog.reasons import ByLastPremise, ByWeakGoal
from pyreason.engine.datalog.receptivity import Positions, Receptivity
from pyreason.engine.datalog.relations import Call, Matches, Relation, Rule, fresh_variables
from pyreason.language.terms import Var


class WeakJoins:
    """Whether a mark is weak depends on what the caller binds, so each relation gets a variant for each such case."""

    def __init__(self, soft: bool, rules_of: Callable[[Relation], list[Rule]]) -> None:
        self._soft = soft
        self._rules_of = rules_of
        self._receptivity = Receptivity(rules_of)
        self._made: dict[tuple[object, ...], Relation] = {}

    def variant(self, relation: Relation, given: Positions) -> Relation:
        """The relation for callers that bind `given`, with no mark left in its rules."""
        if relation.is_lookup:
            return relation
        inputs = relation.inputs | (given if self._soft else given & self._receptivity.positions(relation))
        define = partial(self._variant_rules, relation, inputs)
        return self._made.setdefault((relation, inputs), replace(relation, define=define, inputs=inputs))

    def matches(self, among: tuple[Relation, int] | None) -> Relation:
        return self._made.setdefault(("matches", among), Matches("match", 2, inputs=frozenset({0}), among=among))

    def _variant_rules(self, relation: Relation, inputs: Positions) -> list[Rule]:
        return [self._resolved(rule, inputs) for rule in self._rules_of(relation)]

    def _resolved(self, rule: Rule, inputs: Positions) -> Rule:
        given = rule.head_variables(inputs)
        anchored = given | self._receptivity.anchored_variables(rule.calls)
        earlier, calls = set(given), []
        for call in rule.calls:
            known = call.known_positions(anchored) if call.binds else frozenset(range(len(call.args)))
            weak, passed = call.marked & known, known & self._receptivity.positions(call.relation)
            if self._soft:
                used = call.known_positions(earlier) if call.binds else known
                repeated = {i for i, arg in enumerate(call.args) if arg in call.args[:i]}
                weak, passed = (weak | used | repeated, passed) if call.relation.is_lookup else (weak, passed | used)
                earlier.update(call.variables() if call.binds else ())
            relation = self.variant(call.relation, passed)
            calls.append(Call(self._weakened(relation, weak) if weak else relation, call.args, call.role))
        return replace(rule, calls=(*calls, *self._guards(rule.calls, calls, given)))

    def _weakened(self, relation: Relation, positions: Positions) -> Relation:
        asked, found = fresh_variables(relation.arity, "asked"), fresh_variables(relation.arity, "found")
        ordered = tuple(sorted(positions))
        matches = [
            Call(self.matches((relation, i) if relation.is_lookup else None), (asked[i], found[i])) for i in ordered
        ]
        lookup = Call(relation, tuple(found[i] if i in positions else asked[i] for i in range(relation.arity)))
        rules = [Rule(asked, (*matches, lookup), ByWeakGoal(ordered))]
        name = f"$weak {relation.name} {' '.join(map(str, ordered))}"
        weakened = Relation(
            name, relation.arity, rules.copy, None, positions | relation.inputs, False, relation.recursion
        )
        return self._made.setdefault(("weak", relation, positions), weakened)

    def _guards(self, originals: tuple[Call, ...], calls: list[Call], given: set[Var]) -> list[Call]:
        """In `p(~X, Y), q(~Y, X)` each goal waits for the other, so a guard lists the values that one could bind."""
        bound, guards = set(given), []
        waiting = [pair for pair in zip(originals, calls, strict=True) if pair[1].binds]
        while waiting:
            ready = [pair for pair in waiting if pair[1].relation.inputs <= pair[1].known_positions(bound)]
            if ready:
                bound.update(variable for _, call in ready for variable in call.variables())
                waiting = [pair for pair in waiting if pair not in ready]
                continue
            relation, position, variable = next(
                (original.relation, i, arg)
                for original, call in waiting
                for i, arg in enumerate(call.args)
                if isinstance(arg, Var) and arg not in bound and i not in call.relation.inputs
            )
            guards.append(Call(self._values_at(self.variant(relation, frozenset()), position), (variable,), "guard"))
            bound.add(variable)
        return guards

    def _values_at(self, relation: Relation, position: int) -> Relation:
        args = fresh_variables(relation.arity, "value")
        rules = [Rule((args[position],), (Call(relation, args),), ByLastPremise())]
        values = Relation(f"$values {relation.name}", 1, rules.copy, recursion=relation.recursion)
        return self._made.setdefault(("values", relation, position), values)
