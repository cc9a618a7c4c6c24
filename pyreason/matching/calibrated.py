"""The default matcher, whose score is the probability that two phrases mean the same."""

import json
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from pyreason.matching.alignment import Alignment
from pyreason.matching.conflicts import aligned_conflict, plain_conflict
from pyreason.matching.evidence import features_of, least_cosine
from pyreason.matching.lexicon import shipped_lexicon
from pyreason.matching.links import shipped_links
from pyreason.matching.phrases import Phrase
from pyreason.matching.probes import DATA_FOLDER
from pyreason.matching.reasons import reason_for
from pyreason.matching.settings import CALIBRATED_THRESHOLD, MAX_TEXT_LENGTH, Pair

NETWORK_FILE = DATA_FOLDER / "network.json"
# Different texts never match as well as equal ones, which come first among answers.
HIGHEST_SCORE = 0.99
_KEPT_PHRASES = 8_000


class Comparer:
    """All that the matcher does before its network."""

    def __init__(self) -> None:
        self._links = shipped_links()
        self._phrase = lru_cache(_KEPT_PHRASES)(partial(Phrase, lexicon=shipped_lexicon()))

    def compare(self, left: str, right: str) -> tuple[float, str] | Alignment:
        """A score and its reason where a rule decides, or else the alignment to weigh."""
        if max(len(left), len(right)) > MAX_TEXT_LENGTH:
            return 0.0, f"a text of over {MAX_TEXT_LENGTH:,} characters matches only itself"
        one, other = self._phrase(left), self._phrase(right)
        if conflict := plain_conflict(one, other):
            return 0.0, conflict
        if one.is_respelling_of(other):
            return HIGHEST_SCORE, "the same but for case, spaces and punctuation"
        alignment = Alignment(one, other, self._links)
        conflict = aligned_conflict(alignment)
        return (0.0, conflict) if conflict else alignment


class CalibratedMatcher:
    """`probe_cosines` are the encoder's, and bring its cosines to the scale on which the network was trained."""

    name = "calibrated"
    threshold = CALIBRATED_THRESHOLD

    def __init__(self, probe_cosines: Sequence[float]) -> None:
        self._comparer = Comparer()
        network = json.loads(NETWORK_FILE.read_bytes())
        self._scale = (_landmarks(probe_cosines), _landmarks(network["probe_cosines"]))
        self._weights, self._biases, self._outputs = (
            np.array(network[name]) for name in ("weights", "biases", "outputs")
        )
        self._offset: float = network["offset"]

    def judge(self, pairs: Sequence[Pair]) -> list[tuple[float, str]]:
        found = [self._comparer.compare(left, right) for left, right, _ in pairs]
        weighed = [
            (result, pair.cosine) for result, pair in zip(found, pairs, strict=True) if isinstance(result, Alignment)
        ]
        scores = iter(self._scores(*zip(*weighed, strict=True)) if weighed else ())
        return [
            (score := next(scores), reason_for(result, score)) if isinstance(result, Alignment) else result
            for result in found
        ]

    def propose(self, text: str) -> list[str]:
        """Encoders put some synonyms far apart, such as "bucket" and "pail"."""
        return shipped_links().synonyms(shipped_lexicon().word(text.lower())) if len(text) <= MAX_TEXT_LENGTH else []

    def _scores(self, alignments: Sequence[Alignment], cosines: Sequence[float]) -> list[float]:
        inputs = network_inputs(alignments, np.interp(cosines, *self._scale))
        logits = np.tanh(inputs @ self._weights + self._biases) @ self._outputs + self._offset
        return np.minimum(1 / (1 + np.exp(-logits)), HIGHEST_SCORE).round(4).tolist()


def network_inputs(alignments: Sequence[Alignment], cosines: NDArray[np.float64]) -> NDArray[np.float64]:
    """The features, the cosine, and the closeness for each word, as shared words hide a difference from the cosine."""
    cosines = np.maximum(cosines, [least_cosine(alignment) for alignment in alignments])
    sizes = [len(alignment.pairs) + min(map(len, alignment.rests)) for alignment in alignments]
    features = np.array([features_of(alignment) for alignment in alignments], np.float64)
    return np.column_stack([features, cosines, (cosines - 1) * np.sqrt(sizes)])


def _landmarks(probe_cosines: Sequence[float]) -> list[float]:
    return [*np.quantile(probe_cosines, [0, 0.1, 0.3, 0.5, 0.7, 0.9]), 1]
