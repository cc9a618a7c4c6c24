"""Ground terms as integers."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from pyreason.arrays import Ints
from pyreason.kb.store import KnowledgeBase
from pyreason.language.terms import Term
from pyreason.language.writing import term_text


class Constants:
    """The knowledge base's symbols keep their ids, and every other ground term is numbered after them."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._symbols = kb.symbols
        self._inherited: Constants | None = None
        self._first = len(kb.symbols)
        self._ids: dict[object, int] = {}
        self.added: list[Term] = []

    def extension(self) -> "Constants":
        """A table that starts as this one, and whose additions are forgotten with it."""
        extended = copy(self)
        extended._inherited, extended._first, extended._ids, extended.added = self, len(self), {}, []
        return extended

    def __len__(self) -> int:
        return self._first + len(self.added)

    def id_of(self, term: Term) -> int:
        key = _key(term)
        found = self._known(key)
        if found is None:
            found = self._symbols.find(term) if isinstance(term, str) else None
            if found is None:
                found = len(self)
                self.added.append(term)
            self._ids[key] = found
        return found

    def ids_of(self, terms: Sequence[Term]) -> Ints:
        if len(terms) > 16:
            texts = [term for term in set(terms) if isinstance(term, str) and term not in self._ids]
            self._ids.update(
                pair for pair in zip(texts, self._symbols.find_all(texts).tolist(), strict=True) if pair[1] >= 0
            )
        return np.array([self.id_of(term) for term in terms], np.int32)

    def term(self, constant: int) -> Term:
        if constant >= self._first:
            return self.added[constant - self._first]
        return self._inherited.term(constant) if self._inherited is not None else self._symbols.text(constant)

    def terms(self, constants: Ints) -> list[Term]:
        if len(constants) and constants.max() < len(self._symbols):
            return list(self._symbols.texts(constants))
        return [self.term(constant) for constant in constants.tolist()]

    def _known(self, key: object) -> int | None:
        found = self._ids.get(key)
        return self._inherited._known(key) if found is None and self._inherited is not None else found


def _key(term: Term) -> object:
    # Python takes 1 and 1.0 for equal, and Prolog does not.
    return term if type(term) in (str, int) else (term_text(term),)
