"""Exact probabilities by Shannon expansion, for many atoms at once whose distinct premises are independent.

That is the shape of a join, or of learned rules, over stored facts. Each level parts every formula into independent
ones, and splits each on its commonest choice, which here is any premise. Nothing is cached, so hard formulas are left
to the compiler.
"""

import time
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Flags, Floats, Ints, distinct, lowest_connected, row_ranks
from pyreason.proofs.probability.read_once import SMALLEST, ReadOnce, noisy_or, products

_DEEPEST = 100
_LITERALS_AT_ONCE = 1 << 15
_MOST_LITERALS_IN_A_LEVEL = 1 << 20
_WORK_PER_LITERAL = 100
_WORK_PER_ROOT = 20_000
_TIE_BREAKER = 2654435761


class _Formulas(NamedTuple):
    """Disjunctions of terms. No choice stands in two formulas."""

    roots: Ints
    """For each formula, the root that it is a part of."""
    formulas: Ints
    """For each term, its formula."""
    weights: Floats
    """For each term, the chance of the literals that it no longer lists."""
    terms: Ints
    """For each literal, its term."""
    choices: Ints
    negated: Flags
    chances: Floats
    """For each choice, a row of its probability and the complement."""


def expanded_probabilities(read_once: ReadOnce, roots: Ints, deadline: float) -> Floats:
    """NaN for a root of another shape, or one that takes more than its share of work."""
    program, found = read_once.program, np.full(len(roots), np.nan)
    owners, premises = program.premises(roots)
    sizes = np.bincount(owners, minlength=len(roots))
    owners, premises = np.divmod(distinct(owners * program.atom_count + premises), program.atom_count)
    flat = read_once.are_independent(owners, premises, len(roots)).nonzero()[0]
    flat = flat[np.argsort(sizes[flat], kind="stable")]
    for part in (
        np.split(flat, np.diff(sizes[flat].cumsum() // _LITERALS_AT_ONCE).nonzero()[0] + 1) if len(flat) else ()
    ):
        allowances = _WORK_PER_ROOT + _WORK_PER_LITERAL * sizes[part]
        found[part] = _probabilities(_formulas_of(read_once, roots[part]), allowances, deadline, _DEEPEST)
        if np.isnan(found[part]).all():
            break
    return found


def _formulas_of(read_once: ReadOnce, roots: Ints) -> _Formulas:
    program = read_once.program
    formulas, rules = program.rules.of_all(roots)
    terms, positions = program.bodies(rules)
    atoms = program.atoms.take(positions)
    choices, examples = row_ranks([formulas.take(terms) * program.atom_count + atoms], len(atoms))
    negated, atoms = program.negated.take(positions), atoms.take(examples)
    chances = np.column_stack([read_once.values.take(atoms), read_once.complements.take(atoms)])
    return _Formulas(np.arange(len(roots)), formulas, np.ones(len(rules)), terms, choices, negated, chances)


def _probabilities(given: _Formulas, allowances: Ints, deadline: float, depth: int) -> Floats:
    """Charges the work to `allowances`."""
    roots, formulas, weights, terms, choices, negated, chances = given
    uses = np.bincount(choices, minlength=len(chances))
    is_private = uses.take(choices) == 1
    factors = chances.take(2 * choices[is_private] + negated[is_private])
    is_possible = weights > 0
    is_possible[terms[is_private][factors == 0]] = False
    weights = np.maximum(weights * products(factors, terms[is_private], len(weights)), SMALLEST) * is_possible
    is_bare = np.bincount(terms[~is_private], minlength=len(weights)) == 0
    found = noisy_or(weights[is_bare], formulas[is_bare], len(roots))

    literal_formulas = formulas.take(terms)
    allowances -= np.bincount(roots.take(literal_formulas), minlength=len(allowances))
    is_open = ~is_private & (found.take(literal_formulas) < 1)
    has_room = depth > 0 and len(terms) < _MOST_LITERALS_IN_A_LEVEL and time.monotonic() < deadline
    is_affordable = (allowances >= 0) & has_room
    is_given_up = is_open & ~is_affordable.take(roots).take(literal_formulas)
    found[literal_formulas[is_given_up]] = np.nan
    is_open &= ~is_given_up
    if not is_open.any():
        return found

    shared = given._replace(weights=weights, terms=terms[is_open], choices=choices[is_open], negated=negated[is_open])
    parts, wholes = _independent_parts(shared)
    pivots = _commonest_choices(parts, uses)
    branches = _probabilities(_branches(parts, pivots), allowances, deadline, depth - 1).reshape(2, -1)
    values = np.minimum((branches * chances[pivots].T).sum(0), 1)
    return noisy_or(np.append(found, values), np.append(np.arange(len(roots)), wholes), len(roots))


def _independent_parts(given: _Formulas) -> tuple[_Formulas, Ints]:
    """The terms that have literals, as formulas that share no choice; and for each, the formula that it was in."""
    terms, kept = _renumbered(given.terms, len(given.weights))
    some_term = np.zeros(len(given.chances), np.int64)
    some_term[given.choices] = terms
    formulas, leaders = _renumbered(lowest_connected(terms, some_term.take(given.choices), len(kept)), len(kept))
    wholes = given.formulas.take(kept.take(leaders))
    parts = given._replace(roots=given.roots.take(wholes), formulas=formulas, weights=given.weights[kept], terms=terms)
    return parts, wholes


def _commonest_choices(given: _Formulas, uses: Ints) -> Ints:
    """Ties are broken by a hash, so that a chain is cut anywhere and not at one end."""
    width, choices = len(uses), given.choices
    merits = (uses.take(choices) * 256 + (choices * _TIE_BREAKER >> 16) % 256) * width + choices
    best = np.zeros(len(given.roots), np.int64)
    np.maximum.at(best, given.formulas.take(given.terms), merits)
    return best % width


def _branches(given: _Formulas, pivots: Ints) -> _Formulas:
    """Every formula with its pivot true, then every formula with it false."""
    is_pivot = given.choices == pivots.take(given.formulas).take(given.terms)
    term_count, choice_count = len(given.weights), len(given.chances)
    survives = np.ones(2 * term_count, np.bool_)
    survives[given.terms[is_pivot] + term_count * ~given.negated[is_pivot]] = False
    terms, choices = given.terms[~is_pivot], given.choices[~is_pivot]
    terms, choices = np.append(terms, terms + term_count), np.append(choices, choices + choice_count)
    stays = survives.take(terms)
    choices, originals = _renumbered(choices[stays], 2 * choice_count)
    return _Formulas(
        roots=np.tile(given.roots, 2),
        formulas=np.append(given.formulas, given.formulas + len(given.roots))[survives],
        weights=np.tile(given.weights, 2)[survives],
        terms=(survives.cumsum() - 1).take(terms[stays]),
        choices=choices,
        negated=np.tile(given.negated[~is_pivot], 2)[stays],
        chances=given.chances.take(originals, 0, mode="wrap"),
    )


def _renumbered(values: Ints, count: int) -> tuple[Ints, Ints]:
    """The values numbered from 0 without gaps, and the old value of each number."""
    is_used = np.zeros(count, np.bool_)
    is_used[values] = True
    return (is_used.cumsum() - 1).take(values), is_used.nonzero()[0]
