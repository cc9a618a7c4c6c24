"""Prolog's comparisons, on columns of constants."""

import operator
from collections.abc import Callable
from types import MappingProxyType
from typing import Any

import numpy as np

from pyreason.arrays import Flags, Ints, distinct
from pyreason.language.bodies import NUMERIC_TESTS
from pyreason.language.terms import Compound, String, Term
from pyreason.proofs.constants import Constants

_ON_IDS = MappingProxyType({"==": operator.eq, "\\==": operator.ne, "\\=": operator.ne, "dif": operator.ne})
_ON_RANKS = MappingProxyType(
    {"<": operator.lt, ">": operator.gt, "=<": operator.le, ">=": operator.ge, "=:=": operator.eq, "=\\=": operator.ne}
)


def compare(test: str, left: Ints, right: Ints, constants: Constants) -> tuple[Flags, Term | None]:
    """Where a test holds. A numeric test also passes rows that lack a number, and returns one such term."""
    if test in _ON_IDS:
        return _ON_IDS[test](left, right), None
    ids = distinct(np.concatenate([left, right]))
    terms = constants.terms(ids)
    left, right = ids.searchsorted(left), ids.searchsorted(right)
    if test not in NUMERIC_TESTS:
        ranks = _ranks(terms, _standard_order)
        return _ON_RANKS[test.removeprefix("@")](ranks[left], ranks[right]), None
    is_other = np.array([not isinstance(term, int | float) for term in terms])
    ranks = _ranks(terms, lambda term: term if isinstance(term, int | float) else 0)
    holds = _ON_RANKS[test](ranks[left], ranks[right]) | is_other[left] | is_other[right]
    return holds, terms[is_other.argmax()] if is_other.any() else None


def _ranks(terms: list[Term], key: Callable[[Term], Any]) -> Ints:
    keys = [key(term) for term in terms]
    rank_of = {value: rank for rank, value in enumerate(sorted(set(keys)))}
    return np.array([rank_of[value] for value in keys])


def _standard_order(term: Term) -> tuple[Any, ...]:
    """SWI-Prolog's: numbers, strings, `[]`, atoms, and compound terms by arity and name."""
    if isinstance(term, tuple):
        return (5, 2, "[|]", *map(_standard_order, term)) if term else (3,)
    if isinstance(term, Compound):
        return (5, len(term.args), term.name, *map(_standard_order, term.args))
    if isinstance(term, String):
        return (2, term.text)
    return (4, term) if isinstance(term, str) else (1, term, isinstance(term, int))
