"""Exact probabilities, a layer at a time, for the atoms whose proofs use no choice twice."""

import numpy as np

from pyreason.arrays import Flags, Floats, Ints
from pyreason.proofs.ground import GroundProgram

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
        found = -np.expm1(np.bincount(owners, np.log1p(-values), count))
    return np.where(np.bincount(owners, minlength=count) == 1, np.bincount(owners, values, count), found)


class ReadOnce:
    """Each atom's probability if all that it rests on were independent, and the tests of whether it is."""

    def __init__(self, program: GroundProgram) -> None:
        self.program = program
        self.values = program.weights.copy()
        self.tree_sizes = np.where(program.is_choice, 1.0, np.inf)
        """Infinite on and behind a cycle."""
        self.is_module = program.is_choice.copy()
        """Whether all that an atom depends on is used just once in the whole program."""
        for layer in program.layers():
            self._evaluate(layer)

    def is_exact(self, roots: Ints) -> Flags:
        exact, sizes = self.is_module.take(roots), self.tree_sizes.take(roots)
        candidates = (~exact & (sizes <= self.program.atom_count)).nonzero()[0]
        for part in self.affordable_parts(roots[candidates]):
            exact[candidates[part]] = self._repeats_nothing(roots[candidates[part]])
        return exact

    def affordable_parts(self, roots: Ints) -> list[Ints]:
        """Positions of the roots with the smallest trees, in parts that are small enough to unfold at once."""
        sizes = self.tree_sizes.take(roots)
        order = np.argsort(sizes, kind="stable")
        work = sizes[order].cumsum()
        work = work[work <= _UNFOLDED_AT_ONCE + _UNFOLDED_PER_LITERAL * len(self.program.literals)]
        return np.split(order[: len(work)], np.diff(work // _UNFOLDED_AT_ONCE).nonzero()[0] + 1) if len(work) else []

    def _evaluate(self, layer: Ints) -> None:
        program, count = self.program, len(layer)
        heads, rules = program.rules.of_all(layer)
        owners, positions = program.bodies(rules)
        atoms, users = program.atoms.take(positions), heads.take(owners)
        factors = self.values.take(atoms)
        factors = np.where(program.negated.take(positions), 1 - factors, factors)
        bodies = np.maximum(products(factors, owners, len(rules)), SMALLEST)
        bodies[owners[factors == 0]] = 0
        self.values[layer] = noisy_or(bodies, heads, count)
        sizes = np.bincount(users, self.tree_sizes.take(atoms), count)
        self.tree_sizes[layer] = np.minimum(1 + sizes, 1e18)
        self.is_module[layer] = True
        shared = (program.uses.counts.take(atoms) > 1) | ~self.is_module.take(atoms)
        self.is_module[layer.take(users[shared])] = False

    def _repeats_nothing(self, roots: Ints) -> Flags:
        trees, atoms, width = np.arange(len(roots)), roots, self.program.atom_count
        visits = []
        while len(atoms):
            owners, atoms = self.program.premises(atoms)
            trees = trees.take(owners)
            visits.append(trees * width + atoms)
            opened = ~self.is_module.take(atoms)
            trees, atoms = trees[opened], atoms[opened]
        ordered = np.sort(np.concatenate([*visits, trees]))
        unrepeated = np.ones(len(roots), np.bool_)
        unrepeated[ordered[1:][ordered[1:] == ordered[:-1]] // width] = False
        return unrepeated
