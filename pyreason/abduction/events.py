"""The events that a context tells of, and the relation that a question asks for."""

import re
from collections.abc import Iterator
from itertools import pairwise
from types import MappingProxyType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_CLAUSES = frozenset({"ROOT", "conj", "advcl", "ccomp", "parataxis"})
_LEFT_OUT = frozenset({"cc", "mark", "punct"})
_MOST_EVENTS = 8

# The first pattern that a question holds decides.
_RELATIONS = MappingProxyType(
    {
        r"\b(before|beforehand|first|prior)\b": "need",
        r"\bwhy\b|\b(cause|reason|intend|intent|intention|motive)\b": "intent",
        r"\bdescribe|\b(kind|type|sort) of\b|\bseen as\b": "attr",
        r"\b(feel|feels|feeling|felt|react)\b": "react",
        r"\bhappen|\b(effect|result)\b": "effect",
        r"\b(want|wants|next|after|afterwards|now)\b": "want",
        r"\bneed": "need",
        r"\bdo\b": "want",
    }
)
_OF_OTHERS = frozenset({"react", "effect", "want"})
SOCIAL_RELATIONS = frozenset([f"x_{name}" for name in _RELATIONS.values()] + [f"o_{name}" for name in _OF_OTHERS])


def events_of(doc: "Doc") -> list[str]:
    """Each clause, with the subject that it shares with an earlier one."""
    verbs = [token for token in doc if _heads_clause(token)]
    events = [event for verb in verbs if (event := _clause(verb))]
    return list(dict.fromkeys(events))[:_MOST_EVENTS]


def relation_asked(context: "Doc", asked: str) -> str:
    """One of ATOMIC's nine. The first subject of the context is PersonX, and anyone else is among the others."""
    lowered = asked.lower()
    aspect = next((name for pattern, name in _RELATIONS.items() if re.search(pattern, lowered)), "effect")
    first = next(iter(people_in(context)), None)
    is_about_others = person_asked(context, asked) not in (None, first)
    return f"{'o' if is_about_others and aspect in _OF_OTHERS else 'x'}_{aspect}"


def person_asked(context: "Doc", asked: str) -> str | None:
    names = {"Others", "others", *people_in(context)}
    return next((word for word in re.findall(r"\w+", asked)[1:] if word in names), None)


def people_in(context: "Doc") -> list[str]:
    return [token.text for token in context if _is_name(token)]


def objects_of(choice: str) -> list[str]:
    """The words that cannot be its subject. What Alex wants may be to thank Jesse, but not to thank Alex."""
    return re.findall(r"\w+", choice)[1:]


def _is_name(token: "Token") -> bool:
    is_subject = token.dep_.startswith("nsubj") and token.pos_ != "PRON"
    return token.text[0].isupper() and (token.pos_ == "PROPN" or is_subject)


def _heads_clause(token: "Token") -> bool:
    return token.dep_ == "ROOT" or (
        token.dep_ in _CLAUSES and token.pos_ in ("VERB", "AUX") and not _is_infinitive(token)
    )


def _is_infinitive(token: "Token") -> bool:
    return any(child.tag_ == "TO" for child in token.children)


def _clause(verb: "Token") -> str:
    tokens, sharer = list(_own_tokens(verb)), verb
    while not _subjects(sharer) and sharer.head != sharer:
        sharer = sharer.head
    shared = [] if sharer == verb else [token for subject in _subjects(sharer) for token in subject.subtree]
    words = [*shared, *sorted(tokens, key=lambda token: token.i)]
    while len(words) > 1 and words[-1].dep_ in _LEFT_OUT:
        words.pop()
    gaps = ["" if later.i == word.i + 1 and not word.whitespace_ else " " for word, later in pairwise(words)]
    return "".join(word.text + gap for word, gap in zip(words, [*gaps, ""], strict=True)).strip()


def _subjects(verb: "Token") -> list["Token"]:
    return [child for child in verb.children if child.dep_.startswith("nsubj")]


def _own_tokens(verb: "Token") -> Iterator["Token"]:
    pending = [verb]
    while pending:
        yield (token := pending.pop())
        for child in token.children:
            if not _heads_clause(child) and not (token == verb and child.dep_ in _LEFT_OUT):
                pending.append(child)
