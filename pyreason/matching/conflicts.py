"""Differences that rule a match out, however alike two phrases are otherwise. Each is given as a reason."""

from itertools import combinations

from pyreason.matching import grammar
from pyreason.matching.alignment import Alignment, Substitution
from pyreason.matching.items import SUBJECT, Item, Kind
from pyreason.matching.links import Relation
from pyreason.matching.phrases import Phrase

_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")
_EXCHANGEABLE = frozenset([Kind.PERSON, Kind.PRONOUN, Kind.NOUN, Kind.VERB, Kind.ADJECTIVE])
_SWAPPED = "the roles are swapped"
_NEGATED = "only one is negated"


def plain_conflict(left: Phrase, right: Phrase) -> str | None:
    """What shows without pairing the words."""
    if not (left.words and right.words):
        return "there are no words to compare"
    if left.numbers != right.numbers and left.numbers + right.numbers != ["1"]:
        return "the numbers differ"
    if left.ordinals and right.ordinals and left.ordinals != right.ordinals:
        return "the numbers differ"
    for ones, others in grammar.CONTRASTING_CLASSES:
        for first, second in ((left.words, right.words), (right.words, left.words)):
            each_has_its_own = not (ones.isdisjoint(first) or others.isdisjoint(second))
            if each_has_its_own and ones.isdisjoint(second) and others.isdisjoint(first):
                return f"the words differ: {min(ones.intersection(first))} / {min(others.intersection(second))}"
    if left.names and right.names and any(right.names.get(role, name) != name for role, name in left.names.items()):
        return _SWAPPED if set(left.names.values()) == set(right.names.values()) else "the people differ"
    return None


def aligned_conflict(alignment: Alignment) -> str | None:
    left, right = alignment.phrases
    opposites = [found for found in alignment.contrasts if found.link.relation is Relation.OPPOSITE]
    if (left.negations - right.negations) % 2 and not _denial_is_paired(alignment):
        if len(opposites) != 1 or not _differs_by_negation(opposites[0]):
            return _NEGATED
        alignment.pair_as_synonyms(opposites[0])
    elif opposites:
        return f"opposites: {opposites[0].left.text} / {opposites[0].right.text}"
    return (
        _opposite_directions(alignment)
        or _changed_voice(alignment)
        or _changed_roles(alignment)
        or _transposed_words(alignment)
        or _being_for_having(alignment)
        or _unrealised_action(alignment)
    )


def _denial_is_paired(alignment: Alignment) -> bool:
    """As in "rarely" and "infrequently", or "no matter" and "regardless"."""
    return any(
        link.score >= 0.5 and not grammar.DENIALS.isdisjoint(f"{one.text} {other.text}".split())
        for link, one, other in alignment.substitutions
    )


def _differs_by_negation(opposites: Substitution) -> bool:
    """As "unsafe" does from "safe", so that it says the same as "not safe"."""
    short, long = sorted((opposites.left.text, opposites.right.text), key=len)
    return long.removesuffix(short).strip() in _NEGATIVE_PREFIXES


def _opposite_directions(alignment: Alignment) -> str | None:
    left, right = (phrase.directions for phrase in alignment.phrases)
    if left != right:
        for one in sorted(left - right):
            for other in sorted(right - left):
                if frozenset((one, other)) in grammar.OPPOSITES:
                    return f"opposites: {one} / {other}"
    return None


def _changed_voice(alignment: Alignment) -> str | None:
    for pair in alignment.pairs:
        if pair[0].is_passive != pair[1].is_passive:
            passive, other = pair if pair[0].is_passive else pair[::-1]
            is_one_verb = other.kind is passive.kind and not other.word.lemmas.keys().isdisjoint(passive.word.lemmas)
            if is_one_verb and not other.word.is_participle:
                return "only one is passive"
    return None


def _unrealised_action(alignment: Alignment) -> str | None:
    """One phrase only wants, refuses, stops or ought to do what the other does."""
    for phrase, rest, other_rest in zip(alignment.phrases, alignment.rests, alignment.rests[::-1], strict=True):
        for item in rest:
            if item.key in grammar.UNREALISING_MODALS or (phrase.governed_by(item) or item) not in rest:
                is_answered = any(Kind.VERB <= other.kind <= Kind.ADJECTIVE for other in other_rest)
                if not is_answered and grammar.ASPECT_VERBS.isdisjoint(item.word.lemmas):
                    return f"only one has: {item.word.text}"
    return None


def _being_for_having(alignment: Alignment) -> str | None:
    for rest, other_rest, other in zip(alignment.rests, alignment.rests[::-1], alignment.phrases[::-1], strict=True):
        only_has = len(rest) == 1 and rest[0].key in grammar.HAVE and not other_rest
        if only_has and not alignment.substitutions and not grammar.BE.isdisjoint(other.words):
            return "one is what the other has"
    return None


def _transposed_words(alignment: Alignment) -> str | None:
    """This needs no parts of speech, which are unsure in "from home to work"."""
    left, right = alignment.phrases
    if any(alignment.rests) or len(left.words) != len(right.words) or left.coordinators:
        return None
    moved = [(one, other) for one, other in alignment.pairs if one.place != other.place]
    if len(moved) != 2 or {one.place for one, _ in moved} != {other.place for _, other in moved}:
        return None
    kinds, are_adjacent = {one.kind for one, _ in moved}, abs(moved[0][0].place - moved[1][0].place) == 1
    return _SWAPPED if kinds <= _EXCHANGEABLE and not (are_adjacent and kinds == {Kind.ADJECTIVE}) else None


def _changed_roles(alignment: Alignment) -> str | None:
    left, right = alignment.phrases
    unpaired = [{item.slot for item in rest if item.kind is Kind.PERSON} for rest in alignment.rests]
    if (unpaired[0] and unpaired[1]) or alignment.changed_pronouns > 1:
        return "the roles differ"
    nouns = [pair for pair in alignment.pairs if max(pair[0].kind, pair[1].kind) <= Kind.THING]
    if left.has_verb and right.has_verb:
        for one, other in nouns:
            if one.kind is Kind.PERSON and (one.slot == SUBJECT) != (other.slot == SUBJECT):
                return _SWAPPED
    may_be_listed = bool(left.coordinators and right.coordinators)
    return _SWAPPED if any(_are_exchanged(*two, may_be_listed) for two in combinations(nouns, 2)) else None


def _are_exchanged(first: tuple[Item, Item], second: tuple[Item, Item], may_be_listed: bool) -> bool:
    if first[0].slot != second[1].slot or first[1].slot != second[0].slot or first[0].key == second[0].key:
        return False
    is_reordered = (first[0].place < second[0].place) != (first[1].place < second[1].place)
    return first[0].slot != second[0].slot or (is_reordered and not may_be_listed)
