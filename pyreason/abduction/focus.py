"""What a question asks for, without its subject matter."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_OPEN = frozenset({"what", "which"})
_ASKING = _OPEN | {"who", "whom", "whose", "where", "when", "why", "how"}
_CARRIERS = frozenset({"name", "kind", "type", "sort", "one", "brand", "species", "breed", "part"})
_FINITE = frozenset({"VBZ", "VBD", "VBP", "MD"})
_NOUNS = frozenset({"NOUN", "PROPN"})


def focus_of(question: "Doc") -> str:
    """`Which French city has ...?` asks `what city?`, and `What does NASA stand for?` asks `what does it stand for?`"""
    tokens = [token for token in question if not token.is_punct and not token.is_space]
    start = next((place for place, token in enumerate(tokens) if token.lower_ in _ASKING), None)
    if start is None:
        return _for_noun(tokens[1:]) or question.text.lower()
    word, rest = tokens[start].lower_, tokens[start + 1 :]
    if word not in _OPEN:
        has_degree = word == "how" and rest and rest[0].pos_ not in ("AUX", "VERB")
        return f"how {rest[0].lower_}?" if has_degree else f"{word}?"
    if not rest:
        return _for_verb(tokens)
    if rest[0].lemma_ == "be" or rest[0].norm_ == "'s":
        return "what is it?" if _is_bare_term(rest[1:]) else _for_noun(rest[1:]) or "what is it?"
    if rest[0].pos_ == "AUX" or rest[0].lemma_ == "do":
        return _for_verb(rest[1:])
    if rest[0].tag_ in ("VBZ", "VBD"):
        return f"what {rest[0].lower_} it?"
    return _for_noun(rest) or "what?"


def _is_bare_term(tokens: Sequence["Token"]) -> bool:
    """Whether a term is named and nothing is asked of it, as in `What is an atom?`"""
    if any(token.tag_ in ("POS", "JJS", "RBS", "IN", "WDT", "WP", "TO") for token in tokens):
        return False
    return not tokens or tokens[0].lower_ != "the" or len(tokens) <= 3 or all(own.is_title for own in tokens[1:])


def _for_noun(tokens: Sequence["Token"]) -> str | None:
    """The last noun of the first run of them that names a thing, and is no owner or mere carrier."""
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        goes_on = following is not None and (following.pos_ in _NOUNS or following.tag_ == "POS")
        is_modifier = token.dep_ in ("compound", "nmod", "poss") and following is not None
        carries = token.lemma_.lower() in _CARRIERS and following is not None and following.lower_ == "of"
        is_asked_owner = token is tokens[0] and following is not None and following.tag_ == "POS"
        # The tagger takes some nouns, such as `mammal`, for adjectives.
        is_noun = token.pos_ in _NOUNS or (token.tag_ == "JJ" and (following is None or following.tag_ in _FINITE))
        if is_noun and (is_asked_owner or not (goes_on or is_modifier or carries)):
            return f"what {token.lemma_.lower()}?"
    return None


def _for_verb(tokens: Sequence["Token"]) -> str:
    verb = next((token for token in tokens if token.dep_ == "ROOT" and token.pos_ == "VERB"), None)
    if tokens and tokens[-1].pos_ == "ADP" and len(tokens) > 1:
        return f"what does it {tokens[-2].lower_} {tokens[-1].lower_}?"
    return f"what does it {(verb or tokens[-1]).lemma_.lower()}?" if tokens else "what?"
