"""Answering multiple-choice questions with a knowledge base, and no labelled data."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import cast

from pyreason.abduction.decisions import Decision
from pyreason.abduction.encoders import encoders_for
from pyreason.abduction.events import SOCIAL_RELATIONS
from pyreason.abduction.interpretations import Interpreter
from pyreason.abduction.questions import Question
from pyreason.abduction.settings import ChoiceSettings, Method
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.kb.relations import ATOMIC_RELATIONS, CONCEPTNET_RELATIONS
from pyreason.kb.store import KnowledgeBase
from pyreason.workers import on_one_thread

_BLOCK = 512


class Chooser:
    """Make one with `Reasoner.chooser`, and keep it: what it loads serves every later question."""

    def __init__(self, theory: Theory, settings: ChoiceSettings) -> None:
        if not len(theory.kb) and not theory.program.clauses:
            raise InputError("there is nothing to reason with; name a knowledge base with --kb")
        self.method: Method = settings.method or _usual_method(theory.kb)
        if settings.generator is not None and self.method != "chain":
            raise InputError("only the method chain takes a generator")
        self.encoders = encoders_for(self.method, settings, theory.matches.neighbours.resources)
        self._theory = theory
        self._settings = settings
        self._lock = threading.Lock()

    @property
    def texts(self) -> Texts:
        """By the encoder of the knowledge base's nodes."""
        return self.encoders.nodes

    def choose(self, context: str, choices: Iterable[str], question: str = "") -> Decision:
        asked = Question(context, cast(tuple[str, ...], choices), question)
        for number in (number for number, choice in enumerate(asked.choices, 1) if not choice.strip()):
            raise InputError(f"choice {number} is empty")
        return next(self.decide([asked]))

    def decide(self, questions: Iterable[Question]) -> Iterator[Decision]:
        """In order, a block at a time, which is much faster than one by one."""
        pending = iter(questions)
        while block := list(islice(pending, _BLOCK)):
            with self._lock:
                found = on_one_thread(self.interpreter.interpret, block)
            yield from (Decision(*pair, self.interpreter.templates) for pair in zip(block, found, strict=True))

    def ranks(self, questions: Sequence[Question]) -> list[Floats]:
        return [decision.ranks for decision in self.decide(questions)]

    def cosines(self, questions: Sequence[Question]) -> list[Floats]:
        """Of each choice with all that is given, by the strongest encoder that reads that question."""
        with self._lock:
            return self.encoders.similarities(questions)

    @cached_property
    def interpreter(self) -> Interpreter:
        if self.method == "chain":
            from pyreason.abduction.chains import ChainInterpreter

            return ChainInterpreter(self._theory, self._settings, self.texts)
        from pyreason.abduction.patterns import PatternInterpreter

        return PatternInterpreter(self._theory, self._settings, self.encoders)


def _usual_method(kb: KnowledgeBase) -> Method:
    """Chains, where most facts are about events, and some have a relation that questions ask for."""
    about_events = sum(len(kb.relations.get(name, ())) for name in ATOMIC_RELATIONS - CONCEPTNET_RELATIONS)
    return "chain" if 2 * about_events > len(kb) and not SOCIAL_RELATIONS.isdisjoint(kb.relations) else "energy"
