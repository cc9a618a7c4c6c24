"""The method `chain`: from the context's events, along the relation that is asked for, to each choice."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from pyreason.abduction.consequences import Consequences, Foresight
from pyreason.abduction.events import SOCIAL_RELATIONS, events_of, objects_of, people_in, person_asked, relation_asked
from pyreason.abduction.interpretations import Interpretation, similarity_step
from pyreason.abduction.parsing import Parser
from pyreason.abduction.questions import Question
from pyreason.abduction.settings import ChoiceSettings
from pyreason.abduction.spaces import Centres, centred
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats, Ints
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.kb.store import KnowledgeBase
from pyreason.language.terms import Compound
from pyreason.matching.names import anonymous
from pyreason.matching.vectors import Matrix
from pyreason.proofs.proof import Step


class Weights(NamedTuple):
    chains: float
    similar: float
    expected: float
    in_form: float
    typical: float
    wording: float
    names_self: float


WEIGHTS = Weights(chains=3.7, similar=-4.0, expected=-2.3, in_form=-0.8, typical=-3.8, wording=3.3, names_self=2.3)
UNIFYING_SHARPNESS, ARRIVING_SHARPNESS = 10, 6
"""How much more a chain counts for a closer match at its start, and at its end."""
_LEAST = 0.01


class Reading(NamedTuple):
    relation: str
    events: list[str]
    person: str | None
    """Who is asked about, if the story names them."""


class Chains(NamedTuple):
    """From one event: each choice's best consequence, their cosine, and the energy before any weight."""

    event: str
    explain: Callable[[int], tuple[str, list[Step]]]
    rows: Ints
    cosines: Floats
    costs: Floats


class ChainInterpreter:
    def __init__(self, theory: Theory, settings: ChoiceSettings, texts: Texts) -> None:
        if SOCIAL_RELATIONS.isdisjoint(theory.kb.relations):
            raise InputError("the method chain needs a knowledge base with ATOMIC's relations, such as x_want")
        self._is_paper = settings.scoring == "paper"
        self._centres = Centres(*texts.of(["", ""])) if self._is_paper else centres_of(theory.kb, texts)
        self._foresight = Foresight(theory, settings, texts, self._centres)
        if not self._is_paper:
            from pyreason.abduction.expectations import Expectations

            self._expectations = Expectations(theory.kb, texts, self._centres)
        self._parser = Parser()
        self._texts = texts
        self._settings = settings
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
            clauses = events_of(parsed[story]) if self._settings.dependencies else [story]
            if not self._is_paper:
                clauses = [story, *(clause for clause in clauses if clause.rstrip(".!") != story.rstrip(".!"))]
            events = [event for event in clauses if event]
            relation, person = relation_asked(parsed[story], asked), person_asked(parsed[story], asked)
            person = person if person in people_in(parsed[story]) else None
            readings.append(Reading(relation, events, person))
        return readings

    def chains(self, questions: Sequence[Question], readings: Sequence[Reading]) -> list[list[Chains]]:
        texts = (
            text for own, (_, events, *_) in zip(questions, readings, strict=True) for text in (*events, *own.choices)
        )
        self._texts.prepare(map(anonymous, texts))
        found: list[list[Chains]] = [[] for _ in questions]
        for relation in sorted({reading.relation for reading in readings if reading.events and self._settings.links}):
            asked = [(n, event) for n, own in enumerate(readings) if own.relation == relation for event in own.events]
            consequences = self._foresight.consequences(relation, [event for _, event in asked])
            for (number, event), own in zip(asked, consequences, strict=True):
                if len(own.scores):
                    found[number].append(self._best_chains(event, own, self._vectors(questions[number].choices)))
        return found

    def measures(self, question: Question, reading: Reading) -> dict[str, Floats]:
        story, choices = self._vectors(question.parts[:1])[0], self._vectors(question.choices)
        expected, in_form = self._expectations.expected(reading.relation, story, choices)
        return {
            "similar": self._texts.on_usual_scale(np.vecdot(choices, story)) * story.any(),
            "expected": expected,
            "in_form": in_form,
            "typical": self._expectations.typical(choices),
            "wording": self._expectations.wording(story, choices),
            "names_self": np.array([reading.person in objects_of(choice) for choice in question.choices], np.float64),
        }

    def _vectors(self, texts: Sequence[str]) -> Matrix:
        return self._texts.of([anonymous(text) for text in texts])

    def _best_chains(self, event: str, consequences: Consequences, choices: Matrix) -> Chains:
        directions = centred(choices, self._centres.answers)
        cosines = np.array([consequences.vectors @ choice for choice in directions], np.float64)
        rows, costs = (_likeliest if self._is_paper else _pooled)(consequences, cosines)
        return Chains(event, consequences.explain, rows, cosines[np.arange(len(choices)), rows], costs)

    def _interpretations(self, question: Question, reading: Reading, chains: list[Chains]) -> Iterator[Interpretation]:
        weight = 1.0 if self._is_paper else WEIGHTS.chains / max(len(chains), 1)
        measures = {} if self._is_paper else self.measures(question, reading)
        for place, choice in enumerate(question.choices):
            terms = [_term(name, reading.relation, choice, values.item(place)) for name, values in measures.items()]
            energy = weight * sum(own.costs.item(place) for own in chains) + sum(term.energy or 0 for term in terms)
            yield Interpretation(energy, partial(self._steps, choice, place, chains, weight, terms))

    def _steps(self, choice: str, place: int, chains: list[Chains], weight: float, terms: list[Step]) -> list[Step]:
        links = []
        for event, explain, rows, cosines, costs in chains:
            tail, (first, *later) = explain(rows.item(place))
            cosine, energy = cosines.item(place), weight * costs.item(place)
            arrival = -weight * (math.log(min(max(cosine, _LEAST), 1)) if self._is_paper else cosine)
            last = similarity_step(Compound("similar", (tail, choice)), cosine, arrival)
            if self._is_paper:
                steps = replace(first, energy=energy - arrival), *later, last
            else:
                steps = (
                    first,
                    *later,
                    last,
                    Step("quality", Compound("other_chains", (choice,)), energy=energy - arrival),
                )
            links.append(Step("link", Compound("link", (event, choice)), premises=steps, energy=energy))
        return [*links, *(term for term in terms if term.energy)]


def centres_of(kb: KnowledgeBase, texts: Texts) -> Centres:
    spans = [kb.relations[name] for name in sorted(SOCIAL_RELATIONS.intersection(kb.relations))]
    rows = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    return Centres(texts.centre(kb.heads[rows]), texts.centre(kb.tails[rows]))


def _likeliest(consequences: Consequences, cosines: Floats) -> tuple[Ints, Floats]:
    """Eq. 7's term for one event. By Eq. 2, a chain is as likely as its weakest unification."""
    costs = -np.log(cosines.clip(_LEAST, 1) * consequences.unifications.clip(_LEAST, 1))
    return costs.argmin(axis=1), costs.min(axis=1)


def _pooled(consequences: Consequences, cosines: Floats) -> tuple[Ints, Floats]:
    """Minus a soft maximum of the cosines, in which each chain counts by its unification and its proof's score."""
    shares = softmax(UNIFYING_SHARPNESS * consequences.unifications + np.log(consequences.scores + 1e-12))
    votes = shares * np.exp(ARRIVING_SHARPNESS * cosines)
    return votes.argmax(axis=1), -np.log(votes.sum(axis=1)) / ARRIVING_SHARPNESS


def _term(name: str, relation: str, choice: str, value: float) -> Step:
    goal = Compound(name, (relation, choice) if name in ("expected", "in_form") else (choice,))
    step = similarity_step(goal, value) if name in ("similar", "expected", "typical") else Step("quality", goal)
    return replace(step, energy=getattr(WEIGHTS, name) * value)
