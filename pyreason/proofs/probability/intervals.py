"""Sound bounds for every atom at once, in time linear in the program."""

from typing import Self

import numpy as np

from pyreason.arrays import Flags, Floats, Ints, distinct, row_ranks
from pyreason.proofs.ground import GroundProgram
from pyreason.proofs.probability.dissociation import dissociated_lows
from pyreason.proofs.probability.read_once import SMALLEST, ReadOnce, noisy_or, products

_SETTLED = 1e-7
_ROUNDING = 1e-15
_LITERAL_VISITS = 10_000_000
_FEWEST_SWEEPS = 2
_SWEEP_COST = 1000


class Intervals:
    """Each sweep turns sound bounds into sound bounds that are no wider, so stopping early is safe.

    Atoms with no negation behind them are increasing events, and those never correlate negatively (Harris, 1960): a
    product is a low bound of their conjunction, and a noisy-or a high bound of their disjunction. The others get
    Fréchet's bounds. A choice that only one atom uses is independent of all else in that atom's rules.
    """

    def __init__(self, program: GroundProgram) -> None:
        self.program = program
        self.low = program.weights.copy()
        self.high = np.where(program.is_choice, program.weights, 1.0)
        plain_uses = np.bincount(program.atoms[~program.negated], minlength=program.atom_count)
        # A choice that is only ever negated is just another choice.
        decreasing = program.negated & ~(program.is_choice & (plain_uses == 0)).take(program.atoms)
        self.is_increasing = ~program.dependents(program.heads[program.rules_with(decreasing)])
        self._increasing = ~decreasing & self.is_increasing.take(program.atoms)
        self._independent = _private_literals(program)
        self._stale = (~program.is_choice).nonzero()[0]

    @classmethod
    def of(cls, read_once: ReadOnce, roots: Ints) -> Self:
        """Some roots start from a low bound that counts all their proofs."""
        intervals = cls(read_once.program)
        roots = roots[intervals.is_increasing.take(roots)]
        intervals.narrow(roots, dissociated_lows(read_once, roots), 1.0)
        return intervals

    def narrow(self, atoms: Ints, low: Floats, high: Floats | float) -> None:
        """Take in bounds that were found in another way."""
        self.low[atoms] = np.maximum(self.low[atoms], low)
        self.high[atoms] = np.minimum(self.high[atoms], high)
        self._stale = distinct(np.concatenate([self._stale, self.program.users(atoms)]))

    def settle(self) -> None:
        visits = _LITERAL_VISITS + _FEWEST_SWEEPS * len(self.program.literals)
        while len(self._stale) and visits > 0:
            visits -= self._sweep(self._stale) + _SWEEP_COST

    def given(self, evidence: int, atoms: Ints) -> tuple[Floats, Floats]:
        """Bounds of the atoms on the condition that another one, which has a single rule, holds."""
        low, high = self._conditioned(evidence, atoms)
        observed = self.program.literals.take(self.program.bodies(self.program.rules.of(evidence))[1])
        for value, literals in enumerate((2 * atoms + 1, 2 * atoms)):
            is_observed = np.isin(literals, observed)
            low[is_observed] = high[is_observed] = value
        return low, high

    def _conditioned(self, evidence: int, atoms: Ints) -> tuple[Floats, Floats]:
        floor, low = self.low[evidence], self.low[atoms]
        favoured = low * (self.is_increasing[atoms] & self.is_increasing[evidence] & ~self.program.is_choice[atoms])
        if floor < SMALLEST * 2:
            return favoured, np.sign(self.high[atoms])
        return np.maximum(favoured, 1 - (1 - low + _ROUNDING) / floor), np.minimum(self.high[atoms] / floor, 1)

    def _sweep(self, atoms: Ints) -> int:
        program = self.program
        heads, rules = program.rules.of_all(atoms)
        owners, positions = program.bodies(rules)
        body_lows, body_highs = self._bodies(owners, positions, len(rules))
        low = self.low[atoms]
        np.maximum.at(low, heads, body_lows)
        union = np.bincount(heads, body_highs, len(atoms))
        high = np.where(self.is_increasing[atoms], noisy_or(body_highs, heads, len(atoms)), union)
        high = np.minimum(high, self.high[atoms])
        moved = (low > self.low[atoms] * (1 + _SETTLED)) | (high < self.high[atoms] * (1 - _SETTLED))
        self.low[atoms], self.high[atoms] = low, high
        self._stale = distinct(program.users(atoms[moved]))
        return len(positions)

    def _bodies(self, owners: Ints, positions: Ints, count: int) -> tuple[Floats, Floats]:
        atoms, negated = self.program.atoms.take(positions), self.program.negated.take(positions)
        low, high = self.low.take(atoms), self.high.take(atoms)
        low, high = np.where(negated, 1 - high, low), np.where(negated, 1 - low, high)
        independent = self._independent.take(positions)
        increasing = self._increasing.take(positions) & ~independent
        other = ~(increasing | independent)
        factor = products(low[independent], owners[independent], count)
        doubt = np.bincount(owners[other], 1 - low[other], count)
        joint_low = np.maximum(products(low[increasing], owners[increasing], count) - doubt, 0)
        joint_high = np.ones(count)
        np.minimum.at(joint_high, owners[~independent], high[~independent])
        return factor * joint_low, np.maximum(factor * joint_high, SMALLEST * np.sign(joint_high))


def _private_literals(program: GroundProgram) -> Flags:
    """Marks each use of a choice that nothing behind the rule's head uses, apart from the head's other rules."""
    positions = program.is_choice.take(program.atoms).nonzero()[0]
    heads = program.heads.take(program.owners.take(positions)).astype(np.int64)
    keys = program.atoms.take(positions) * program.atom_count + program.parts().take(heads)
    # An atom that no rule uses is behind no other.
    is_used = program.uses.counts.take(heads) > 0
    order = np.lexsort((heads[is_used], keys[is_used]))
    used_keys, used_heads = keys[is_used][order], np.append(heads[is_used][order], -1)
    first, end = used_keys.searchsorted(keys, "left"), used_keys.searchsorted(keys, "right")
    private = np.zeros(len(program.literals), np.bool_)
    private[positions] = (first == end) | ((used_heads[first] == heads) & (used_heads[end - 1] == heads))
    pairs = row_ranks([program.owners * program.atom_count + program.atoms], len(private))[0]
    return private & (np.bincount(pairs).take(pairs) == 1)
