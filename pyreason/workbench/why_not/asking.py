"""Puts together all that can be said about a goal's failure."""

from collections.abc import Sequence

from pyreason.budget import Budget, BudgetSpent
from pyreason.engine.grounding import Request
from pyreason.engine.planning import stored_predicates
from pyreason.engine.theory import Theory
from pyreason.language.observations import Observation
from pyreason.language.terms import Compound, Predicate, Term, arguments, map_leaves, subterms
from pyreason.workbench.prover import Prover
from pyreason.workbench.spelling import Spelling
from pyreason.workbench.unifying import as_written, renamed
from pyreason.workbench.why_not.diagnosis import Diagnosis
from pyreason.workbench.why_not.findings import CONTRADICTORY, Failure, WhyNot
from pyreason.workbench.why_not.nearby import Nearby
from pyreason.workbench.why_not.repairs import Repairs
from pyreason.workbench.why_not.rules import Rules

_MOST_SUGGESTIONS = 3
_MOST_RESPELLINGS_TRIED = 20
_MOST_WEAKENERS = 5
_SECONDS_FOR_REPAIRS = 3.0


def why_not(theory: Theory, request: Request, budget: Budget) -> WhyNot:
    (goal,) = request.goals or ()
    found, prover = WhyNot(goal), Prover(theory, request.soft, budget, request.scoring)
    try:
        if prover.find(goal).total:
            _explain_answer(found, prover, request.evidence)
        else:
            _explain_failure(found, prover)
    except BudgetSpent as spent:
        found.cut_short = str(spent)
    return found


def _explain_answer(found: WhyNot, prover: Prover, evidence: Sequence[Observation]) -> None:
    answers = prover.answers(found.goal, evidence, 1, True)
    found.cut_short = answers.cut_short
    if answers and (answers[0].score or answers[0].bounds or answers.context.scoring != "prob"):
        found.answer = answers[0]
        steps = [step for proof in found.answer.proofs for step in proof.steps()]
        doubts = sorted((s for s in steps if s.kind == "negation" and s.probability < 1), key=lambda s: s.probability)
        denied = [arguments(step.goal)[0] for step in doubts[:_MOST_WEAKENERS]]
        found.weakened_by = [*filter(None, map(prover.best_proof, denied))]
    elif answers.complete:
        found.failure = Failure(found.goal, CONTRADICTORY)


def _explain_failure(found: WhyNot, prover: Prover) -> None:
    theory, goal = prover.theory, renamed(found.goal, "asked")
    rules, nearby = Rules(theory.program), Nearby(prover)
    diagnosis = Diagnosis(prover, rules, nearby)
    found.failure = Failure(found.goal)
    diagnosis.explain(found.failure, goal)
    _respell(found, prover, list(diagnosis.exact_atoms))
    _repair(found, prover, rules, nearby)


def _repair(found: WhyNot, prover: Prover, rules: Rules, nearby: Nearby) -> None:
    theory, goal = prover.theory, renamed(found.goal, "asked")

    def may_assume(predicate: Predicate) -> bool:
        is_only_declared = theory.program.definitions.get(predicate) == []
        return is_only_declared or nearby.has_facts(predicate) or predicate in relations

    budget, relations = prover.budget, stored_predicates(theory.kb)
    if not budget.time_is_stated:
        budget.deadline -= max(budget.seconds_left - _SECONDS_FOR_REPAIRS, 0)
    repairs = Repairs(prover, rules, may_assume, goal)
    repairs.search()
    found.missing_facts = [[*map(as_written, facts)] for facts in repairs.found]
    found.is_fewest, found.search_stopped = repairs.is_fewest, repairs.has_stopped


def _respell(found: WhyNot, prover: Prover, exact_atoms: list[str]) -> None:
    spelling = Spelling(prover.theory)
    called = [call.goal for call in prover.calls.calls_in(found.goal) if isinstance(call.goal, Compound)]
    parts = list(dict.fromkeys(part for goal in called for part in subterms(goal.args)))
    retyped = [_with_atom(found.goal, part, atom) for part in parts if (atom := spelling.as_atom(part))]
    found.holds_instead += [goal for goal in retyped if prover.find(goal, 0).total]
    asked = [part for part in parts if isinstance(part, str)]
    for atom in dict.fromkeys([*asked, *exact_atoms]):
        is_known = spelling.is_known(atom)
        others = (spelling.other_forms if is_known else spelling.respellings)(atom)[:_MOST_RESPELLINGS_TRIED]
        goals = [_with_atom(found.goal, atom, other) for other in others if atom in asked]
        holding = [place for place, result in enumerate(prover.find_each(goals, 0)) if result.total]
        found.holds_instead += [goals[place] for place in holding[:_MOST_SUGGESTIONS]]
        if not is_known and (atom in exact_atoms or holding):
            found.unknown[atom] = ([others[place] for place in holding] or others)[:_MOST_SUGGESTIONS]


def _with_atom(goal: Term, constant: Term, other: str) -> Term:
    return map_leaves(goal, lambda leaf: other if leaf == constant else leaf)
