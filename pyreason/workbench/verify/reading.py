"""An exported JSON file as plain records. Nothing in it is trusted."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pyreason.answers import Answer, Answers
from pyreason.engine.grounding import Scoring
from pyreason.engine.prolog.reading import Reader
from pyreason.errors import InputError
from pyreason.explain.as_json import FORMAT_NAME, FORMAT_VERSION
from pyreason.language.observations import Observation
from pyreason.language.terms import Term, Var, variables
from pyreason.matching.encoder import Encoder
from pyreason.matching.settings import MATCHER_NAMES, MatchSettings
from pyreason.proofs.proof import StepKind
from pyreason.workbench.verify.documents import Node, json_of

_NULL = type(None)
_MAY_BE_A_VARIABLE = r"(?<!\w)[^\Wa-z0-9]"
_NO_PROOF = ("interpretation", "link", "grounded", "ungrounded", "similar")


class RecordedStep(NamedTuple):
    kind: StepKind
    text: str
    goal: Term
    free: frozenset[Var]
    probability: float
    premises: tuple[int, ...]
    source: str | None
    clause: str | None
    alternative: int
    energy: float | None


class RecordedProof(NamedTuple):
    score: float
    root: int
    steps: list[RecordedStep]


class RecordedInfluence(NamedTuple):
    kind: str
    goal: Term
    figures: tuple[float, float, float]
    """Its own probability, and the answer's without it and if it is certain."""
    is_exact: bool


class RecordedAnswer(NamedTuple):
    text: str
    goal: Term
    bindings: dict[str, Any]
    score: float
    bounds: tuple[float, float] | None
    proofs: list[RecordedProof]
    influences: list[RecordedInfluence]

    @property
    def is_proposed(self) -> bool:
        return any(step.kind == "proposed" for proof in self.proofs for step in proof.steps)


@dataclass(frozen=True)
class ProofFile:
    name: str
    goal: Term | None
    scoring: Scoring
    soft: bool
    evidence: list[Observation]
    matcher: MatchSettings | None
    """The matcher is only a name here, which may be that of a user's own."""
    matcher_name: str
    complete: bool
    total: int
    answers: list[RecordedAnswer]

    def match_settings(self, own: MatchSettings) -> MatchSettings:
        """As recorded. Loading a model can run its code, so one that only the file names must be known here."""
        if self.matcher is None:
            return own
        encoder = self.matcher.encoder
        if encoder not in (own.encoder, MatchSettings().encoder) and not Encoder(encoder).is_ready:
            cause = f"its matches come from the encoder {encoder!r}; if you trust that model, name it with --encoder"
            raise InputError(cause, self.name)
        if not isinstance(own.matcher, str) and own.matcher.name == self.matcher_name:
            return replace(self.matcher, matcher=own.matcher)
        if self.matcher_name not in MATCHER_NAMES:
            cause = f"its matches come from the matcher {self.matcher_name!r}; verify it from a Reasoner that has it"
            raise InputError(cause, self.name)
        return replace(self.matcher, matcher=self.matcher_name)


def read_proof_file(path: Path) -> ProofFile:
    try:
        return _proof_file(str(path), Node(json_of(path), ""))
    except InputError as error:
        raise InputError(error.cause, path, error.line) from None


def read_answers(answers: Answers | Answer) -> ProofFile:
    return _proof_file("<answers>", Node(json.loads(answers.export("json")), ""))


def _proof_file(name: str, document: Node) -> ProofFile:
    if not isinstance(document.value, dict) or document["format"].value != FORMAT_NAME:
        raise InputError("it is not a file of answers; write one with `pyreason ask GOAL -o FILE.json`")
    if (version := document["version"].whole()) != FORMAT_VERSION:
        advice = "; upgrade pyreason" * (version > FORMAT_VERSION)
        raise InputError(f"its format has version {version}, and this pyreason reads version {FORMAT_VERSION}{advice}")
    context, answers = document["context"], list(document["answers"].items())
    evidence = list(context["evidence"].items())
    question = context["goal"].of("text or null", str, _NULL)
    steps = [step for answer in answers for proof in _listed(answer["proofs"]) for step in proof["steps"].items()]
    if any(step["kind"].value in _NO_PROOF for step in steps):
        raise InputError("it holds interpretations from `pyreason choose`, which are not proofs and cannot be verified")
    influences = [influence for answer in answers for influence in _listed(answer["influences"])]
    texts = {holder["goal"].text() for holder in (*answers, *evidence, *steps, *influences)}
    listed = list(texts if question is None else texts | {question})
    # The writer knows no operators but the standard ones, so the rule files' own must not apply.
    terms = dict(zip(listed, Reader().terms(listed), strict=True))
    matcher = context["matcher"]
    return ProofFile(
        name,
        None if question is None else terms[question],
        context["scoring"].one_of(get_args(Scoring)),
        context["soft"].flag(),
        [(terms[observed["goal"].text()], observed["holds"].flag()) for observed in evidence],
        None if matcher.value is None else _settings(matcher),
        "" if matcher.value is None else matcher["matcher"].text(),
        document["complete"].flag(),
        document["total"].whole(),
        [_answer(answer, terms) for answer in answers],
    )


def _settings(matcher: Node) -> MatchSettings:
    if not matcher["encoder"].text().isprintable():
        matcher["encoder"].refuse("the name of a model")
    threshold, neighbours = matcher["threshold"].number(), matcher["neighbours"].whole()
    return MatchSettings(matcher["encoder"].text(), threshold=threshold, neighbours=neighbours)


def _listed(optional: Node) -> list[Node]:
    return [] if optional.value is None else list(optional.items())


def _answer(answer: Node, terms: dict[str, Term]) -> RecordedAnswer:
    text, bounds = answer["goal"].text(), None
    if answer["bounds"].value is not None:
        ends = [end.number() for end in answer["bounds"].items()]
        bounds = (ends[0], ends[1]) if len(ends) == 2 else answer["bounds"].refuse("two numbers, or null")
    proofs = [
        RecordedProof(proof["score"].number(), proof["root"].whole(), [_step(s, terms) for s in proof["steps"].items()])
        for proof in _listed(answer["proofs"])
    ]
    bindings = answer["bindings"].of("an object", dict)
    influences = [_influence(influence, terms) for influence in _listed(answer["influences"])]
    return RecordedAnswer(text, terms[text], bindings, answer["score"].number(), bounds, proofs, influences)


def _influence(influence: Node, terms: dict[str, Term]) -> RecordedInfluence:
    figures = influence["probability"].number(), influence["without"].number(), influence["if_certain"].number()
    goal = terms[influence["goal"].text()]
    return RecordedInfluence(influence["kind"].text(), goal, figures, influence["exact"].flag())


def _step(step: Node, terms: dict[str, Term]) -> RecordedStep:
    text = step["goal"].text()
    return RecordedStep(
        step["kind"].one_of(get_args(StepKind)),
        text,
        terms[text],
        frozenset(variables(terms[text]) if re.search(_MAY_BE_A_VARIABLE, text) else ()),
        step["probability"].number(),
        tuple([premise.whole() for premise in step["premises"].items()]),
        step["source"].of("text", str, _NULL),
        step["clause"].of("text", str, _NULL),
        step["alternative"].of("a whole number", int, _NULL) or 0,
        None if step["energy"].value is None else step["energy"].number(),
    )
