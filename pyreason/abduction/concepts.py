"""The concepts that a question and its choices mention, and which of them depend on each other."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyreason.abduction.parsing import CONTENT_TAGS, Parser, sentences
from pyreason.abduction.questions import Question
from pyreason.arrays import Ints

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_LEFT_OUT = frozenset({"DET", "PRON"})
_EMPTY_WORDS = frozenset(
    """
    be do have get go would could might likely most more very also then so just when where how why there here not
    someone something thing other such example following
    """.split()  # noqa: SIM905
)
_LONGEST_PHRASE = 4
_LONGEST_OPENING = 200


class Concept(NamedTuple):
    """`node` is -1 for a word that the knowledge base lacks."""

    text: str
    node: int


class _Word(NamedTuple):
    """`gap` is what stands between it and the word before in a phrase, or None after punctuation."""

    gap: str | None
    text: str
    lemma: str
    is_left_out: bool
    is_content: bool


class Mentions(NamedTuple):
    """`dependencies` has pairs of nodes. Those of a choice include its ties to the sentence that it completes."""

    texts: list[str]
    nodes: Ints
    dependencies: set[tuple[int, int]]

    @property
    def unknown(self) -> list[str]:
        return [text for text, node in zip(self.texts, self.nodes.tolist(), strict=True) if node < 0]

    def depend(self, left: int, right: int) -> bool:
        return (left, right) in self.dependencies or (right, left) in self.dependencies


class Grounding(NamedTuple):
    evidence: Mentions
    choices: list[Mentions]


class ConceptFinder:
    def __init__(self, find: Callable[[str], int | None], parser: Parser) -> None:
        self._parser = parser
        self._find = lru_cache(1 << 18)(find)

    def ground(self, questions: Sequence[Question]) -> list[Grounding]:
        openings = [_opening(question) for question in questions]
        texts = [
            [question.evidence, *(opening + choice for choice in question.choices)]
            for question, opening in zip(questions, openings, strict=True)
        ]
        parsed = self._parser.parse(text for own in texts for text in own)
        return [
            Grounding(self._mentions(parsed[given], 0), [self._mentions(parsed[own], len(opening)) for own in others])
            for (given, *others), opening in zip(texts, openings, strict=True)
        ]

    def mentions(self, doc: "Doc") -> Mentions:
        return self._mentions(doc, 0)

    def _mentions(self, doc: "Doc", start: int) -> Mentions:
        """Of the text from the character `start` on."""
        tokens = [token for token in doc if token.idx >= start and not (token.is_punct or token.is_space)]
        words = {token.i: self._word(token) for token in doc if _is_content(token)}
        found = [concept for token in tokens for concept in words.get(token.i, ())]
        if not found and len(tokens) <= _LONGEST_PHRASE:
            found = [concept for token in tokens if token.pos_ != "DET" for concept in self._word(token)]
        dependencies = {
            (concept.node, head.node)
            for place, concepts in words.items()
            for head in words.get(_head(doc[place]), ())
            for concept in concepts
        }
        nodes = dict([*found, *self._phrases(tokens)])
        return Mentions(list(nodes), np.array(list(nodes.values()), np.int64), dependencies)

    def _word(self, token: "Token") -> list[Concept]:
        """Its lemma, and its form in the text, as `listening` has other facts than `listen`."""
        lemma = token.lemma_.lower()
        return self._known(lemma, token.lower_) or self._known(token.text) or [Concept(lemma, -1)]

    def _phrases(self, tokens: list["Token"]) -> Iterator[Concept]:
        """Runs of words that name a node: as they stand, without their articles, or with lemmas."""
        words = [_phrase_word(token) for token in tokens]
        for place, first in enumerate(words):
            if first.is_left_out:
                continue
            written, short, lemmas, has_content = "", "", "", first.is_content
            for word in words[place + 1 : place + _LONGEST_PHRASE]:
                if (gap := word.gap) is None:
                    break
                written, has_content = written + gap + word.text, has_content or word.is_content
                if not word.is_left_out:
                    short, lemmas = short + gap + word.text, f"{lemmas} {word.lemma}"
                    if has_content:
                        forms = first.text + written, first.text + short, first.lemma + short, first.lemma + lemmas
                        yield from self._known(*forms)

    def _known(self, *forms: str) -> list[Concept]:
        return [Concept(form, node) for form in dict.fromkeys(forms) if (node := self._find(form)) is not None]


def _phrase_word(token: "Token") -> _Word:
    before = token.doc[max(token.i - 1, 0)]
    gap = " " if before.text == "-" or before.is_space else None if before.is_punct else before.whitespace_
    text = token.lower_.replace("\u2019", "'")
    return _Word(gap, text, token.lemma_.lower(), token.pos_ in _LEFT_OUT, _is_content(token))


def _opening(question: Question) -> str:
    """The unfinished sentence that each choice completes, if there is one."""
    last = sentences(question.evidence)[-1][-_LONGEST_OPENING:]
    return last and f"{last} "


def _is_content(token: "Token") -> bool:
    return token.pos_ in CONTENT_TAGS and token.lemma_.lower() not in _EMPTY_WORDS and len(token) > 1


def _head(token: "Token") -> int:
    """The place of the word that a token depends on, looking through prepositions and auxiliaries."""
    head = token.head
    while not _is_content(head) and head.head.i != head.i:
        head = head.head
    return -1 if head.i == token.i else head.i
