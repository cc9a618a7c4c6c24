"""The weak bonds of the default scoring, which the encoder measures, and its quality terms."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from pyreason.abduction.bonds import BondGraph
from pyreason.abduction.concepts import Grounding, Mentions
from pyreason.abduction.keeping import kept_arrays
from pyreason.abduction.paths import WIDTH, PathSearch
from pyreason.abduction.questions import Question
from pyreason.abduction.spaces import Matrix, Whitening, association, directions, square_root
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats

_LEAST_SALIENCE = 0.02
_SAMPLED_BONDS = 150_000
_SMOOTHING = 5
_USUAL_DEGREE = 15


class Measures(NamedTuple):
    """Of one choice. As weights, they turn each measure into an energy."""

    similar: float
    similar_in_kb: float
    cues_fit: float
    narrow: float
    echo: float
    common: float
    vague: float


class Likeness(NamedTuple):
    """A concept's salience is its cosine with the text that mentions it. `shares` are the evidence's, out of 1."""

    shares: Floats
    saliences: list[Floats]
    measures: list[Measures]


class Measurer:
    def __init__(self, graph: BondGraph, search: PathSearch, texts: Texts, identity: str) -> None:
        self._graph = graph
        self._search = search
        self._texts = texts
        self._identity = identity
        self._cues = lru_cache(50_000)(self._mean_cue)

    def measure(self, questions: Sequence[Question], groundings: Sequence[Grounding]) -> Iterator[Likeness]:
        mentions = (own for grounding in groundings for own in (grounding.evidence, *grounding.choices))
        unknown = [text for own in mentions for text in own.unknown]
        self._texts.prepare([*unknown, *(text for own in questions for text in (own.evidence, *own.choices))])
        return map(self._likeness, questions, groundings)

    def _likeness(self, question: Question, grounding: Grounding) -> Likeness:
        space = self._space
        texts = self._texts.of([question.evidence, *question.choices])
        tuned = directions(Whitening(space["mean"], space["whitening"])(texts) @ space["tuning"])
        tuned *= texts.any(axis=1)[:, None]
        evidence, given = texts[0], self._vectors(grounding.evidence)
        given_salience, given_texts = _salience(given, evidence), set(grounding.evidence.texts)
        saliences, measures = [], []
        for text, own_tuned, mentions in zip(texts[1:], tuned[1:], grounding.choices, strict=True):
            concepts = self._vectors(mentions)
            salience = _salience(concepts, text)
            is_new = np.array([concept not in given_texts for concept in mentions.texts], np.bool_)
            cues = np.array([self._cues(node) for node in mentions.nodes.tolist()]).reshape(concepts.shape)
            repeated = directions(concepts[~is_new].sum(axis=0))
            found = (
                evidence @ text,
                tuned[0] @ own_tuned,
                evidence @ directions(salience**2 * is_new @ cues),
                (given @ cues.T * np.outer(given_salience, salience * is_new)).max(initial=0),
                evidence @ text - directions(evidence - evidence @ repeated * repeated) @ text,
                self._commonness(mentions),
                text @ space["mean"],
            )
            saliences.append(salience)
            measures.append(Measures(*map(float, found)))
        return Likeness(given_salience / (given_salience.sum() or 1), saliences, measures)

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

    def _mean_cue(self, node: int) -> Matrix:
        """Where a concept's neighbours lie, as seen from the middle of the knowledge base."""
        if node < 0:
            return np.zeros_like(self._space["mean"])
        _, cues, gains = self._search.steps(np.array([node]), WIDTH)
        return directions(np.exp(gains / 3) @ (self._texts.of_nodes(cues) - self._space["mean"]))

    @cached_property
    def _space(self) -> dict[str, Matrix]:
        bonds = self._graph.bonds
        digest = sha256(bonds.keys.tobytes() + bonds.strengths.tobytes()).hexdigest()
        return kept_arrays("concepts", (self._identity, self._texts.encoder.fingerprint, digest), self._fitted)

    def _fitted(self) -> dict[str, Matrix]:
        bonds, degrees = self._graph.bonds, self._graph.degrees
        lows, highs = bonds.ends
        odds = bonds.strengths * ((degrees[lows] + 3.0) * (degrees[highs] + 3.0)) ** -0.25
        rows = np.argsort(np.random.default_rng(0).exponential(size=len(odds)) / odds)[:_SAMPLED_BONDS]
        ends = self._texts.of_nodes(np.concatenate([lows[rows], highs[rows]]))
        whitening = Whitening.of(ends)
        tuning = square_root(association(*np.split(whitening(ends), 2)))
        return {"mean": whitening.mean, "whitening": whitening.matrix, "tuning": tuning}


def _salience(concepts: Matrix, text: Matrix) -> Floats:
    return np.maximum(concepts @ text, _LEAST_SALIENCE).astype(np.float64)
