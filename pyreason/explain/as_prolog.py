"""Answers and proofs as Prolog facts. Steps refer to their premises by number, so no term is as deep as a proof."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyreason.explain.outline import ordered_steps, roots_of, rules_of
from pyreason.language.terms import Compound, String, Term
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from pyreason.answers import Answer, Answers

FORMAT_VERSION = 1

_HEADING = """\
:- encoding(utf8).
:- op(200, fy, ~).
:- op(950, xfx, ::).
:- style_check(-singleton).
:- dynamic((answer/5, proof/3, step/6, energy/2, influence/7, applied_rule/2)).

% pyreason_answers(Version, Properties)
% answer(Rank, Goal, Bindings, Score, exact | bounds(Low, High))
% proof(Rank, Score, RootStep)
% step(Step, Kind, Goal, Probability, Source, PremiseSteps)
% energy(Step, Energy)
% influence(Rank, Kind, Goal, Source, Without, IfCertain, exact | low_bounds)
% applied_rule(Source, Text)

"""


def render(answers: "Answers") -> Iterator[str]:
    listed = list(answers)
    steps = ordered_steps(roots_of(listed))
    numbers = {step: number for number, step in enumerate(steps, 1)}
    yield _HEADING
    yield _fact("pyreason_answers", FORMAT_VERSION, _properties(answers))
    for rank, answer in enumerate(listed, 1):
        yield _answer(rank, answer)
    for rank, answer in enumerate(listed, 1):
        yield from (_fact("proof", rank, proof.score, numbers[proof.root]) for proof in answer.proofs)
    for step, number in numbers.items():
        premises = tuple([numbers[premise] for premise in step.premises])
        yield _fact("step", number, step.kind, step.goal, step.probability, _source(step), premises)
    yield from (_fact("energy", number, step.energy) for step, number in numbers.items() if step.energy is not None)
    for rank, answer in enumerate(listed, 1):
        for each in answer.influences:
            effect = each.without, each.if_certain, "exact" if each.exact else "low_bounds"
            yield _fact("influence", rank, each.step.kind, each.step.goal, _source(each.step), *effect)
    for clause in rules_of(steps):
        yield _fact("applied_rule", clause.source, String(clause.text))


def _properties(answers: "Answers") -> Term:
    properties: dict[str, Term | None] = {
        "goal": answers.context.goal,
        "scoring": answers.context.scoring,
        "total": answers.total,
        "complete": "true" if answers.complete else "false",
        "cut_short": answers.cut_short,
    }
    return tuple(Compound(name, (value,)) for name, value in properties.items() if value is not None)


def _answer(rank: int, answer: "Answer") -> str:
    bindings = tuple([Compound("=", binding) for binding in answer.bindings.items()])
    exactness = Compound("bounds", answer.bounds) if answer.bounds else "exact"
    return _fact("answer", rank, answer.goal, bindings, answer.score, exactness)


def _source(step: Step) -> str:
    return step.source or "none"


def _fact(name: str, *args: Term) -> str:
    return f"{term_text(Compound(name, args))}.\n"
