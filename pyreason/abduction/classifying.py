"""Classification with no labelled data: each class is a hypothesis, and the lowest energy wins."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from pyreason.abduction.concepts import Mentions
from pyreason.abduction.decisions import Decision
from pyreason.abduction.examples import Example
from pyreason.abduction.focus import focus_of
from pyreason.abduction.hypotheses import OTHERWISE, PAIR, Classes
from pyreason.abduction.interpretations import Interpretation, similarity_step
from pyreason.abduction.judging import Judge, interpretation, shortened
from pyreason.abduction.settings import ChoiceSettings
from pyreason.abduction.support import Weights, readings, support
from pyreason.arrays import Floats
from pyreason.engine.theory import Theory
from pyreason.errors import InputError
from pyreason.language.terms import Compound
from pyreason.matching.settings import DEFAULT_ENCODER, MAX_TEXT_LENGTH
from pyreason.proofs.proof import Step

STATEMENT_ENCODER = "intfloat/e5-small-v2"
"""It tells praise from blame far better than the default encoder, and topics nearly as well."""
SIMILAR, STATEMENT_LINKS, QUESTION_LINKS = 15.0, 2.0, 1.0
FOR_PAIRS = Weights(1.8, 3.4, 3.8, new_name=0.9, new_number=0.75, negated=0.8, contradicted=2.2, scattered=0.2)
OTHERWISE_ENERGY = -3.2
ENTAILING_COSINE = 0.6
"""Where the encoder alone best parts what follows from a text from what does not."""
_PASSAGE_WORDS = 64


class Classifier(Judge):
    """Make one with `Reasoner.classifier`."""

    def __init__(self, theory: Theory, classes: Classes, settings: ChoiceSettings) -> None:
        usual = theory.sources.matching.encoder
        if usual == DEFAULT_ENCODER and classes.form == "statements":
            usual = STATEMENT_ENCODER
        super().__init__(theory, settings, classes.names, usual)
        self.classes = classes
        self._wordings = list(self.classes.wordings.values())

    def classify(self, text: str, text_pair: str = "") -> Decision:
        return next(self.decide([Example(text, text_pair)]))

    def check(self, examples: Sequence[Example]) -> None:
        for example in examples:
            if self.classes.form == "pairs" and not example.text_pair.strip():
                raise InputError(f"these classes are for two texts, and {shortened(example.text)!r} comes alone")
            if self.classes.form != "pairs" and example.text_pair.strip():
                raise InputError(f"to classify two texts, word a class with {PAIR}, as the stock `entailment` does")

    def interpret(self, examples: Sequence[Example]) -> list[list[Interpretation]]:
        self.check(examples)
        if self.classes.form == "pairs":
            return self._of_pairs(examples)
        self.texts.prepare(text for own in self._wordings for text in own)
        by_form = self._of_questions if self.classes.form == "questions" else self._of_statements
        return list(by_form([example.text for example in examples]))

    def by_encoder_alone(self, examples: Sequence[Example]) -> Floats:
        """Energies from nothing but the mean cosine of the text and each class's wordings."""
        if self.classes.form == "pairs":
            self.texts.prepare(text for own in examples for text in (own.text, *self._claims(own).values()))
            return np.array([self._pair_by_encoder(example) for example in examples])
        passages = [passages_of(example.text) for example in examples]
        self.texts.prepare(text for own in passages for text in own)
        return -np.array([[self.cosines(own, texts).mean() for texts in self._wordings] for own in passages])

    def _of_statements(self, texts: Sequence[str]) -> Iterator[list[Interpretation]]:
        passages = [passages_of(text) for text in texts]
        self.texts.prepare(text for own in passages for text in own)
        parsed = self.parser.parse(" ".join(own) for own in passages)
        for own in passages:
            found = []
            all_links = self.links(self.mentions(parsed[" ".join(own)]), self._mentioned, STATEMENT_LINKS)
            for name, wordings, links in zip(self.names, self._wordings, all_links, strict=True):
                cosines = zip(map(shortened, own), self.cosines(own, wordings).mean(axis=1).tolist(), strict=True)
                steps = [
                    similarity_step(Compound("like_wordings", (text, name)), cosine, -SIMILAR * cosine / len(own))
                    for text, cosine in cosines
                ]
                found.append(interpretation(steps, links))
            yield found

    def _of_questions(self, texts: Sequence[str]) -> Iterator[list[Interpretation]]:
        asked = [text[-MAX_TEXT_LENGTH:] for text in texts]
        foci = {text: focus_of(doc) for text, doc in self.parser.parse(asked).items()}
        self.texts.prepare(foci.values())
        parsed = self.parser.parse(foci.values())
        for focus in map(foci.__getitem__, asked):
            found = []
            all_links = self.links(self.mentions(parsed[focus]), self._mentioned, QUESTION_LINKS)
            for wordings, links in zip(self._wordings, all_links, strict=True):
                cosine, wording = max(zip(self.cosines([focus], wordings)[0].tolist(), wordings, strict=True))
                step = similarity_step(Compound("similar", (focus, wording)), cosine, -SIMILAR * cosine)
                found.append(interpretation([step], links))
            yield found

    def _of_pairs(self, examples: Sequence[Example]) -> list[list[Interpretation]]:
        read = readings(self, [text for own in examples for text in (own.text, *self._claims(own).values())])

        def interpreted(example: Example, name: str, wording: str) -> Interpretation:
            if wording == OTHERWISE:
                return interpretation([Step("quality", Compound("otherwise", (name,)), energy=OTHERWISE_ENERGY)])
            return support(self, read[example.text], read[wording.replace(PAIR, example.text_pair)], FOR_PAIRS)

        return [
            [
                min((interpreted(example, name, wording) for wording in own), key=lambda found: found.energy)
                for name, own in self.classes.wordings.items()
            ]
            for example in examples
        ]

    def _pair_by_encoder(self, example: Example) -> list[float]:
        claims = self._claims(example)
        cosines = dict(zip(claims, self.cosines([example.text], list(claims.values()))[0].tolist(), strict=True))
        return [-max(cosines.get(wording, ENTAILING_COSINE) for wording in own) for own in self._wordings]

    def _claims(self, example: Example) -> dict[str, str]:
        return {text: text.replace(PAIR, example.text_pair) for own in self._wordings for text in own if PAIR in text}

    @cached_property
    def _mentioned(self) -> list[Mentions]:
        """The concepts of each class's wordings, but for those of every class, which tell none apart."""
        parsed = self.parser.parse(text for own in self._wordings for text in own)
        each = [[self.mentions(parsed[text]) for text in own] for own in self._wordings]
        nodes = [
            {text: node for own in parts for text, node in zip(own.texts, own.nodes, strict=True)} for parts in each
        ]
        shared = set.intersection(*map(set, nodes))
        kept = [{text: node for text, node in own.items() if text not in shared} for own in nodes]
        return [Mentions(list(own), np.array(list(own.values()), np.int64), set()) for own in kept]


def passages_of(text: str) -> list[str]:
    """A long text is judged by its first and last words, where a writer's verdict usually is."""
    words = text.split()
    parts = [words] if len(words) <= 2 * _PASSAGE_WORDS else [words[:_PASSAGE_WORDS], words[-_PASSAGE_WORDS:]]
    return [" ".join(part)[: 2 * MAX_TEXT_LENGTH] for part in parts]
