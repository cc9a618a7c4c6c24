"""Checks on how clauses depend on each other."""

from collections import deque
from collections.abc import Iterator

from pyreason.engine.planning import stored_predicates
from pyreason.engine.prolog.calls import Call
from pyreason.engine.theory import Theory
from pyreason.language.program import Clause
from pyreason.language.terms import Predicate, Term, arguments, has_functor, is_ground, marked_positions, predicate_of
from pyreason.language.waiting import is_test
from pyreason.language.writing import term_text
from pyreason.workbench.bodies import looked_up, ways_through
from pyreason.workbench.calls import CallGraph
from pyreason.workbench.lint.report import Finding
from pyreason.workbench.unifying import Bindings, numbered, renamed, resolved, unify

_DIRECTIVES = frozenset({("template", 2), ("no_match", 2)})
_MATCHES = frozenset({("match", 2), ("match", 3)})
_NEVER_OF_EQUALS = frozenset({"\\==", "\\=", "dif", "<", ">", "=\\=", "@<", "@>"})


def missed_directives(clauses: list[Clause], graph: CallGraph, soft: bool) -> Iterator[Finding]:
    """`match` is a likely name for a predicate of one's own, so it counts only where there is weak matching."""
    is_weak = soft or any(graph.reaches_a_mark(clause.body) for clause in clauses if clause.body != "true")
    called = {callee for predicate in graph.calls for callee in graph.callees(predicate)}
    unread = (_DIRECTIVES | _MATCHES if is_weak else _DIRECTIVES) - called
    for clause in clauses:
        if clause.body == "true" and (predicate := predicate_of(clause.head)) in unread:
            message = f"this is a fact that no rule reads; to declare it, write :- {predicate.name}(...)"
            yield Finding.at(clause, "missed-directive", message)


def negative_cycles(graph: CallGraph) -> Iterator[Finding]:
    """One for each group of predicates that are defined through each other's negation."""
    for component in graph.components:
        members = set(component)
        calls = (pair for member in component for pair in graph.calls.get(member, ()))
        inner = [pair for pair in calls if pair[1].is_negated and predicate_of(pair[1].goal) in members]
        if inner:
            first = min(inner, key=lambda pair: pair[0].number)
            cycle = [first, *_path(graph, predicate_of(first[1].goal), predicate_of(first[0].head))]
            links = [
                f"{predicate_of(clause.head)} {'negates' if call.is_negated else 'calls'} "
                f"{predicate_of(call.goal)} ({clause.source})"
                for clause, call in cycle
            ]
            message = f"a cycle through negation, which is an error wherever the facts close it: {', '.join(links)}"
            yield Finding.at(first[0], "negative-cycle", message)


def _path(graph: CallGraph, start: Predicate, end: Predicate) -> list[tuple[Clause, Call]]:
    paths: dict[Predicate, list[tuple[Clause, Call]]] = {start: []}
    frontier = deque([start])
    while end not in paths:
        caller = frontier.popleft()
        for clause, called in graph.calls.get(caller, ()):
            if (callee := predicate_of(called.goal)) not in paths:
                paths[callee] = [*paths[caller], (clause, called)]
                frontier.append(callee)
    return paths[end]


def repeated_clauses(clauses: list[Clause]) -> Iterator[Finding]:
    first_of: dict[str, Clause] = {}
    for clause in clauses:
        if clause.alternatives or (clause.probability is None and clause.body == "true"):
            continue
        first = first_of.setdefault(term_text(numbered((clause.head, clause.body, clause.probability or 1))), clause)
        if first is not clause:
            effect = ", and each is a separate chance" * (clause.probability is not None)
            yield Finding.at(clause, "repeated-clause", f"it repeats the clause at {first.source}{effect}")


class DeadRules:
    """Finds rules that no knowledge base can make fire."""

    def __init__(self, theory: Theory, graph: CallGraph, soft: bool) -> None:
        self._program = theory.program
        self._soft = soft
        self._open = stored_predicates(theory.kb) | theory.program.declared
        self._live: set[Predicate] = set()
        self._fits: dict[Term, bool] = {}
        for component in graph.components:
            while gained := [member for member in component if member not in self._live and self._can_hold(member)]:
                self._live.update(gained)

    def findings(self, clause: Clause) -> Iterator[Finding]:
        if clause.body != "true" and (obstacle := self._obstacle(clause)):
            yield Finding.at(clause, "never-fires", f"this rule can never fire: {obstacle}")

    def _can_hold(self, predicate: Predicate) -> bool:
        clauses = self._program.definitions.get(predicate)
        return predicate in self._open or not clauses or any(not self._obstacle(clause) for clause in clauses)

    def _obstacle(self, clause: Clause) -> str | None:
        if not clause.weight and not clause.alternatives:
            return "its probability is 0"
        # A body that is written to fail runs for its cut or its side effects.
        obstacles = [self._obstacle_in(goals) for goals in ways_through(clause.body)]
        return obstacles[0] if obstacles and all(obstacles) else None

    def _obstacle_in(self, goals: list[Term]) -> str | None:
        bindings: Bindings | None = {}
        for goal in goals:
            if has_functor(goal, "=", 2) and (bindings := unify(goal.args[0], goal.args[1], bindings or {})) is None:
                return f"{term_text(goal)} cannot hold"
        for written in goals:
            goal = looked_up(written)
            predicate = predicate_of(goal)
            if (
                has_functor(goal, "\\+", 1)
                and goal.args[0] in goals
                and predicate_of(goal.args[0]) not in self._program.procedural
            ):
                return f"it needs both {term_text(goal.args[0])} and its negation"
            if (
                predicate.arity == 2
                and predicate.name in _NEVER_OF_EQUALS
                and len(set(map(term_text, arguments(renamed(goal, 0))))) == 1
            ):
                return f"{term_text(goal)} cannot hold"
            if predicate in self._program.definitions and predicate not in self._open and not is_test(goal):
                if predicate not in self._live:
                    return f"nothing can prove {predicate}, as none of its clauses can fire first"
                if not self._fits_a_head(resolved(goal, bindings or {})):
                    return f"no fact or head fits {term_text(goal)}"
        return None

    def _fits_a_head(self, goal: Term) -> bool:
        if self._soft or marked_positions(goal):
            return True
        if (key := numbered(goal)) not in self._fits:
            heads = (clause.head for clause in self._program.definitions[predicate_of(goal)])
            apart = (head if is_ground(head) else renamed(head, "head") for head in heads)
            self._fits[key] = any(unify(goal, head, {}) is not None for head in apart)
        return self._fits[key]
