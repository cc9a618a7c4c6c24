"""Checks on the variables of one clause."""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property

from pyreason.engine.prolog.calls import UNSEEN
from pyreason.engine.theory import Theory
from pyreason.language.program import Clause
from pyreason.language.terms import Predicate, Term, Var, arguments, has_functor, predicate_of, subterms, variables
from pyreason.language.waiting import bound_variables, is_test
from pyreason.language.writing import term_text
from pyreason.workbench.bodies import has_free_order, ways_through
from pyreason.workbench.calls import CallGraph
from pyreason.workbench.lint.report import Finding

_SPECIAL_HEADS = frozenset({("query", 1), ("evidence", 1), ("evidence", 2)})


class VariableChecks:
    def __init__(self, theory: Theory, graph: CallGraph) -> None:
        self._theory = theory
        self._graph = graph

    def findings(self, clause: Clause) -> Iterator[Finding]:
        if predicate_of(clause.head) in _SPECIAL_HEADS and clause.body == "true":
            return
        unsafe = dict(pair for goals in ways_through(clause.body) for pair in self._unsafe(clause, goals))
        for variable, message in unsafe.items():
            yield Finding.at(clause, "unsafe-variable", message + _misspelling(variable, clause))
        for variable, uses in _uses(clause).items():
            if uses == 1 and not variable.name.startswith("_") and variable not in unsafe:
                advice = _misspelling(variable, clause) or f"; write _{variable} if that is meant"
                yield Finding.at(clause, "singleton-variable", f"{variable} stands only once{advice}")

    def _unsafe(self, clause: Clause, goals: list[Term]) -> Iterator[tuple[Var, str]]:
        """Only in a Datalog body must each variable be bound by a goal; other Prolog passes them in and out."""
        commits = any(part == "!" or has_functor(part, "->", 2) for part in subterms(clause.body))
        if clause.body == "true" or commits or not has_free_order(goals, self._theory.plan.known):
            return
        bound, tests = bound_variables(goals), [goal for goal in goals if is_test(goal)]
        inputs = {variable for place in self._inputs(clause) for variable in variables(arguments(clause.head)[place])}
        uses, in_head = _uses(clause), variables(clause.head)
        for variable in variables((clause.head, *tests)):
            own = [test for test in tests if variable in variables(test)]
            is_local = len(own) == 1 and has_functor(own[0], "\\+", 1) and variable not in in_head
            if variable in bound or is_local or (variable in inputs and (own or uses[variable] > 1)):
                continue
            if own:
                yield variable, f"no goal binds {variable} for {term_text(own[0], 999)}"
            elif (
                arguments(clause.head).count(variable) == 1 == _count(variable, clause.head) and variable.name[0] != "_"
            ):
                yield variable, f"no goal binds {variable}, which stands in the head"

    def _inputs(self, clause: Clause) -> Iterable[int]:
        """The positions of the head that every call in the program gives a value, or that take a term apart."""
        args, calls = arguments(clause.head), self._calls.get(predicate_of(clause.head), [])
        if any(arguments(argument) for argument in args):
            return range(len(args))
        return [place for place in range(len(args)) if calls and all(place in given for given in calls)]

    @cached_property
    def _calls(self) -> dict[Predicate, list[set[int]]]:
        found: dict[Predicate, list[set[int]]] = {}
        for calls in self._graph.calls.values():
            for clause, (goal, *_) in calls:
                uses, own = _uses(clause), Counter(subterms(goal))
                places = enumerate(arguments(goal))
                given = {
                    place for place, arg in places if not isinstance(arg, Var) or uses[arg] > own[arg] or arg == UNSEEN
                }
                found.setdefault(predicate_of(goal), []).append(given)
        for clause in self._theory.program.definitions.get(Predicate("query", 1), ()):
            goal = arguments(clause.head)[0]
            given = {place for place, arg in enumerate(arguments(goal)) if not isinstance(arg, Var)}
            found.setdefault(predicate_of(goal), []).append(given)
        return found


def _uses(clause: Clause) -> Counter[Var]:
    whole = clause.alternatives or (clause.head, clause.probability or 0)
    return Counter(part for part in subterms((*whole, clause.body)) if isinstance(part, Var))


def _count(variable: Var, term: Term) -> int:
    return sum(part == variable for part in subterms(term))


def _misspelling(variable: Var, clause: Clause) -> str:
    others = {other.name.lower(): other.name for other in _uses(clause) if other != variable and not other.anonymous}
    close = get_close_matches(variable.name.lower(), others, 1, 0.7)
    return f"; did you mean {others[close[0]]}?" if close else ""
