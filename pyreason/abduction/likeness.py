"""The weak bonds of the default scoring, which the encoder measures, and its quality terms."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pyreason.abduction.bonds import BondGraph
from pyreason.abduction.concepts import Grounding, Mentions
from pyreason.abduction.encoders import Encoders
from pyreason.abduction.questions import Question
from pyreason.abduction.spaces import centred
from pyreason.arrays import Floats, Ints
from pyreason.matching.vectors import Matrix, unit_length

_LEAST_SALIENCE = 0.02
_MOST_CUES = 1024
_SMOOTHING = 5
_USUAL_DEGREE = 15


class Measures(NamedTuple):
    """Of one choice. As weights, they turn each measure into an energy."""

    similar: float = 0
    fits_details: float = 0
    cues_fit: float = 0
    cues_fit_details: float = 0
    covered: float = 0
    breadth: float = 0
    echo: float = 0
    repeats: float = 0
    common: float = 0


class Likeness(NamedTuple):
    """A concept's salience is its cosine with the text that mentions it. `shares` are the evidence's, out of 1."""

    shares: Floats
    saliences: list[Floats]
    measures: list[Measures]


class _Given(NamedTuple):
    """The evidence's concepts. `topic` is the most salient, and `details` the evidence's vector without it."""

    texts: set[str]
    concepts: Matrix
    centred: Matrix
    shares: Floats
    rarities: Floats
    topic: str
    details: Matrix


class _Cues(NamedTuple):
    nodes: Ints
    centre: Matrix


class Measurer:
    """`follows_cues` says whether a question's choices are also measured by their neighbours in the graph."""

    def __init__(self, graph: BondGraph, encoders: Encoders, follows_cues: bool) -> None:
        self._graph = graph
        self._encoders = encoders
        self._texts = encoders.nodes
        self._follows_cues = follows_cues
        self._cues = lru_cache(50_000)(self._cues_of)

    def measure(self, questions: Sequence[Question], groundings: Sequence[Grounding]) -> Iterator[Likeness]:
        mentions = (own for grounding in groundings for own in (grounding.evidence, *grounding.choices))
        unknown = [text for own in mentions for text in own.unknown]
        self._texts.prepare([*unknown, *(text for own in questions for text in (own.evidence, *own.choices))])
        givens = [self._given(own.evidence, found.evidence) for own, found in zip(questions, groundings, strict=True)]
        self._encoders.texts.prepare(given.topic for given, own in zip(givens, questions, strict=True) if own.is_asked)
        return map(self._likeness, questions, groundings, givens, self._encoders.similarities(questions))

    def _likeness(self, question: Question, grounding: Grounding, given: _Given, similarities: Floats) -> Likeness:
        has_cues, saliences, measures = self._follows_cues and question.is_asked, [], []
        rows = self._texts.of(question.choices), grounding.choices, similarities, self._detail_fits(question, given)
        for text, mentions, similar, fits_details in zip(*rows, strict=True):
            concepts = self._vectors(mentions)
            saliences.append(salience := _salience(concepts, text))
            matches = (centred(concepts, self._centre) @ given.centred.T).max(axis=1, initial=0)
            found = (
                similar,
                fits_details,
                *(self._cue_fits(given, mentions, salience) if has_cues else (0, 0)),
                matches @ _shares(salience),
                given.centred @ centred(text, self._centre) @ (given.rarities - given.shares),
                (given.concepts @ text).max(initial=0),
                math.log1p(len(given.texts.intersection(mentions.texts))),
                self._commonness(mentions),
            )
            measures.append(Measures(*map(float, found)))
        return Likeness(given.shares, saliences, measures)

    def _given(self, text: str, mentions: Mentions) -> _Given:
        evidence, concepts = self._texts.of([text])[0], self._vectors(mentions)
        shares, rarities = (
            _shares(_salience(concepts, evidence)),
            _shares(1 / np.log(self._degrees(mentions.nodes) + 10)),
        )
        topic = mentions.texts[shares.argmax()] if len(shares) else ""
        details = _without(evidence, concepts[shares.argmax()]) if topic else evidence
        return _Given(set(mentions.texts), concepts, centred(concepts, self._centre), shares, rarities, topic, details)

    def _detail_fits(self, question: Question, given: _Given) -> Floats:
        """Wrong answers are often on the topic too, so it is the rest of a question that tells them apart."""
        if not question.is_asked:
            return np.zeros(len(question.choices))
        reader = self._encoders.texts
        vectors = reader.of([question.evidence, given.topic, *question.choices])
        return np.vecdot(vectors[2:], _without(vectors[0], vectors[1])).astype(np.float64) * reader.stretch

    def _cue_fits(self, given: _Given, mentions: Mentions, salience: Floats) -> tuple[float, float]:
        """How well the neighbours of a choice's main concept match each given concept, and together the details."""
        salience = salience * (self._degrees(mentions.nodes) > 0)
        if not salience.any():
            return 0, 0
        cues = self._cues(mentions.nodes.item(salience.argmax()))
        # The powers leave only close matches, and only a concept that is nearly all of its choice.
        matches = (given.concepts @ self._of_nodes(cues.nodes).T).max(axis=1, initial=0) ** 3
        weight = salience.max() ** 4
        return weight * (matches @ given.shares), weight * (cues.centre @ given.details)

    def _vectors(self, mentions: Mentions) -> Matrix:
        vectors, is_known = np.empty((len(mentions.nodes), len(self._centre)), np.float32), mentions.nodes >= 0
        vectors[is_known] = self._of_nodes(mentions.nodes[is_known])
        if unknown := mentions.unknown:
            vectors[~is_known] = self._texts.of(unknown)
        return vectors

    def _of_nodes(self, nodes: Ints) -> Matrix:
        return self._texts.of_constants(nodes, self._graph.text)

    def _degrees(self, nodes: Ints) -> Ints:
        degrees = np.zeros(len(nodes), np.int64)
        degrees[nodes >= 0] = self._graph.degrees[nodes[nodes >= 0]]
        return degrees

    def _commonness(self, mentions: Mentions) -> float:
        """How many bonds a choice's words leave open, on a log scale where a word that is unknown has 0."""
        words = mentions.nodes[[" " not in text for text in mentions.texts]]
        return float(np.log1p((self._degrees(words) if len(words) else _USUAL_DEGREE) / _SMOOTHING).mean())

    def _cues_of(self, node: int) -> _Cues:
        span = slice(*self._adjacency.indptr[node : node + 2])
        nodes, strengths = self._adjacency.indices[span], self._adjacency.data[span]
        worth = strengths * (self._graph.degrees[nodes] + 1.0) ** -0.15
        best = np.argsort(-worth, kind="stable")[:_MOST_CUES]
        offsets = self._of_nodes(nodes[best]) - self._centre
        return _Cues(nodes[best], unit_length((worth[best, None] * offsets).sum(axis=0)))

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


def _shares(weights: Floats) -> Floats:
    return weights / (weights.sum() or 1)


def _without(vector: Matrix, part: Matrix) -> Matrix:
    """Zeros where next to nothing else is left."""
    rest = vector - vector @ part * part
    return unit_length(rest) * (rest @ rest > 1e-6)
