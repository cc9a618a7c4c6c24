"""Checks one step against the rules and the facts, taking its premises as true. No question goes to the engine."""

import math
from collections.abc import Sequence
from functools import cache, cached_property

from pyreason.budget import Budget
from pyreason.engine.prolog.reading import value_of
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.language.normalising import clauses_of
from pyreason.language.program import Clause
from pyreason.language.terms import (
    Compound,
    Term,
    arguments,
    has_functor,
    marked_positions,
    predicate_of,
    unmarked,
    variables,
)
from pyreason.language.writing import term_text
from pyreason.workbench.unifying import numbered, renamed, resolved, unify, without_marks
from pyreason.workbench.verify.reading import RecordedStep
from pyreason.workbench.verify.replaying import BodyReplay, Premise

_ROUNDING = 1e-9


class Fault(Exception):
    """The message says what is wrong with a step."""


def is_same_score(left: float, right: float) -> bool:
    return math.isclose(left, right, rel_tol=_ROUNDING, abs_tol=1e-290)


class StepChecker:
    def __init__(self, theory: Theory, soft: bool, budget: Budget) -> None:
        self.moved: dict[str, str] = {}
        """For a fact or rule that is found in another place than was recorded, the two places."""
        self._theory = theory
        self._soft = soft
        self._budget = budget
        self._parts_of = cache(_renamed_parts)

    def check(self, step: RecordedStep, premises: Sequence[Premise]) -> None:
        """Raises `Fault`. Of a match, a negation and a built-in it checks only the form."""
        if premises and step.kind in ("fact", "match", "negation", "proposed"):
            raise Fault(f"a {step.kind} has no premises")
        if not 0 <= step.probability <= 1:
            raise Fault(f"its probability {step.probability:g} is not from 0 to 1")
        if step.kind in ("weak", "builtin", "conjunction"):
            _check_probability(step, 1.0, "such a step")
        if step.kind == "fact" and step.clause is None:
            self._check_stored(step)
        elif step.kind in ("fact", "rule"):
            self._check_clause(step, premises)
        elif step.kind == "weak":
            _check_weak(step.goal, premises, self._soft)
        elif step.kind == "conjunction":
            replay = self._replay(step, premises)
            if replay.run(step.goal, {}) is None:
                raise Fault(replay.obstacle)
        elif step.kind == "match":
            if not has_functor(step.goal, "match", 2) or not all(isinstance(side, str) for side in step.goal.args):
                raise Fault("a match is match(Asked, Found), with two atoms")
        elif step.kind == "negation" and not has_functor(step.goal, "\\+", 1):
            raise Fault("a negation is \\+ Goal")
        elif step.kind == "builtin" and predicate_of(step.goal) in self._theory.plan.datalog:
            raise Fault("it is no built-in, so it needs a fact or a rule")

    def _check_stored(self, step: RecordedStep) -> None:
        kb = self._theory.kb
        match step.goal:
            case Compound(relation, (str(head), str(tail))) if (row := kb.find(relation, head, tail)) is not None:
                _check_probability(step, kb.probabilities.item(row), f"the fact at {kb.source(row)}")
                self._note_place(step, kb.source(row))
            case _:
                raise Fault("the knowledge base has no such fact" if len(kb) else "no knowledge base was given (--kb)")

    def _check_clause(self, step: RecordedStep, premises: Sequence[Premise]) -> None:
        if step.clause is None:
            raise Fault("it names no rule")
        clauses = self._by_text.get((step.clause, step.alternative)) or self._retyped(step.clause, step.alternative)
        if not clauses:
            recorded = f" (from {step.source})" if step.source else ""
            raise Fault(f"the rule files have no clause `{' '.join(step.clause.split())}`{recorded}")
        clause = next((clause for clause in clauses if clause.source == step.source), clauses[0])
        if (step.kind == "fact") != (clause.body == "true"):
            raise Fault(f"the clause at {clause.source} is not a {step.kind}")
        head, body, chance = self._parts_of(clause)
        bindings = unify(head, step.goal, {}, step.free)
        if bindings is None:
            raise Fault(f"it does not fit the head {term_text(clause.head)} at {clause.source}")
        replay = self._replay(step, premises)
        if (bindings := replay.run(body, bindings)) is None:
            raise Fault(f"it does not follow by the rule at {clause.source}: {replay.obstacle}")
        is_computed = clause.probability is not None and not isinstance(clause.probability, float)
        weight = _computed(resolved(chance, bindings)) if is_computed else clause.weight
        _check_probability(step, weight, f"the clause at {clause.source}")
        self._note_place(step, clause.source)

    def _replay(self, step: RecordedStep, premises: Sequence[Premise]) -> BodyReplay:
        return BodyReplay(premises, self._soft, step.free, self._budget)

    def _note_place(self, step: RecordedStep, place: str) -> None:
        if step.source != place:
            self.moved[step.source or "no place"] = place

    @cached_property
    def _by_text(self) -> dict[tuple[str, int], list[Clause]]:
        found: dict[tuple[str, int], list[Clause]] = {}
        for clause in self._theory.program.clauses:
            found.setdefault((clause.text, clause.alternative), []).append(clause)
        return found

    def _retyped(self, text: str, alternative: int) -> list[Clause]:
        """The clauses that differ from a text only in layout, comments and the names of variables."""
        try:
            read = clauses_of(self._theory.rule_base.reader.terms([text])[0], 0, "", 0, text, value_of)
        except InputError:
            return []
        clauses = [
            clause
            for wanted in read
            if wanted.alternative == alternative
            for clause in self._theory.program.definitions.get(predicate_of(wanted.head), ())
            if _meaning(clause) == _meaning(wanted)
        ]
        return self._by_text.setdefault((text, alternative), clauses)


def _renamed_parts(clause: Clause) -> tuple[Term, ...]:
    return arguments(renamed((clause.head, clause.body, clause.probability or 0.0), "rule"))


def _meaning(clause: Clause) -> str:
    chance = 1.0 if clause.probability is None else clause.probability
    return term_text(numbered((clause.head, clause.body, chance, clause.alternatives)))


def _computed(expression: Term) -> float:
    try:
        return value_of(expression)
    except InputError:
        raise Fault(f"the clause's probability, {term_text(expression)}, is not a number") from None


def _check_probability(step: RecordedStep, expected: float, holder: str) -> None:
    if not is_same_score(step.probability, expected):
        raise Fault(f"its probability is given as {step.probability:.10g}, but {holder} has {expected:.10g}")


def _check_weak(goal: Term, premises: Sequence[Premise], soft: bool) -> None:
    positions = marked_positions(goal)
    if not positions or [premise.kind for premise in premises[:-1]] != ["match"] * len(positions):
        raise Fault("a weak step needs one match for each ~, and then the goal that holds")
    args = list(arguments(without_marks(goal)))
    for place, (position, premise) in enumerate(zip(positions, premises, strict=False), 1):
        sides = arguments(premise.goal)
        if len(sides) != 2 or sides[0] != unmarked(args[position]):
            raise Fault(f"premise {place} is not a match of {term_text(args[position])}")
        args[position] = sides[1]
    needed, last = Compound(predicate_of(goal).name, tuple(args)), premises[-1]
    fixed = frozenset(variables(needed))
    is_exact_enough = last.kind != "match" and (last.kind != "weak" or (soft and last.is_lookup))
    if not is_exact_enough or unify(needed, renamed(last.goal, "found"), {}, fixed) is None:
        raise Fault(f"its last premise is not {term_text(needed)}")
