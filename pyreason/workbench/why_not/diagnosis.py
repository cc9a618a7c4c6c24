"""Follows a failure down through the rules. Whether some goals hold is always the engine's word."""

from collections.abc import Sequence
from typing import NamedTuple

from pyreason.errors import InputError
from pyreason.language.program import Clause
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    arguments,
    bindings_between,
    has_functor,
    is_ground,
    joined,
    predicate_of,
    substitute,
    unmarked,
    variables,
)
from pyreason.language.waiting import is_test
from pyreason.language.writing import atom_text
from pyreason.proofs.proof import Proof
from pyreason.workbench.bodies import has_free_order, in_asking_order, looked_up, ways_through
from pyreason.workbench.prover import Prover
from pyreason.workbench.spelling import meant_atom
from pyreason.workbench.unifying import Bindings, as_written, numbered, renamed, resolved, unify
from pyreason.workbench.why_not.findings import Attempt, Failure
from pyreason.workbench.why_not.nearby import Nearby
from pyreason.workbench.why_not.rules import Rules

_WAYS_FOLLOWED = 3
_RULES_FOLLOWED = 8
_MANY_WAYS = 100
_MOST_COMPARED = 50_000
_DEEPEST = 12
_MOST_GOALS_EXPLAINED = 60


class Progress(NamedTuple):
    attempt: Attempt
    calls: list[Term]
    """The failed goal, as each of the best ways calls it."""


def progress_of(goals: Sequence[Term], clause: Clause | None, prover: Prover) -> Progress:
    """Asks for ever longer starts of a body, until one has no proof."""
    if is_free := has_free_order(goals, prover.theory.plan.known):
        goals = in_asking_order(goals, prover.soft)
    goals, ways = list(goals), list[Bindings]([{}])
    total, settled, place, cause = 1, 0, 0, None
    while place < len(goals):
        held, goal = goals[settled:place], goals[place]
        if goal == "fail" or (total > _MANY_WAYS and _never_meet(held, goal, prover)):
            break
        try:
            found = prover.find(start := joined([*held, goal]), _WAYS_FOLLOWED)
        except InputError as error:
            cause = error.cause
            break
        if not found.total:
            break
        total, ways = found.total, [unify(renamed(best, "found"), start, {}) or {} for best in found.best]
        place += 1
        if is_free and total == 1:
            goals, ways, settled = [resolved(goal, ways[0]) for goal in goals], [{}], place
    shown = arguments(as_written((*(resolved(goal, ways[0]) for goal in goals[:place]), *goals[place:])))
    if place == len(goals):
        return Progress(Attempt(clause, list(shown), total, cause=_cause_beyond_body(clause)), [])
    attempt = Attempt(clause, list(shown[:place]), total, shown[place], list(shown[place + 1 :]), cause)
    return Progress(attempt, [] if cause else list(dict.fromkeys(resolved(goals[place], way) for way in ways)))


def _never_meet(held: Sequence[Term], goal: Term, prover: Prover) -> bool:
    """Whether a derived goal, asked once with its constants, gives none of the values that earlier goals do.

    Asking it once for each of those values could take far longer than the question that failed.
    """
    plan, args = prover.theory.plan, arguments(goal)
    is_derived = predicate_of(goal) in plan.datalog and not plan.relations[predicate_of(goal)].is_lookup
    if not is_derived or not any(map(is_ground, args)) or prover.may_match(goal):
        return False
    shared = tuple(set(variables(goal)).intersection(variables(tuple(held))))
    values = []
    for asked in (goal, joined(list(held))):
        found = prover.find_cheaply(asked, _MOST_COMPARED)
        if found is None or found.total > _MOST_COMPARED:
            return False
        values.append({substitute(shared, bindings_between(asked, instance)) for instance in found.best})
    return values[0].isdisjoint(values[1])


def _cause_beyond_body(clause: Clause | None) -> str:
    if clause and not clause.weight:
        return "its probability is 0"
    return "a cut, a negative head or a probability of 0 keeps it from being used"


class Diagnosis:
    """Fills in failures as it goes, so what was found is kept if the budget runs out."""

    def __init__(self, prover: Prover, rules: Rules, nearby: Nearby) -> None:
        self.exact_atoms: dict[str, None] = {}
        """The atoms that failed lookups needed exactly."""
        self._prover = prover
        self._rules = rules
        self._nearby = nearby
        self._explained: set[Term] = set()

    def explain(self, failure: Failure, goal: Term, above: tuple[Predicate, ...] = ()) -> None:
        if has_functor(goal, "possibly", 1):
            goal = goal.args[0]
        predicate = predicate_of(looked_up(goal))
        if numbered(goal) in self._explained:
            failure.cause = "see above"
            return
        self._explained.add(numbered(goal))
        if has_functor(goal, "\\+", 1):
            failure.blocker = self._prover.best_proof(goal.args[0])
        elif has_functor(goal, "forall", 2):
            self._explain_counterexample(failure, goal, above)
        elif denial := self._denial(goal):
            failure.cause, failure.blocker = f"the negative head at {denial[0].source} denies it", denial[1]
        elif predicate in self._prover.theory.plan.known:
            self._explain_lookup(failure, goal)
            if looked_up(goal) is goal and self._rules.of(predicate):
                self._explain_rules(failure, goal, above)
        elif (ways := ways_through(goal)) != [[goal]]:
            self._follow(failure, [progress_of(goals, None, self._prover) for goals in ways], above)

    def _explain_counterexample(self, failure: Failure, goal: Compound, above: tuple[Predicate, ...]) -> None:
        condition, demand = goal.args
        exception = Compound(",", (condition, Compound("\\+", (demand,))))
        for instance in self._prover.find(exception).best:
            values = unify(renamed(instance, "found"), exception, {}) or {}
            self._follow(
                failure, [progress_of([resolved(part, values) for part in goal.args], None, self._prover)], above
            )

    def _denial(self, goal: Term) -> tuple[Clause, Proof | None] | None:
        """A negative head that certainly takes a goal away, and the proof of its body."""
        for clause, goals, bindings in self._rules.branches(Compound("\\+", (goal,)), {}) if is_ground(goal) else ():
            body = resolved(joined(goals), bindings)
            if clause.weight == 1 and self._prover.find(body).score == 1:
                return clause, self._prover.best_proof(body) if goals else None
        return None

    def _explain_lookup(self, failure: Failure, called: Term) -> None:
        goal = looked_up(called)
        failure.near_matches = self._nearby.near_matches(called)
        if self._nearby.has_facts(predicate_of(goal)):
            failure.cause = "not stored"
            meant = next(filter(None, map(meant_atom, map(unmarked, arguments(goal)))), None)
            if meant and predicate_of(goal).name in self._prover.theory.kb.relations:
                failure.cause = f"nodes are atoms; write {atom_text(meant)}"
            if isinstance(goal, Compound):
                failure.similar_facts = self._nearby.similar_facts(goal)
        elif goal is not called or not self._rules.of(predicate_of(goal)):
            failure.cause = f"there are no facts of {predicate_of(goal)}"
        if failure.cause and not self._prover.soft:
            self.exact_atoms.update(dict.fromkeys(arg for arg in arguments(goal) if isinstance(arg, str)))

    def _explain_rules(self, failure: Failure, goal: Term, above: tuple[Predicate, ...]) -> None:
        if len(above) >= _DEEPEST or len(self._explained) > _MOST_GOALS_EXPLAINED:
            failure.cause = "ask why-not about it to go on"
            return
        progress = [
            progress_of([resolved(part, bindings) for part in goals], clause, self._prover)
            for clause, goals, bindings in self._rules.branches(goal, {})
        ]
        if not progress:
            failure.cause = f"{failure.cause}, and no rule's head fits" if failure.cause else "no rule's head fits"
        self._follow(failure, progress, (*above, predicate_of(goal)))

    def _follow(self, failure: Failure, progress: list[Progress], above: tuple[Predicate, ...]) -> None:
        progress.sort(key=lambda one: (sum(not is_test(goal) for goal in one.attempt.untried), not one.attempt.held))
        failure.attempts = [one.attempt for one in progress]
        for attempt, calls in progress[:_RULES_FOLLOWED]:
            # Among many ways into a recursion, no one way's story is the reason.
            if calls and attempt.ways > 1 and predicate_of(calls[0]) in above:
                continue
            for call in calls[:1]:
                attempt.cases.append(Failure(as_written(call)))
                self.explain(attempt.cases[0], call, above)
            attempt.cases += filter(None, map(self._further_case, calls[1:]))

    def _further_case(self, call: Term) -> Failure | None:
        """The ways after the best are shown only where a negation or a weak match stops them."""
        if has_functor(call, "\\+", 1):
            return Failure(as_written(call), blocker=self._prover.best_proof(call.args[0]))
        is_known = predicate_of(looked_up(call)) in self._prover.theory.plan.known
        near = self._nearby.near_matches(call) if is_known else []
        return Failure(as_written(call), near_matches=near) if near else None
