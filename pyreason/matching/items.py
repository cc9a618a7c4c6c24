"""The words of a phrase that carry meaning, each with its kind and the part that it plays."""

from dataclasses import dataclass
from enum import IntEnum
from types import MappingProxyType

from pyreason.matching import grammar
from pyreason.matching.lexicon import Lexicon, Word

SUBJECT, OBJECT, OWNER = "subject", "object", "owner"


class Kind(IntEnum):
    PERSON = 0
    PRONOUN = 1
    NOUN = 2
    BLANK = 3
    THING = 4
    VERB = 5
    LIGHT_VERB = 6
    MODAL = 7
    ADJECTIVE = 8
    ADVERB = 9
    INTENSIFIER = 10
    QUANTIFIER = 11
    PARTICLE = 12


_CLOSED_KINDS = MappingProxyType(
    dict.fromkeys(grammar.PRONOUNS, Kind.PRONOUN)
    | dict.fromkeys(grammar.THINGS, Kind.THING)
    | dict.fromkeys(grammar.MODALS, Kind.MODAL)
    | dict.fromkeys(grammar.INTENSIFIERS, Kind.INTENSIFIER)
    | dict.fromkeys(grammar.QUANTIFIERS, Kind.QUANTIFIER)
    | dict.fromkeys(grammar.PARTICLES, Kind.PARTICLE)
)
_KINDS_BY_PART = MappingProxyType(
    {"n": Kind.NOUN, "v": Kind.VERB, "a": Kind.ADJECTIVE, "r": Kind.ADVERB, "": Kind.NOUN}
)
_GLUE = frozenset().union(
    grammar.DETERMINERS,
    grammar.AUXILIARIES,
    grammar.FILLERS,
    grammar.COORDINATORS,
    grammar.NEGATIONS,
    grammar.PREPOSITIONS,
)
_PASSIVE_HELPERS = grammar.BE | grammar.GET
_AFTER_A_VERB = (grammar.DETERMINERS | grammar.PRONOUNS) - {"'s"}
_BEFORE_A_VERB = grammar.AUXILIARIES | grammar.MODALS | grammar.HAVE | grammar.GET | {"to", "not", "never"}


@dataclass(slots=True, eq=False)
class Item:
    """A word that carries meaning. Equal keys match: a person's key is the role. `slot` may be a preposition."""

    key: str
    word: Word
    kind: Kind
    slot: str
    place: int
    is_passive: bool = False


def items_of(words: list[str], people: dict[int, int], lexicon: Lexicon) -> list[Item]:
    """`people` gives the role of the person at a place. A word alone, or function words alone, all carry meaning."""
    tagged = _tagged(words, people, lexicon) if len(words) > 1 else []
    return tagged or [_bare_item(text, place, people, lexicon) for place, text in enumerate(words)]


def _bare_item(text: str, place: int, people: dict[int, int], lexicon: Lexicon) -> Item:
    word = lexicon.word(text)
    if place in people:
        return Item(f"@{people[place]}", word, Kind.PERSON, SUBJECT, place)
    return Item(word.text, word, _KINDS_BY_PART[word.parts[:1]], SUBJECT, place)


def _tagged(words: list[str], people: dict[int, int], lexicon: Lexicon) -> list[Item]:
    items = list[Item]()
    slot, seen_verb = SUBJECT, False
    for place, text in enumerate(words):
        before = words[place - 1] if place else ""
        after = words[place + 1] if place + 1 < len(words) else ""
        is_object = text == "her" and (not after or after in _GLUE)
        is_noun = (text == "will" and before in grammar.DETERMINERS) or (text == "a" and not after)
        if text in _GLUE and place not in people and not (is_object or is_noun):
            if text == "by" and after and any(item.is_passive for item in items):
                slot = SUBJECT
                for item in items:
                    item.slot, item.is_passive = OBJECT, False
            elif text in grammar.PREPOSITIONS:
                slot = grammar.PREPOSITIONS[text]
            elif text in grammar.BE:
                slot = OBJECT
            continue
        word = lexicon.word(text)
        key, kind = text, _CLOSED_KINDS.get(text)
        if place in people or text in grammar.REFLEXIVES:
            role = people.get(place, next(iter(people.values()), 0))
            # "PersonX washes PersonX's car" says no more than "PersonX washes the car".
            if after == "'s" and items and items[0].key == f"@{role}":
                continue
            key, kind = f"@{role}", Kind.PERSON
        elif text.startswith("__"):
            key, kind = "___", Kind.BLANK
        elif is_object:
            kind = Kind.PRONOUN
        elif after == "to" and (text == "able" or text in grammar.HAVE):
            key, kind = "can" if text == "able" else "must", Kind.MODAL
        elif text in grammar.HAVE and lexicon.word(after).is_participle:
            continue
        elif kind is None or (before in grammar.ARTICLES and kind is Kind.MODAL):
            follows_subject = bool(items) and (items[-1].kind < Kind.NOUN or (word.is_inflected_verb and after != ""))
            kind = _open_kind(word, before, after, seen_verb, follows_subject)
        is_passive = False
        if kind is Kind.VERB:
            is_passive = word.is_participle and not _PASSIVE_HELPERS.isdisjoint(words[max(place - 2, 0) : place])
            slot, seen_verb = OBJECT, True
            if next(iter(word.lemmas)) in grammar.LIGHT_VERBS:
                kind = Kind.LIGHT_VERB
        items.append(Item(key, word, kind, OWNER if after == "'s" else slot, place, is_passive))
    return items


def _open_kind(word: Word, before: str, after: str, seen_verb: bool, follows_subject: bool) -> Kind:
    parts = word.parts
    if "v" in parts and before not in grammar.DETERMINERS:
        if before in grammar.BE or before in grammar.GET or before in grammar.HAVE:
            if word.is_inflected_verb and not word.text.endswith("s"):
                return Kind.VERB
        elif seen_verb:
            if parts[0] == "v" and (before in _BEFORE_A_VERB or before in grammar.COORDINATORS):
                return Kind.VERB
        elif follows_subject or before in _BEFORE_A_VERB or after in _AFTER_A_VERB or parts[0] == "v":
            return Kind.VERB
    return _KINDS_BY_PART[parts.replace("v", "")[:1]]
