"""Sentence facts, each of which can bind a whole choice to the evidence."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyreason.abduction.questions import Question
from pyreason.abduction.spaces import Matrix, directions
from pyreason.abduction.texts import Texts
from pyreason.kb.relations import SENTENCE_RELATION
from pyreason.kb.store import KnowledgeBase


class Support(NamedTuple):
    """The row of a fact, and its cosine with the evidence and a choice together."""

    row: int
    cosine: float


class SentenceFacts:
    def __init__(self, kb: KnowledgeBase, texts: Texts) -> None:
        self._kb = kb
        self._texts = texts
        self._rows = kb.relations.get(SENTENCE_RELATION, range(0))

    def supports(self, question: Question) -> Sequence[Support | None]:
        """The best for each choice, by its cosine times its probability."""
        if not self._rows:
            return [None] * len(question.choices)
        vectors = self._texts.of([question.evidence, *question.choices])
        cosines = directions(vectors[0] + vectors[1:]) @ self._vectors.T
        best = (cosines * self._kb.probabilities[self._rows.start : self._rows.stop]).argmax(axis=1).tolist()
        return [Support(self._rows[place], float(own[place])) for place, own in zip(best, cosines, strict=True)]

    @cached_property
    def _vectors(self) -> Matrix:
        return self._texts.of_nodes(np.asarray(self._kb.tails[self._rows.start : self._rows.stop]))
