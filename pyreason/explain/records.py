"""Answers and steps as plain values: what JSON, graphs and data frames hold."""

from typing import TYPE_CHECKING, Any

from pyreason.language.terms import Term
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Influence, Step

if TYPE_CHECKING:
    from pyreason.answers import Answer

# Python's JSON takes no number of more than 4,300 digits.
_LARGEST_NUMBER = 10**4300


def plain_value(term: Term) -> str | int | float:
    """An atom's own text, a number, or any other term as Prolog text."""
    if isinstance(term, str) or (isinstance(term, int | float) and abs(term) < _LARGEST_NUMBER):
        return term
    return term_text(term)


def answer_record(answer: "Answer") -> dict[str, Any]:
    return {
        "goal": term_text(answer.goal),
        "bindings": {name: plain_value(value) for name, value in answer.bindings.items()},
        "score": answer.score,
        "bounds": answer.bounds,
    } | ({} if answer.plausibility is None else {"plausibility": answer.plausibility})


def step_record(step: Step) -> dict[str, Any]:
    record = {"kind": step.kind, "goal": term_text(step.goal), "probability": step.probability, "source": step.source}
    if step.energy is not None:
        record["energy"] = step.energy
    if step.clause:
        record["clause"] = step.clause.text
        if step.clause.alternatives:
            record["alternative"] = step.clause.alternative
    return record


def influence_record(influence: Influence) -> dict[str, Any]:
    effect = {"without": influence.without, "if_certain": influence.if_certain, "exact": influence.exact}
    return step_record(influence.step) | effect
