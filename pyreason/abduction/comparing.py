"""The similarity of two texts, as the difference between the energies of two hypotheses."""

from collections.abc import Sequence

import numpy as np

from pyreason.abduction.decisions import Decision
from pyreason.abduction.examples import SIMILARITY_CLASSES, Example
from pyreason.abduction.interpretations import Interpretation
from pyreason.abduction.judging import Judge, interpretation, shortened
from pyreason.abduction.settings import ChoiceSettings
from pyreason.abduction.support import Weights, readings, support
from pyreason.arrays import Floats
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.language.terms import Compound
from pyreason.proofs.proof import Step

EACH_WAY = Weights(2.0, 0.5, 0.4, new_name=0, new_number=0.3, negated=0.5, contradicted=0.5, scattered=0)
SAME_ENERGY, DIFFERENT_ENERGY = -2 * (EACH_WAY.similar + EACH_WAY.matched), -3.0


class Comparer(Judge):
    """Make one with `Reasoner.comparer`. Under `similar`, each text is interpreted in the light of the other."""

    def __init__(self, theory: Theory, settings: ChoiceSettings) -> None:
        super().__init__(theory, settings, SIMILARITY_CLASSES, theory.sources.matching.encoder)

    def compare(self, text: str, text_pair: str) -> Decision:
        return next(self.decide([Example(text, text_pair)]))

    @staticmethod
    def similarity(decision: Decision) -> float:
        """1 for a text and itself, and about 0 for texts that have nothing to do with each other."""
        return min(1.0, decision.energies.item(1) / SAME_ENERGY)

    def check(self, examples: Sequence[Example]) -> None:
        for example in (example for example in examples if not example.text_pair.strip()):
            raise InputError(f"similarity needs two texts, and {shortened(example.text)!r} comes alone")

    def interpret(self, examples: Sequence[Example]) -> list[list[Interpretation]]:
        self.check(examples)
        read = readings(self, [text for own in examples for text in (own.text, own.text_pair)])
        null = interpretation([Step("quality", Compound("otherwise", self.names[:1]), energy=DIFFERENT_ENERGY)])
        pairs = ((read[own.text], read[own.text_pair]) for own in examples)
        return [
            [null, interpretation([], support(self, left, right, EACH_WAY), support(self, right, left, EACH_WAY))]
            for left, right in pairs
        ]

    def by_encoder_alone(self, examples: Sequence[Example]) -> Floats:
        self.texts.prepare(text for own in examples for text in (own.text, own.text_pair))
        cosines = (self.cosines([own.text], [own.text_pair]).item() for own in examples)
        return np.array([(DIFFERENT_ENERGY, SAME_ENERGY * cosine) for cosine in cosines])
