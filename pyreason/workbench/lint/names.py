"""Checks that the predicates and constants that a clause calls exist."""

from collections.abc import Iterator
from functools import cached_property

from pyreason.engine.planning import stored_predicates
from pyreason.engine.theory import Theory
from pyreason.language.program import Clause
from pyreason.language.suggestions import suggestion
from pyreason.language.terms import (
    Predicate,
    Term,
    arguments,
    has_functor,
    marked_positions,
    predicate_of,
    subterms,
    unmarked,
)
from pyreason.language.writing import atom_text, term_text
from pyreason.workbench.calls import CallGraph
from pyreason.workbench.lint.report import Finding
from pyreason.workbench.spelling import Spelling, meant_atom

_MOST_SUGGESTIONS = 3
_OBSERVED = frozenset({("query", 1), ("evidence", 1), ("evidence", 2)})


class NameChecks:
    def __init__(self, theory: Theory, graph: CallGraph, soft: bool) -> None:
        self._theory = theory
        self._graph = graph
        self._soft = soft
        self._spelling = Spelling(theory)
        self._stored = stored_predicates(theory.kb)

    def findings(self, clause: Clause) -> Iterator[Finding]:
        theory = self._theory
        observed = arguments(clause.head)[:1] if predicate_of(clause.head) in _OBSERVED else ()
        for goal in (call.goal for body in (clause.body, *observed) for call in self._graph.calls_in(body)):
            predicate = predicate_of(goal)
            if predicate in theory.plan.known:
                yield from self._unknown_constants(clause, goal)
            elif not theory.rule_base.is_builtin(predicate):
                no_kb = "; if a knowledge base has it, give --kb" * (predicate.arity == 2 and not len(theory.kb))
                message = f"unknown predicate {predicate}{suggestion(predicate, theory.plan.known) or no_kb}"
                yield Finding.at(clause, "unknown-predicate", message, "error")

    def _unknown_constants(self, clause: Clause, goal: Term) -> Iterator[Finding]:
        if predicate_of(goal) in self._stored and predicate_of(goal) not in self._theory.program.definitions:
            for constant in map(unmarked, arguments(goal)):
                if (meant := meant_atom(constant)) is not None:
                    atom = atom_text(meant)
                    message = f"nodes are atoms, so {term_text(constant)} finds none in {term_text(goal)}; write {atom}"
                    yield Finding.at(clause, "unknown-constant", message)
        atoms = [argument for argument in arguments(goal) if isinstance(argument, str)]
        if self._soft or not atoms or not self._has_closed_values(goal):
            return
        for atom in atoms:
            if not self._spelling.is_known(atom) and atom not in self._in_equations:
                others = " or ".join(map(atom_text, self._spelling.respellings(atom)[:_MOST_SUGGESTIONS]))
                message = (
                    f"{atom_text(atom)}, in {term_text(goal)}, is in no fact"
                    + f"; did you mean {others}?" * bool(others)
                )
                yield Finding.at(clause, "unknown-constant", message)

    def _has_closed_values(self, goal: Term) -> bool:
        """Whether it can hold only for atoms that are written somewhere, in facts that are all at hand."""
        predicate = predicate_of(goal)
        return predicate in self._theory.plan.datalog and not (predicate in self._open or self._is_open(goal, False))

    def _is_open(self, goal: Term, counts_marks: bool = True) -> bool:
        predicate, program = predicate_of(goal), self._theory.program
        needs_kb = predicate in self._stored and not len(self._theory.kb)
        is_marked = counts_marks and bool(marked_positions(goal))
        return needs_kb or is_marked or program.definitions.get(predicate) == []

    @cached_property
    def _open(self) -> set[Predicate]:
        return self._graph.reaching(self._is_open)

    @cached_property
    def _in_equations(self) -> set[Term]:
        goals = (called.goal for calls in self._graph.calls.values() for _, called in calls)
        return {part for goal in goals if has_functor(goal, "=", 2) for part in subterms(goal)}
