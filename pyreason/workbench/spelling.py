"""The symbols that a text may be a slip for. No encoder is loaded, and the symbol table is not scanned."""

from collections.abc import Iterator
from functools import cached_property
from string import ascii_lowercase

from pyreason.engine.theory import Theory
from pyreason.language.terms import Compound, String, Term, arguments, subterms

_SHORTEST_WITH_TYPOS = 3
_LONGEST_WITH_TYPOS = 40


class Spelling:
    """Knows the atoms of the knowledge base and of the program's heads."""

    def __init__(self, theory: Theory) -> None:
        self._theory = theory

    def is_known(self, text: str) -> bool:
        return self._theory.kb.symbols.find(text) is not None or text in self._in_heads

    def as_atom(self, constant: Term) -> str | None:
        """The known atom that a string or a number reads like. Nodes are atoms, so neither finds one."""
        text = meant_atom(constant)
        return text if text is not None and self.is_known(text) else None

    def other_forms(self, text: str) -> list[str]:
        """Known texts that differ in case, underscores, number or article."""
        return self._known([*_forms(text), *_forms(_plain(text))], text)

    def respellings(self, text: str) -> list[str]:
        """The other forms, and then known texts that differ by one letter."""
        return self._known([*self.other_forms(text), *_typos(text), *_typos(_plain(text))], text)

    def _known(self, candidates: list[str], text: str) -> list[str]:
        return [other for other in dict.fromkeys(candidates) if other != text and self.is_known(other)]

    @cached_property
    def _in_heads(self) -> set[str]:
        heads = (clause.head for clause in self._theory.program.clauses)
        return {part for head in heads for part in subterms(arguments(head)) if isinstance(part, str)}


def meant_atom(constant: Term) -> str | None:
    """The atom that was likely meant by a string, a number, or hyphenated words that lack their quotes."""
    match constant:
        case String():
            return constant.text
        case int() | float():
            return str(constant)
        case Compound("-", parts) if len(parts) == 2:
            left, right = (part if isinstance(part, str) else meant_atom(part) for part in parts)
            return f"{left}-{right}" if left and right else None
    return None


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("_", " ").split())


def _forms(text: str) -> Iterator[str]:
    first, _, rest = text.partition(" ")
    for bare in (text, rest) if first in ("a", "an", "the", "to") and rest else (text,):
        yield from (bare, bare.removesuffix("s"), bare.removesuffix("es"), bare + "s", bare.replace(" ", "_"))
        yield from (bare.capitalize(), bare.replace("-", " "), f"to {bare}")
        if bare.endswith("ies"):
            yield bare.removesuffix("ies") + "y"


def _typos(text: str) -> Iterator[str]:
    if not _SHORTEST_WITH_TYPOS <= len(text) <= _LONGEST_WITH_TYPOS:
        return
    splits = [(text[:place], text[place:]) for place in range(len(text))]
    yield from (start + rest[1] + rest[0] + rest[2:] for start, rest in splits[:-1])
    yield from (start + letter + rest for start, rest in [*splits, (text, "")] for letter in ascii_lowercase + " ")
    yield from (start + rest[1:] for start, rest in splits)
    yield from (start + letter + rest[1:] for start, rest in splits for letter in ascii_lowercase)
