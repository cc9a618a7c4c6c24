"""What classification and similarity share: an encoder on a common scale, and links through the knowledge base."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from pyreason.abduction.bonds import BondGraph
from pyreason.abduction.concepts import ConceptFinder, Mentions
from pyreason.abduction.decisions import Decision, templates_of
from pyreason.abduction.examples import Example
from pyreason.abduction.interpretations import Interpretation
from pyreason.abduction.links import Linker
from pyreason.abduction.parsing import Parser
from pyreason.abduction.questions import Question
from pyreason.abduction.settings import ChoiceSettings
from pyreason.abduction.texts import TextVectors
from pyreason.arrays import Floats
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.language.program import Template
from pyreason.matching.encoder import Encoder
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from spacy.tokens import Doc

_BLOCK = 256
_SHOWN = 70
_WORDINGS = (
    ("like_wordings", "XC", "“{X}” resembles the wordings of “{C}”"),
    ("new_name", "X", "the name “{X}” is in only one of the texts"),
    ("new_number", "X", "the number “{X}” is in only one of the texts"),
    ("negated", "X", "only one of the texts is negated, by “{X}”"),
    ("denied", "X", "one text denies “{X}”, and the other does not"),
    ("swapped", "X", "the roles around “{X}” are swapped"),
    ("excludes", "XY", "“{X}” rules out “{Y}”"),
    ("scattered", "X", "the words of “{X}” lie apart in the text"),
    ("otherwise", "C", "“{C}” holds unless another class has more support"),
)


class Judge(ABC):
    """Gives each of some fixed classes an interpretation. Keep it: what it loads serves every later text."""

    method = "energy"

    def __init__(self, theory: Theory, settings: ChoiceSettings, names: tuple[str, ...], encoder: str) -> None:
        if settings.method == "chain" or settings.scoring != "default" or settings.generator is not None:
            raise InputError("the method chain, the paper's scoring and generators are for multiple choice only")
        self.names = names
        self.texts = TextVectors(Encoder(settings.text_encoder or encoder))
        self.parser = Parser()
        self._theory = theory
        self._settings = settings
        self._lock = threading.Lock()

    def decide(self, examples: Iterable[Example]) -> Iterator[Decision]:
        """In order, a block at a time, which is much faster than one by one."""
        pending = iter(examples)
        while block := list(islice(pending, _BLOCK)):
            with self._lock:
                found = self.interpret(block)
            for example, own in zip(block, found, strict=True):
                yield Decision(Question(shortened(example.text), self.names), own, self._templates)

    @abstractmethod
    def check(self, examples: Sequence[Example]) -> None:
        """Refuse rows that have one text too few or too many."""

    @abstractmethod
    def by_encoder_alone(self, examples: Sequence[Example]) -> Floats:
        """A control, with a row of energies for each example."""

    @abstractmethod
    def interpret(self, examples: Sequence[Example]) -> list[list[Interpretation]]: ...

    def cosines(self, lefts: Sequence[str], rights: Sequence[str]) -> Floats:
        """Of each with each."""
        return self.texts.on_usual_scale(self.texts.of(lefts).astype(np.float64) @ self.texts.of(rights).T)

    def mentions(self, doc: "Doc") -> Mentions:
        return self._finder.mentions(doc)

    def links(self, given: Mentions, others: Sequence[Mentions], weight: float) -> list[Interpretation]:
        """For each of `others`, the strongest link to it from each given concept, and every clash."""
        shares = np.full(len(given.nodes), weight * self._settings.links / max(len(given.nodes), 1))
        found = self._linker.strongest(given, others, shares, [np.ones(len(own.nodes)) for own in others])
        return [Interpretation(float(own.energies.sum()), partial(self._linker.steps, own)) for own in found]

    @cached_property
    def _linker(self) -> Linker:
        return Linker(BondGraph(self._theory), self._settings)

    @cached_property
    def _finder(self) -> ConceptFinder:
        return ConceptFinder(self._linker.graph.find, self.parser)

    @cached_property
    def _templates(self) -> tuple[Template, ...]:
        return *self._linker.graph.templates, *templates_of(_WORDINGS)


def interpretation(steps: Sequence[Step], *links: Interpretation) -> Interpretation:
    energy = sum(step.energy or 0 for step in steps) + sum(own.energy for own in links)
    return Interpretation(energy, lambda: [*steps, *(step for own in links for step in own.steps())])


def shortened(text: str) -> str:
    return text if len(text) <= _SHOWN else f"{text[: _SHOWN // 2]} ... {text[-_SHOWN // 2 :]}"
