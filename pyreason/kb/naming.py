"""From a relation as data spells it to its predicate's name."""

import re
import unicodedata
from types import MappingProxyType

from pyreason.kb.relations import KNOWN_RELATIONS
from pyreason.kb.reserved import RESERVED_NAMES

_SEPARATORS = r"[\s_/.:-]"
_KNOWN_BY_LETTERS = MappingProxyType({name.replace("_", ""): name for name in KNOWN_RELATIONS})


def known_relation(spelling: str) -> str | None:
    """The ConceptNet or ATOMIC relation that is spelled so, in any letter case.

    >>> known_relation("/r/IsA"), known_relation("XINTENT"), known_relation("likes")
    ('is_a', 'x_intent', None)
    """
    return _KNOWN_BY_LETTERS.get(bare_spelling(spelling))


def predicate_name(spelling: str) -> str:
    """A relation in snake_case; empty if it has no letter or digit. One that Prolog has taken gets `kb_` in front.

    >>> predicate_name("locatedIn"), predicate_name("Length")
    ('located_in', 'kb_length')
    """
    if known := known_relation(spelling):
        return known
    parted = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", _without_prefix(spelling))
    # `\w` would drop the combining marks that are vowels in many scripts.
    letters = [sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in parted.lower()]
    name = "_".join("".join(letters).split())
    return f"kb_{name}" if name in RESERVED_NAMES else name


def bare_spelling(spelling: str) -> str:
    """What two spellings of one relation have in common."""
    return re.sub(_SEPARATORS, "", _without_prefix(spelling).lower())


def _without_prefix(spelling: str) -> str:
    return re.sub(r"^/[rR]/", "", unicodedata.normalize("NFC", spelling))
