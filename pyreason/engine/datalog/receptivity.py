"""Which arguments of a relation are matched weakly, if its caller binds them."""

from collections.abc import Callable, Iterable

from pyreason.components import strong_components
from pyreason.engine.datalog.relations import Call, Relation, Rule
from pyreason.language.terms import Var

Positions = frozenset[int]


class Receptivity:
    def __init__(self, rules_of: Callable[[Relation], list[Rule]]) -> None:
        self._rules_of = rules_of
        self._receptive: dict[Relation, Positions] = {}

    def positions(self, relation: Relation) -> Positions:
        """The positions whose values reach a weak mark with no unmarked goal to bind them."""
        if relation not in self._receptive:
            for component in strong_components([relation], self._callees, self._receptive):
                self._receptive.update(dict.fromkeys(component, frozenset()))
                while gains := {
                    member: found
                    for member in component
                    if (found := self._unanchored(member)) - self._receptive[member]
                }:
                    self._receptive.update(gains)
        return self._receptive[relation]

    def anchored_variables(self, calls: Iterable[Call]) -> set[Var]:
        """The variables that some goal binds exactly, whatever its caller does."""
        return {
            arg
            for call in calls
            if call.binds
            for i, arg in enumerate(call.args)
            if isinstance(arg, Var) and i not in call.marked and i not in self._receptive.get(call.relation, ())
        }

    def _callees(self, relation: Relation) -> list[Relation]:
        return [call.relation for rule in self._rules_of(relation) for call in rule.calls]

    def _unanchored(self, relation: Relation) -> Positions:
        positions = set()
        for rule in self._rules_of(relation):
            anchored = self.anchored_variables(rule.calls)
            positions |= {i for i, arg in enumerate(rule.head) if isinstance(arg, Var) and arg not in anchored}
        return frozenset(positions)
