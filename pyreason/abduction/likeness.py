"""The weak bonds between concepts in the default scoring, which the encoder measures, and its quality terms."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pyreason.abduction.bonds import BondGraph
from pyreason.abduction.concepts import Grounding, Mentions
from pyreason.abduction.paths import WIDTH
from pyreason.abduction.questions import Question
from pyreason.abduction.spaces import Matrix, centred
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats, Ints
from pyreason.matching.vectors import unit_length

_LEAST_SALIENCE = 0.02
_SMOOTHING = 5
_USUAL_DEGREE = 15


class Measures(NamedTuple):
    """Of one choice. As weights, they turn each measure into an energy."""

    similar: float = 0
    cues_fit: float = 0
    cues_fit_details: float = 0
    covered: float = 0
    echo: float = 0
    topical: float = 0
    repeats: float = 0
    common: float = 0


class Likeness(NamedTuple):
    """A concept's salience is its cosine with the text that mentions it. `shares` are the evidence's, out of 1."""

    shares: Floats
    saliences: list[Floats]
    measures: list[Measures]


class _Given(NamedTuple):
    """`details` is the evidence's vector without the part that its most salient concept explains."""

    texts: set[str]
    concepts: Matrix
    centred: Matrix
    shares: Floats
    details: Matrix


class _Neighbours(NamedTuple):
    nodes: Ints
    weights: Floats
    centre: Matrix


class Measurer:
    """`follows_cues` says whether a question's choices are also measured by their neighbours in the graph."""

    def __init__(self, graph: BondGraph, texts: Texts, follows_cues: bool) -> None:
        self._graph = graph
        self._texts = texts
        self._follows_cues = follows_cues
        self._neighbours = lru_cache(50_000)(self._neighbours_of)

    def measure(
        self, questions: Sequence[Question], groundings: Sequence[Grounding], similarities: Sequence[Floats]
    ) -> Iterator[Likeness]:
        mentions = (own for grounding in groundings for own in (grounding.evidence, *grounding.choices))
        unknown = [text for own in mentions for text in own.unknown]
        self._texts.prepare([*unknown, *(text for own in questions for text in (own.evidence, *own.choices))])
        return map(self._likeness, questions, groundings, similarities)

    def _likeness(self, question: Question, grounding: Grounding, similarities: Floats) -> Likeness:
        texts = self._texts.of([question.evidence, *question.choices])
        given, has_cues = self._given(texts[0], grounding.evidence), self._follows_cues and question.is_asked
        saliences, measures = [], []
        for text, similar, mentions in zip(texts[1:], similarities, grounding.choices, strict=True):
            concepts = self._vectors(mentions)
            saliences.append(salience := _salience(concepts, text))
            matches = (centred(concepts, self._centre) @ given.centred.T).max(axis=1, initial=0)
            found = (
                similar,
                *(self._cue_fits(given, mentions, salience) if has_cues else (0, 0)),
                matches @ salience / (salience.sum() or 1),
                (given.concepts @ text).max(initial=0),
                given.centred @ centred(text, self._centre) @ given.shares,
                math.log1p(len(given.texts.intersection(mentions.texts))),
                self._commonness(mentions),
            )
            measures.append(Measures(*map(float, found)))
        return Likeness(given.shares, saliences, measures)

    def _given(self, evidence: Matrix, mentions: Mentions) -> _Given:
        concepts = self._vectors(mentions)
        salience = _salience(concepts, evidence)
        topic = concepts[salience.argmax()] if len(concepts) else np.zeros_like(evidence)
        details, shares = unit_length(evidence - evidence @ topic * topic), salience / (salience.sum() or 1)
        return _Given(set(mentions.texts), concepts, centred(concepts, self._centre), shares, details)

    def _cue_fits(self, given: _Given, mentions: Mentions, salience: Floats) -> tuple[float, float]:
        """How well the neighbours of a choice's new concepts match each given concept, and together the details."""
        rows = zip(mentions.texts, mentions.nodes.tolist(), salience.tolist(), strict=True)
        new = [(self._neighbours(node), weight) for text, node, weight in rows if node >= 0 and text not in given.texts]
        if not new:
            return 0, 0
        cues = self._texts.of_nodes(np.concatenate([own.nodes for own, _ in new]))
        weights = np.concatenate([own.weights * weight for own, weight in new])
        centre = unit_length(np.sum([own.centre * weight**4 for own, weight in new], axis=0))
        matches = (given.concepts @ cues.T * weights).max(axis=1, initial=0)
        return float(matches @ given.shares), float(centre @ given.details)

    def _vectors(self, mentions: Mentions) -> Matrix:
        vectors = self._texts.of_nodes(mentions.nodes)
        if unknown := mentions.unknown:
            vectors[mentions.nodes < 0] = self._texts.of(unknown)
        return vectors

    def _commonness(self, mentions: Mentions) -> float:
        """How many bonds a choice's words leave open, on a log scale where a word that is unknown has 0."""
        words = mentions.nodes[[" " not in text for text in mentions.texts]]
        degrees = np.where(words < 0, 0, self._graph.degrees[words]) if len(words) else np.array(_USUAL_DEGREE)
        return float(np.log1p(degrees / _SMOOTHING).mean())

    def _neighbours_of(self, node: int) -> _Neighbours:
        span = slice(*self._adjacency.indptr[node : node + 2])
        nodes, strengths = self._adjacency.indices[span], self._adjacency.data[span]
        worth = strengths * (self._graph.degrees[nodes] + 1.0) ** -0.15
        best = np.argsort(-worth, kind="stable")[:WIDTH]
        centre = unit_length(worth[best] @ (self._texts.of_nodes(nodes[best]) - self._centre))
        return _Neighbours(nodes[best], strengths[best] ** 0.3, centre)

    @cached_property
    def _adjacency(self) -> sparse.csr_array:
        bonds, size = self._graph.bonds, self._graph.node_count
        upper = sparse.csr_array((bonds.strengths, bonds.ends), shape=(size, size))
        return upper + upper.T

    @cached_property
    def _centre(self) -> Matrix:
        return self._texts.centre(np.concatenate(self._graph.bonds.ends))


def _salience(concepts: Matrix, text: Matrix) -> Floats:
    return np.maximum(concepts @ text, _LEAST_SALIENCE).astype(np.float64)
