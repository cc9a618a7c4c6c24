"""A shallow reading of a phrase: its items, people, numbers, negations and compounds."""

import re
from functools import cached_property
from itertools import pairwise

from pyreason.matching import grammar
from pyreason.matching.items import Item, Kind, items_of
from pyreason.matching.lexicon import Lexicon, Word
from pyreason.matching.links import without_accents
from pyreason.matching.names import Mention, tokens_of
from pyreason.matching.numbers import with_numerals

_LONGEST_COMPOUND = 4
_HALF_OF_DAY = re.compile(r"(?<=\d) ?([ap])\.?m\b", re.IGNORECASE)
_PARTED = grammar.PARTICLES | {"in", "on"}


class Phrase:
    """`names` maps roles to names. `prepositions` holds one word for each group that occurs."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._entry = " ".join(text.lower().replace("-", " ").split())
        tokens = tokens_of(_tidied(text))
        self.names = {role: name.lower() for _, role, name in tokens.people if name}
        self.letters = "".join(tokens.words)
        self.words, people = _spelled_out(tokens.words, tokens.people)
        self.numbers = [word for word in self.words if word in grammar.NUMBER_LIKE or word.lstrip("-")[:1].isdigit()]
        self.ordinals = [word for word in self.words if word in grammar.ORDINAL_WORDS]
        self.negations = sum(map(grammar.DENIALS.__contains__, self.words))
        self.prepositions = {grammar.PREPOSITIONS[word] for word in self.words if word in grammar.PREPOSITIONS}
        self.directions = self.prepositions | grammar.PARTICLES.intersection(self.words)
        self.coordinators = grammar.COORDINATORS.intersection(self.words)
        self.items = items_of(self.words, people, lexicon)
        if all(item.slot != "by" for item in self.items):
            # It marks the agent of a passive, who has the subject's slot.
            self.prepositions.discard("by")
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


def _tidied(text: str) -> str:
    """ATOMIC writes "ca n't", and the "am" of "9 am" is no verb."""
    text = (text if text.isascii() else without_accents(text)).replace(" n't", "n't")
    return _HALF_OF_DAY.sub(lambda found: " antemeridian" if found[1] in "aA" else " postmeridian", text)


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
