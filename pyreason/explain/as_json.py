"""Answers as versioned JSON, one a line. Proofs are flat, so depth and sharing cost nothing."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from pyreason.explain.records import answer_record, influence_record, step_record
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Proof, Step

if TYPE_CHECKING:
    from pyreason.answers import Answers, Context

FORMAT_NAME = "pyreason-answers"
FORMAT_VERSION = 1


def render(answers: "Answers") -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    heading = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "complete": answers.complete,
        "cut_short": answers.cut_short,
        "total": answers.total,
        "context": _context_record(answers.context),
    }
    yield encode(heading).removesuffix("}") + ', "answers": ['
    recorded = cache(step_record)
    separator = "\n"
    for answer in answers:
        record = answer_record(answer)
        if answer.proofs:
            record["proofs"] = [proof_record(proof, recorded) for proof in answer.proofs]
        if answer.influences:
            record["influences"] = [influence_record(influence) for influence in answer.influences]
        yield separator + encode(record)
        separator = ",\n"
    yield "\n]}\n"


def _context_record(context: "Context") -> dict[str, Any]:
    return {
        "goal": None if context.goal is None else term_text(context.goal),
        "scoring": context.scoring,
        "soft": context.soft,
        "evidence": [{"goal": term_text(goal), "holds": holds} for goal, holds in context.evidence],
        "matcher": None if context.matcher is None else dict(context.matcher),
        "templates": [{"goal": term_text(entry.goal), "wording": entry.wording} for entry in context.templates],
    }


def proof_record(proof: Proof, recorded: Callable[[Step], dict[str, Any]]) -> dict[str, Any]:
    indexes = {step: index for index, step in enumerate(proof.steps())}
    steps = [{**recorded(step), "premises": [indexes[premise] for premise in step.premises]} for step in indexes]
    return {"score": proof.score, "root": len(steps) - 1, "steps": steps}
