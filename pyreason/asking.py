"""A question as the API takes it: checked, read into terms, grounded and answered."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias, get_args

from pyreason.answering import Answering
from pyreason.answers import Answers, Context
from pyreason.budget import Budget
from pyreason.engine.grounding import Request, Scoring, ground
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.language.observations import observation
from pyreason.language.terms import Compound, Predicate, Term

Goal: TypeAlias = str | Compound
"""Prolog text, or a term."""
Goals: TypeAlias = Goal | Iterable[Goal]


def request_of(
    theory: Theory, goals: Goals | None, score: Scoring, proofs: int, soft: bool, evidence: Goals
) -> Request:
    """With no goals, it asks the program's `query/1` clauses."""
    if score not in get_args(Scoring):
        raise InputError(f"there is no score {score!r}; choose from {', '.join(get_args(Scoring))}")
    if proofs < 0:
        raise InputError("the number of proofs cannot be negative")
    if goals is None and Predicate("query", 1) not in theory.program.definitions:
        raise InputError("there is nothing to answer: give a goal, or put query(Goal) in a rule file")
    observed = [observation(term) for term in goal_terms(theory, evidence)]
    return Request(None if goals is None else goal_terms(theory, goals), score, soft, observed, proofs)


def goal_terms(theory: Theory, goals: Goals) -> list[Term]:
    listed: Sequence[Goal] = [goals] if isinstance(goals, str | Compound) else list(goals)
    for goal in listed:
        if isinstance(goal, list):
            raise InputError("a goal is Prolog text or a Compound, not a list; `ask_many` takes several")
    texts = [goal for goal in listed if isinstance(goal, str)]
    read = iter(theory.rule_base.read_terms(texts) if texts else ())
    return [next(read) if isinstance(goal, str) else goal for goal in listed]


def answers_to(
    theory: Theory, request: Request, budget: Budget, limit: int | None, influence: bool = False
) -> list[Answers]:
    """For each goal. The answers to the program's queries come as one."""
    if (limit or 0) < 0:
        raise InputError("the limit cannot be negative")
    if influence and request.scoring != "prob":
        raise InputError(f"influence is measured on probabilities, so it needs the score prob, not {request.scoring}")
    grounded = ground(theory, request, budget)
    matcher = theory.matches.neighbours.description() if grounded.has_matched else None
    context = Context(None, request.scoring, request.soft, tuple(request.evidence), matcher, theory.program.templates)
    answering = Answering(grounded, request, budget, influence)
    if request.goals is None:
        return [answering.all_goals(context, limit)]
    return answering.each_goal(lambda asked: replace(context, goal=asked), limit)
