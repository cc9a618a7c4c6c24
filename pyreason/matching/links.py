"""How nearly two words mean the same, from their forms and from the shipped table of linked words."""

import unicodedata
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyreason.matching.lexicon import Lexicon, Word, shipped_lexicon
from pyreason.matching.probes import DATA_FOLDER

LINKS_FILE = DATA_FOLDER / "links.npz"
# Weaker links give a reason, but do not pair words.
LEAST_SCORE = 0.08
_KEPT = 20_000
_LEAST_SYNONYM = 0.6
_MOST_SYNONYMS = 8
_SHORTEST_MISSPELT = 5
_MISSPELLING_SCORE = 0.8
_DEGREE_SCORE = 0.3


class Relation(IntEnum):
    NONE = 0
    SYNONYM = 1
    SIMILAR = 2
    DERIVED = 3
    NARROWER = 4
    SIBLING = 5
    OPPOSITE = 6
    INFLECTED = 7
    MISSPELT = 8
    RELATED = 9


class Link(NamedTuple):
    score: float
    relation: Relation


UNLINKED = Link(0.0, Relation.NONE)


class Links:
    """The table holds each pair once, under the word that comes first in the lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        with np.load(LINKS_FILE) as table:
            self._starts = np.concatenate([[0], np.cumsum(table["counts"], dtype=np.int64)])
            self._partners = table["partners"].T.copy().view("<u4").ravel()
            self._scores, self._relations = table["scores"], table["relations"]
        self._rows = lru_cache(_KEPT)(self._rows_of)
        self.between = lru_cache(_KEPT)(self._between)

    def synonyms(self, word: Word) -> list[str]:
        """The few entries most likely to mean the same as a word's likeliest lemma."""
        if not word.parts:
            return []
        number = self._lexicon.numbers[max(word.lemmas, key=word.lemmas.__getitem__)]
        ends, scores = self._strong_links
        places = np.flatnonzero(ends == number)
        best = places[np.argsort(-scores[places // 2], kind="stable")[:_MOST_SYNONYMS]]
        return [self._lexicon.entries[other] for other in ends[best ^ 1].tolist()]

    @cached_property
    def _strong_links(self) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
        """The two ends of each link side by side, and the scores."""
        rows = np.flatnonzero(self._scores >= 100 * _LEAST_SYNONYM)
        owners = np.repeat(np.arange(len(self._starts) - 1, dtype=np.uint32), np.diff(self._starts))
        return np.column_stack([owners[rows], self._partners[rows]]).ravel(), self._scores[rows] / 100

    def _between(self, left: Word, right: Word) -> Link:
        if left is right:
            return Link(1.0, Relation.MISSPELT)
        if not left.lemmas.keys().isdisjoint(right.lemmas):
            inflected = Link(_inflection_score(left, right), Relation.INFLECTED)
            # "Clothes" and "clothing" are seldom forms of "clothe", but they are synonyms.
            is_doubtful = inflected.score < 0.5 and left.text in left.lemmas and right.text in right.lemmas
            return max(inflected, self._listed(left.text, right.text)) if is_doubtful else inflected
        if not (left.parts and right.parts):
            return Link(_MISSPELLING_SCORE, Relation.MISSPELT) if _is_misspelling(left.text, right.text) else UNLINKED
        best = UNLINKED
        for one, weight in left.lemmas.items():
            for other, other_weight in right.lemmas.items():
                score, relation = self._listed(one, other)
                if relation is Relation.OPPOSITE and weight * other_weight > 0.5:
                    return Link(0.0, relation)
                if relation:
                    best = max(best, Link(score * weight * other_weight, relation))
        return best

    def _listed(self, one: str, other: str) -> Link:
        first, second = sorted((self._lexicon.numbers[one], self._lexicon.numbers[other]))
        row = self._rows(first).get(second)
        return UNLINKED if row is None else Link(self._scores.item(row) / 100, Relation(self._relations.item(row)))

    def _rows_of(self, number: int) -> dict[int, int]:
        start, stop = self._starts.item(number), self._starts.item(number + 1)
        return dict(zip(self._partners[start:stop].tolist(), range(start, stop), strict=True))


@cache
def shipped_links() -> Links:
    return Links(shipped_lexicon())


def without_accents(text: str) -> str:
    """Only Latin letters lose their marks, which in other scripts make different words."""
    letters = (unicodedata.normalize("NFKD", letter) for letter in unicodedata.normalize("NFC", text))
    return "".join(parts[0] if parts[0].isascii() and parts[0].isalpha() else parts for parts in letters)


def _inflection_score(left: Word, right: Word) -> float:
    if any(_is_a_degree(one, other) for one, other in ((left, right), (right, left))):
        return _DEGREE_SCORE
    if left.text in right.lemmas or right.text in left.lemmas:
        return right.lemmas.get(left.text) or left.lemmas[right.text]
    score = max(weight * right.lemmas.get(lemma, 0) for lemma, weight in left.lemmas.items())
    # Two participles that are both adjectives point in opposite ways, as "bored" and "boring" do.
    are_adjectives = all("a" in word.parts[:2] and word.lemmas.get(word.text) == 1 for word in (left, right))
    return score / 10 if are_adjectives and left.text.endswith("ing") != right.text.endswith("ing") else score


def _is_a_degree(word: Word, other: Word) -> bool:
    """As "taller" is of "tall"."""
    return word.text.endswith(("er", "est", "worse", "worst")) and "a" in word.parts and word.text not in other.lemmas


def _is_misspelling(left: str, right: str) -> bool:
    """A letter dropped or added, two exchanged, or one vowel or sibilant for another, away from the start."""
    shared = len(commonprefix([left, right]))  # noqa: RUF071
    if min(len(left), len(right)) < _SHORTEST_MISSPELT or not shared or not (left + right).isascii():
        return False
    short, long = sorted((left[shared:], right[shared:]), key=len)
    if len(short) != len(long):
        return short == long[1:]
    is_alike = any(short[:1] in letters and long[:1] in letters for letters in ("aeiouy", "csz"))
    return (is_alike and short[1:] == long[1:]) or (short[:2] == long[1::-1] and short[2:] == long[2:])
