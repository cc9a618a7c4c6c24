"""The queries and the evidence that a program states as facts."""

from typing import TypeAlias

from pyreason.errors import InputError
from pyreason.language.program import Clause, Program
from pyreason.language.terms import Predicate, Term, arguments, has_functor
from pyreason.language.writing import term_text

Observation: TypeAlias = tuple[Term, bool]


def observation(goal: Term, is_true: bool = True) -> Observation:
    """`\\+ a` and `a = false` both say that `a` is false."""
    if has_functor(goal, "=", 2) and goal.args[1] in ("true", "false"):
        return observation(goal.args[0], is_true == (goal.args[1] == "true"))
    return observation(goal.args[0], not is_true) if has_functor(goal, "\\+", 1) else (goal, is_true)


def valued_observations(goal: Term, value: Term, clause: Clause | None = None) -> list[Observation]:
    """What `evidence(Goal, Value)` says, which is nothing for the value `none`."""
    if value not in ("true", "false", "none"):
        place = (clause.file, clause.line) if clause else (None, None)
        raise InputError(f"the evidence on {term_text(goal)} must be true or false, not {term_text(value)}", *place)
    return [] if value == "none" else [observation(goal, value == "true")]


def stated_queries(program: Program) -> list[Term] | None:
    """None where rules define them."""
    facts = _facts(program, Predicate("query", 1))
    return None if facts is None else [arguments(clause.head)[0] for clause in facts]


def stated_evidence(program: Program) -> list[Observation] | None:
    """None where rules define it."""
    facts = _facts(program, Predicate("evidence", 1), Predicate("evidence", 2))
    if facts is None:
        return None
    observed = []
    for clause in facts:
        goal, value, *_ = *arguments(clause.head), "true"
        observed += valued_observations(goal, value, clause)
    return observed


def _facts(program: Program, *predicates: Predicate) -> list[Clause] | None:
    clauses = [clause for predicate in predicates for clause in program.definitions.get(predicate, ())]
    are_stated = program.procedural.isdisjoint(predicates) and all(clause.body == "true" for clause in clauses)
    return clauses if are_stated else None
