"""People in phrases: names, ATOMIC's placeholders, and the roles that tie them together."""

import re
from typing import TYPE_CHECKING, NamedTuple

from pyreason.matching.grammar import (
    ARTICLES,
    AUXILIARIES,
    BE,
    CLITICS,
    CONTRACTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    GET,
    HAVE,
    MODALS,
)

if TYPE_CHECKING:
    from pyreason.matching.lexicon import Lexicon

BLANK = "___"
_TOKEN = re.compile(
    r"""(?<![^\W_])person[ _]?[xyz](?:['\u2019]?s)?(?![^\W_])
    | _{2,}
    | (?<![^\W_])-\d+(?:[.,]\d+)* | \d+(?:[.,:/]\d+)*(?:(?:st|nd|rd|th)\b)?
    | [^\W\d_]+(?:['\u2019][^\W\d_]+)?
    | [^\w\s.,;:!?'"()/\u2018\u2019\u201c\u201d-]""",
    re.IGNORECASE | re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"person[ _]?([xyz])('?s)?")
_ROLE_LETTERS = "xyz"
_ANONYMOUS_FORMS = ("someone", "someone else", "another person")
_AFTER_A_SUBJECT = AUXILIARIES | HAVE | MODALS | CONTRACTIONS.keys() | {"and", "never"}
_BEFORE_A_PLACE = ("in", "on", "at", "near")


class Mention(NamedTuple):
    """A person at `place` among a phrase's tokens. Role 0 is PersonX, who acts. A placeholder has no `name`."""

    place: int
    role: int
    name: str | None


class Tokens(NamedTuple):
    """A phrase's tokens in lower case, where each lies in the text, and the people among them."""

    words: list[str]
    spans: list[tuple[int, int]]
    people: list[Mention]


def tokens_of(text: str) -> Tokens:
    """Clitics such as `'s` and `n't` are tokens of their own."""
    from pyreason.matching.lexicon import shipped_lexicon

    words, spans, people = list[str](), list[tuple[int, int]](), list[Mention]()
    for found in _TOKEN.finditer(text):
        word, (start, end) = found[0].lower().replace("\u2019", "'"), found.span()
        clitic = ""
        if placeholder := word.startswith("person") and _PLACEHOLDER.fullmatch(word):
            people.append(Mention(len(words), _ROLE_LETTERS.index(placeholder[1]), None))
            clitic = placeholder[2] or ""
        elif "'" in word and word not in CONTRACTIONS:
            clitic = next((ending for ending in CLITICS if word.endswith(ending) and word != ending), "")
        words.append(word.removesuffix(clitic))
        spans.append((start, end - len(clitic)))
        if clitic:
            words.append(CLITICS.get(clitic, "'s"))
            spans.append((end - len(clitic), end))
    tokens = Tokens(words, spans, people)
    if len(words) > 1:
        _add_names(tokens, text, shipped_lexicon())
    return tokens


def anonymous(text: str) -> str:
    """The form in which a phrase is encoded.

    >>> anonymous("Alex thanks Jesse"), anonymous("PersonX gives PersonY PersonX's ___")
    ('someone thanks someone else', 'someone gives someone else their something')
    """
    words, spans, people = tokens_of(text)
    changes = {spans[place]: "something" for place, word in enumerate(words) if word.startswith("__")}
    for order, (place, role, _) in enumerate(people):
        if order and people[0].role == role and words[place + 1 : place + 2] == ["'s"]:
            changes[spans[place][0], spans[place + 1][1]] = "their"
        else:
            changes[spans[place]] = _ANONYMOUS_FORMS[min(role, 2)]
    return _changed(text, changes)


def restore_names(text: str, asked: str, matched: str) -> str:
    """Put the names of `asked` in `text`, for the placeholders and the blank that stand for them in `matched`.

    >>> restore_names("PersonY hugs PersonX", "Alex thanks Jesse", "PersonX thanks PersonY")
    'Jesse hugs Alex'
    """
    roles = {role for _, role, name in tokens_of(matched).people if name is None}
    names = {role: name for _, role, name in reversed(tokens_of(asked).people) if name}
    if not roles or not names:
        return text
    words, spans, people = tokens_of(text)
    changes = {}
    for place, role, name in people:
        if name is None and role in names:
            lacks_apostrophe = text[spans[place][1] :].startswith(("s", "S"))
            changes[spans[place]] = names[role] + "'" * lacks_apostrophe
    spare = [name for role, name in names.items() if role not in roles]
    if BLANK in matched and len(spare) == 1:
        changes |= {spans[place]: spare[0] for place, word in enumerate(words) if word.startswith("__")}
    return _changed(text, changes)


def _changed(text: str, changes: dict[tuple[int, int], str]) -> str:
    for (start, end), new in sorted(changes.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _add_names(tokens: Tokens, text: str, lexicon: "Lexicon") -> None:
    """Add names and the bare letters X, Y and Z to the people. A name's role follows from the order of mention."""
    words, spans, people = tokens
    for place, word in enumerate(words):
        if word in ("x", "y", "z") and _is_letter_for_a_person(words, place, text[spans[place][1] :], lexicon):
            people.append(Mention(place, _ROLE_LETTERS.index(word), None))
            people.sort()
    names = _name_places(tokens, text, lexicon)
    if names and _has_verb(words, names, lexicon):
        order = list(dict.fromkeys(words[place] for place in names))
        if len(order) > 1 and _is_passive_agent(words, next(place for place in names if words[place] == order[1])):
            order[:2] = order[1::-1]
        taken = {mention.role for mention in people}
        roles = dict(zip(order, (role for role in range(len(order) + 3) if role not in taken), strict=False))
        people += [Mention(place, roles[words[place]], text[slice(*spans[place])]) for place in names]
        people.sort()


def _name_places(tokens: Tokens, text: str, lexicon: "Lexicon") -> list[int]:
    words, spans, people = tokens
    capitals = [text[start:end].istitle() and end - start > 1 for start, end in spans]
    placeholders = {mention.place for mention in people}
    first = not placeholders & {0} and _opens_with_a_name(words, capitals, lexicon)
    if not first and not any(capitals[1:]):
        return []
    places = [0] if first else []
    for place in range(1, len(words)):
        if place in placeholders or words[place - 1] in DETERMINERS or _in_compound(words, place, lexicon):
            continue
        entry = lexicon.word(words[place])
        if not capitals[place]:
            is_name = first and not capitals[0] and entry.is_given_name and not entry.is_common
        elif words[place - 1] in _BEFORE_A_PLACE and words[place + 1 : place + 2] != ["'s"]:
            is_name = entry.is_given_name and not entry.is_place
        else:
            # Where only names have capitals, an ordinary word with one is a name too, such as Rose.
            may_be_new = not entry.is_common or (first and not capitals[1] and entry.text not in FUNCTION_WORDS)
            is_name = entry.is_given_name or (may_be_new and not entry.is_proper and not placeholders)
        if is_name:
            places.append(place)
    return places


def _opens_with_a_name(words: list[str], capitals: list[bool], lexicon: "Lexicon") -> bool:
    """Any word may have a capital at the start, so a name must also stand as the subject."""
    entry, after = lexicon.word(words[0]), lexicon.word(words[1])
    if entry.is_common and not capitals[0]:
        return False
    acts = after.text in _AFTER_A_SUBJECT or (after.is_inflected_verb and not after.text.endswith("ing"))
    if not capitals[0]:
        is_name = entry.is_given_name and acts
    elif entry.is_given_name or not (entry.is_common or entry.is_proper):
        is_name = acts or after.text == "'s" or after.parts[:1] == "r" or (len(words) > 2 and after.parts[:1] == "v")
        is_name |= capitals[1:3] == [False, True] and after.text not in FUNCTION_WORDS
    else:
        # A place or an ordinary word may be a name too: "Devon smiled", "Pat thanks Lee".
        is_past = after.is_participle and after.text not in AUXILIARIES and not entry.is_common
        is_name = acts and (is_past or capitals[1:3] == [False, True]) and entry.text not in FUNCTION_WORDS
        is_name &= not (entry.is_proper and after.text in BE)
    return is_name and not _in_compound(words, 0, lexicon)


def _in_compound(words: list[str], place: int, lexicon: "Lexicon") -> bool:
    return any(
        " ".join(words[start : start + 2]) in lexicon.numbers
        for start in (place - 1, place)
        if 0 <= start < len(words) - 1
    )


def _is_letter_for_a_person(words: list[str], place: int, rest: str, lexicon: "Lexicon") -> bool:
    neighbours = [lexicon.word(word) for word in words[place + 1 : place + 2]]
    in_compound = any(f"{words[place]} {lemma}" in lexicon.numbers for word in neighbours for lemma in word.lemmas)
    beside_number = any(word[-1].isdigit() for word in words[max(place - 1, 0) : place + 2])
    is_a_thing = rest.startswith("-") or (place > 0 and words[place - 1] in ARTICLES)
    return not (in_compound or beside_number or is_a_thing) and _has_verb(words, [place], lexicon)


def _has_verb(words: list[str], skipped: list[int], lexicon: "Lexicon") -> bool:
    return any("v" in lexicon.word(word).parts for place, word in enumerate(words) if place not in skipped)


def _is_passive_agent(words: list[str], place: int) -> bool:
    return (
        words[place - 1] == "by"
        and words[place - 2] not in BE
        and any(word in BE or word in GET for word in words[:place])
    )
