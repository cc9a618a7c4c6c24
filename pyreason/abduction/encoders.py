"""Which encoders a method reads with."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pyreason.abduction.questions import Question
from pyreason.abduction.settings import TEXT_ENCODERS, ChoiceSettings, Method
from pyreason.abduction.texts import Texts, TextVectors
from pyreason.arrays import Floats
from pyreason.matching.encoder import Encoder
from pyreason.matching.resources import Resources
from pyreason.matching.settings import DEFAULT_ENCODER


class Encoders(NamedTuple):
    """`nodes` has vectors for the knowledge base. `texts` compares a whole context with a choice."""

    nodes: Texts
    texts: TextVectors

    def similarities(self, questions: Sequence[Question]) -> list[Floats]:
        """Of each choice with all that is given. Passages are left to the nodes' encoder, the faster one."""
        readers = [self.nodes if question.is_passage else self.texts for question in questions]
        for reader in dict.fromkeys(readers):
            own = (question for question, its in zip(questions, readers, strict=True) if its is reader)
            reader.prepare(text for one in own if one.evidence for text in (one.evidence, *one.choices))
        return [reader.similarities(one.evidence, one.choices) for one, reader in zip(questions, readers, strict=True)]


def encoders_for(method: Method, settings: ChoiceSettings, resources: Resources) -> Encoders:
    """The papers' scoring has one encoder, and so has a user who names another than the default, and no second."""
    usual = resources.encoder.name
    has_own = settings.scoring == "default" and usual == DEFAULT_ENCODER
    name = settings.text_encoder or (TEXT_ENCODERS[method] if has_own else usual)
    if name != usual and method == "energy":
        return Encoders(Texts(resources), TextVectors(Encoder(name, is_rough=True)))
    texts = Texts(resources if name == usual else Resources(resources.kb, replace(resources.settings, encoder=name)))
    return Encoders(texts, texts)
