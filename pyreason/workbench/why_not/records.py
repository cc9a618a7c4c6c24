"""The findings of `why-not` as plain values, for JSON."""

from collections.abc import Iterable
from typing import Any

from pyreason.explain.as_json import proof_record
from pyreason.explain.records import answer_record, step_record
from pyreason.language.terms import Term
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Proof
from pyreason.workbench.why_not.findings import Attempt, Failure, WhyNot


def record(found: WhyNot) -> dict[str, Any]:
    answer = found.answer
    return {
        "goal": term_text(found.goal),
        "holds": found.holds if found.holds or found.failure else None,
        "complete": found.cut_short is None,
        "cut_short": found.cut_short,
        "answer": answer and answer_record(answer) | {"proofs": [*map(_proof, answer.proofs)]},
        "weakened_by": [*map(_proof, found.weakened_by)],
        "failure": found.failure and _failure(found.failure),
        "unknown": found.unknown,
        "holds_instead": _texts(found.holds_instead),
        "missing_facts": [*map(_texts, found.missing_facts)],
        "is_fewest": found.is_fewest,
        "search_stopped": found.search_stopped,
    }


def _failure(failure: Failure) -> dict[str, Any]:
    return {
        "goal": term_text(failure.goal),
        "cause": failure.cause,
        "attempts": [*map(_attempt, failure.attempts)],
        "near_matches": [vars(near) | {"goal": term_text(near.goal)} for near in failure.near_matches],
        "similar_facts": [
            {"pattern": term_text(facts.pattern), "total": facts.total, "best": _texts(facts.best)}
            for facts in failure.similar_facts
        ],
        "blocker": failure.blocker and _proof(failure.blocker),
    }


def _attempt(attempt: Attempt) -> dict[str, Any]:
    return {
        "source": attempt.clause and attempt.clause.source,
        "clause": attempt.clause and attempt.clause.text,
        "held": _texts(attempt.held),
        "ways": attempt.ways,
        "failed": None if attempt.failed is None else term_text(attempt.failed),
        "untried": _texts(attempt.untried),
        "cause": attempt.cause,
        "cases": [*map(_failure, attempt.cases)],
    }


def _proof(proof: Proof) -> dict[str, Any]:
    return proof_record(proof, step_record)


def _texts(terms: Iterable[Term]) -> list[str]:
    return [*map(term_text, terms)]
