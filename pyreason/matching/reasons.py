"""The reason for a score that the network gave."""

from types import MappingProxyType

from pyreason.matching.alignment import Alignment, Substitution
from pyreason.matching.evidence import CONTENT
from pyreason.matching.items import Item, Kind
from pyreason.matching.links import Relation

_NAMED = CONTENT | {Kind.LIGHT_VERB}
_RELATION_NAMES = MappingProxyType(
    {
        Relation.SYNONYM: "synonyms",
        Relation.SIMILAR: "similar words",
        Relation.RELATED: "related words",
        Relation.DERIVED: "words of one root",
        Relation.NARROWER: "one is a kind of the other",
        Relation.SIBLING: "two of a kind",
        Relation.OPPOSITE: "opposites",
        Relation.INFLECTED: "forms of one word",
        Relation.MISSPELT: "spellings of one word",
    }
)


def reason_for(alignment: Alignment, score: float) -> str:
    """The difference that matters most."""
    lefts, rights = (" ".join(item.word.text for item in rest if item.kind in _NAMED) for rest in alignment.rests)
    weakest = min(alignment.substitutions, key=lambda found: found.link.score, default=None)
    if lefts and rights:
        return _named(alignment.contrasts[0]) if alignment.contrasts else f"the words differ: {lefts} / {rights}"
    if weakest and (weakest.link.score < 0.5 or not (lefts or rights)):
        is_doubtful = weakest.link.relation in (Relation.SYNONYM, Relation.INFLECTED) and score < 0.5
        return _named(weakest) + ", but not in the usual sense" * (is_doubtful and weakest.link.score < 0.5)
    if rest := lefts or rights or " ".join(_shown(item) for rest in alignment.rests for item in rest):
        return f"only one has: {rest}"
    if alignment.filled_blanks:
        return "the same once the blank is filled"
    return "the same but for function words and people" if score >= 0.5 else "the same words, put together differently"


def _named(substitution: Substitution) -> str:
    return f"{_RELATION_NAMES[substitution.link.relation]}: {substitution.left.text} / {substitution.right.text}"


def _shown(item: Item) -> str:
    return "another person" if item.kind is Kind.PERSON else item.word.text
