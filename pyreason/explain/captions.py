"""The words and figures that all formats put beside answers and steps."""

import math
import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import TYPE_CHECKING

from pyreason.language.program import Clause
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Influence, Step

if TYPE_CHECKING:
    from pyreason.answers import Answer, Answers

_DIGITS = 4
_INVISIBLE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]"


def visible(text: str) -> str:
    r"""Text on one line, with an escape for each character that a terminal would obey or XML would refuse.

    >>> print(visible("a\nb"))
    a\nb
    """
    return text if text.isprintable() else re.sub(_INVISIBLE, lambda found: ascii(found[0])[1:-1], text)


def rule_text(clause: Clause) -> str:
    return "\n".join(visible(line.rstrip().expandtabs(4)) for line in clause.text.strip().split("\n"))


def figure(number: float) -> str:
    """A score to four digits, or more where four would make it look certain.

    >>> figure(0.76159), figure(0.999993), figure(1.0)
    ('0.7616', '0.99999', '1')
    """
    for digits in range(_DIGITS, 13):
        text = f"{number:.{digits}g}"
        if text != "1" or number >= 1:
            break
    return text


def rounded_outward(bounds: tuple[float, float]) -> tuple[float, float]:
    """Shorter bounds that hold the given ones."""
    low, high = (Decimal(f"{bound:.12g}") for bound in bounds)
    return float(Context(_DIGITS, ROUND_FLOOR).plus(low)), float(Context(_DIGITS, ROUND_CEILING).plus(high))


def score_figure(answer: "Answer") -> str:
    if answer.bounds is None:
        return figure(answer.score)
    low, high = rounded_outward(answer.bounds)
    return f"{figure(low)} to {figure(high)} (bounds)"


def score_name(scoring: str) -> str:
    return {"prob": "probability", "energy": "energy"}.get(scoring, f"{scoring} score")


def score_caption(answer: "Answer") -> str:
    return f"{score_name(answer.context.scoring)} {score_figure(answer)}" + (
        "" if answer.plausibility is None else f", {plausibility_caption(answer.plausibility)}"
    )


def plausibility_caption(plausibility: float) -> str:
    return f"plausibility {figure(plausibility)} by the model"


def lone_proof_figure(answer: "Answer") -> str | None:
    """The score of the only proof shown, where other proofs, sharing or evidence make the answer's differ."""
    if len(answer.proofs) != 1 or math.isclose(answer.proofs[0].score, answer.score, rel_tol=1e-4):
        return None
    return figure(answer.proofs[0].score)


def step_caption(step: Step) -> str:
    """What sort of step it is, with its own probability unless it is certain, and its energy if it has one."""
    return _kind_caption(step) + ("" if step.energy is None else f", energy {step.energy + 0:.3g}")


def _kind_caption(step: Step) -> str:
    names = {"weak": "by weak match", "builtin": "built-in", "conjunction": "all of", "proposed": "proposed by a model"}
    name = names.get(step.kind, step.kind)
    if step.probability == 1:
        return "match 1.0" if step.kind == "match" else name
    return f"{name} {figure(step.probability)}"


def influence_caption(influence: Influence) -> str:
    at_least = "" if influence.exact else "at least "
    return f"{at_least}{figure(influence.without)} without it, {at_least}{figure(influence.if_certain)} if certain"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def count_caption(answers: "Answers") -> str:
    if not answers.total:
        return "No answers." if answers.complete else "No answers so far."
    total, scoring = (
        counted(answers.total, "answer"),
        "plausibility" if answers.context.is_ranked_by_model else score_name(answers.context.scoring),
    )
    if more := answers.total - len(answers):
        return f"The best {len(answers):,} of {total}, by {scoring}; {more:,} more not shown."
    return f"{total}, by {scoring}." if answers.total > 1 else f"{total}, with its {scoring}."


def evidence_caption(answers: "Answers") -> str | None:
    given = [f"{term_text(goal)} is {'true' if holds else 'false'}" for goal, holds in answers.context.evidence]
    return f"Given that {' and '.join(given)}." if given else None


def incomplete_caption(answers: "Answers") -> str | None:
    if answers.cut_short is None:
        return None
    return f"Incomplete: the search was cut short ({visible(answers.cut_short)}), so answers may be missing."


def summary(answers: "Answers") -> list[str]:
    """How many answers there are, what their scores assume, and whether some may be missing."""
    lines = count_caption(answers), evidence_caption(answers), incomplete_caption(answers)
    return [line for line in lines if line]


def question(answers: "Answers") -> str:
    goal = answers.context.goal
    return "the queries of the rule files" if goal is None else term_text(goal)
