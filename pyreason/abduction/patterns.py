"""The method `energy`: pattern theory's interpretations, under the paper's scoring or the default."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pyreason.abduction.bonds import BondGraph
from pyreason.abduction.concepts import ConceptFinder, Grounding
from pyreason.abduction.encoders import Encoders
from pyreason.abduction.interpretations import Interpretation, similarity_step
from pyreason.abduction.likeness import Likeness, Measurer, Measures
from pyreason.abduction.links import Linker, Links
from pyreason.abduction.parsing import Parser
from pyreason.abduction.questions import Question
from pyreason.abduction.sentences import SentenceFacts, Support
from pyreason.abduction.settings import ChoiceSettings
from pyreason.engine.theory import Theory
from pyreason.language.terms import Compound
from pyreason.proofs.proof import Step


class Weights(NamedTuple):
    links: float
    measures: Measures


FOR_QUESTIONS = Weights(
    2.0,
    Measures(
        similar=-5.2,
        fits_details=-3.7,
        cues_fit=-2.6,
        cues_fit_details=-1.3,
        breadth=-7.0,
        echo=1.0,
        repeats=1.2,
        common=0.15,
    ),
)
FOR_STEMS = Weights(1.5, Measures(similar=-5.0, echo=2.5, repeats=1.5, common=0.35))
FOR_SCENES = Weights(2.0, Measures(similar=-4.6, covered=-1.5, breadth=-9.0, echo=-1.3, common=0.15))
FOR_PASSAGES = Weights(0.4, Measures(similar=-2.3, covered=-0.3, breadth=-3.6, common=0.24))
BESIDE_SENTENCES = Weights(1.0, Measures(similar=-2.7, echo=3.8, repeats=0.8, common=0.4))
SENTENCE_WEIGHT = 13.0

_COSINES = ("similar", "fits_details", "cues_fit", "cues_fit_details", "covered")


class PatternInterpreter:
    def __init__(self, theory: Theory, settings: ChoiceSettings, encoders: Encoders) -> None:
        graph = BondGraph(theory)
        self.finder = ConceptFinder(graph.find, Parser())
        self.linker = Linker(graph, settings)
        self.measurer = Measurer(graph, encoders, follows_cues=settings.links and settings.depth > 0)
        self._sentences = SentenceFacts(theory.kb, encoders.nodes)
        self._facts = theory.plan.facts
        self._settings = settings
        self.templates = graph.templates

    def interpret(self, questions: Sequence[Question]) -> list[list[Interpretation]]:
        groundings = self.finder.ground(questions)
        if self._settings.scoring == "paper":
            return [list(self._by_the_paper(grounding)) for grounding in groundings]
        supports = self._sentences.supports(questions)
        rows = zip(questions, groundings, self.measurer.measure(questions, groundings), supports, strict=True)
        return [list(self._by_default(*row)) for row in rows]

    def _by_the_paper(self, grounding: Grounding) -> Iterator[Interpretation]:
        for choice in grounding.choices:
            links = self.linker.all_pairs(grounding.evidence, choice)
            yield Interpretation(float(links.energies.sum()), partial(self.linker.steps, links), links.direct_energy)

    def _by_default(
        self, question: Question, grounding: Grounding, likeness: Likeness, supports: list[Support] | None
    ) -> Iterator[Interpretation]:
        weights = BESIDE_SENTENCES if supports else _weights(question)
        shares = weights.links * self._settings.links * likeness.shares
        all_links = self.linker.strongest(grounding.evidence, grounding.choices, shares, likeness.saliences)
        for place, (choice, links) in enumerate(zip(question.choices, all_links, strict=True)):
            measures, support = likeness.measures[place], supports[place] if supports else None
            energy = float(links.energies.sum() + np.dot(weights.measures, measures)) + self._sentence_energy(support)
            steps = partial(self._steps, choice, links, measures, weights.measures, support)
            yield Interpretation(energy, steps, links.direct_energy)

    def _sentence_energy(self, support: Support | None) -> float:
        if support is None:
            return 0.0
        return -SENTENCE_WEIGHT * support.cosine * self._facts.kb.probabilities.item(support.row)

    def _steps(
        self, choice: str, links: Links, measures: Measures, weights: Measures, support: Support | None
    ) -> list[Step]:
        steps = self.linker.steps(links)
        if support is not None:
            fact, energy = self._facts.step(support.row), self._sentence_energy(support)
            fit = similarity_step(Compound("similar", ("the context with the choice", "this fact")), support.cosine)
            goal = Compound("link", ("the context", choice))
            steps.insert(0, Step("link", goal, premises=(replace(fact, energy=energy), fit), energy=energy))
        for name, value, weight in zip(Measures._fields, measures, weights, strict=True):
            if weight * value:
                goal = Compound(name, (choice,))
                step = similarity_step(goal, value) if name in _COSINES else Step("quality", goal)
                steps.append(replace(step, energy=weight * value))
        return steps


def _weights(question: Question) -> Weights:
    if question.is_story:
        return FOR_PASSAGES if question.is_passage else FOR_SCENES
    return FOR_QUESTIONS if question.is_asked else FOR_STEMS
