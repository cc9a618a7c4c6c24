"""What WordNet knows of single words: base forms, parts of speech, and which words are people or names."""

from dataclasses import dataclass
from enum import IntFlag
from functools import cache, lru_cache

import numpy as np

from pyreason.matching.grammar import ENDINGS, FUNCTION_WORDS
from pyreason.matching.probes import DATA_FOLDER

WORDS_FILE = DATA_FOLDER / "words.npz"
PARTS_OF_SPEECH = "nvar"
_KEPT_WORDS = 20_000
# About this share of a word's uses are in any one inflected form.
_INFLECTED_SHARE = 0.3
_LEAST_WEIGHT = 0.05
_FAR_COMMONER = 10
_LONGEST_JOINED = 20


class Trait(IntFlag):
    PERSON = 1  # its commonest sense is a kind of person
    COMMON = 2  # it has a sense that is written in lower case
    PLACE = 4
    PROPER = 8  # it has a capital as the name of a thing or place
    OPENS_COMPOUND = 16


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """`lemmas` are the base forms that the word may have, likeliest first, each with a weight up to 1.

    `parts` are its parts of speech, commonest first. An unknown word has none, and is its own lemma.
    """

    text: str
    lemmas: dict[str, float]
    parts: str
    is_inflected_verb: bool
    is_person: bool
    is_common: bool
    is_given_name: bool
    is_place: bool
    is_proper: bool
    opens_compound: bool

    @property
    def is_participle(self) -> bool:
        return self.is_inflected_verb and not self.text.endswith(("s", "ing"))


class Lexicon:
    """`numbers` gives each of WordNet's `entries`, in lower case with spaces, its row in the shipped tables."""

    def __init__(self) -> None:
        with np.load(WORDS_FILE) as table:
            self.entries = table["words"].tobytes().decode().split("\n")
            self._uses, self._traits = table["uses"], table["traits"].tobytes()
            irregular = table["irregular"].tobytes().decode().split("\n")
            self._given_names = frozenset(table["given_names"].tobytes().decode().split("\n"))
        self.numbers = dict(zip(self.entries, range(len(self.entries)), strict=True))
        self._irregular = dict(zip(irregular[::2], irregular[1::2], strict=True))
        self.word = lru_cache(_KEPT_WORDS)(self._word)

    def _word(self, text: str) -> Word:
        uses: dict[tuple[str, str], float] = {}
        readings = self._readings(text) or ([] if text in FUNCTION_WORDS else self._readings_as_two_words(text))
        for lemma, part in readings:
            uses[lemma, part] = self._count(lemma, part) * (1 if lemma == text else _INFLECTED_SHARE)
        total, by_lemma = sum(uses.values()), dict[str, float]()
        ranked = sorted(uses, key=uses.__getitem__, reverse=True)
        for lemma, part in ranked:
            by_lemma[lemma] = by_lemma.get(lemma, 0) + uses[lemma, part]
        weights = {lemma: min(1.0, 4 * count / total) for lemma, count in by_lemma.items()}
        lemmas = {lemma: weight for lemma, weight in weights.items() if weight >= _LEAST_WEIGHT or lemma == text}
        traits = [self._traits[self.numbers[lemma]] for lemma in lemmas] or [0]
        return Word(
            text,
            lemmas or {text: 1.0},
            "".join(dict.fromkeys(part for _, part in ranked)),
            is_inflected_verb=any(part == "v" and lemma != text and lemma in lemmas for lemma, part in ranked),
            is_person=bool(traits[0] & Trait.PERSON.value),
            is_common=text in FUNCTION_WORDS or any(trait & Trait.COMMON.value for trait in traits),
            is_given_name=text in self._given_names,
            is_place=bool(traits[0] & Trait.PLACE.value),
            is_proper=bool(traits[0] & Trait.PROPER.value),
            opens_compound=any(trait & Trait.OPENS_COMPOUND.value for trait in traits),
        )

    def _readings(self, text: str) -> list[tuple[str, str]]:
        """The lemmas and parts of speech that a text can be."""
        readings = [(text, part) for part in PARTS_OF_SPEECH]
        readings += [(entry[1:], entry[0]) for entry in self._irregular.get(text, "").split()]
        readings = [reading for reading in readings if self._count(*reading)]
        # The first rule that fits is preferred: "hoping" is from "hope", as "hop" doubles its last letter.
        regular: dict[str, str] = {}
        if text.endswith(("s", "ed", "ing", "er", "est", "men")) and not text.endswith("ss"):
            for ending, base, part in ENDINGS:
                if text.endswith(ending) and len(stem := text[: -len(ending)] + base) > 1 and self._count(stem, part):
                    known = regular.setdefault(part, stem)
                    if self._count(stem, part) > _FAR_COMMONER * self._count(known, part):
                        regular[part] = stem
        return readings + [(stem, part) for part, stem in regular.items()]

    def _readings_as_two_words(self, text: str) -> list[tuple[str, str]]:
        """WordNet has "co-worker" and "video game", but not "coworker" or "videogames"."""
        if len(text) > _LONGEST_JOINED:
            return []
        return [reading for cut in range(2, len(text) - 1) for reading in self._readings(f"{text[:cut]} {text[cut:]}")]

    def _count(self, lemma: str, part: str) -> int:
        """0 if the lemma is not that part of speech; otherwise one more than its uses in WordNet's tagged texts."""
        number = self.numbers.get(lemma)
        return 0 if number is None else self._uses.item(number, PARTS_OF_SPEECH.index(part))


@cache
def shipped_lexicon() -> Lexicon:
    return Lexicon()
