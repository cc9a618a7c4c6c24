"""The method `chain`: from the context's events, along the relation that is asked for, to each choice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pyreason.abduction.consequences import Consequences, Foresight
from pyreason.abduction.events import SOCIAL_RELATIONS, events_of, objects_of, people_in, person_asked, relation_asked
from pyreason.abduction.expectations import Expectations
from pyreason.abduction.interpretations import Interpretation, similarity_step
from pyreason.abduction.parsing import Parser
from pyreason.abduction.questions import Question
from pyreason.abduction.settings import ChoiceSettings
from pyreason.abduction.spaces import Matrix
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats, Ints
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.language.terms import Compound
from pyreason.matching.names import anonymous
from pyreason.proofs.proof import Step


class Weights(NamedTuple):
    chains: float
    similar: float
    expected: float
    in_form: float
    wording: float
    names_self: float
    names_other: float


WEIGHTS = Weights(chains=1.0, similar=-1.5, expected=-3.4, in_form=-0.6, wording=2.2, names_self=2.1, names_other=-0.6)
PROOF_EXPONENT = 0.15
"""How far a proof's own score counts, beside the two matches at its ends."""
_LEAST = 0.01


class Reading(NamedTuple):
    relation: str
    events: list[str]
    people: frozenset[str]
    person: str | None
    """Who is asked about."""


class Chains(NamedTuple):
    """From one event: each choice's best consequence, their cosine, and minus the log of the chain's score."""

    event: str
    explain: Callable[[int], tuple[str, list[Step]]]
    rows: Ints
    cosines: Floats
    costs: Floats


class ChainInterpreter:
    def __init__(self, theory: Theory, settings: ChoiceSettings, texts: Texts) -> None:
        if SOCIAL_RELATIONS.isdisjoint(theory.kb.relations):
            raise InputError("the method chain needs a knowledge base with ATOMIC's relations, such as x_want")
        self._foresight = Foresight(theory, settings, texts)
        self._expectations = Expectations(theory.kb, texts)
        self._parser = Parser()
        self._texts = texts
        self._is_paper = settings.scoring == "paper"
        self._has_links = settings.links
        self.templates = theory.program.templates

    def interpret(self, questions: Sequence[Question]) -> list[list[Interpretation]]:
        readings = self.read(questions)
        rows = zip(questions, readings, self.chains(questions, readings), strict=True)
        return [list(self._interpretations(*row)) for row in rows]

    def read(self, questions: Sequence[Question]) -> list[Reading]:
        parts = [question.parts for question in questions]
        parsed = self._parser.parse(story for story, _ in parts)
        readings = []
        for story, asked in parts:
            whole = [] if self._is_paper or not story else [story]
            events = list(dict.fromkeys([*whole, *events_of(parsed[story])]))
            relation, person = relation_asked(parsed[story], asked), person_asked(parsed[story], asked)
            readings.append(Reading(relation, events, frozenset(people_in(parsed[story])), person))
        return readings

    def chains(self, questions: Sequence[Question], readings: Sequence[Reading]) -> list[list[Chains]]:
        texts = (
            text for own, (_, events, *_) in zip(questions, readings, strict=True) for text in (*events, *own.choices)
        )
        self._texts.prepare(map(anonymous, texts))
        found: list[list[Chains]] = [[] for _ in questions]
        for relation in sorted({reading.relation for reading in readings if reading.events and self._has_links}):
            asked = [(n, event) for n, own in enumerate(readings) if own.relation == relation for event in own.events]
            consequences = self._foresight.consequences(relation, [event for _, event in asked])
            for place, (number, event) in enumerate(asked):
                if len((own := consequences(place)).scores):
                    found[number].append(self._best_chains(event, own, self._vectors(questions[number].choices)))
        return found

    def measures(self, question: Question, reading: Reading) -> dict[str, Floats]:
        story, choices = self._vectors(question.parts[:1])[0], self._vectors(question.choices)
        expected, in_form = self._expectations.expected(reading.relation, story, choices)
        named = [reading.people.intersection(objects_of(choice)) for choice in question.choices]
        return {
            "similar": np.vecdot(choices, story).astype(np.float64),
            "expected": expected,
            "in_form": in_form,
            "wording": self._expectations.wording(story, choices),
            "names_self": np.array([reading.person in own for own in named], np.float64),
            "names_other": np.array([bool(own - {reading.person}) for own in named], np.float64),
        }

    def _vectors(self, texts: Sequence[str]) -> Matrix:
        return self._texts.of([anonymous(text) for text in texts])

    def _best_chains(self, event: str, consequences: Consequences, choices: Matrix) -> Chains:
        """Eq. 7's term for one event. By Eq. 2, a chain is as likely as its weakest unification."""
        likelihoods = consequences.unifications.clip(_LEAST)
        if not self._is_paper:
            likelihoods = likelihoods * consequences.scores**PROOF_EXPONENT
        cosines = np.array([consequences.vectors @ choice for choice in choices], np.float64)
        costs = -np.log(cosines.clip(_LEAST, 1) * likelihoods.clip(max=1))
        rows, places = costs.argmin(axis=1), np.arange(len(choices))
        return Chains(event, consequences.explain, rows, cosines[places, rows], costs[places, rows])

    def _interpretations(self, question: Question, reading: Reading, chains: list[Chains]) -> Iterator[Interpretation]:
        weight = 1.0 if self._is_paper else WEIGHTS.chains / max(len(chains), 1)
        measures = {} if self._is_paper else self.measures(question, reading)
        for place, choice in enumerate(question.choices):
            terms = [_term(name, reading.relation, choice, values.item(place)) for name, values in measures.items()]
            energy = weight * sum(own.costs.item(place) for own in chains) + sum(term.energy or 0 for term in terms)
            yield Interpretation(energy, partial(_steps, choice, place, chains, weight, terms))


def _term(name: str, relation: str, choice: str, value: float) -> Step:
    goal = Compound(name, (relation, choice) if name in ("expected", "in_form") else (choice,))
    step = similarity_step(goal, value) if name in ("similar", "expected") else Step("quality", goal)
    return replace(step, energy=getattr(WEIGHTS, name) * value)


def _steps(choice: str, place: int, chains: list[Chains], weight: float, terms: list[Step]) -> list[Step]:
    links = []
    for event, explain, rows, cosines, costs in chains:
        tail, steps = explain(rows.item(place))
        cosine, energy = cosines.item(place), weight * costs.item(place)
        arrival = -weight * float(np.log(np.clip(cosine, _LEAST, 1)))
        steps = [replace(steps[0], energy=energy - arrival), *steps[1:]]
        steps.append(similarity_step(Compound("similar", (tail, choice)), cosine, arrival))
        links.append(Step("link", Compound("link", (event, choice)), premises=tuple(steps), energy=energy))
    return [*links, *(term for term in terms if term.energy)]
