"""Atoms as flat formulas over their premises: some term must hold, and no veto."""

from typing import NamedTuple

import numpy as np

from pyreason.arrays import Flags, Floats, Ints, concatenated, distinct, row_ranks
from pyreason.proofs.probability.read_once import ReadOnce

_LOST_BESIDE_ONE = 1e-12


class Formulas(NamedTuple):
    """No choice stands in two formulas. A choice here is any premise."""

    roots: Ints
    """For each formula, the root that it is a part of."""
    formulas: Ints
    """For each term, its formula."""
    weights: Floats
    """For each term, the chance of the literals that it no longer lists."""
    is_veto: Flags
    terms: Ints
    """For each literal, its term."""
    choices: Ints
    negated: Flags
    chances: Floats
    """For each choice, a row of its probability and the complement."""


class Terms:
    """The rules of some roots. With `opens`, an atom that all of a root's rules negate gives its own rules as vetoes.

    No rule may repeat a literal.
    """

    def __init__(self, read_once: ReadOnce, roots: Ints, opens: bool) -> None:
        self._read_once, self._roots = read_once, roots
        program = read_once.program
        self._formulas, rules = program.rules.of_all(roots)
        self._terms, self._positions = program.bodies(rules)
        if opens:
            self._open_negations()
        self._is_veto = np.arange(len(self._formulas)) >= len(rules)
        self._owners, self._atoms = self._formulas.take(self._terms), program.atoms.take(self._positions)
        self.sizes = np.bincount(self._owners, minlength=len(roots))

    def are_flat(self) -> Flags:
        """Marks the roots whose distinct premises are independent, and whose vetoes would not be rounded to 1."""
        read_once, width = self._read_once, self._read_once.program.atom_count
        owners, premises = np.divmod(distinct(self._owners * width + self._atoms), width)
        found = read_once.are_independent(owners, premises, len(self._roots))
        in_veto = self._is_veto.take(self._terms).nonzero()[0]
        atoms, negated = self._atoms.take(in_veto), read_once.program.negated.take(self._positions.take(in_veto))
        doubts = np.where(negated, read_once.values.take(atoms), read_once.complements.take(atoms))
        is_computed = negated | ~read_once.program.is_choice.take(atoms)
        found[self._owners.take(in_veto[is_computed & (doubts < _LOST_BESIDE_ONE)])] = False
        return found

    def formulas(self) -> Formulas:
        read_once, program = self._read_once, self._read_once.program
        choices, examples = row_ranks([self._owners * program.atom_count + self._atoms], len(self._atoms))
        atoms = self._atoms.take(examples)
        return Formulas(
            roots=np.arange(len(self._roots)),
            formulas=self._formulas,
            weights=np.ones(len(self._formulas)),
            is_veto=self._is_veto,
            terms=self._terms,
            choices=choices,
            negated=program.negated.take(self._positions),
            chances=np.column_stack([read_once.values.take(atoms), read_once.complements.take(atoms)]),
        )

    def _open_negations(self) -> None:
        program = self._read_once.program
        atoms = program.atoms.take(self._positions)
        denials = (program.negated.take(self._positions) & ~program.is_choice.take(atoms)).nonzero()[0]
        owners, atoms = self._formulas.take(self._terms.take(denials)), atoms.take(denials)
        pairs, examples = row_ranks([owners * program.atom_count + atoms], len(denials))
        owners, atoms = owners.take(examples), atoms.take(examples)
        common = (np.bincount(pairs) == program.rules.counts.take(self._roots.take(owners))).nonzero()[0]
        costs = program.rules.counts.take(atoms.take(common)).astype(np.float64)
        opened = common.take(concatenated(self._read_once.affordable_parts(costs)))
        stays = np.ones(len(self._terms), np.bool_)
        stays[denials[np.isin(pairs, opened)]] = False
        which, vetoes = program.rules.of_all(atoms.take(opened))
        terms, positions = program.bodies(vetoes)
        self._terms = np.append(self._terms[stays], terms + len(self._formulas))
        self._positions = np.append(self._positions[stays], positions)
        self._formulas = np.append(self._formulas, owners.take(opened).take(which))
