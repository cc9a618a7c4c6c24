"""Exact probabilities by Shannon expansion, for many atoms at once whose distinct premises are independent.

That is the shape of a join, of learned rules, or of a rule with exceptions, over stored facts. Each level parts every
formula into independent ones, and splits each on its commonest choice. Nothing is cached, so hard formulas are left
to the compiler.
"""

import time

import numpy as np

from pyreason.arrays import Floats, Ints, lowest_connected
from pyreason.proofs.probability.formulas import Formulas, Terms
from pyreason.proofs.probability.read_once import SMALLEST, ReadOnce, noisy_or, products

_DEEPEST = 100
_LITERALS_AT_ONCE = 1 << 15
_MOST_LITERALS_IN_A_LEVEL = 1 << 20
_WORK_PER_LITERAL = 100
_WORK_PER_ROOT = 20_000
_TIE_BREAKER = 2654435761


def expanded_probabilities(read_once: ReadOnce, roots: Ints, deadline: float) -> Floats:
    """NaN for a root of another shape, or one that takes more than its share of work."""
    found, left = np.full(len(roots), np.nan), np.arange(len(roots))
    for opens in (False, True) if read_once.program.negated.any() else (False,):
        terms = Terms(read_once, roots[left], opens)
        is_flat = terms.are_flat()
        order = is_flat.nonzero()[0][np.argsort(terms.sizes[is_flat], kind="stable")]
        ends = np.diff(terms.sizes[order].cumsum() // _LITERALS_AT_ONCE).nonzero()[0] + 1
        for part in np.split(left[order], ends) if len(order) else ():
            found[part] = _expanded(Terms(read_once, roots[part], opens), deadline)
            if np.isnan(found[part]).all():
                break
        left = left[~is_flat]
    return found


def _expanded(terms: Terms, deadline: float) -> Floats:
    allowances = _WORK_PER_ROOT + _WORK_PER_LITERAL * terms.sizes
    with np.errstate(divide="ignore", invalid="ignore"):
        chances, spared = _probabilities(terms.formulas(), allowances, deadline, _DEEPEST)
    return np.maximum(chances * np.exp(spared), SMALLEST * ((chances > 0) & (spared > -np.inf)))


def _probabilities(given: Formulas, allowances: Ints, deadline: float, depth: int) -> tuple[Floats, Floats]:
    """The chance of each formula if no veto holds, and the logarithm of the chance of that. Charges `allowances`."""
    roots, formulas, weights, is_veto, terms, choices, negated, chances = given
    uses = np.bincount(choices, minlength=len(chances))
    is_private = uses.take(choices) == 1
    factors = chances.take(2 * choices[is_private] + negated[is_private])
    is_possible = weights > 0
    is_possible[terms[is_private][factors == 0]] = False
    weights = np.maximum(weights * products(factors, terms[is_private], len(weights)), SMALLEST) * is_possible
    is_bare = np.bincount(terms[~is_private], minlength=len(weights)) == 0
    proofs, vetoes = is_bare & ~is_veto, is_bare & is_veto
    found = noisy_or(weights[proofs], formulas[proofs], len(roots))
    spared = np.bincount(formulas[vetoes], np.log1p(-weights[vetoes]), len(roots)).astype(np.float64)

    literal_formulas = formulas.take(terms)
    allowances -= np.bincount(roots.take(literal_formulas), minlength=len(allowances))
    matters = ((found < 1).take(formulas) | is_veto) & (spared > -np.inf).take(formulas)
    is_open = ~is_private & matters.take(terms)
    has_room = depth > 0 and len(terms) < _MOST_LITERALS_IN_A_LEVEL and time.monotonic() < deadline
    is_affordable = (allowances >= 0) & has_room
    is_given_up = is_open & ~is_affordable.take(roots).take(literal_formulas)
    found[literal_formulas[is_given_up]] = np.nan
    is_open &= ~is_given_up
    if not is_open.any():
        return found, spared

    shared = given._replace(weights=weights, terms=terms[is_open], choices=choices[is_open], negated=negated[is_open])
    parts, wholes = _independent_parts(shared)
    pivots = _commonest_choices(parts, uses)
    values, logs = _mixed(*_probabilities(_branches(parts, pivots), allowances, deadline, depth - 1), chances[pivots])
    found = noisy_or(np.append(found, values), np.append(np.arange(len(roots)), wholes), len(roots))
    return found, spared + np.bincount(wholes, logs, len(roots))


def _mixed(values: Floats, logs: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """From the results for both branches of some formulas, and the chances of their pivots."""
    highest = np.nan_to_num(logs.reshape(2, -1).max(0), neginf=0)
    shares = chances.T * np.exp(logs.reshape(2, -1) - highest)
    totals = shares.sum(0)
    mixed = (values.reshape(2, -1) * shares).sum(0) / np.maximum(totals, SMALLEST)
    return np.minimum(mixed, 1), np.minimum(highest + np.log(totals), 0)


def _independent_parts(given: Formulas) -> tuple[Formulas, Ints]:
    """The terms that have literals, as formulas that share no choice; and for each, the formula that it was in."""
    terms, kept = _renumbered(given.terms, len(given.weights))
    some_term = np.zeros(len(given.chances), np.int64)
    some_term[given.choices] = terms
    formulas, leaders = _renumbered(lowest_connected(terms, some_term.take(given.choices), len(kept)), len(kept))
    wholes = given.formulas.take(kept.take(leaders))
    parts = given._replace(roots=given.roots.take(wholes), formulas=formulas, terms=terms)
    return parts._replace(weights=given.weights[kept], is_veto=given.is_veto[kept]), wholes


def _commonest_choices(given: Formulas, uses: Ints) -> Ints:
    """Ties are broken by a hash, so that a chain is cut anywhere and not at one end."""
    width, choices = len(uses), given.choices
    merits = (uses.take(choices) * 256 + (choices * _TIE_BREAKER >> 16) % 256) * width + choices
    best = np.zeros(len(given.roots), np.int64)
    np.maximum.at(best, given.formulas.take(given.terms), merits)
    return best % width


def _branches(given: Formulas, pivots: Ints) -> Formulas:
    """Every formula with its pivot true, then every formula with it false."""
    is_pivot = given.choices == pivots.take(given.formulas).take(given.terms)
    term_count, choice_count = len(given.weights), len(given.chances)
    survives = np.ones(2 * term_count, np.bool_)
    survives[given.terms[is_pivot] + term_count * ~given.negated[is_pivot]] = False
    terms, choices = given.terms[~is_pivot], given.choices[~is_pivot]
    terms, choices = np.append(terms, terms + term_count), np.append(choices, choices + choice_count)
    stays = survives.take(terms)
    choices, originals = _renumbered(choices[stays], 2 * choice_count)
    return Formulas(
        roots=np.tile(given.roots, 2),
        formulas=np.append(given.formulas, given.formulas + len(given.roots))[survives],
        weights=np.tile(given.weights, 2)[survives],
        is_veto=np.tile(given.is_veto, 2)[survives],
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
