"""What is left to weigh when no conflict rules a match out, as numbers for the network."""

import math
from itertools import pairwise
from types import MappingProxyType

from pyreason.matching.alignment import Alignment
from pyreason.matching.items import OBJECT, OWNER, SUBJECT, Item, Kind
from pyreason.matching.links import Relation
from pyreason.matching.phrases import Phrase

# Unpaired items are counted by these names, after those of `Kind`.
_ROLES = ("unpaired subject", "unpaired adjunct", "unpaired part of a compound")
_SUBJECT, _ADJUNCT, _COMPOUND_PART = range(len(Kind), len(Kind) + len(_ROLES))
_UNPAIRED = (*(f"unpaired {kind.name.lower()}" for kind in Kind), *_ROLES)

_COSINE_OF_ONE_FORM = 0.93
_DOUBTED = (Relation.NARROWER, Relation.SIBLING, Relation.RELATED)

# The way in which each feature may move the score: up (1), down (-1) or either (0).
FEATURES = MappingProxyType(
    {
        "paired words": 1,
        "is one word": 0,
        "substitutions": 0,
        "weakest link": 1,
        "product of links": 1,
        "odds of the weakest link": 1,
        "weakest inflection": 1,
        "doubt of a link between verbs": -1,
        "doubt of another link": -1,
        "light verb against a verb": 1,
        **{f"doubt of a link: {relation.name.lower()}": -1 for relation in _DOUBTED},
        "most unpaired words on a side": -1,
        "fewest unpaired words on a side": -1,
        "unpaired share": -1,
        "unpaired siblings": -1,
        "broken compounds": -1,
        "changed phrasal verb": -1,
        "changed preposition": -1,
        "added preposition": -1,
        "moved words": -1,
        "changed slots": -1,
        "links across kinds": -1,
        "crossed pairs": -1,
        "differences": -1,
        "share of equal words": 1,
        "light verb against a light verb": -1,
        "changed pronouns": -1,
        "people as nouns": -1,
        "filled blanks": 0,
        "filled things": -1,
        "nothing unpaired": 1,
        **dict.fromkeys(_UNPAIRED, -1),
    }
)
CONTENT = frozenset([Kind.NOUN, Kind.VERB, Kind.ADJECTIVE, Kind.ADVERB, Kind.PARTICLE, Kind.QUANTIFIER])
_OF_ANY_KIND = (Kind.BLANK, Kind.THING, Kind.LIGHT_VERB)


def features_of(alignment: Alignment) -> list[float]:
    """The values of `FEATURES`."""
    left, right = alignment.phrases
    unpaired, content, broken = [0.0] * len(_UNPAIRED), [0, 0], 0
    for side, rest in enumerate(alignment.rests):
        if rest:
            phrase = alignment.phrases[side]
            for item in rest:
                unpaired[_role(item, phrase, rest)] += 1
                content[side] += item.kind in CONTENT
            for _, items in phrase.compounds:
                broken += 0 < sum(item in rest for item in items) < len(items)
    paired = moved = 0
    for one, other in alignment.pairs:
        paired += one.kind in CONTENT
        if one.slot != other.slot and one.kind is Kind.NOUN is other.kind:
            moved += left.has_verb and right.has_verb and SUBJECT in (one.slot, other.slot)
    substitutions, weakest, product, inflection = 0, 1.0, 1.0, 1.0
    doubts: dict[Relation, float] = {}
    for (score, relation), _, _ in alignment.substitutions:
        if relation is Relation.INFLECTED:
            inflection = min(inflection, score)
        else:
            substitutions, weakest, product = substitutions + 1, min(weakest, score), product * score
            doubts[relation] = 1 - score
    extra = (len(left.prepositions - right.prepositions), len(right.prepositions - left.prepositions))
    return [
        min(paired, 4),
        len(left.words) == 1 == len(right.words),
        substitutions,
        weakest,
        product,
        math.log((weakest + 0.02) / (1.05 - weakest)),
        inflection,
        *_doubts_by_kind(alignment),
        sorted([item.kind for item in rest] for rest in alignment.rests) == [[Kind.VERB], [Kind.LIGHT_VERB]],
        *(doubts.get(relation, 0) for relation in _DOUBTED),
        max(content),
        min(content),
        sum(content) / (sum(content) + paired or 1) if paired or sum(content) else len(left.items) != len(right.items),
        any(contrast.link.relation is Relation.SIBLING for contrast in alignment.contrasts),
        min(broken, 1),
        left.prepositions != right.prepositions and _phrasal_verbs(left) != _phrasal_verbs(right),
        min(extra),
        max(extra),
        moved,
        *_rearrangements(alignment),
        substitutions + sum(map(len, alignment.rests)),
        (paired - substitutions) / (paired + max(content) or 1),
        all(any(item.kind is Kind.LIGHT_VERB for item in rest) for rest in alignment.rests),
        alignment.changed_pronouns,
        alignment.people_as_nouns,
        alignment.filled_blanks,
        alignment.filled_things,
        not any(alignment.rests),
        *unpaired,
    ]


def least_cosine(alignment: Alignment) -> float:
    """Encoders put "happy" far from "to be happy", so their cosine counts for little where only form differs."""
    left, right = alignment.phrases
    if any(alignment.rests) or alignment.filled_things or (left.prepositions ^ right.prepositions) - {"to"}:
        return -1
    links = [found.link for found in alignment.substitutions]
    return min(
        (_COSINE_OF_ONE_FORM * link.score * (link.relation is Relation.INFLECTED) for link in links),
        default=_COSINE_OF_ONE_FORM,
    )


def _rearrangements(alignment: Alignment) -> tuple[int, int, int]:
    """How many pairs change their slot, join different words of different kinds, and stand in another order."""
    slots = kinds = 0
    for one, other in alignment.pairs:
        slots += one.slot != other.slot and max(one.kind, other.kind) <= Kind.THING
        if min(one.kind, other.kind) >= Kind.NOUN and one.word.lemmas.keys().isdisjoint(other.word.lemmas):
            kinds += one.kind is not other.kind and {one.kind, other.kind}.isdisjoint(_OF_ANY_KIND)
    places = [other.place for _, other in sorted(alignment.pairs, key=lambda pair: pair[0].place)]
    return slots, kinds, sum(before > after for before, after in pairwise(places))


def _doubts_by_kind(alignment: Alignment) -> list[float]:
    """Its object can settle the sense of a verb, as in "makes dinner"; nouns and adjectives are seldom saved so."""
    verbs = {item.word for item, _ in alignment.pairs if item.kind in (Kind.VERB, Kind.LIGHT_VERB)}
    doubts = [0.0, 0.0]
    for link, word, _ in alignment.substitutions:
        if link.relation is not Relation.INFLECTED:
            doubts[word not in verbs] += 1 - link.score
    return doubts


def _phrasal_verbs(phrase: Phrase) -> set[str]:
    return {compound.text for compound, items in phrase.compounds if len(items) == 1}


def _role(item: Item, phrase: Phrase, rest: list[Item]) -> int:
    if item.kind <= Kind.PRONOUN:
        return _SUBJECT if item.place == 0 else item.kind
    if item.kind is Kind.NOUN or item.kind is Kind.ADJECTIVE:
        beside = [other for other in phrase.items if abs(other.place - item.place) == 1 and other not in rest]
        if item.kind is Kind.NOUN and any(other.kind in (Kind.NOUN, Kind.ADJECTIVE) for other in beside):
            return _COMPOUND_PART
        if phrase.has_verb and item.slot not in (SUBJECT, OBJECT, OWNER):
            return _ADJUNCT
    return item.kind
