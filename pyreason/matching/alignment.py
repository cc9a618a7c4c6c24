"""Pairing the words of two phrases, to leave what differs."""

from typing import NamedTuple

from pyreason.matching.items import Item, Kind
from pyreason.matching.lexicon import Word
from pyreason.matching.links import LEAST_SCORE, Link, Links, Relation
from pyreason.matching.phrases import Phrase

_MOST_COMPARED = 12
_LEAST_SHORTENING = 0.5
_NEGATED_OPPOSITES = Link(0.85, Relation.SYNONYM)
_FILLS_A_BLANK = (Kind.PERSON, Kind.PRONOUN, Kind.NOUN, Kind.BLANK, Kind.THING, Kind.ADJECTIVE)
_ANYONE = frozenset(["someone", "somebody", "anyone", "anybody", "others", "they", "them"])


class Substitution(NamedTuple):
    link: Link
    left: Word
    right: Word


class Alignment:
    """`pairs` are items that stand for each other, and `rests` each side's items that nothing stands for.

    `substitutions` are the links between paired words that differ; `contrasts`, links between words left unpaired.
    """

    def __init__(self, left: Phrase, right: Phrase, links: Links) -> None:
        self.phrases = (left, right)
        self.pairs: list[tuple[Item, Item]] = []
        self.substitutions: list[Substitution] = []
        self.contrasts: list[Substitution] = []
        self.filled_blanks = self.filled_things = self.people_as_nouns = self.changed_pronouns = 0
        lefts, rights = list[Item](), right.items.copy()
        keys = right.keys.copy()
        for item in left.items:
            if item.key in keys:
                index = keys.index(item.key)
                del keys[index]
                self.pairs.append((item, rights.pop(index)))
            else:
                lefts.append(item)
        self.rests = (lefts, rights)
        if lefts and rights and len(lefts) <= _MOST_COMPARED >= len(rights):
            self._pair_linked_words(links)
        for side in (0, 1):
            if self.rests[side] and self.pairs and not self.rests[1 - side]:
                self._pair_shortened_compounds(side, links)
        if lefts and rights:
            self._pair_stand_ins(0)
            self._pair_stand_ins(1)

    def pair_as_synonyms(self, contrast: Substitution) -> None:
        self.contrasts.remove(contrast)
        self.substitutions.append(contrast._replace(link=_NEGATED_OPPOSITES))
        for rest, word in zip(self.rests, (contrast.left, contrast.right), strict=True):
            rest[:] = [item for item in rest if item.word.text != word.text]

    def _pair_linked_words(self, links: Links) -> None:
        lefts, rights = map(_units, self.phrases, self.rests)
        linked = [
            (Substitution(link, one, other), ones, others)
            for one, ones in lefts
            for other, others in rights
            if (link := links.between(one, other)).relation
        ]
        if len(linked) > 1:
            linked.sort(key=lambda found: found[0].link.score * (len(found[1]) + len(found[2])), reverse=True)
        for substitution, ones, others in linked:
            if all(item in self.rests[0] for item in ones) and all(item in self.rests[1] for item in others):
                if substitution.link.score < LEAST_SCORE:
                    self.contrasts.append(substitution)
                    continue
                self.substitutions.append(substitution)
                self.pairs.append((ones[0], others[0]))
                for rest, items in zip(self.rests, (ones, others), strict=True):
                    rest[:] = [item for item in rest if item not in items]

    def _pair_shortened_compounds(self, side: int, links: Links) -> None:
        """A word may stand for a compound that holds it: "floss" for "dental floss", but not "dog" for "hot dog"."""
        rest = self.rests[side]
        for compound, items in self.phrases[side].compounds:
            shared = [pair[1 - side] for pair in self.pairs if pair[side] in items]
            if shared and any(item in rest for item in items):
                shorter = [word for word, covered in self.phrases[1 - side].compounds if covered == shared]
                for word in [shared[0].word] if len(shared) == 1 else shorter:
                    if (link := links.between(compound, word)).score >= _LEAST_SHORTENING:
                        self.substitutions.append(Substitution(link, *((word, compound) if side else (compound, word))))
                        rest[:] = [item for item in rest if item not in items]

    def _pair_stand_ins(self, side: int) -> None:
        """Pronouns and placeholders stand for people, and a blank for whatever the other phrase has in its slot."""
        own, others = self.rests[side], self.rests[1 - side]
        for item in own.copy():
            if item.kind is Kind.BLANK or item.kind is Kind.THING:
                fillers = [other for other in others if other.kind in _FILLS_A_BLANK and other.slot == item.slot]
                self.filled_blanks += bool(fillers) and item.kind is Kind.BLANK
                self.filled_things += bool(fillers) and item.kind is Kind.THING
            elif item.kind is Kind.PRONOUN or (
                item.kind is Kind.PERSON and int(item.key[1:]) not in self.phrases[side].names
            ):
                fillers = [other for other in others if other.slot == item.slot and _stands_for(item, other)][:1]
                for other in fillers:
                    self.people_as_nouns += other.kind is Kind.NOUN
                    self.changed_pronouns += other.kind is item.kind and _ANYONE.isdisjoint((item.key, other.key))
            else:
                continue
            if fillers:
                own.remove(item)
                others[:] = [other for other in others if other not in fillers]
                self.pairs.append((fillers[-1], item) if side else (item, fillers[-1]))


def _stands_for(item: Item, other: Item) -> bool:
    if other.kind is Kind.NOUN:
        return other.word.is_person
    return other.kind is Kind.PRONOUN or (item.kind is Kind.PRONOUN and other.kind is Kind.PERSON)


def _units(phrase: Phrase, rest: list[Item]) -> list[tuple[Word, list[Item]]]:
    """What may be linked, with the unpaired items that it covers: single words, and compounds."""
    units = [(item.word, [item]) for item in rest if item.kind > Kind.PRONOUN]
    for compound, items in phrase.compounds:
        if unpaired := [item for item in items if item in rest]:
            units.append((compound, unpaired))
    return units
