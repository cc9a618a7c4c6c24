"""Ways in which two texts that share their words say different things."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyreason.language.terms import Compound
from pyreason.matching.lexicon import shipped_lexicon
from pyreason.matching.links import Relation, shipped_links
from pyreason.matching.numbers import with_numerals

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_DENYING_VERBS = frozenset({"deny", "refuse", "fail"})
_DENYING_WORDS = frozenset({"no", "nobody", "nothing", "none", "neither"})
_SUBJECTS, _OBJECTS = frozenset({"nsubj"}), frozenset({"dobj", "nsubjpass"})


def contradiction(given: "Doc", claim: "Doc") -> Compound | None:
    """The first that is found."""
    places: dict[str, list[Token]] = {}
    for token in given:
        places.setdefault(token.lemma_.lower(), []).append(token)
    claimed = {token.lemma_.lower() for token in claim}
    found = (each for token in claim for each in _against(token, places, claimed))
    return next(found, None)


def _against(token: "Token", places: dict[str, list["Token"]], claimed: set[str]) -> Iterator[Compound]:
    if same := places.get(token.lemma_.lower()):
        is_stated = token.pos_ in ("VERB", "ADJ") or token.dep_ == "attr"
        if is_stated and all(_is_denied(other) != _is_denied(token) for other in same):
            yield Compound("denied", (token.lower_,))
        if all(_are_swapped(token, other) for other in same):
            yield Compound("swapped", (token.lower_,))
        return
    # A word that the given text lacks is compared with those that stand where it would.
    neighbours = {own.lemma_.lower() for own in _ties(token)}
    for other in (other for lemma in sorted(neighbours) for own in places.get(lemma, ()) for other in _ties(own)):
        if other.lemma_.lower() not in claimed and _is_denied(other) == _is_denied(token) and _exclude(token, other):
            yield Compound("excludes", (other.lower_, token.lower_))


def _ties(token: "Token") -> list["Token"]:
    return [own for own in (token.head, *token.children) if own.i != token.i and not own.is_punct]


def _is_denied(token: "Token") -> bool:
    """A complement is denied with its `be`, and a verb by `fails to` and the like."""
    if token.dep_ in ("acomp", "attr") and _is_denied(token.head):
        return True
    if token.dep_ in ("xcomp", "ccomp") and token.head.lemma_ in _DENYING_VERBS:
        return True
    arguments = (child for child in token.children if child.dep_ in _SUBJECTS | _OBJECTS)
    denied_argument = any(own.lower_ in _DENYING_WORDS for child in arguments for own in (child, *child.lefts))
    return denied_argument or any(child.dep_ == "neg" and not _is_not_only(child) for child in token.children)


def _is_not_only(negation: "Token") -> bool:
    return negation.doc[negation.i + 1 : negation.i + 2].text.lower() in ("only", "just")


def _are_swapped(verb: "Token", other: "Token") -> bool:
    def filling(head: "Token", roles: frozenset[str]) -> set[str]:
        return {child.lemma_.lower() for child in head.children if child.dep_ in roles}

    doers, done_to = filling(verb, _SUBJECTS), filling(verb, _OBJECTS)
    return bool(doers & filling(other, _OBJECTS) and done_to & filling(other, _SUBJECTS) and doers != done_to)


def _exclude(one: "Token", other: "Token") -> bool:
    """Opposites in WordNet, or two counts."""
    lexicon = shipped_lexicon()
    if one.dep_ == other.dep_ == "nummod":
        return with_numerals([one.lower_]) != with_numerals([other.lower_])
    are_alike = one.pos_ == other.pos_ and one.pos_ in ("VERB", "ADJ", "ADV", "NOUN")
    words = lexicon.word(one.lower_), lexicon.word(other.lower_)
    return are_alike and shipped_links().between(*words).relation is Relation.OPPOSITE
