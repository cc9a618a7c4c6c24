"""A shallow reading of a phrase: the words that carry meaning, and the part that each plays."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType

from pyreason.matching import grammar
from pyreason.matching.lexicon import Lexicon, Word
from pyreason.matching.links import without_accents
from pyreason.matching.names import Mention, tokens_of
from pyreason.matching.numbers import with_numerals

SUBJECT, OBJECT, OWNER = "subject", "object", "owner"
_LONGEST_COMPOUND = 4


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
_PARTED = grammar.PARTICLES | {"in", "on"}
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


class Phrase:
    """`names` maps roles to names. `prepositions` holds one word for each group that occurs."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._entry = " ".join(text.lower().replace("-", " ").split())
        # ATOMIC writes "ca n't".
        tokens = tokens_of((text if text.isascii() else without_accents(text)).replace(" n't", "n't"))
        self.names = {role: name.lower() for _, role, name in tokens.people if name}
        self.letters = "".join(tokens.words)
        self.words, people = _spelled_out(tokens.words, tokens.people)
        self.numbers = [word for word in self.words if word in grammar.FACTORS or word.lstrip("-")[:1].isdigit()]
        self.ordinals = [word for word in self.words if word in grammar.ORDINAL_WORDS]
        self.negations = sum(map(grammar.DENIALS.__contains__, self.words))
        self.prepositions = {grammar.PREPOSITIONS[word] for word in self.words if word in grammar.PREPOSITIONS}
        self.directions = self.prepositions | grammar.PARTICLES.intersection(self.words)
        self.coordinators = grammar.COORDINATORS.intersection(self.words)
        self.items = self._items(people)
        if not self.items or len(self.words) == 1:
            self.items = [self._bare_item(place, people) for place in range(len(self.words))]
        self.keys = [item.key for item in self.items]
        self.has_verb = any(item.kind in (Kind.VERB, Kind.LIGHT_VERB) for item in self.items)

    def is_respelling_of(self, other: "Phrase") -> bool:
        """As "ice-cream" is of "icecream", but not "a part" of "apart", nor "now here" of "nowhere"."""
        if self.letters != other.letters or not self.letters:
            return False
        respelt = set(self.words).symmetric_difference(other.words)
        return self.negations == other.negations and respelt.isdisjoint(grammar.ARTICLES)

    @cached_property
    def compounds(self) -> list[tuple[Word, list[Item]]]:
        """WordNet's entries that are written here as several words, each with the items that it covers."""
        found = []
        for item, following in pairwise(self.items):
            if following.place == item.place + 1:
                joined = (item.word.text + end for end in following.word.lemmas)
                found += [
                    (self._lexicon.word(text), [item, following]) for text in joined if text in self._lexicon.numbers
                ]
        for item in self.items:
            if item.word.opens_compound:
                for places in self._spans_from(item):
                    if (compound := self._compound(places)) is not None:
                        covered = [other for other in self.items if other.place in places]
                        found.append((self._lexicon.word(compound), covered))
        if (
            len(self.words) > 1
            and self._entry in self._lexicon.numbers
            and all(w.text != self._entry for w, _ in found)
        ):
            found.append((self._lexicon.word(self._entry), self.items))
        return found

    def governed_by(self, item: Item) -> Item | None:
        """The verb that depends on a verb, as in "refuses to eat" and "stops eating"."""
        following = next((other for other in self.items if other.place > item.place), None)
        if item.kind is not Kind.VERB or following is None or "v" not in following.word.parts:
            return None
        between = self.words[item.place + 1 : following.place]
        is_gerund = following.word.is_inflected_verb and following.key.endswith("ing")
        return following if between == ["to"] or (is_gerund and between in ([], ["of"], ["from"])) else None

    def _spans_from(self, item: Item) -> list[list[int]]:
        stops = range(item.place + 2, min(item.place + _LONGEST_COMPOUND, len(self.words)) + 1)
        spans = [list(range(item.place, stop)) for stop in stops]
        # A particle may follow the verb's object, as in "turn the light off".
        last = len(self.words) - 1
        if item.kind in (Kind.VERB, Kind.LIGHT_VERB) and last > item.place + 1 and self.words[last] in _PARTED:
            spans.append([item.place, last])
        return spans

    def _compound(self, places: list[int]) -> str | None:
        first, *middle, last = (self.words[place] for place in places)
        for start in (first, *self._lexicon.word(first).lemmas):
            for end in (last, *self._lexicon.word(last).lemmas):
                if (compound := " ".join((start, *middle, end))) in self._lexicon.numbers:
                    return compound
        return None

    def _bare_item(self, place: int, people: dict[int, int]) -> Item:
        word = self._lexicon.word(self.words[place])
        if place in people:
            return Item(f"@{people[place]}", word, Kind.PERSON, SUBJECT, place)
        return Item(word.text, word, _KINDS_BY_PART[word.parts[:1]], SUBJECT, place)

    def _items(self, people: dict[int, int]) -> list[Item]:
        words, items = self.words, list[Item]()
        slot, seen_verb = SUBJECT, False
        for place, text in enumerate(words):
            before = words[place - 1] if place else ""
            after = words[place + 1] if place + 1 < len(words) else ""
            is_object = text == "her" and (not after or after in _GLUE)
            is_noun = text == "will" and before in grammar.DETERMINERS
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
            word = self._lexicon.word(text)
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
            elif text in grammar.HAVE and self._lexicon.word(after).is_participle:
                continue
            elif kind is None or (before in grammar.ARTICLES and kind is Kind.MODAL):
                follows_subject = bool(items) and (
                    items[-1].kind < Kind.NOUN or (word.is_inflected_verb and after != "")
                )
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


def _spelled_out(words: list[str], mentions: list[Mention]) -> tuple[list[str], dict[int, int]]:
    """Words with contractions opened and numbers as numerals, and the role of the person at each place."""
    roles = {place: role for place, role, _ in mentions}
    if grammar.REWRITTEN.isdisjoint(words) and not any(word[0].isdigit() for word in words):
        return words, roles
    opened = [
        part
        for place, word in enumerate(words)
        for part in ([f"@{roles[place]}"] if place in roles else grammar.CONTRACTIONS.get(word, [word]))
    ]
    spelled = with_numerals(opened)
    return spelled, {
        place: int(word[1:]) for place, word in enumerate(spelled) if word[0] == "@" and word[1:].isdigit()
    }
