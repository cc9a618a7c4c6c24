"""Low bounds that count every proof, for many atoms at once (Gatterbauer and Suciu, 2014).

An atom's proofs are unfolded into a tree, and each use of a choice becomes an independent copy. The copies are made so
unlikely that their disjunction is the choice. No copy then holds where the choice does not, so an increasing event can
only lose probability, and the tree's is plain to compute.
"""

from typing import NamedTuple

import numpy as np

from pyreason.arrays import Floats, Ints, row_ranks
from pyreason.proofs.probability.read_once import SMALLEST, ReadOnce, noisy_or, products

_ROUNDS = 6


def dissociated_lows(read_once: ReadOnce, roots: Ints) -> Floats:
    """The roots must be increasing events. Those whose trees are too large get 0.

    Each round gives more of a choice to the proofs that did best in the last, which leads towards disjoint proofs.
    """
    lows = np.zeros(len(roots))
    for part in read_once.affordable_parts(read_once.tree_sizes.take(roots)):
        trees = _Trees(read_once, roots[part])
        # Without the noise, proofs that score alike would go on sharing alike.
        bodies = [each * (2 + np.sin(np.arange(len(each)) ** 2.0)) / 3 for each in trees.evaluated(trees.values)[1]]
        for _ in range(_ROUNDS):
            found, bodies = trees.evaluated(trees.copies(bodies))
            lows[part] = np.maximum(lows[part], found)
    return lows


class _Level(NamedTuple):
    nodes: slice
    heads: Ints
    """For each rule, which of the level's nodes it derives."""
    owners: Ints
    """For each node of the next level, which rule it is in."""


class _Trees:
    def __init__(self, read_once: ReadOnce, roots: Ints) -> None:
        program = read_once.program
        self._levels: list[_Level] = []
        trees, literals, start, unfolded = np.arange(len(roots)), 2 * roots, 0, []
        while len(literals):
            heads, rules = program.rules.of_all(literals >> 1)
            owners, positions = program.bodies(rules)
            unfolded.append((trees, literals))
            self._levels.append(_Level(slice(start, start := start + len(literals)), heads, owners))
            trees, literals = trees.take(heads.take(owners)), program.literals.take(positions)
        trees, literals = map(np.concatenate, zip(*unfolded, strict=True))
        self._originals = row_ranks([trees * 2 * program.atom_count + literals], len(literals))[0]
        self._is_leaf, weights = program.is_choice.take(literals >> 1), program.weights.take(literals >> 1)
        self.values = np.where(literals & 1, 1 - weights, weights)

    def evaluated(self, leaves: Floats) -> tuple[Floats, list[Floats]]:
        """The probability of each root, and of each level's bodies, if the leaves were independent."""
        below, bodies = np.zeros(0), []
        for nodes, heads, owners in reversed(self._levels):
            bodies.append(products(below, owners, len(heads)))
            below = np.where(self._is_leaf[nodes], leaves[nodes], noisy_or(bodies[-1], heads, nodes.stop - nodes.start))
        return below, bodies[::-1]

    def copies(self, bodies: list[Floats]) -> Floats:
        """Shares each choice among its copies, by the product of the bodies above them."""
        claims = [np.ones(self._levels[0].nodes.stop)]
        for (_, heads, owners), own in zip(self._levels, bodies, strict=True):
            claims.append(np.maximum(claims[-1].take(heads) * own, SMALLEST).take(owners))
        shares = np.concatenate(claims)
        shares /= np.bincount(self._originals, shares).take(self._originals)
        with np.errstate(divide="ignore"):
            return -np.expm1(shares * np.log1p(-self.values))
