"""Finds exceptions that other wording escapes."""

from collections.abc import Iterator

from pyreason.language.program import Clause
from pyreason.language.terms import Predicate, Term, Var, arguments, has_functor, predicate_of, unmarked
from pyreason.language.waiting import is_test
from pyreason.language.writing import term_text
from pyreason.workbench.calls import CallGraph
from pyreason.workbench.lint.report import Finding


class MarkChecks:
    """A variable is weak in a goal if it is marked there, or if the goal's rules pass it on to a mark."""

    def __init__(self, graph: CallGraph) -> None:
        self._graph = graph
        self._weak_places: set[tuple[Predicate, int]] = set()
        for component in graph.components:
            while gained := self._passed_on(component, graph) - self._weak_places:
                self._weak_places |= gained

    def findings(self, clause: Clause) -> Iterator[Finding]:
        calls = [called for called in self._graph.calls_in(clause.body) if not is_test(called.goal)]
        weak = {name: call.goal for call in calls if not call.is_negated for name in self._weak_in(call.goal)}
        for goal in (call.goal for call in calls if call.is_negated):
            for name in dict.fromkeys(arguments(goal)):
                if name in weak and name not in self._weak_in(goal):
                    places = f"weak in {term_text(weak[name])} but exact in \\+ {term_text(goal)}"
                    message = f"{name} is {places}, so other wording escapes the exception; write ~{name} there"
                    yield Finding.at(clause, "weak-and-exact", message)

    def _weak_in(self, goal: Term) -> list[Term]:
        predicate = predicate_of(goal)
        return [
            unmarked(argument)
            for place, argument in enumerate(arguments(goal))
            if has_functor(argument, "~", 1) or (predicate, place) in self._weak_places
            if isinstance(unmarked(argument), Var)
        ]

    def _passed_on(self, component: list[Predicate], graph: CallGraph) -> set[tuple[Predicate, int]]:
        return {
            (predicate, arguments(clause.head).index(name))
            for predicate in component
            for clause, called in graph.calls.get(predicate, ())
            for name in self._weak_in(called.goal)
            if name in arguments(clause.head)
        }
