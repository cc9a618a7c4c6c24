"""Sentence facts, each of which can bind a whole choice to the evidence."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyreason.abduction.questions import Question
from pyreason.abduction.texts import Texts
from pyreason.kb.relations import SENTENCE_RELATION
from pyreason.kb.store import KnowledgeBase
from pyreason.matching.vectors import Matrix, unit_length

_ON_THE_SUBJECT = 0.3
_EVIDENCE_WEIGHT = 1.6


class Support(NamedTuple):
    """The row of a fact, and its cosine with the evidence and a choice together."""

    row: int
    cosine: float


class SentenceFacts:
    def __init__(self, kb: KnowledgeBase, texts: Texts) -> None:
        self._kb = kb
        self._texts = texts
        self._rows = kb.relations.get(SENTENCE_RELATION, range(0))

    def supports(self, questions: Sequence[Question]) -> list[list[Support] | None]:
        """The best for each choice, by its cosine times its probability. None where no sentence is on the subject."""
        if not self._rows:
            return [None] * len(questions)
        self._texts.prepare(text for own in questions for text in (own.evidence, *own.choices, *_joined(own)))
        return [self._supports(question) for question in questions]

    def _supports(self, question: Question) -> list[Support] | None:
        vectors = self._texts.of([question.evidence, *question.choices])
        if (self._vectors @ vectors[0]).max() < _ON_THE_SUBJECT:
            return None
        together = self._texts.of(_joined(question)) + unit_length(_EVIDENCE_WEIGHT * vectors[0] + vectors[1:])
        cosines = unit_length(together) @ self._vectors.T
        best = (cosines * self._kb.probabilities[self._rows.start : self._rows.stop]).argmax(axis=1).tolist()
        return [Support(self._rows[place], float(own[place])) for place, own in zip(best, cosines, strict=True)]

    @cached_property
    def _vectors(self) -> Matrix:
        return self._texts.of_nodes(np.asarray(self._kb.tails[self._rows.start : self._rows.stop]))


def _joined(question: Question) -> list[str]:
    return [f"{question.evidence} {choice}" for choice in question.choices]
