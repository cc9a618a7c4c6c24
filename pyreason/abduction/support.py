"""How far one text accounts for another, word by word."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyreason.abduction.concepts import Mentions
from pyreason.abduction.contradictions import contradiction
from pyreason.abduction.interpretations import Interpretation, similarity_step
from pyreason.abduction.judging import Judge, interpretation, shortened
from pyreason.abduction.parsing import CONTENT_TAGS
from pyreason.arrays import Floats
from pyreason.language.terms import Compound
from pyreason.matching.numbers import with_numerals
from pyreason.proofs.proof import Step

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_NEGATIONS = frozenset(
    "not no never n't n’t none nobody nothing neither nor without deny refuse fail reject false".split()  # noqa: SIM905, RUF001
)
_UNRELATED, _ALIGNED = 0.4, 0.55
"""A word's match rises from 0 at the first cosine to 1 at 1. From the second on, its place counts."""


class Weights(NamedTuple):
    """The first three lower the energy, and the others raise it."""

    similar: float
    matched: float
    links: float
    new_name: float
    new_number: float
    negated: float
    contradicted: float
    scattered: float


class _Word(NamedTuple):
    text: str
    lemma: str
    kind: str
    place: int


class Reading(NamedTuple):
    """`words` has the content words, and `forms` all words, as written and as lemmas."""

    doc: "Doc"
    words: list[_Word]
    forms: set[str]
    mentions: Mentions


def readings(judge: Judge, texts: Sequence[str]) -> dict[str, Reading]:
    found = {text: _reading(doc, judge.mentions(doc)) for text, doc in judge.parser.parse(texts).items()}
    judge.texts.prepare([*found, *(word.text for own in found.values() for word in own.words)])
    return found


def support(judge: Judge, given: Reading, claim: Reading, weights: Weights) -> Interpretation:
    """The interpretation of `claim` in the light of `given`."""
    cosine = judge.cosines([given.doc.text], [claim.doc.text]).item()
    goal = Compound("similar", (shortened(given.doc.text), shortened(claim.doc.text)))
    cosines = judge.cosines([word.text for word in claim.words], [word.text for word in given.words])
    cosines[np.equal.outer(*(np.array([word.lemma for word in own.words], object) for own in (claim, given)))] = 1
    steps = [
        similarity_step(goal, cosine, -weights.similar * cosine),
        *_word_steps(given, claim, cosines, weights),
    ]
    if (negations := claim.forms & _NEGATIONS) and not given.forms & _NEGATIONS:
        steps.append(Step("quality", Compound("negated", (max(negations),)), energy=weights.negated))
    if conflict := contradiction(given.doc, claim.doc):
        steps.append(Step("quality", conflict, energy=weights.contradicted))
    if weights.scattered:
        energy = weights.scattered * math.log1p(_widest_gap(given, cosines))
        steps.append(Step("quality", Compound("scattered", (shortened(claim.doc.text),)), energy=energy))
    return interpretation(steps, *judge.links(claim.mentions, [given.mentions], weights.links))


def _reading(doc: "Doc", mentions: Mentions) -> Reading:
    """A text with no content word is read by all its words."""
    content = [token for token in doc if token.pos_ == "NUM" or (token.pos_ in CONTENT_TAGS and not token.is_stop)]
    words = [_Word(_spelling(token), token.lemma_.lower(), token.pos_, token.i) for token in content or doc]
    forms = {form for token in doc for form in (_spelling(token), token.lemma_.lower())}
    return Reading(doc, words, forms, mentions)


def _spelling(token: "Token") -> str:
    return with_numerals([token.lower_])[0]


def _word_steps(given: Reading, claim: Reading, cosines: Floats, weights: Weights) -> Iterator[Step]:
    """Each word has an equal share. New names together count at most once, and so do new numbers."""
    share = weights.matched / len(claim.words)
    names, numbers = dict[str, float](), dict[str, float]()
    for word, own in zip(claim.words, cosines, strict=True):
        if word.text in given.forms or word.lemma in given.forms:
            yield Step("grounded", Compound("concept", (word.text,)), energy=-share)
            continue
        match = max(0.0, (float(own.max()) - _UNRELATED) / (1 - _UNRELATED))
        if match:
            goal = Compound("similar", (word.text, given.words[own.argmax()].text))
            yield similarity_step(goal, float(own.max()), -share * match)
        if word.kind == "PROPN":
            names[word.text] = 1 - match
        elif word.kind == "NUM":
            numbers[word.text] = 1
    for name, gaps, weight in (("new_name", names, weights.new_name), ("new_number", numbers, weights.new_number)):
        scale = weight / max(1, sum(gaps.values()))
        yield from (
            Step("quality", Compound(name, (text,)), energy=scale * gap) for text, gap in gaps.items() if weight
        )


def _widest_gap(given: Reading, cosines: Floats) -> int:
    """In words of the given text, between the matches of two neighbouring words of the claim."""
    places = np.array([word.place for word in given.words])
    matched = [places[own >= max(_ALIGNED, own.max() - 0.01)] for own in cosines if own.max() >= _ALIGNED]
    return max((int(np.abs(left[:, None] - right).min()) for left, right in pairwise(matched)), default=5)
