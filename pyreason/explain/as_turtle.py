"""Answers and proofs as PROV-O. Every node is blank, so exports can be merged.

Merely importing rdflib would take as long as the question did. Each JSON string is also a string of Turtle.
"""

from collections.abc import Iterator
from json import JSONEncoder
from typing import TYPE_CHECKING

from pyreason.explain import captions
from pyreason.explain.outline import ordered_steps, roots_of, rules_of
from pyreason.explain.records import plain_value
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from pyreason.answers import Answer, Answers

FORMAT_VERSION = 1
VOCABULARY = "urn:pyreason:proof:"
_PROV = "http://www.w3.org/ns/prov#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"

_quoted = JSONEncoder(ensure_ascii=False).encode


def render(answers: "Answers") -> Iterator[str]:
    listed = list(answers)
    steps = ordered_steps(roots_of(listed))
    names = {step: f"_:step{number}" for number, step in enumerate(steps)}
    yield f"@prefix : <{VOCABULARY}> .\n@prefix prov: <{_PROV}> .\n@prefix rdfs: <{_RDFS}> .\n\n"
    yield _described("_:pyreason", "a prov:SoftwareAgent", 'rdfs:label "pyreason"')
    yield _question(answers)
    for rank, answer in enumerate(listed, 1):
        yield _described(f"_:answer{rank}", *_answer_properties(rank, answer, names))
    for step, name in names.items():
        yield _described(name, *_step_properties(step), *_derivation(step, names))
    for clause in rules_of(steps):
        text, source = f"prov:value {_quoted(clause.text)}", _source(clause.source)
        yield _described(f"_:rule{clause.number}", "a prov:Plan, prov:Entity", text, source)


def _question(answers: "Answers") -> str:
    cut_short = [] if answers.cut_short is None else [f":cutShort {_quoted(answers.cut_short)}"]
    return _described(
        "_:question",
        "a prov:Activity, :Question",
        f"rdfs:label {_quoted(captions.question(answers))}",
        "prov:wasAssociatedWith _:pyreason",
        f":version {FORMAT_VERSION}",
        f":scoring {_quoted(answers.context.scoring)}",
        f":total {answers.total}",
        f":complete {'true' if answers.complete else 'false'}",
        *cut_short,
    )


def _answer_properties(rank: int, answer: "Answer", names: dict[Step, str]) -> Iterator[str]:
    yield "a prov:Entity, :Answer"
    yield f"rdfs:label {_quoted(term_text(answer.goal))}"
    yield f"prov:wasGeneratedBy _:question ; :rank {rank} ; :score {_double(answer.score)}"
    if answer.plausibility is not None:
        yield f":plausibility {_double(answer.plausibility)}"
    if answer.bounds:
        yield f":lowBound {_double(answer.bounds[0])} ; :highBound {_double(answer.bounds[1])}"
    for variable, term in answer.bindings.items():
        value = plain_value(term)
        written = _quoted(value) if isinstance(value, str) else _double(value) if isinstance(value, float) else value
        yield f":binding [ :variable {_quoted(variable)} ; prov:value {written} ]"
    for proof in answer.proofs:
        root = names[proof.root]
        yield f"prov:wasDerivedFrom {root}"
        yield f"prov:qualifiedDerivation [ a prov:Derivation ; prov:entity {root} ; :score {_double(proof.score)} ]"
    for influence in answer.influences:
        yield (
            f"prov:qualifiedInfluence [ a prov:Influence ; :without {_double(influence.without)} ; "
            f":ifCertain {_double(influence.if_certain)} ; :exact {'true' if influence.exact else 'false'} ; "
            f"prov:influencer [ {' ; '.join(_step_properties(influence.step))} ] ]"
        )


def _step_properties(step: Step) -> Iterator[str]:
    yield f"a prov:Entity, :{step.kind.capitalize()}Step"
    yield f"rdfs:label {_quoted(term_text(step.goal))}"
    yield f":probability {_double(step.probability)}"
    if step.energy is not None:
        yield f":energy {_double(step.energy)}"
    if step.source:
        yield _source(step.source)


def _derivation(step: Step, names: dict[Step, str]) -> Iterator[str]:
    activity = []
    if premises := [names[premise] for premise in step.premises]:
        distinct = ", ".join(dict.fromkeys(premises))
        yield f"prov:wasDerivedFrom {distinct} ; :premises ( {' '.join(premises)} )"
        activity.append(f"prov:used {distinct}")
    if step.kind == "rule" and step.clause:
        plan = f"prov:agent _:pyreason ; prov:hadPlan _:rule{step.clause.number}"
        activity.append(f"prov:qualifiedAssociation [ a prov:Association ; {plan} ]")
    if activity:
        yield f"prov:wasGeneratedBy [ a prov:Activity ; {' ; '.join(activity)} ]"


def _source(source: str) -> str:
    return f"prov:atLocation [ a prov:Location ; rdfs:label {_quoted(source)} ]"


def _described(subject: str, *properties: str) -> str:
    return f"{subject} " + " ;\n    ".join(properties) + " .\n\n"


def _double(number: float) -> str:
    """With every digit, where rdflib would keep seven."""
    text = repr(float(number))
    return text if "e" in text else f"{text}e0"
