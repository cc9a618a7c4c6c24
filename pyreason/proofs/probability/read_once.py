"""Exact probabilities, a layer at a time, for the atoms whose proofs use no choice twice."""

import numpy as np

from pyreason.arrays import Flags, Floats, Ints
from pyreason.proofs.ground import GroundProgram, Groups

SMALLEST = 1e-300
"""What a probability that is not 0 is raised to, so that it is not lost to underflow."""

_UNFOLDED_AT_ONCE = 1 << 20
_UNFOLDED_PER_LITERAL = 8


def products(values: Floats, owners: Ints, count: int) -> Floats:
    found = np.ones(count)
    np.multiply.at(found, owners, values)
    return found


def noisy_or(values: Floats, owners: Ints, count: int) -> Floats:
    """For each owner, the chance that one of its independent events happens."""
    with np.errstate(divide="ignore"):
        found = np.abs(np.expm1(np.bincount(owners, np.log1p(-values), count)))  # A minus would give -0.0.
    return np.where(np.bincount(owners, minlength=count) == 1, np.bincount(owners, values, count), found)


class ReadOnce:
    """Each atom's probability if all that it rests on were independent, and the tests of whether it is."""

    def __init__(self, program: GroundProgram) -> None:
        self.program = program
        self.values = program.weights.copy()
        self.complements = 1 - program.weights
        """Kept apart, since a value near 1 has lost their digits."""
        self.tree_sizes = np.where(program.is_choice, 1.0, np.inf)
        """Infinite on and behind a cycle."""
        self.is_module = program.is_choice.copy()
        """Whether all that an atom depends on is used just once in the whole program."""
        for layer in program.layers():
            self._evaluate(layer)

    def is_exact(self, roots: Ints) -> Flags:
        return self.are_independent(np.arange(len(roots)), roots, len(roots))

    def are_independent(self, groups: Ints, atoms: Ints, count: int) -> Flags:
        """For each group of distinct atoms, whether their proofs together use no choice twice."""
        sizes, members = np.bincount(groups, self.tree_sizes.take(atoms), count), Groups(groups, count)
        found = np.bincount(groups[~self.is_module.take(atoms)], minlength=count) == 0
        candidates = (~found & (sizes <= self.program.atom_count)).nonzero()[0]
        for part in self.affordable_parts(sizes[candidates]):
            trees, positions = members.of_all(candidates[part])
            found[candidates[part]] = self._repeats_nothing(trees, atoms.take(positions), len(part))
        return found

    def affordable_parts(self, sizes: Floats) -> list[Ints]:
        """Positions of the smallest trees, in parts that are small enough to unfold at once."""
        order = np.argsort(sizes, kind="stable")
        work = sizes[order].cumsum()
        work = work[work <= _UNFOLDED_AT_ONCE + _UNFOLDED_PER_LITERAL * len(self.program.literals)]
        return np.split(order[: len(work)], np.diff(work // _UNFOLDED_AT_ONCE).nonzero()[0] + 1) if len(work) else []

    def _evaluate(self, layer: Ints) -> None:
        program, count = self.program, len(layer)
        heads, rules = program.rules.of_all(layer)
        owners, positions = program.bodies(rules)
        atoms, users = program.atoms.take(positions), heads.take(owners)
        factors = np.where(program.negated.take(positions), self.complements.take(atoms), self.values.take(atoms))
        bodies = np.maximum(products(factors, owners, len(rules)), SMALLEST)
        bodies[owners[factors == 0]] = 0
        self.values[layer] = noisy_or(bodies, heads, count)
        self.complements[layer] = products(1 - bodies, heads, count)
        sizes = np.bincount(users, self.tree_sizes.take(atoms), count)
        self.tree_sizes[layer] = np.minimum(1 + sizes, 1e18)
        self.is_module[layer] = True
        shared = (program.uses.counts.take(atoms) > 1) | ~self.is_module.take(atoms)
        self.is_module[layer.take(users[shared])] = False

    def _repeats_nothing(self, trees: Ints, atoms: Ints, count: int) -> Flags:
        width, visits = self.program.atom_count, []
        while len(atoms):
            visits.append(trees * width + atoms)
            opened = ~self.is_module.take(atoms)
            owners, atoms = self.program.premises(atoms[opened])
            trees = trees[opened].take(owners)
        ordered = np.sort(np.concatenate(visits))
        unrepeated = np.ones(count, np.bool_)
        unrepeated[ordered[1:][ordered[1:] == ordered[:-1]] // width] = False
        return unrepeated
